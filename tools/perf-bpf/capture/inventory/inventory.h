/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The inventory finds out where programs are attached, who holds them, how full their maps are
 * and how often they run: the facts of env/facts.h. It has a thread of its own.
 *
 * The kernel announces loads but not attachments, so we have to scan for them: in the likely places
 * just after a load, and everywhere at a small, fixed share of a CPU. Any thread may call these.
 */
#ifndef PERF_BPF_CAPTURE_INVENTORY_INVENTORY_H
#define PERF_BPF_CAPTURE_INVENTORY_INVENTORY_H

#include "env/facts.h"

struct inventory;
struct lister;

enum run_stats_mode {
	RUN_STATS_OFF,
	RUN_STATS_PART_TIME, /* in short windows, if we may; the figures are then a sample */
	RUN_STATS_FULL_TIME,
};

/* For another part of the recorder that needs programs' owners. It is called on the inventory's threads. */
struct owner_listener {
	void *ctx; /* NULL if there is none */
	void (*add_owner)(void *ctx, u32 prog_id, const struct owner *owner);
	void (*end_scan)(void *ctx); /* it has now been given the holders of all programs */
};

struct inventory_opts {
	struct owner_listener listener;
	enum run_stats_mode run_stats;
	u64 max_window_period; /* in nanoseconds, for a caller that wants figures often; or 0 */
	u64 nsec_per_sample; /* for the account of what measuring costs; 0 if unknown */
	bool is_frugal; /* when loads never let up, find their hooks late rather than use more CPU */
	bool studies_maps; /* reads them from the start and more often, and probes them: see map-probes.h */
	bool is_always_on; /* for months: run statistics and scans get a far smaller share of the time */
	bool starts_paused; /* see inventory__pause() */
	bool reads_on_request; /* run statistics and clocks, rather than every second */
};

/* Call it just before sampling begins. It fails, and says why, if RUN_STATS_FULL_TIME is refused. */
int inventory__start(struct inventory **inventory, struct lister *lister,
		     const struct inventory_opts *opts);

/* Call it as sampling ends. What is left can still be taken. */
void inventory__stop(struct inventory *inventory);
void inventory__delete(struct inventory *inventory);

/* The kernel has announced a program. The sooner this is called, the likelier @pid is still there. */
void inventory__loaded(struct inventory *inventory, u32 prog_id, u32 pid);

/*
 * Ends an interval of run statistics now. It also waits for the first scan, if that is still
 * running.
 */
void inventory__read(struct inventory *inventory);

/* While nothing is sampled, neither the time nor the runs of programs count. Scans go on. */
void inventory__pause(struct inventory *inventory, bool is_paused);

/* Waits for a scan that states every fact again, for a caller that has dropped the old ones. */
void inventory__restate(struct inventory *inventory);

/* What measuring had cost by the last reading, and over how many nanoseconds. */
struct overhead inventory__overhead(struct inventory *inventory, u64 *nsec);

/* Adds to @out the entries of facts that were found since the last call. A failure sticks in @out. */
void inventory__take(struct inventory *inventory, struct buf *out);

#endif
