/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads a recording with the product's session, and keeps what came out for a test to look at. */
#ifndef PERF_BPF_TESTS_SUPPORT_READBACK_H
#define PERF_BPF_TESTS_SUPPORT_READBACK_H

#include "machine/session.h"

enum readback_route {
	BY_PATH,
	BY_STDIN, /* redirected from a file */
	BY_PIPE, /* stdin again, in small pieces */
	NR_ROUTES,
};

/* Set @route and @jobs, and leave the rest zero. */
struct readback {
	enum readback_route route;
	unsigned int jobs; /* 0 for 1 */

	struct session session; /* still open, if @is_open */
	bool is_open;
	int err; /* what a command would end with */
	struct buf messages;

	/* In time order, a line each: "COMM EVENT*PERIOD ADDRESS[@DSO[#PROG]] CHAIN..." */
	struct buf samples;
	u64 nr_samples;
};

void readback__run(struct readback *readback, const void *bytes, size_t size);
void readback__deinit(struct readback *readback);
#define __autoreadback __cleanup(readback__deinit)

/* A generator whose sequence is the same everywhere, for seeded tests. */
static inline u64 random_below(u64 *state, u64 limit)
{
	*state += 0x9e3779b97f4a7c15ULL;
	return hash_u64(*state) % limit;
}

#endif
