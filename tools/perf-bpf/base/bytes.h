/* SPDX-License-Identifier: GPL-2.0-only */
/* Loads from memory that may be unaligned, and in the other byte order if @swap. */
#ifndef PERF_BPF_BASE_BYTES_H
#define PERF_BPF_BASE_BYTES_H

#include "base/types.h"

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

static inline u16 load_u16(const void *at, bool swap)
{
	u16 value;

	memcpy(&value, at, sizeof(value));
	return unlikely(swap) ? __builtin_bswap16(value) : value;
}

static inline u32 load_u32(const void *at, bool swap)
{
	u32 value;

	memcpy(&value, at, sizeof(value));
	return unlikely(swap) ? __builtin_bswap32(value) : value;
}

static inline u64 load_u64(const void *at, bool swap)
{
	u64 value;

	memcpy(&value, at, sizeof(value));
	return unlikely(swap) ? __builtin_bswap64(value) : value;
}

static inline void reverse_bytes(void *data, size_t size)
{
	u8 *bytes = data;

	for (size_t i = 0; i < size / 2; i++) {
		u8 first = bytes[i];

		bytes[i] = bytes[size - 1 - i];
		bytes[size - 1 - i] = first;
	}
}

#define swap_field(field) reverse_bytes(&(field), sizeof(field))

#endif
