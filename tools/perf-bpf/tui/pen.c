// SPDX-License-Identifier: GPL-2.0-only
#include "tui/pen.h"

#include <curses.h>
#include <limits.h>
#include <stdarg.h>
#include <wchar.h>

#define DEFAULT_COLOUR (-1)

static const struct {
	short foreground, background;
	attr_t in_colour, without;
} styles[] = {
	[STYLE_PLAIN] = { DEFAULT_COLOUR, DEFAULT_COLOUR },
	[STYLE_HOT] = { COLOR_RED, DEFAULT_COLOUR, A_BOLD, A_BOLD },
	[STYLE_WARM] = { COLOR_GREEN, DEFAULT_COLOUR },
	[STYLE_ACCENT] = { COLOR_CYAN, DEFAULT_COLOUR },
	[STYLE_NOTICE] = { COLOR_BLACK, COLOR_YELLOW, A_NORMAL, A_REVERSE | A_BOLD },
	[STYLE_BAR] = { COLOR_BLACK, COLOR_CYAN, A_NORMAL, A_UNDERLINE },
	[STYLE_BAR_MARK] = { COLOR_BLACK, COLOR_GREEN, A_NORMAL, A_REVERSE },
	[STYLE_BOLD] = { DEFAULT_COLOUR, DEFAULT_COLOUR, A_BOLD, A_BOLD },
	[STYLE_DIM] = { DEFAULT_COLOUR, DEFAULT_COLOUR, A_DIM, A_DIM },
};

void styles__init(void)
{
	for (size_t i = STYLE_PLAIN + 1; i < ARRAY_SIZE(styles); i++)
		init_pair(i, styles[i].foreground, styles[i].background);
}

static void set_style(const struct pen *pen, enum style style)
{
	if (pen->is_selected)
		attrset(A_REVERSE);
	else if (pen->has_colour)
		attrset(styles[style].in_colour | COLOR_PAIR(style));
	else
		attrset(styles[style].without);
}

/* Steps over one character. What has no width of its own, or might be obeyed, becomes '?'. */
static wchar_t next_char(const char **text, int *width)
{
	wchar_t wide = (u8)text[0][0];
	size_t len = 1;

	if (wide >= 0x80)
		len = mbrtowc(&wide, *text, strnlen(*text, MB_LEN_MAX), &(mbstate_t){});
	if (len > MB_LEN_MAX) {
		len = 1;
		wide = '?';
	}
	*text += len;

	*width = wcwidth(wide);
	if (*width > 0)
		return wide;
	*width = 1;
	return wide == '\t' ? ' ' : '?';
}

int text__width(const char *text)
{
	int sum = 0, width;

	for (; *text; sum += width)
		next_char(&text, &width);
	return sum;
}

static void draw(struct pen *pen, const char *text, int end)
{
	while (*text && pen->x < min(end, pen->width)) {
		int width;
		wchar_t wide = next_char(&text, &width);

		if (pen->x + width > min(end, pen->width))
			return;
		if (pen->x >= 0)
			mvaddnwstr(pen->y, pen->x, &wide, 1);
		pen->x += width;
	}
}

void pen__puts(struct pen *pen, enum style style, const char *text)
{
	set_style(pen, style);
	draw(pen, text, pen->width);
}

void pen__flush(struct pen *pen, enum style style)
{
	pen__puts(pen, style, buf__string(pen->text));
	pen->text->len = 0;
}

void pen__printf(struct pen *pen, enum style style, const char *fmt, ...)
{
	char text[1024];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	pen__puts(pen, style, text);
}

void pen__fill(struct pen *pen, enum style style, int columns)
{
	set_style(pen, style);
	for (; columns > 0 && pen->x < pen->width; columns--)
		draw(pen, " ", pen->width);
}

void pen__cell(struct pen *pen, enum style style, int width)
{
	const char *text = buf__string(pen->text);
	int end = pen->x + abs(width), spare = abs(width) - text__width(text);

	pen__fill(pen, style, width > 0 ? spare : 0);
	draw(pen, text, end - (spare < 0));
	if (spare < 0)
		draw(pen, pen__symbol(pen, "…", "~"), end);
	pen__fill(pen, style, end - pen->x);
	pen->text->len = 0;
}

static const char *skip_columns(const char *text, int columns)
{
	for (int width; *text && columns > 0; columns -= width)
		next_char(&text, &width);
	return text;
}

void pen__abridge(struct pen *pen, int width)
{
	const char *text = buf__string(pen->text), *cut = skip_columns(text, width / 3);
	int excess = text__width(text) - width;
	struct buf abridged __autobuf = {};

	if (excess <= 0)
		return;
	buf__printf(&abridged, "%.*s%s%s", (int)(cut - text), text, pen__symbol(pen, "…", "~"),
		    skip_columns(cut, excess + 1));
	pen->text->len = 0;
	buf__puts(pen->text, buf__string(&abridged));
}

void pen__end_line(struct pen *pen, enum style style)
{
	pen__fill(pen, style, pen->width - pen->x);
	pen->y++;
	pen->x = 0;
	pen->is_selected = false;
}
