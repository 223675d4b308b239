/* SPDX-License-Identifier: GPL-2.0-only */
/* A copy of /proc/kallsyms. Making it is the slowest part of starting, so it has a thread. */
#ifndef PERF_BPF_CAPTURE_SYNTH_KERNEL_SYMBOLS_H
#define PERF_BPF_CAPTURE_SYNTH_KERNEL_SYMBOLS_H

#include <pthread.h>

#include "base/buf.h"
#include "capture/synth/kernel-functions.h"

/* When zeroed, it is ready to start. */
struct kernel_symbols {
	struct buf frame; /* for a NOTE_KALLSYMS; empty if the addresses are hidden */
	u64 start, end; /* of the image; 0 likewise */
	const char *first; /* the symbol at @start */
	struct kernel_functions functions;

	bool with_data, is_open, is_running;
	int fd, err;
	struct buf unread;
	pthread_t thread;
};

/* Symbols of data are left out, unless @with_data. */
void kernel_symbols__start(struct kernel_symbols *symbols, bool with_data);
int kernel_symbols__wait(struct kernel_symbols *symbols);
void kernel_symbols__deinit(struct kernel_symbols *symbols);

/*
 * The copy stops where the BPF symbols begin, since the kernel takes quadratic time to list those.
 * For a caller that does need them, this reads the rest into @text.
 */
int kernel_symbols__read_rest(struct kernel_symbols *symbols, struct buf *text);

#endif
