// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/locate/debug-paths.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

#include "symbol/elf/build-id.h"

/* The kernel adds this to the path of a file that has been removed or replaced. */
#define DELETED " (deleted)"

enum {
	BESIDE = 1 << 0,
	LINKED = 1 << 1,
};

struct visitor {
	void (*fn)(void *ctx, const struct debug_path *path);
	void *ctx;
};

static __printf(3, 4) void visit(const struct visitor *visitor, int flags, const char *fmt, ...)
{
	char path[PATH_MAX];
	va_list args;
	int len;

	va_start(args, fmt);
	len = vsnprintf(path, sizeof(path), fmt, args);
	va_end(args);
	if (len > 0 && len < PATH_MAX)
		visitor->fn(visitor->ctx,
			    &(struct debug_path){ path, flags & BESIDE, flags & LINKED });
}

static void visit_by_path(const struct visitor *visitor, const char *path, const char *link)
{
	const char *base = strrchr(path, '/') + 1;
	int dir_len = base - path;

	if (link && !strchr(link, '/')) {
		visit(visitor, BESIDE | LINKED, "%.*s%s", dir_len, path, link);
		visit(visitor, BESIDE | LINKED, "%.*s.debug/%s", dir_len, path, link);
		visit(visitor, LINKED, DEBUG_ROOT "%.*s%s", dir_len, path, link);
	}
	visit(visitor, 0, DEBUG_ROOT "%s.debug", path);
	visit(visitor, 0, DEBUG_ROOT "%s", path);
	if (starts_with(path, "/usr/lib/"))
		visit(visitor, 0, DEBUG_ROOT "%s", path + strlen("/usr"));
	visit(visitor, BESIDE, "%.*s.debug/%s", dir_len, path, base);
}

void debug_paths__visit(const struct debug_query *query,
			void (*fn)(void *ctx, const struct debug_path *path), void *ctx)
{
	struct build_id_text id = build_id__text(query->id);
	struct visitor visitor = { fn, ctx };
	char path[PATH_MAX];

	if (query->id->size)
		visit(&visitor, 0, DEBUG_ROOT "/.build-id/%.2s/%s.debug", id.hex, id.hex + 2);
	if (query->path[0] != '/')
		return;

	snprintf(path, sizeof(path), "%s", query->path);
	if (ends_with(path, DELETED))
		path[strlen(path) - strlen(DELETED)] = '\0';
	visit_by_path(&visitor, path, query->link);
}
