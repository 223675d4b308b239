/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PERF_BPF_BASE_TYPES_H
#define PERF_BPF_BASE_TYPES_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef int s32;
typedef long long s64;

#define U32_MAX (~0U)
#define U64_MAX (~0ULL)
#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL
#define KiB (1ULL << 10)
#define MiB (1ULL << 20)
#define GiB (1ULL << 30)

#define BIT(n) (1ULL << (n))
#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))
#define round_up(x, to) (((x) + (to)-1) / (to) * (to))
#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)

#define __printf(fmt, args) __attribute__((format(printf, fmt, args)))
#define __unused_arg __attribute__((unused))
#define __cleanup(fn) __attribute__((cleanup(fn)))
#define fallthrough __attribute__((fallthrough))

/* gcc takes a function that only prefetches to do nothing, and drops its calls. */
static inline void prefetch(const void *addr)
{
	__builtin_prefetch(addr);
	__asm__ volatile("");
}

/* These evaluate their arguments twice. */
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define compare(a, b) (((a) > (b)) - ((a) < (b)))

static inline void free_pointer(void *pointer)
{
	free(*(void **)pointer);
}

/* Frees the variable when it goes out of scope, unless take_pointer() has handed it on. */
#define __autofree __cleanup(free_pointer)
#define take_pointer(p)                  \
	({                               \
		typeof(p) taken__ = (p); \
		(p) = NULL;              \
		taken__;                 \
	})

static inline bool streq(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

static inline const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static inline bool starts_with(const char *s, const char *prefix)
{
	return strncmp(s, prefix, strlen(prefix)) == 0;
}

static inline bool ends_with(const char *s, const char *suffix)
{
	size_t len = strlen(s), tail = strlen(suffix);

	return len >= tail && streq(s + len - tail, suffix);
}

#endif
