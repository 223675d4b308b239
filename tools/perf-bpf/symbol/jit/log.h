/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One perf map or jitdump, read into code tables. It may come in pieces that end anywhere: first
 * those that the recorder saved, and then what the file on disk has gained since.
 */
#ifndef PERF_BPF_SYMBOL_JIT_LOG_H
#define PERF_BPF_SYMBOL_JIT_LOG_H

#include "env/jit-parts.h"
#include "symbol/jit/jitdump.h"

/* Turns readings of one clock into times of samples. When zeroed, it cannot. */
struct clock_link {
	u64 reading, time; /* one moment */
	double nsec_per_tick;
};

/* What the logs of one recording share. */
struct jit_store {
	struct arena arena;
	ARRAY(char *) texts; /* that functions point into */
	u64 nr_bytes, nr_functions;

	/* The table for the dumps of the process @pid. NULL when out of memory. */
	struct code_table *(*dump_table)(struct jit_store *store, u32 pid);
};

/* Set the first group of fields, and zero the rest. */
struct jit_log {
	enum jit_part_kind kind;
	u32 pid;
	u64 inode;
	struct code_table *table;
	struct clock_link monotonic, counter; /* for a dump; its parts bring their own */
	u64 marked; /* when the dump was mapped, to check those by; or 0 */

	struct jitdump dump;
	struct buf rest; /* a line or a record that is not yet whole */
	u64 size; /* of what it has been given, as is @crc */
	u32 crc;
	u64 written; /* when the last of that was, as a time of samples */
	u64 checked; /* until when the file is known to have had no more */
	bool has_failed;
};

void jit_store__deinit(struct jit_store *store);
void jit_log__deinit(struct jit_log *log);

/* For the records of a dump that follow. */
void jit_log__set_clocks(struct jit_log *log, const struct jit_clocks *clocks);

/* They return 0 or -ENOMEM. A log that cannot be read to its end gets a warning. */
int jit_log__add_part(struct jit_log *log, struct jit_store *store, const struct jit_part *part);
int jit_log__add_file(struct jit_log *log, struct jit_store *store, int fd);

#endif
