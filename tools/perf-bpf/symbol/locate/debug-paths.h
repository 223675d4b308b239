/* SPDX-License-Identifier: GPL-2.0-only */
/* Where distributions and builds put an object's debug file. */
#ifndef PERF_BPF_SYMBOL_LOCATE_DEBUG_PATHS_H
#define PERF_BPF_SYMBOL_LOCATE_DEBUG_PATHS_H

#include "format/abi.h"

#define DEBUG_ROOT "/usr/lib/debug"

struct debug_path {
	const char *path;
	bool is_beside; /* in the object's folder or below it, and not under DEBUG_ROOT */
	bool is_linked; /* it has the name that the debuglink gives, and should have its checksum */
};

struct debug_query {
	const struct build_id *id; /* may be empty */
	const char *path; /* of the object; ignored unless it is absolute */
	const char *link; /* its .gnu_debuglink, or NULL */
};

/* Calls @fn with each, the likeliest first. */
void debug_paths__visit(const struct debug_query *query,
			void (*fn)(void *ctx, const struct debug_path *path), void *ctx);

#endif
