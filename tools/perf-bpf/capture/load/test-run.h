/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs a program once with BPF_PROG_TEST_RUN, on input of its own. Nothing here prints. */
#ifndef PERF_BPF_CAPTURE_LOAD_TEST_RUN_H
#define PERF_BPF_CAPTURE_LOAD_TEST_RUN_H

#include <bpf/libbpf.h>

#include "base/buf.h"
#include "capture/load/packets.h"

bool prog_type__can_test_run(u32 type);
bool prog_type__takes_packet(u32 type);

/* Loads a program of @like's type that does nothing, to time what a test run itself takes. */
int test_run__load_empty(const struct bpf_program *like);

struct test_run {
	int fd;
	u32 type;
	const struct packet *packet; /* ignored by a type that takes none */
	const struct buf *context; /* empty for the type's default */

	u32 result;
	u32 nsec; /* with a reading of the clock, and for some types the system call */
	u32 out_size;
	u8 out[MAX_PACKET_SIZE + 4 * KiB]; /* the packet afterwards */
};

/* Returns 0 or the kernel's error. */
int test_run__once(struct test_run *run);

#endif
