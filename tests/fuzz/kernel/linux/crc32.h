/* SPDX-License-Identifier: GPL-2.0 OR BSD-3-Clause */
/* What the driver's packet code needs of the kernel, for its fuzzer. */
#ifndef FUZZ_KERNEL_CRC32_H
#define FUZZ_KERNEL_CRC32_H

#include <isa-l/crc.h>
#include <string.h>

#include <asm/byteorder.h>

#define cpu_to_be16 __cpu_to_be16
#define cpu_to_be32 __cpu_to_be32
#define cpu_to_le32 __cpu_to_le32
#define be16_to_cpu __be16_to_cpu
#define be32_to_cpu __be32_to_cpu

static inline __u32 crc32_le(__u32 crc, const __u8 *bytes, size_t size)
{
	return ~crc32_gzip_refl(~crc, bytes, size);
}

#endif
