// SPDX-License-Identifier: GPL-2.0-only
/* The keys of the view below this one. */
#include "tui/browser.h"

#define MAX_HELP_ROWS 48
#define KEYS_WIDTH 20

struct help_view {
	struct view view;
	struct help_row {
		const struct action *action;
		const char *keys, *help;
	} rows[MAX_HELP_ROWS];
};

static const struct help_row common_keys[] = {
	{ .keys = "Up Down j k", .help = "move by a row" },
	{ .keys = "PgUp PgDn Home End", .help = "move by a page, or to either end" },
	{ .keys = "< >", .help = "scroll sideways" },
	{ .keys = "Left Esc", .help = "go back" },
	{ .keys = "q", .help = "go back, or quit from the first view" },
	{ .keys = "Q Ctrl-C", .help = "quit" },
};

static void draw_head(struct view *view __unused_arg, struct pen *pen)
{
	pen__puts(pen, STYLE_BAR, " Keys");
	pen__end_line(pen, STYLE_BAR);
}

static void draw_row(struct view *view, size_t index, struct pen *pen)
{
	const struct help_row *row = &((struct help_view *)view)->rows[index];
	char name[2];

	buf__printf(pen->text, " %s", row->keys ?: "");
	for (const char *key = row->action ? row->action->keys : ""; *key; key++)
		buf__printf(pen->text, "%s ", key_label(*key, name));
	pen__cell(pen, STYLE_BOLD, -KEYS_WIDTH);
	pen__printf(pen, STYLE_PLAIN, " %s", row->help ?: "");
}

static void destroy(struct view *view)
{
	free(view);
}

static const struct view_ops ops = {
	.draw_head = draw_head,
	.draw_row = draw_row,
	.destroy = destroy,
};

static void add_row(struct help_view *help, struct help_row row)
{
	if (help->view.nr_rows < MAX_HELP_ROWS)
		help->rows[help->view.nr_rows++] = row;
}

static void add_actions(struct help_view *help, const struct action *actions)
{
	for (; actions && actions->keys; actions++)
		add_row(help, (struct help_row){ actions, .help = actions->help });
}

struct view *help_view__new(const struct browser *browser)
{
	const struct view_ops *below = browser__view(browser)->ops;
	struct help_view *help = calloc(1, sizeof(*help));

	if (!help)
		return NULL;
	help->view.ops = &ops;

	add_actions(help, below->actions);
	if (below->has_filter)
		add_row(help,
			(struct help_row){ .keys = "/", .help = "show only rows with some text" });
	add_actions(help, browser->feed ? browser->feed->actions : NULL);
	add_row(help, (struct help_row){});
	for (size_t i = 0; i < ARRAY_SIZE(common_keys); i++)
		add_row(help, common_keys[i]);
	return &help->view;
}
