// SPDX-License-Identifier: GPL-2.0-only
#include "env/map-use.h"

void map_use__merge(struct map_use *use, const struct map_use *more)
{
	bool is_higher = !use->until || more->peak > use->peak;

	if (is_higher || more->until < use->until)
		use->nr_peaks += more->nr_peaks;
	if (is_higher) {
		use->peak = more->peak;
		use->peak_at = more->peak_at;
	}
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
	use->unread_nsec = max(use->unread_nsec, more->unread_nsec);
	use->nr_changes += more->nr_changes;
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
		.peak_at = time,
		.error = use->error,
		.unread_since = use->unread_since,
		.flags = use->flags,
	};
}

bool map_use__is_still(const struct map_use *use)
{
	return use->used == use->used_before && use->used == use->peak && !use->nr_changes &&
	       !use->unread_nsec && !use->counts.failures && !use->counts.evictions &&
	       !use->counts.lock_nsec;
}
