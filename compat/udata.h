/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* Checking a program's request, and answering it. */
#ifndef TERN_COMPAT_UDATA_H
#define TERN_COMPAT_UDATA_H

#include <linux/uaccess.h>
#include <rdma/ib_verbs.h>

static inline int tern_udata_in(struct ib_udata *udata, void *request,
				size_t size, size_t least)
{
	int err;

	if (udata->inlen < least)
		return -EINVAL;
	err = copy_struct_from_user(request, size, udata->inbuf, udata->inlen);
	return err == -E2BIG ? -EOPNOTSUPP : err;
}

static inline int tern_udata_out(struct ib_udata *udata, const void *response,
				 size_t size)
{
	size = min(size, udata->outlen);
	if (copy_to_user(udata->outbuf, response, size) ||
	    clear_user(udata->outbuf + size, udata->outlen - size))
		return -EFAULT;
	return 0;
}

#ifndef ib_copy_validate_udata_in
#define ib_copy_validate_udata_in(udata, request, last)   \
	tern_udata_in(udata, &(request), sizeof(request), \
		      offsetofend(typeof(request), last))
#endif

#ifndef ib_respond_udata
#define ib_respond_udata(udata, response) \
	tern_udata_out(udata, &(response), sizeof(response))
#endif

#ifdef TERN_LACKS_UDATA_IN_EMPTY
static inline int ib_is_udata_in_empty(struct ib_udata *udata)
{
	if (!udata || !udata->inlen)
		return 0;
	return ib_is_udata_cleared(udata, 0, udata->inlen) ? 0 : -EOPNOTSUPP;
}
#endif

#ifdef TERN_LACKS_EMPTY_RESPONSE
static inline int ib_respond_empty_udata(struct ib_udata *udata)
{
	return udata && udata->outlen ? tern_udata_out(udata, "", 0) : 0;
}
#endif

#ifdef TERN_LACKS_NO_UDATA_IO
static inline int ib_no_udata_io(struct ib_udata *udata)
{
	return ib_is_udata_in_empty(udata) ?: ib_respond_empty_udata(udata);
}
#endif

#endif
