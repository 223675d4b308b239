/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Saves the code of programs that are loaded during a recording. It asks the kernel for each by id,
 * which fails if the loader has already closed it. After the first such miss it can attach the
 * copier (copier.h), which saves them from inside the kernel. The caller provides the locking.
 */
#ifndef PERF_BPF_CAPTURE_BPF_SAVER_H
#define PERF_BPF_CAPTURE_BPF_SAVER_H

#include "base/id-set.h"
#include "capture/bpf/bpf-event.h"
#include "capture/bpf/copier.h"

enum bpf_capture {
	BPF_CAPTURE_AUTO, /* by the info call, and by the copier too once that has missed a program */
	BPF_CAPTURE_THREAD, /* by the info call alone */
	BPF_CAPTURE_KERNEL, /* by both from the start */
};

struct bpf_saver {
	struct bpf_updates *updates; /* where saved programs go */
	bool may_fetch; /* we have the right to open programs by id */

	struct bpf_copier *copier; /* NULL if it is not wanted, or cannot be loaded */
	bool is_copying; /* the copier is attached */
	bool has_tried_copying;
	bool wants_fentry; /* the caller should call bpf_saver__move_to_fentry(), and clear this */

	struct id_set announced, saved;
	ARRAY(u32) gone; /* closed before the info call; their copies may still arrive */
	u32 lowest_id, highest_id; /* of those announced since bpf_saver__fill_gap() */
};

/* It fails, with a message, only for BPF_CAPTURE_KERNEL. Call bpf_saver__deinit() either way. */
int bpf_saver__init(struct bpf_saver *saver, enum bpf_capture capture, struct bpf_updates *updates);
void bpf_saver__deinit(struct bpf_saver *saver);

/* Saves a program that the kernel has announced. If @is_expendable, losing it is no miss. */
int bpf_saver__save(struct bpf_saver *saver, u32 id, bool is_expendable);

/* Moves what the copier has sent into the updates. */
int bpf_saver__take_copies(struct bpf_saver *saver);

/* After the ring has lost announcements: saves the programs that they were for, and announces them. */
int bpf_saver__fill_gap(struct bpf_saver *saver, const struct event *event);

/* Gives up on the programs that are gone and have no copy, and counts them in the updates. */
void bpf_saver__count_missed(struct bpf_saver *saver);

/* Moves the copier to its cheaper hook. This is slow and needs no lock, so call it without. */
void bpf_saver__move_to_fentry(struct bpf_saver *saver);

#endif
