/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Facts are what we record about BPF that perf has no record for: where programs are attached, who
 * holds them, how often they ran, and their maps. The recorder encodes them with fact__write_*(),
 * and facts__read() collects them. A recording by perf has none.
 *
 * Facts only accumulate: a program is listed with every hook that it was ever seen on.
 */
#ifndef PERF_BPF_ENV_FACTS_H
#define PERF_BPF_ENV_FACTS_H

#include "base/array.h"
#include "base/buf.h"
#include "base/cursor.h"
#include "base/strpool.h"
#include "env/map-use.h"

/* No string here is ever NULL: what is unknown is "". */
struct attach_point {
	const char *hook; /* "tp_btf", "xdp", "tail_call" */
	const char *target; /* "sched_switch", "eth0", "jumps[3]" */
	const char *scope; /* "netns blue", "pid 7" */
	u32 map_id; /* the program array or other map that holds the program, or 0 */
	u32 prog_id; /* the program that it replaces a function of, or traces, or 0 */
	u64 offset; /* of a uprobe in its file; 0 if unknown */
	u32 insn; /* the first four bytes there, the first in the lowest bits; 0 if unknown */
};

/* What a process holds of a program. The higher the sum, the likelier that it is the loader. */
#define HOLDS_PROG BIT(1)
#define HOLDS_LINK BIT(2) /* or the perf event that the program is attached to */
#define HOLDS_BTF BIT(3)

struct owner {
	u32 pid;
	u32 uid; /* U32_MAX if unknown */
	bool is_loader; /* we saw it load the program */
	const char *comm;
	const char *cgroup;
	u32 holds; /* HOLDS_*; 0 for a loader, or if unknown */
};

struct run_count {
	u64 runs;
	u64 nsec;
	u64 misses; /* runs that the kernel skipped because the program was already running */
};

/* What a program did between two readings. Times are of CLOCK_MONOTONIC. */
struct run_interval {
	u64 from, until;
	struct run_count count;
};

/* What measuring took from the machine, in nanoseconds of CPU time. */
struct overhead {
	u64 recorder_nsec; /* in our own process */
	u64 stats_nsec; /* in reading the clock for run statistics */
	u64 nsec_per_sample; /* in the interrupt that takes one; 0 if unknown */
};

static inline void overhead__add(struct overhead *sum, const struct overhead *more)
{
	sum->recorder_nsec += more->recorder_nsec;
	sum->stats_nsec += more->stats_nsec;
	sum->nsec_per_sample = more->nsec_per_sample ?: sum->nsec_per_sample;
}

static inline double overhead__nsec(const struct overhead *overhead, u64 nr_samples)
{
	return (double)overhead->recorder_nsec + (double)overhead->stats_nsec +
	       (double)overhead->nsec_per_sample * (double)nr_samples;
}

/* The name of a container, or of a Kubernetes pod. */
struct container_facts {
	const char *id; /* as in the path of its cgroup: see cgroup.h */
	const char *name;
	const char *namespace; /* of a pod */
};

/* What the samples are of. Run statistics are always of the whole machine. */
enum recording_scope {
	SCOPE_UNKNOWN,
	SCOPE_MACHINE,
	SCOPE_COMMAND, /* one that we ran */
	SCOPE_PART, /* some CPUs, cgroups or processes */
};

struct prog_facts {
	u32 id;
	ARRAY(struct attach_point) attached;
	ARRAY(struct owner) owners;
	ARRAY(const char *) pins;
	ARRAY(struct run_interval) intervals; /* only those in which it ran */
	struct run_count total; /* of the intervals */
};

struct map_facts {
	u32 id;
	u32 type; /* enum bpf_map_type */
	u32 key_size, value_size, max_entries, flags;
	u64 memory; /* in bytes, as the kernel reckons it; 0 if unknown */
	u64 addr; /* of its struct bpf_map, which is what JIT code loads; 0 if unknown */
	const char *name; /* the kernel cuts it at 15 characters */

	/* The rest is from entries of their own, which fact__write_map() does not write. */
	struct map_use use;
	const struct owner *holder; /* a process that has it open, or NULL */
	const char *pin; /* NULL if it has none */
	u32 outer_id; /* of a map that it is in, or 0 */
};

