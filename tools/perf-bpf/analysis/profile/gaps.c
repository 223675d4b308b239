// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/gaps.h"

void gaps__deinit(struct gaps *gaps)
{
	array__deinit(&gaps->spans);
}

int gaps__add(struct gaps *gaps, struct span gap)
{
	while (gaps->spans.nr && gaps->spans.items[gaps->spans.nr - 1].until >= gap.from) {
		struct span swallowed = gaps->spans.items[--gaps->spans.nr];

		gap.from = min(gap.from, swallowed.from);
		gap.until = max(gap.until, swallowed.until);
	}
	return array__push(&gaps->spans, gap);
}

bool gaps__search(const struct gaps *gaps, u64 from, u64 until)
{
	size_t low = 0, high = gaps->spans.nr;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (gaps->spans.items[middle].until <= from)
			low = middle + 1;
		else
			high = middle;
	}
	return low < gaps->spans.nr && gaps->spans.items[low].from < until;
}
