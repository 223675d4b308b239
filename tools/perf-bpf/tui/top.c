// SPDX-License-Identifier: GPL-2.0-only
/* The browser over live data, and the keys that only it has. */
#include "tui/views.h"

struct top {
	struct live *live;
	const char *save_path;
};

void draw_title(struct pen *pen, bool is_paused, const char *title)
{
	const char *state = is_paused ? " PAUSED " : "";

	buf__printf(pen->text, " %s", title);
	pen__cell(pen, STYLE_BOLD, -max(pen->width - text__width(state), 1));
	pen__puts(pen, STYLE_NOTICE, state);
	pen__end_line(pen, STYLE_PLAIN);
}

static int serve(struct browser *browser)
{
	return live__serve(((struct top *)browser->feed->ctx)->live);
}

static int pause_or_resume(struct browser *browser, struct view *view __unused_arg)
{
	struct top *top = browser->feed->ctx;

	top->live->is_paused = !top->live->is_paused;
	return 0;
}

/* A failure has left its message, and is no reason to stop. */
static int save(struct browser *browser, struct view *view __unused_arg)
{
	struct top *top = browser->feed->ctx;
	struct window *window = top->live->window;
	int err;

	if (!top->live->latest)
		return browser__say(browser, "There is nothing to save yet.");
	err = window__save(window, top->save_path);
	if (err)
		return err == -ENOMEM ? err : 0;
	return browser__say(browser, "Saved the last %.0f s as %s", window__seconds(window),
			    top->save_path);
}

static const struct action actions[] = {
	{ "pf", "pause", "pause, or go on", pause_or_resume },
	{ "w", "save", "save the window that the history covers, as a recording", save },
	{},
};

int live__browse(struct live *live, const char *save_path)
{
	struct top top = { live, save_path };
	struct feed feed = { window__fd(live->window), serve, actions, &top };

	/* The table picks its rows by their history too. */
	live->progs.with_idle = true;
	return browser__run(progs_view__new(NULL, live, live->shows_idle), &feed);
}
