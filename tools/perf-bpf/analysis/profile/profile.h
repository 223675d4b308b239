/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A profile is a recording reduced to its distinct stacks, each with its samples. One pass counts
 * the stacks, and only then is each distinct frame named, once.
 *
 * Fill in a struct profile_opts, call profile__load(), read profile.stacks, and end with
 * profile__verdict().
 */
#ifndef PERF_BPF_ANALYSIS_PROFILE_PROFILE_H
#define PERF_BPF_ANALYSIS_PROFILE_PROFILE_H

#include "analysis/profile/clock-rate.h"
#include "analysis/profile/filter.h"
#include "analysis/profile/recording.h"
#include "analysis/profile/stack.h"
#include "analysis/profile/time-slices.h"
#include "data/topology.h"

/*
 * Samples with the same event and address share a stack, unless they differ in one of the details
 * that were asked for.
 */
enum profile_detail {
	BY_CHAIN = 1 << 0,
	BY_COMM = 1 << 1,
	BY_PID = 1 << 2,
	BY_TID = 1 << 3,
	BY_CPU = 1 << 4,
	BY_ACCESS = 1 << 5,
	BY_PAYLOAD = 1 << 6, /* a tracepoint's; BY_ACCESS overrides it */
	BY_LONE_PAYLOAD = 1 << 7, /* the same, if the recording has nothing but tracepoints */
	BY_IP = 1 << 8, /* of code without a name: perf shows where each process had it */
	BY_ORIGIN = 1 << 9, /* see struct stack_origin */
	BY_BRANCH = 1 << 10, /* see branches.h */
	BY_HISTORY = 1 << 11, /* a chain starts with its sample's last branches */
	BY_TIME = 1 << 12, /* the quantum that a stack's @first is in */
	BY_ADDRESS = 1 << 13, /* as BY_IP, but of code with a name too */
};

struct profile;

/* When zeroed, it is the default. */
struct profile_opts {
	struct word_list inputs; /* perf.data, or stdin if that is a pipe, when there are none */
	struct reading_opts recording;
	struct filter filter;

	unsigned int details; /* the filter adds those that it needs */
	u32 max_depth; /* of a chain */
	u64 time_quantum; /* in nanoseconds, for BY_TIME */
	struct reader_opts reading; /* to watch the other records go by */
	bool keeps_outer_frames; /* of a longer chain, rather than the inner ones */
	bool keeps_all_places; /* the caller applies filter__has_place() itself */
	bool takes_late_comms; /* for a thread with no name yet: so does perf report, but not script */
	bool counts_weight; /* with BY_ACCESS: a sample's weight, or else 1, is its period */
	bool is_quiet; /* shows no progress */
	bool notes_times; /* see time-slices.h; not with BY_ACCESS or BY_PAYLOAD */

	/* If set, it is called when the frames have names. It may add stacks. */
	int (*before_filters)(struct profile *profile);
};

void profile_opts__deinit(struct profile_opts *opts);

/* The @index'th input, or the default one. */
const char *profile_opts__input(const struct profile_opts *opts, size_t index);

static inline u64 profile_opts__quantum_of(const struct profile_opts *opts, u64 when)
{
	return unlikely(opts->details & BY_TIME) ? when / opts->time_quantum : 0;
}

struct event_total {
	struct cost all; /* on the chosen CPUs, in the chosen time */
	struct cost kept; /* in @stacks */
};

struct profile {
	struct recording recording;
	stack_list stacks; /* in the order of the recording; with BY_IP, some may be alike */
	ARRAY(struct event_total) totals; /* by event index */
	u64 first_time, last_time; /* of the samples; 0 if they have no times */
	struct clock_rate clock_rate;
	struct time_slices slices; /* with notes_times */
	struct topology topology; /* with BY_CPU */
	bool has_all_samples; /* no filter has left any out, but for that on programs */

	struct arena arena;
};

/*
 * Reads one recording. After showing it, call profile__verdict(), which reports a damaged or
 * incomplete file.
 */
int profile__load(struct profile **profile, struct source source, struct profile_opts *opts);
void profile__delete(struct profile *profile);

static inline int profile__verdict(const struct profile *profile)
{
	return session__verdict(&profile->recording.session);
}

static inline const struct perf_env *profile__env(const struct profile *profile)
{
	return &profile->recording.session.env;
}

static inline size_t profile__nr_frames(const struct profile *profile)
{
	return profile->recording.frames.all.nr;
}

static inline const struct frame *profile__frame(const struct profile *profile, u32 id)
{
	return profile->recording.frames.all.items[id];
}

static inline const struct event *profile__event(const struct profile *profile, u32 index)
{
	return profile__env(profile)->events.all.items[index];
}

/* One profile for each input. They share no pointer, so they merge by name. When zeroed, it is empty. */
struct profiles {
	ARRAY(struct profile *) all;
};

int profiles__load(struct profiles *profiles, struct profile_opts *opts);
void profiles__deinit(struct profiles *profiles);
int profiles__verdict(const struct profiles *profiles);

/* Gives the note of unnamed.h for each. Call it last, after success. Returns 0 or -ENOMEM. */
int profiles__tell_of_unnamed(const struct profiles *profiles);

#endif
