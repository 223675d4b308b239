/* SPDX-License-Identifier: GPL-2.0-only */
/* A stack of views, each a list with a cursor, and the keys that mean the same in all of them. */
#ifndef PERF_BPF_TUI_BROWSER_H
#define PERF_BPF_TUI_BROWSER_H

#include "base/array.h"
#include "tui/pen.h"
#include "tui/terminal.h"

#define ENTER_KEY '\r'

struct browser;
struct view;

/* A table of these, ending with an empty one, drives the keys, the hints and the help. */
struct action {
	const char *keys; /* each of which does it; the first is the one that is shown */
	const char *hint; /* for the bottom line, or NULL */
	const char *help;
	int (*run)(struct browser *browser, struct view *view);
};

struct view_ops {
	const struct action *actions;

	/* Whole lines above the rows, and optionally below them. */
	void (*draw_head)(struct view *view, struct pen *pen);
	void (*draw_foot)(struct view *view, struct pen *pen);
	void (*draw_row)(struct view *view, size_t row, struct pen *pen);

	/* Makes the rows anew, for a new filter or new data. May be NULL if they never change. */
	int (*update)(struct view *view);
	bool has_filter;

	/* Optional: false for a heading or a gap, which the cursor skips. */
	bool (*can_select)(const struct view *view, size_t row);
	void (*destroy)(struct view *view);
};

/* The first member of each kind of view. */
struct view {
	const struct view_ops *ops;
	size_t nr_rows, cursor, top;
	int nr_foot_lines;
	int shift; /* columns scrolled away on the left */
	char filter[64];
};

/* Whether @text has the view's filter in it, whatever its case. */
static inline bool view__matches(const struct view *view, const char *text)
{
	return strcasestr(text, view->filter);
}

/* Puts the cursor on @row, with some rows above it in sight. */
void view__jump(struct view *view, size_t row);

/* The source of new data in a live browser, such as top's. */
struct feed {
	int fd; /* readable when it wants serving */
	int (*serve)(struct browser *browser); /* 1 if the views have something new to show */
	const struct action *actions; /* in every view */
	void *ctx;
};

struct browser {
	struct terminal terminal;
	const struct feed *feed;
	ARRAY(struct view *) views;
	struct buf message, cell;
	int page_rows;
	bool is_typing; /* a filter */
	int end_signal;
};

/* Takes @first. Returns 0 when the user quits, 128 and the number after a signal, or an error. */
int browser__run(struct view *first, const struct feed *feed);

/* Takes @view. Like browser__run(), it fails with -ENOMEM if that is NULL. */
int browser__push(struct browser *browser, struct view *view);
int browser__update(struct browser *browser);

/* Shows a message until the next key. Returns 0, for an action that has nothing more to do. */
int browser__say(struct browser *browser, const char *fmt, ...) __printf(2, 3);

static inline struct view *browser__view(const struct browser *browser)
{
	return browser->views.items[browser->views.nr - 1];
}

/* Between the files of the browser. */
void browser__draw(struct browser *browser);
int browser__take_key(struct browser *browser, int key);
struct view *help_view__new(const struct browser *browser);
void view__settle_cursor(struct view *view, int direction);
const char *key_label(char key, char *name);

#endif