/* When zeroed, it is empty. The entries never move. */
struct facts {
	ARRAY(struct prog_facts *) progs;
	ARRAY(struct map_facts *) maps;
	struct hash_index progs_by_id, maps_by_id, maps_by_addr;
	struct hash_index jit_users; /* a uid for each pid */
	struct hash_index containers; /* by the hash of the id */
	struct hash_index seen; /* keeps a fact that is stated twice from counting twice */
	struct strpool strings;

	u64 started_at; /* nanoseconds since 1970; 0 if unknown */
	u64 sampled_nsec; /* for how long the events were enabled; 0 if unknown */
	u64 counted_nsec; /* for how long run statistics were on; 0 if they were off */
	u64 maps_read_at; /* of the last reading of all maps, in CLOCK_MONOTONIC; 0 if there was none */
	enum recording_scope scope;

	struct overhead overhead;

	/* Measurements of the time that run statistics report for a run with no work, in picoseconds. */
	u64 clock_psec_sum, nr_clock_costs;
};

void facts__deinit(struct facts *facts);

/* NULL if nothing is known. */
static inline const struct prog_facts *facts__prog(const struct facts *facts, u32 id)
{
	return hash_index__find_u64(&facts->progs_by_id, id);
}

static inline const struct map_facts *facts__map(const struct facts *facts, u32 id)
{
	return hash_index__find_u64(&facts->maps_by_id, id);
}

/* A freed map's address may be used again. This gives the last map to have had it. */
static inline const struct map_facts *facts__map_at(const struct facts *facts, u64 addr)
{
	return hash_index__find_u64(&facts->maps_by_addr, addr);
}

/* The user of a process that had anonymous code. NULL if unknown; U32_MAX if several had the pid. */
static inline const u32 *facts__jit_user(const struct facts *facts, u32 pid)
{
	return hash_index__find_u64(&facts->jit_users, pid);
}

static inline const struct container_facts *facts__container(const struct facts *facts,
							     const char *id)
{
	return hash_index__find_u64(&facts->containers, hash_string(id));
}

/* Its loader, or else the holder that is likeliest to be that. NULL if there is none, or for NULL. */
const struct owner *prog_facts__owner(const struct prog_facts *prog);

/* The part of the sampled time for which run statistics were on: 0, a small fraction, or 1. */
double facts__counted_part(const struct facts *facts);

/* What the clock adds to the time of each run, in nanoseconds. 0 if it was not measured. */
double facts__clock_nsec(const struct facts *facts);

/* The nanoseconds that @count's runs took, less the clock's own if that was measured. @part of the
 * counted time was not spent in interrupts of ours. */
double facts__run_nsec(const struct facts *facts, const struct run_count *count, double part);

/* A NOTE_FACTS is a run of entries, each of which one of the functions below adds to @out. */
int facts__read(struct facts *facts, struct cursor *in);

void fact__write_attach(u32 prog_id, const struct attach_point *point, struct buf *out);
void fact__write_owner(u32 prog_id, const struct owner *owner, struct buf *out);
void fact__write_pin(u32 prog_id, const char *path, struct buf *out);
void fact__write_runs(u32 prog_id, const struct run_interval *interval, struct buf *out);
void fact__write_map(const struct map_facts *map, struct buf *out);
void fact__write_maps_read(u64 time, struct buf *out);
void fact__write_jit_user(u32 pid, u32 uid, struct buf *out);
void fact__write_overhead(const struct overhead *overhead, struct buf *out);
void fact__write_clock_cost(u64 psec, struct buf *out);
void fact__write_container(const struct container_facts *container, struct buf *out);
void fact__write_start(u64 nsec_since_1970, enum recording_scope scope, struct buf *out);

/* These must follow the map's own entry. */
void fact__write_map_use(u32 map_id, const struct map_use *use, struct buf *out);
void fact__write_map_holder(u32 map_id, const struct owner *holder, struct buf *out);
void fact__write_map_pin(u32 map_id, const char *path, struct buf *out);
void fact__write_inner_map(u32 map_id, u32 outer_id, struct buf *out);

/* Each adds to the time that is known so far. */
void fact__write_clocks(u64 sampled_nsec, u64 counted_nsec, struct buf *out);

#endif
