/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Memory, strings and random numbers. */
#ifndef TERN_COMPAT_LIBRARY_H
#define TERN_COMPAT_LIBRARY_H

#include <linux/bitfield.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <linux/string.h>

/* These take an object for its size, so they cannot be functions. */
#ifndef kzalloc_obj
#define kzalloc_obj(object, ...) \
	kzalloc(sizeof(object), (__VA_ARGS__ + 0) ?: GFP_KERNEL)
#define kvzalloc_objs(object, count) kvcalloc(count, sizeof(object), GFP_KERNEL)
#endif

#ifdef TERN_LACKS_SHORT_STRSCPY
#undef strscpy
#define strscpy(to, from) strscpy(to, from, sizeof(to))
#endif

#ifndef PAGE_ALIGN_DOWN
#define PAGE_ALIGN_DOWN(address) ALIGN_DOWN(address, PAGE_SIZE)
#endif

#ifdef TERN_LACKS_RANDOM_U8
static inline u8 get_random_u8(void)
{
	return get_random_u32();
}
#endif

#ifdef TERN_LACKS_RANDOM_RANGE
static inline u32 get_random_u32_inclusive(u32 least, u32 most)
{
	return least + reciprocal_scale(get_random_u32(), most - least + 1);
}
#endif

#endif
