/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the reader and the writer of facts share.
 *
 * An entry is u32 kind, u32 size, and that many bytes: numbers, then strings with their NULs.
 * Readers skip unknown kinds and whatever follows the fields that they know, so both can grow.
 */
#ifndef PERF_BPF_ENV_FACT_KINDS_H
#define PERF_BPF_ENV_FACT_KINDS_H

#include "env/facts.h"

/* Never renumber or reuse these. */
enum fact_kind {
	FACT_ATTACH = 1,
	FACT_OWNER = 2,
	FACT_PIN = 3,
	FACT_RUNS = 4,
	FACT_MAP = 5,
	FACT_CLOCKS = 6,
	FACT_JIT_USER = 7,
	FACT_START = 8,
	FACT_CLOCK_COST = 9,
	FACT_CONTAINER = 10,
	FACT_OVERHEAD = 11,
	FACT_MAP_USE = 12,
	FACT_MAPS_READ = 13,
	FACT_MAP_HOLDER = 14,
	FACT_MAP_PIN = 15,
	FACT_INNER_MAP = 16,
};

#define OWNER_IS_LOADER BIT(0)

#endif
