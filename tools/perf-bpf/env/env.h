/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * struct perf_env holds everything about a recording but its samples and timeline: the machine, the
 * events, the BPF programs with their BTF, and the facts. The reader fills one, and the recorder
 * writes one. Not thread-safe.
 */
#ifndef PERF_BPF_ENV_ENV_H
#define PERF_BPF_ENV_ENV_H

#include <pthread.h>
#include <sys/types.h>

#include "base/arena.h"
#include "base/parse.h"
#include "env/facts.h"
#include "env/inlines.h"
#include "env/jit-parts.h"
#include "env/kernel-code.h"
#include "env/prog.h"
#include "format/event.h"

struct btf_node {
	RB_ENTRY(btf_node) node;
	u32 id;
	u32 size;
	pthread_mutex_t parse_lock;
	bool is_parsed;
	struct btf *btf; /* NULL if it is malformed */
	u8 raw[];
};

struct build_id_entry {
	const char *path;
	u16 cpumode;
	struct build_id id;
};

/* When zeroed, it is empty. */
struct perf_env {
	struct event_list events; /* its @swap is the recording's */
	struct arena arena;

	/* NULL or 0 if the recording does not say. */
	const char *hostname, *os_release, *version, *arch, *cpu_desc, *cpuid;
	u32 nr_cpus_available, nr_cpus_online;
	u64 total_memory_kb;
	u64 first_sample_time, last_sample_time;
	struct word_list cmdline;

	/* Of the recording's own file. For a stream, the owner is root and the time is 0. */
	uid_t file_owner;
	time_t file_modified;

	ARRAY(struct build_id_entry *) build_ids;
	struct hash_index build_ids_by_path;

	RB_HEAD(prog_tree, prog) progs;
	RB_HEAD(btf_tree, btf_node) btfs;
	RB_HEAD(inlines_tree, inlines) inlines;
	u32 nr_progs, nr_btfs, nr_inlines;
	u64 nr_missed_progs; /* that the recorder saw, but could not save */
	struct facts facts;
	struct jit_parts jit_parts;

	/* From perf's TIME_CONV record: the time of samples at which the TSC read 0, and its rate. */
	u64 counter_zero;
	double counter_nsec_per_tick; /* 0 if unknown */

	/* Which of perf's features it has, and the bytes of those that have no field above. */
	u64 features;
	struct buf sections[NR_FEATURES];

	struct buf kallsyms; /* the zstd frames of all NOTE_KALLSYMS */
	struct kernel_code kernel_code;
};

RB_PROTOTYPE(prog_tree, prog, node, compare_progs)
RB_PROTOTYPE(btf_tree, btf_node, node, compare_btfs)
RB_PROTOTYPE(inlines_tree, inlines, node, compare_inlines)

void perf_env__deinit(struct perf_env *env);

/* Takes @prog. The first with an id stays: a later one is freed, and the result is false. */
bool perf_env__insert_prog(struct perf_env *env, struct prog *prog);
struct prog *perf_env__find_prog(const struct perf_env *env, u32 id);

/* Copies @raw. The first with an id stays. */
int perf_env__insert_btf(struct perf_env *env, u32 id, const void *raw, u32 size);
struct btf_node *perf_env__find_btf(const struct perf_env *env, u32 id);

/* Parsed on first use, by any thread, since most programs have no samples. NULL if missing or malformed. */
const struct btf *perf_env__btf(const struct perf_env *env, u32 id);
const struct btf *perf_env__prog_btf(const struct perf_env *env, const struct prog *prog);

/* Takes @inlines. The first for a program stays. */
void perf_env__insert_inlines(struct perf_env *env, struct inlines *inlines);
struct inlines *perf_env__find_inlines(const struct perf_env *env, u32 prog_id);

/* Gives @inlines, which are @env's, to the caller. */
struct inlines *perf_env__remove_inlines(struct perf_env *env, struct inlines *inlines);

/* The first for a path stays. */
int perf_env__add_build_id(struct perf_env *env, const struct build_id_entry *entry);
const struct build_id *perf_env__build_id(const struct perf_env *env, const char *path);

static inline bool perf_env__is_big_endian(const struct perf_env *env)
{
	return HOST_IS_BIG_ENDIAN != env->events.swap;
}

#endif
