/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The object finder gets each sampled program its inlined calls. It looks for the program's object file
 * on a thread of its own, so that a slow disk costs no sample.
 *
 * A program that was there before us is looked up at its first sample, so idle ones cost nothing. One
 * that is loaded while we record is looked up at once, because its loader may exit and its file may be
 * deleted. Either way, the result is handed out only when the program has been sampled.
 *
 * The inventory's threads call object_finder__add_owner() and object_finder__owners_are_known(). All
 * other calls are for the engine's thread.
 */
#ifndef PERF_BPF_CAPTURE_OBJECT_FINDER_H
#define PERF_BPF_CAPTURE_OBJECT_FINDER_H

#include "capture/bpf/bpf-event.h"
#include "format/sample.h"

struct object_finder_opts {
	struct word_list paths; /* of objects that the user named, which are tried first */
	bool is_off; /* for the engine: it starts no finder */
	bool is_frugal; /* does nothing for a new program until it is sampled, and prints nothing */
};

struct object_finder;

/* Fails, and says why, if a named object cannot be read. Delete it even then. */
int object_finder__start(struct object_finder **finder, const struct object_finder_opts *opts);
void object_finder__delete(struct object_finder *finder);

/* @owner loaded the program just now, or holds it. @finder is a struct object_finder. */
void object_finder__add_owner(void *finder, u32 prog_id, const struct owner *owner);

/* The first scan for holders has ended. */
void object_finder__owners_are_known(void *finder);

/* Follows the loads and unloads in @updates, whose records are of @events. Returns 0 or -ENOMEM. */
int object_finder__follow(struct object_finder *finder, const struct bpf_updates *updates,
			  const struct event_list *events);

/* Whether a sample could be the first of some program. If not, it need not be parsed. */
bool object_finder__wants_samples(const struct object_finder *finder);
void object_finder__add_sample(struct object_finder *finder, const struct sample *sample);

/* Adds the results that are new to @env, or with @again, all. Returns 0 or -ENOMEM. */
int object_finder__take(struct object_finder *finder, struct perf_env *env, bool again);

/* Waits, for a few seconds at most, until the sampled programs have been looked up. */
void object_finder__finish(struct object_finder *finder);

#endif
