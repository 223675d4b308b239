/* SPDX-License-Identifier: GPL-2.0-only */
/* The packets that a benchmark feeds to a program. All are Ethernet frames, as the kernel wants them. */
#ifndef PERF_BPF_CAPTURE_LOAD_PACKETS_H
#define PERF_BPF_CAPTURE_LOAD_PACKETS_H

#include "base/arena.h"
#include "base/array.h"

#define MAX_PACKET_SIZE (64 * KiB)

struct packet {
	const u8 *data;
	u32 size;
};

/* When zeroed, it is empty. */
struct packets {
	ARRAY(struct packet) all; /* at least one */
	struct arena arena;
};

/* Reads a pcap or pcapng file, or if @path is NULL, makes one TCP packet. It says why it fails. */
int packets__read(struct packets *packets, const char *path);
void packets__deinit(struct packets *packets);

#endif
