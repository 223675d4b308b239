/* SPDX-License-Identifier: GPL-2.0-only */
/* Strict parsers for what users type: the whole text must make sense. They print nothing. */
#ifndef PERF_BPF_BASE_PARSE_H
#define PERF_BPF_BASE_PARSE_H

#include "base/array.h"

/* Decimal, or hexadecimal after "0x". */
bool parse_u64(const char *text, u64 *value);
bool parse_double(const char *text, double *value);

/* "12.000345" as nanoseconds, without the rounding of a double. */
bool parse_seconds(const char *text, u64 *nsec);

/* For hot loops: reads hexadecimal digits from @text, and returns where they stop. */
static inline const char *scan_hex(const char *text, const char *end, u64 *value)
{
	u64 sum = 0;

	for (; text < end; text++) {
		u8 c = *text;

		/*
		 * Branch-free: in an address, digits and letters alternate at random, and a branch
		 * would be mispredicted.
		 */
		if (((u8)(c - '0') > 9) & ((u8)((c | 0x20) - 'a') > 5))
			break;
		sum = sum << 4 | ((c & 0xf) + 9 * (c >> 6));
	}
	*value = sum;
	return text;
}

/* Sorted, with no duplicates. When zeroed, it is empty. */
struct id_list {
	ARRAY(u32) ids;
};

void id_list__deinit(struct id_list *list);

/* Adds a list such as "0-3,8". Returns 0, -EINVAL or -ENOMEM. */
int id_list__parse(struct id_list *list, const char *text);
bool id_list__has(const struct id_list *list, u32 id);

/* When zeroed, it is empty. */
struct word_list {
	ARRAY(char *) words;
};

void word_list__deinit(struct word_list *list);
int word_list__add(struct word_list *list, const char *word, size_t len);

/* Adds the words of "a,b, c". Returns 0 or -ENOMEM. */
int word_list__split(struct word_list *list, const char *text);
bool word_list__has(const struct word_list *list, const char *word);

#endif
