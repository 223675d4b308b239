// SPDX-License-Identifier: GPL-2.0-only
/* What the browser does with a key. */
#include <curses.h>
#include <limits.h>

#include "tui/browser.h"

#define CONTROL(letter) ((letter)&0x1f)
#define ESCAPE_KEY CONTROL('[')
#define DELETE_KEY 0x7f
#define SHIFT_STEP 16
#define MAX_SHIFT 4096

const char *key_label(char key, char *name)
{
	name[0] = key;
	name[1] = '\0';
	return key == ENTER_KEY ? "Enter" : key == '\t' ? "Tab" : key == ' ' ? "Space" : name;
}

static int refilter(struct browser *browser)
{
	int err = browser__update(browser);

	view__jump(browser__view(browser), 0);
	return err;
}

static int type_filter(struct browser *browser, struct view *view, int key)
{
	size_t len = strlen(view->filter);

	if (key == ENTER_KEY || key == KEY_UP || key == KEY_DOWN) {
		browser->is_typing = false;
		return 0;
	}

	if (key == ESCAPE_KEY || key == CONTROL('u')) {
		browser->is_typing = key != ESCAPE_KEY;
		len = 0;
	} else if (key == KEY_BACKSPACE || key == DELETE_KEY || key == '\b') {
		/* A whole character, which may be several bytes. */
		while (len && (view->filter[--len] & 0xc0) == 0x80)
			;
	} else if (key >= ' ' && key <= UCHAR_MAX && len + 1 < sizeof(view->filter)) {
		view->filter[len++] = key;
	}
	view->filter[len] = '\0';
	return refilter(browser);
}

static void move_cursor(struct view *view, s64 by)
{
	size_t before = view->cursor;

	view->cursor = max((s64)view->cursor + by, 0);
	view__settle_cursor(view, by < 0 ? -1 : 1);

	/* At either end, there may still be rows to see that cannot be selected. */
	if (view->cursor == before || llabs(by) > 1)
		view->top = max((s64)view->top + by, 0);
}

static int go_back(struct browser *browser)
{
	struct view *view = browser__view(browser);

	view->ops->destroy(view);

	/* A live view was not updated while another covered it, so update it now. */
	return --browser->views.nr && browser->feed ? browser__update(browser) : 0;
}

static bool take_motion(struct browser *browser, struct view *view, int key)
{
	switch (key) {
	case KEY_UP:
	case 'k':
		move_cursor(view, -1);
		break;
	case KEY_DOWN:
	case 'j':
		move_cursor(view, 1);
		break;
	case KEY_PPAGE:
	case CONTROL('b'):
		move_cursor(view, -browser->page_rows);
		break;
	case KEY_NPAGE:
	case CONTROL('f'):
	case ' ':
		move_cursor(view, browser->page_rows);
		break;
	case KEY_HOME:
		move_cursor(view, -(s64)view->nr_rows);
		break;
	case KEY_END:
		move_cursor(view, view->nr_rows);
		break;
	case '<':
		view->shift = max(view->shift - SHIFT_STEP, 0);
		break;
	case '>':
		view->shift = min(view->shift + SHIFT_STEP, MAX_SHIFT);
		break;
	default:
		return false;
	}
	return true;
}

static int take_common_key(struct browser *browser, struct view *view, int key)
{
	switch (key) {
	case '/':
		browser->is_typing = view->ops->has_filter;
		return 0;
	case '?':
	case 'h':
	case KEY_F(1):
		return view->ops->actions ? browser__push(browser, help_view__new(browser)) :
					    go_back(browser);
	case CONTROL('l'):
		clearok(curscr, true);
		return 0;
	case 'Q':
		browser->end_signal = SIGINT;
		return 0;
	case 'q':
		return go_back(browser);
	case ESCAPE_KEY:
	case KEY_LEFT:
		if (key == KEY_LEFT || !*view->filter)
			return browser->views.nr > 1 ? go_back(browser) : 0;
		*view->filter = '\0';
		return browser__update(browser);
	default:
		return 0;
	}
}

static const struct action *find_action(const struct action *actions, int key)
{
	for (; actions && actions->keys; actions++) {
		if (key > 0 && key < DELETE_KEY && strchr(actions->keys, key))
			return actions;
	}
	return NULL;
}

int browser__take_key(struct browser *browser, int key)
{
	struct view *view = browser__view(browser);
	const struct action *action;

	browser->message.len = 0;
	if (key == '\n' || key == KEY_ENTER || (key == KEY_RIGHT && !browser->is_typing))
		key = ENTER_KEY;
	if (browser->is_typing)
		return type_filter(browser, view, key);

	/* Drawing normally does this, but several keys can arrive between two draws. */
	view__settle_cursor(view, 1);

	action = find_action(view->ops->actions, key);
	if (!action && browser->feed)
		action = find_action(browser->feed->actions, key);
	if (action)
		return action->run(browser, view);
	return take_motion(browser, view, key) ? 0 : take_common_key(browser, view, key);
}
