/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The threads of a recording as a family tree, each as it was last, and what they had mapped. The
 * timeline has neither parents nor permissions, since no sample needs them.
 */
#ifndef PERF_BPF_ANALYSIS_REPORT_TASKS_H
#define PERF_BPF_ANALYSIS_REPORT_TASKS_H

#include "machine/session.h"

struct listed_task {
	u32 pid, tid;
	u32 parent_tid; /* NO_PID if unknown */
	const char *comm; /* NULL if unknown */
	u32 depth; /* in the tree */

	/* Private. */
	struct address_space *space; /* of a process's first thread */
	struct listed_task *first_child, *next_sibling;
	bool is_listed;
};

/* When zeroed, it is empty. */
struct task_tree {
	ARRAY(struct listed_task *) tasks; /* each before its children, and those by tid */

	struct session *session;
	bool wants_mappings;
	u64 nr_records; /* the clock of the address spaces: records may have equal times, or none */
	struct hash_index by_tid, files;
	struct arena arena;
};

/* Reads all of @session. Deinit it even if this fails. */
int task_tree__read(struct task_tree *tree, struct session *session, bool with_mappings);
void task_tree__deinit(struct task_tree *tree);

/*
 * Finds the first of @task's mappings that starts at or after @addr, less what later ones hide of
 * it. False if there is none.
 */
bool task_tree__next_mapping(const struct task_tree *tree, const struct listed_task *task, u64 addr,
			     struct mmap_record *found);

#endif
