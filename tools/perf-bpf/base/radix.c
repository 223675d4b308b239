// SPDX-License-Identifier: GPL-2.0-only
#include "base/radix.h"

#define DIGIT_BITS 8
#define DIGIT_MASK (BIT(DIGIT_BITS) - 1)
#define FEW 48

static void insertion_sort(struct keyed *items, size_t nr)
{
	for (size_t i = 1; i < nr; i++) {
		struct keyed moving = items[i];
		size_t to = i;

		for (; to && items[to - 1].key > moving.key; to--)
			items[to] = items[to - 1];
		items[to] = moving;
	}
}

static void sort_by_digit(const struct keyed *from, struct keyed *to, size_t nr, int shift)
{
	size_t next[DIGIT_MASK + 1] = {}, sum = 0;

	for (size_t i = 0; i < nr; i++)
		next[from[i].key >> shift & DIGIT_MASK]++;
	for (size_t digit = 0; digit <= DIGIT_MASK; digit++) {
		sum += next[digit];
		next[digit] = sum - next[digit];
	}
	for (size_t i = 0; i < nr; i++)
		to[next[from[i].key >> shift & DIGIT_MASK]++] = from[i];
}

void sort_keyed(struct keyed *items, struct keyed *spare, size_t nr)
{
	struct keyed *from = items, *to = spare;
	u64 varying = 0;

	if (nr <= FEW) {
		insertion_sort(items, nr);
		return;
	}

	for (size_t i = 0; i < nr; i++)
		varying |= items[i].key ^ items[0].key;

	while (varying) {
		int shift = __builtin_ctzll(varying);

		sort_by_digit(from, to, nr, shift);
		varying &= ~(DIGIT_MASK << shift);
		to = from;
		from = to == spare ? items : spare;
	}
	if (from != items)
		memcpy(items, from, nr * sizeof(*items));
}
