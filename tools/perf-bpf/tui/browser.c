// SPDX-License-Identifier: GPL-2.0-only
#include "tui/browser.h"

#include <curses.h>
#include <poll.h>
#include <stdarg.h>

#include "base/log.h"

#define ROWS_ABOVE_JUMP 6

void view__jump(struct view *view, size_t row)
{
	view->cursor = row;
	view->top = row - min(row, ROWS_ABOVE_JUMP);
}

static bool can_select(const struct view *view, size_t row)
{
	return !view->ops->can_select || view->ops->can_select(view, row);
}

void view__settle_cursor(struct view *view, int direction)
{
	view->cursor = min(view->cursor, view->nr_rows - !!view->nr_rows);

	/* Moving up from row 0 wraps around to a huge index, which also ends the search. */
	for (int tries = 0; tries < 2; tries++, direction = -direction) {
		for (size_t row = view->cursor; row < view->nr_rows; row += direction) {
			if (can_select(view, row)) {
				view->cursor = row;
				return;
			}
		}
	}
}

int browser__push(struct browser *browser, struct view *view)
{
	if (!view)
		return -ENOMEM;
	if (array__push(&browser->views, view)) {
		view->ops->destroy(view);
		return -ENOMEM;
	}
	return browser__update(browser);
}

int browser__update(struct browser *browser)
{
	struct view *view = browser__view(browser);

	return view->ops->update ? view->ops->update(view) : 0;
}

int browser__say(struct browser *browser, const char *fmt, ...)
{
	char text[512];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);

	browser->message.len = 0;
	buf__puts(&browser->message, text);
	return browser->message.err;
}

static void draw_hint(struct pen *pen, const char *key, const char *hint, int kept_free)
{
	if (pen->x + text__width(key) + text__width(hint) + 2 > pen->width - kept_free)
		return;
	pen__printf(pen, STYLE_BOLD, " %s", key);
	pen__printf(pen, STYLE_ACCENT, " %s ", hint);
}

static void draw_action_hints(struct pen *pen, const struct action *actions, int kept_free)
{
	char name[2];

	for (; actions && actions->keys; actions++) {
		if (actions->hint)
			draw_hint(pen, key_label(actions->keys[0], name), actions->hint, kept_free);
	}
}

static void draw_bottom_line(struct browser *browser, const struct view *view, struct pen *pen)
{
	const int kept_free = strlen(" ? help  q quit ");

	if (browser->is_typing) {
		pen__printf(pen, STYLE_BOLD, " Filter: %s", view->filter);
		pen__fill(pen, STYLE_NOTICE, 1);
		pen__puts(pen, STYLE_DIM, "  Enter keeps it, Esc drops it");
	} else if (browser->message.len) {
		pen__printf(pen, STYLE_NOTICE, " %s ", buf__string(&browser->message));
	} else {
		if (*view->filter)
			pen__printf(pen, STYLE_NOTICE, " /%s ", view->filter);
		draw_action_hints(pen, view->ops->actions, kept_free);
		if (view->ops->has_filter && !*view->filter)
			draw_hint(pen, "/", "filter", kept_free);
		draw_action_hints(pen, browser->feed ? browser->feed->actions : NULL, kept_free);
		draw_hint(pen, "?", "help", 0);
		draw_hint(pen, "q", browser->views.nr > 1 ? "back" : "quit", 0);
	}
	pen__end_line(pen, STYLE_PLAIN);
}

static void scroll_to_cursor(struct view *view, size_t page)
{
	view__settle_cursor(view, 1);
	view->top = min(view->top, view->nr_rows - min(view->nr_rows, page));
	view->top = min(view->top, view->cursor);
	if (view->cursor >= view->top + page)
		view->top = view->cursor + 1 - page;
}

void browser__draw(struct browser *browser)
{
	struct view *view = browser__view(browser);
	struct pen pen = {
		.width = COLS,
		.has_colour = browser->terminal.has_colour,
		.has_unicode = browser->terminal.has_unicode,
		.text = &browser->cell,
	};
	int end;

	erase();
	view->ops->draw_head(view, &pen);

	/* On a very small screen, drop the footer to leave room for the rows. */
	end = LINES - 1 - view->nr_foot_lines;
	if (end - pen.y < 2)
		end = LINES - 1;
	browser->page_rows = max(end - pen.y, 1);
	scroll_to_cursor(view, browser->page_rows);

	for (size_t row = view->top; row < view->nr_rows && pen.y < end; row++) {
		pen.x = -view->shift;
		pen.is_selected = row == view->cursor && can_select(view, row);
		view->ops->draw_row(view, row, &pen);
		pen__end_line(&pen, STYLE_PLAIN);
	}

	pen.x = 0;
	pen.y = end;
	if (view->ops->draw_foot && end < LINES - 1)
		view->ops->draw_foot(view, &pen);
	pen.x = 0;
	pen.y = LINES - 1;
	draw_bottom_line(browser, view, &pen);
	refresh();
}

static int take_keys(struct browser *browser)
{
	int key, err = 0;

	while (!err && browser->views.nr && (key = getch()) != ERR) {
		if (key != KEY_RESIZE)
			err = browser__take_key(browser, key);
	}
	return err;
}

/* Returns 1 if the screen is out of date. */
static int wait_and_serve(struct browser *browser)
{
	enum {
		SIGNALS,
		KEYBOARD,
		FEED
	};
	struct pollfd fds[] = {
		[SIGNALS] = { browser->terminal.signals.fd, POLLIN },
		[KEYBOARD] = { fileno(browser->terminal.keyboard), POLLIN },
		[FEED] = { browser->feed ? browser->feed->fd : -1, POLLIN },
	};
	int changed = 0;

	if (poll(fds, ARRAY_SIZE(fds), -1) < 0)
		return errno == EINTR ? 1 : last_error();

	if (fds[KEYBOARD].revents & (POLLHUP | POLLERR))
		browser->end_signal = SIGHUP;
	else
		browser->end_signal = terminal__take_signals(&browser->terminal);
	if (browser->end_signal)
		return 0;

	if (browser->feed && fds[FEED].revents)
		changed = browser->feed->serve(browser);
	if (changed > 0)
		changed = browser__update(browser) ?: 1;
	if (changed < 0 || !(fds[KEYBOARD].revents | fds[SIGNALS].revents))
		return changed;
	return take_keys(browser) ?: 1;
}

static int browse(struct browser *browser)
{
	int result = 1;

	while (result >= 0 && browser->views.nr && !browser->end_signal) {
		if (result) {
			terminal__take_message(&browser->terminal, &browser->message);
			browser__draw(browser);
		}
		result = browser->cell.err ?: wait_and_serve(browser);
	}
	if (result < 0)
		return result;

	/* Ctrl-C is just another way to quit. */
	return browser->end_signal && browser->end_signal != SIGINT ? 128 + browser->end_signal : 0;
}

int browser__run(struct view *first, const struct feed *feed)
{
	struct browser browser = { .feed = feed };
	int result = browser__push(&browser, first);

	if (!result) {
		result = terminal__open(&browser.terminal) ?: browse(&browser);
		terminal__close(&browser.terminal);
	}

	while (browser.views.nr) {
		browser__view(&browser)->ops->destroy(browser__view(&browser));
		browser.views.nr--;
	}
	array__deinit(&browser.views);
	buf__deinit(&browser.message);
	buf__deinit(&browser.cell);
	return result;
}
