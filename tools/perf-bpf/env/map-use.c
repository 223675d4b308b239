// SPDX-License-Identifier: GPL-2.0-only
#include "env/map-use.h"

void map_use__merge(struct map_use *use, const struct map_use *more)
{
	if (!use->until || more->from < use->from) {
		use->from = more->from;
		use->used_before = more->used_before;
	}
	if (more->until >= use->until) {
		use->until = more->until;
		use->used = more->used;
		use->error = more->error;
		use->unread_since = more->unread_since;
		use->flags = more->flags;
	}
	use->peak = max(use->peak, more->peak);
	use->nr_rises += more->nr_rises;
	use->nr_falls += more->nr_falls;
	use->counts.failures += more->counts.failures;
	use->counts.evictions += more->counts.evictions;
	use->counts.lock_nsec += more->counts.lock_nsec;
}

struct map_use map_use__at(const struct map_use *use, u64 time)
{
	return (struct map_use){
		.from = time,
		.until = time,
		.used_before = use->used,
		.used = use->used,
		.peak = use->used,
		.error = use->error,
		.unread_since = use->unread_since,
		.flags = use->flags,
	};
}

bool map_use__is_still(const struct map_use *use)
{
	return use->used == use->used_before && use->used == use->peak && !use->nr_rises &&
	       !use->nr_falls && !use->counts.failures && !use->counts.evictions &&
	       !use->counts.lock_nsec;
}
