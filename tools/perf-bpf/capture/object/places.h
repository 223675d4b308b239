/* SPDX-License-Identifier: GPL-2.0-only */
/* The places where a program's object may be, and the order in which to look. */
#ifndef PERF_BPF_CAPTURE_OBJECT_PLACES_H
#define PERF_BPF_CAPTURE_OBJECT_PLACES_H

#include "capture/object/catalog.h"
#include "capture/object/loader.h"

/*
 * Offers @search the files that @loader leads to, until it is complete or the monotonic clock reaches
 * @deadline. It uses only @loader's rights. Returns 0 or -ENOMEM.
 */
int loader__search(const struct loader *loader, struct catalog *catalog,
		   struct inlines_search *search, u64 deadline);

#endif
