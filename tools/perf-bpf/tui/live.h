/* SPDX-License-Identifier: GPL-2.0-only */
/* What top shows: the last interval's table, each program's history, and the window in detail. */
#ifndef PERF_BPF_TUI_LIVE_H
#define PERF_BPF_TUI_LIVE_H

#include "capture/record/window.h"
#include "tui/snapshot.h"

struct cost_history {
	u64 key;
	float shares[WINDOW_INTERVALS]; /* the newest last */
};

struct live {
	struct window *window;
	struct progs_opts progs;
	const char *source_dir, *vmlinux; /* may be NULL */
	bool no_inline;
	bool is_quiet; /* a warning would spoil the screen */
	bool is_paused;
	bool shows_idle;

	struct snapshot *latest; /* NULL until the first interval has ended */
	struct snapshot *whole;
	u32 whole_focus;

	ARRAY(struct cost_history *) histories;
	struct hash_index by_key;
};

static inline bool live__is_paused(const struct live *live)
{
	return live && live->is_paused;
}

/* Call it when window__fd() is readable. Returns 1 if there is a new @latest, 0, or an error. */
int live__serve(struct live *live);

/* Makes @latest anew, after @shows_idle has changed. */
int live__reload(struct live *live);

/* All of the window, with this program in it even if it is idle. The snapshot stays @live's. */
int live__whole(struct live *live, u32 prog_id, struct snapshot **snapshot);

/* NULL if the row has cost nothing for as long as the window goes back. */
const struct cost_history *live__history(const struct live *live, const struct prog_row *row);

/* The same in every snapshot. */
static inline u64 prog_row__key(const struct prog_row *row)
{
	return row->id ?: hash_string(row->name ?: "") | BIT(63);
}

/* Browses until the user quits. Returns as browser__run() does. */
int live__browse(struct live *live, const char *save_path);

/* Leaves the window alone. */
void live__deinit(struct live *live);

#endif
