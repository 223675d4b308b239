/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's integer types and everyday macros. Every file includes this, directly or not. */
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
#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)

#define __printf(fmt, args) __attribute__((format(printf, fmt, args)))
#define __unused_arg __attribute__((unused))
#define __noinline __attribute__((noinline))
#define __cleanup(fn) __attribute__((cleanup(fn)))
#define fallthrough __attribute__((fallthrough))

/*
 * gcc decides that a function which only prefetches has no effect, and drops the call. The asm
 * prevents that.
 */
static inline void prefetch(const void *addr)
{
	__builtin_prefetch(addr);
	__asm__ volatile("");
}

/* A name for a macro's local variable that shadows nothing, even when uses of the macro nest. */
#define __unique(name) __unique_numbered(name, __COUNTER__)
#define __unique_numbered(name, number) __unique_pasted(name, number)
#define __unique_pasted(name, number) name##number##__

/*
 * Evaluates @a and @b once each, converts them to their common type as an operator would, and
 * applies the macro @op to the copies. The comparison that never runs is there for -Wsign-compare,
 * which the conversion would silence.
 */
#define __apply_once(op, a, b) __apply_to_copies(op, a, b, __unique(left), __unique(right))
#define __apply_to_copies(op, a, b, x, y)               \
	({                                              \
		typeof(1 ? (a) : (b)) x = (a), y = (b); \
		if (0)                                  \
			(void)((a) < (b));              \
		op(x, y);                               \
	})

#define __min(a, b) (a < b ? a : b)
#define __max(a, b) (a > b ? a : b)
#define __compare(a, b) ((a > b) - (a < b))
#define __round_up(x, to) ((x + to - 1) / to * to)

/* Like functions, these evaluate each argument once, and are not constant expressions. */
#define min(a, b) __apply_once(__min, a, b)
#define max(a, b) __apply_once(__max, a, b)
#define compare(a, b) __apply_once(__compare, a, b) /* -1, 0 or 1, as qsort() wants */
#define round_up(x, to) __apply_once(__round_up, x, to) /* @to need not be a power of two */

#define swap(a, b)                     \
	({                             \
		typeof(a) was__ = (a); \
		(a) = (b);             \
		(b) = was__;           \
	})

static inline void free_pointer(void *pointer)
{
	free(*(void **)pointer);
}

/* Frees the variable when it goes out of scope, unless take_pointer() has handed it on. */
#define __autofree __cleanup(free_pointer)

/* Returns the pointer in @p and sets @p to NULL: ownership moves to whoever gets the result. */
#define take_pointer(p)                        \
	({                                     \
		__auto_type from__ = &(p);     \
		__auto_type taken__ = *from__; \
		*from__ = NULL;                \
		taken__;                       \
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
