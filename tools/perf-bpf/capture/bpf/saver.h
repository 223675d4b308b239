/* SPDX-License-Identifier: GPL-2.0-only */
/* Gets the code of programs that are loaded during a recording, and counts those that get away. */
#ifndef PERF_BPF_CAPTURE_BPF_SAVER_H
#define PERF_BPF_CAPTURE_BPF_SAVER_H

#include "base/id-set.h"
#include "capture/bpf/bpf-event.h"
#include "capture/bpf/copier.h"

enum bpf_capture {
	BPF_CAPTURE_AUTO, /* as the next, but as the last once that has missed a program */
	BPF_CAPTURE_THREAD, /* by the info call */
	BPF_CAPTURE_KERNEL, /* by the copier as well */
};

struct bpf_saver {
	struct bpf_updates *updates; /* where they go */
	bool may_fetch;

	struct bpf_copier *copier; /* NULL if it is not wanted, or cannot be had */
	bool is_copying;
	bool wants_fentry; /* it has just fallen back on the dearer hook */

	struct id_set announced, saved;
	ARRAY(u32) gone; /* before the info call; their copies may be on the way */
	u32 lowest_id, highest_id; /* of those announced since the last gap */
};

int bpf_saver__init(struct bpf_saver *saver, enum bpf_capture capture, struct bpf_updates *updates);
void bpf_saver__deinit(struct bpf_saver *saver);

/* The kernel has announced it. Our own helpers come and go too, and are of no account. */
int bpf_saver__save(struct bpf_saver *saver, u32 id, bool is_ours);
int bpf_saver__take_copies(struct bpf_saver *saver);

/* After announcements were lost: finds the programs that they were for, and makes up new ones. */
int bpf_saver__fill_gap(struct bpf_saver *saver, const struct event *event);

/* Gives up on the programs that are gone and have no copy, and counts them in the updates. */
void bpf_saver__count_missed(struct bpf_saver *saver);

/* Slow, so not for the side-band thread, and it needs no lock. Call it if @wants_fentry. */
void bpf_saver__move_to_fentry(struct bpf_saver *saver);

#endif
