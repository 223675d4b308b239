/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The side-band thread: it hears of every BPF program that is loaded, and saves its code before it
 * can go. It has rings of its own, so that a flood of samples costs no program, and it listens on
 * all CPUs, so that a recording of one process knows the programs that others load.
 */
#ifndef PERF_BPF_CAPTURE_BPF_WATCH_H
#define PERF_BPF_CAPTURE_BPF_WATCH_H

#include "capture/bpf/saver.h"
#include "capture/system/target.h"

struct bpf_watch_opts {
	enum bpf_capture capture;
	bool is_frugal; /* has small rings, and so may miss loads in a flood */
	const struct event *event; /* the records are rewritten as this one's */
	const struct target *fallback; /* to listen to, if we may not listen to CPUs */

	/* Called for each load, on the side-band thread or in bpf_watch__take(). Must not block. */
	void (*on_load)(void *ctx, u32 prog_id, u32 pid);
	void *ctx;
};

struct bpf_watch;

/* Call bpf_watch__delete() even if it fails. */
int bpf_watch__start(struct bpf_watch **watch, const struct bpf_watch_opts *opts);
void bpf_watch__delete(struct bpf_watch *watch);

/* Fills the empty @updates with all that has happened up to now. */
int bpf_watch__take(struct bpf_watch *watch, struct bpf_updates *updates);

#endif
