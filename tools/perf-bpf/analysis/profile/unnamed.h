/* SPDX-License-Identifier: GPL-2.0-only */
/* The one note about frames without a name: in which objects, in how many samples, and the fix. */
#ifndef PERF_BPF_ANALYSIS_PROFILE_UNNAMED_H
#define PERF_BPF_ANALYSIS_PROFILE_UNNAMED_H

#include "analysis/profile/recording.h"

struct unnamed_object {
	const struct dso *dso; /* NULL if it has no such frame */
	u64 samples;
	u64 counted_at; /* the total when it was last counted, so that a sample counts once */
	enum unnamed_cause cause;
};

/* When zeroed, it is empty. For one thread at a time. */
struct unnamed {
	ARRAY(struct unnamed_object) objects; /* by the index of the dso */
	u64 total, latest;
};

void unnamed__deinit(struct unnamed *unnamed);

/* Begins a stack that @nr samples have. */
static inline void unnamed__add_samples(struct unnamed *unnamed, u64 nr)
{
	unnamed->total += nr;
	unnamed->latest = nr;
}

/* That stack has a frame without a name in @dso. These return 0 or -ENOMEM. */
int unnamed__add_frame(struct unnamed *unnamed, const struct dso *dso);
int unnamed__merge(struct unnamed *into, const struct unnamed *from);

/* Warns of the objects that matter, if any do. Nothing may be added afterwards. */
void unnamed__tell(struct unnamed *unnamed, struct recording *recording);

#endif
