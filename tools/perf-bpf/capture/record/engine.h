/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The capture engine: samples, and all that is needed to make sense of them, from the kernel to a
 * sink. It owns the events, their rings, the side-band thread, the inventory and the object finder. What becomes of the
 * records is up to the sink: recorder.h writes them to a file, and window.h keeps the latest in memory.
 *
 *	engine__open()		opens the events, which stay disabled
 *	engine__listen()	maps the rings, and starts to follow loads of BPF programs
 *	engine__describe()	gives the sink what was there before us
 *	engine__start()		starts sampling
 *	engine__drain()		whenever engine__fd() is readable, and as often as the sink likes
 *	engine__stop()		stops sampling, and drains for the last time
 *	engine__close()		at any point, also after a failure
 *
 * One thread at a time may call these, and the sink is called on that thread.
 */
#ifndef PERF_BPF_CAPTURE_RECORD_ENGINE_H
#define PERF_BPF_CAPTURE_RECORD_ENGINE_H

#include "capture/event/ring.h"
#include "capture/event/sampling.h"
#include "capture/inventory/inventory.h"
#include "capture/inventory/load-queue.h"
#include "capture/bpf/watch.h"
#include "capture/object/finder.h"
#include "capture/synth/synth.h"

/* When zeroed, it samples the whole machine with the default event. */
struct engine_opts {
	struct event_specs events; /* the engine completes them */
	struct sampling_opts sampling;
	struct target_opts target;
	u64 ring_size; /* in bytes, a power of two */
	u64 max_ring_size; /* limits the default, for a sink that drains often */

	bool leaves_samples; /* the caller maps rings for the events, and drains them */

	bool no_bpf_event;
	enum bpf_capture bpf_capture;
	bool no_inventory;
	struct inventory_opts inventory;
	struct object_finder_opts objects;

	struct synth_opts synth;
	bool no_build_ids;
	bool ids_in_mappings;
	bool no_code; /* nobody will name an address, so leave out mappings and symbols */
	bool no_tasks; /* leave out forks, exits, names of threads and their mappings */
};

void engine_opts__deinit(struct engine_opts *opts);

/* Each returns 0, or a negative errno that ends the engine's call. No argument outlasts the call. */
struct engine_sink {
	void *ctx;

	/* Programs, their inlined calls, and the records of loads and unloads. The sink may take them. */
	int (*add_progs)(void *ctx, struct bpf_updates *updates);

	/* The records of the kernel, its modules and the cgroups. Only engine__describe() calls it. */
	int (*add_kernel)(void *ctx, const struct buf *records);

	/* A record from the rings. A sample comes after the programs that it can be in. */
	ring_record_fn add_record;

	/* Entries for facts__read(). */
	int (*add_facts)(void *ctx, const struct buf *entries);
};

/* Must not move once it is open. Its user may read the first group of fields, and add to @env. */
struct engine {
	struct engine_opts *opts;
	struct perf_env env; /* the events and the host */
	struct target target;
	struct event_fds fds;
	struct kernel_symbols symbols; /* ready once engine__describe() has returned */

	struct target wide_target; /* where tasks and mappings are tracked */
	struct event_specs tracker;
	struct event_fds tracker_fds;
	struct rings rings;
	struct rings backward_rings; /* of the events that overwrite */
	struct bpf_watch *watch; /* NULL without BPF events */
	struct lister *lister; /* likewise */
	struct inventory *inventory; /* likewise */
	struct object_finder *finder; /* NULL without an inventory, or unless it is for billing */
	struct load_queue loads; /* from @watch to @inventory */
	bool has_described;
};

/* @workload is a child that has yet to exec, or 0. @opts must outlive @engine, which starts zeroed. */
int engine__open(struct engine *engine, struct engine_opts *opts, pid_t workload);
void engine__close(struct engine *engine);

/* Apart from engine__open(), so that BPF programs which write to the events can be loaded between. */
int engine__listen(struct engine *engine);

/*
 * Turns on the records of tasks and mappings. A sink that looks at /proc for those that exist already
 * should do so afterwards, so that no change falls between the two.
 */
int engine__track_tasks(struct engine *engine);

/*
 * Gives @sink the programs that are loaded now, and the kernel's mappings. The first call warns of
 * what we have no right to see. Call it again for a sink that starts afresh, such as a new file.
 */
int engine__describe(struct engine *engine, const struct engine_sink *sink);

/* The events of a workload start by themselves, at its exec. Delayed ones are left off. */
int engine__start(struct engine *engine);

/* Turns the events called @name on or off, or all if it is NULL. -ENOENT, silently, if there is none. */
int engine__switch(struct engine *engine, const char *name, bool on);

/* Gives @sink all that has happened up to now. It does not wait. */
int engine__drain(struct engine *engine, const struct engine_sink *sink);
int engine__stop(struct engine *engine, const struct engine_sink *sink);

/*
 * Drains, and then gives @sink the samples of events that overwrite, apart from those that it has had.
 * They are older than what it got before. engine__stop() does this too.
 */
int engine__snapshot(struct engine *engine, const struct engine_sink *sink);

static inline bool engine__overwrites(const struct engine *engine)
{
	return engine->backward_rings.all.nr;
}

/* Maps a ring of the size that the options ask for on each CPU of @fds, if there are any. */
int engine__map_rings(const struct engine *engine, struct rings *rings,
		      const struct event_fds *fds);

/*
 * A CPU's events end for good when it goes off line, and a new CPU has none. This opens them all afresh,
 * for an engine with @no_tasks that has started and has just been drained. engine__fd() changes. After a
 * failure the engine samples nothing, but the call can be tried again.
 */
int engine__reopen_cpus(struct engine *engine, const struct engine_sink *sink);

/* Ends the current interval of run statistics. The next drain has its figures. */
void engine__end_interval(struct engine *engine);

/* Facts are given only once. This gives all that still hold again, for a sink that has dropped them. */
int engine__restate_facts(struct engine *engine, const struct engine_sink *sink);

/* How many records found no room in a ring, including those that no LOST record has reported yet. */
u64 engine__count_lost(const struct engine *engine);

bool engine__samples_kernel(const struct engine *engine);
enum recording_scope engine__scope(const struct engine *engine);

/* Readable when a ring is filling up, or a thread of the target has ended. */
static inline int engine__fd(const struct engine *engine)
{
	return engine->rings.epoll;
}

/* As of the last drain. */
static inline bool engine__target_has_ended(const struct engine *engine)
{
	return !engine->rings.nr_alive;
}

static inline bool engine__follows_bpf(const struct engine *engine)
{
	return engine->watch;
}

/* For the engine's own files: all of engine__reopen_cpus() that needs no sink. */
int engine__replace_events(struct engine *engine);

/* Records that we make up claim to be this event's. */
static inline const struct event *engine__first_event(const struct engine *engine)
{
	return engine->env.events.all.items[0];
}

#endif
