/* SPDX-License-Identifier: GPL-2.0-only */
/* Draws text along one line of the screen. Whatever it is given stays text, and stays on the line. */
#ifndef PERF_BPF_TUI_PEN_H
#define PERF_BPF_TUI_PEN_H

#include "base/buf.h"
#include "output/common/colour.h"

enum style {
	STYLE_PLAIN,
	STYLE_HOT,
	STYLE_WARM,
	STYLE_ACCENT,
	STYLE_NOTICE,
	STYLE_BAR,
	STYLE_BAR_MARK,
	STYLE_BOLD,
	STYLE_DIM,
};

void styles__init(void);

static inline enum style style__of_share(double share)
{
	return share >= HOT_SHARE ? STYLE_HOT : share >= WARM_SHARE ? STYLE_WARM : STYLE_PLAIN;
}

struct pen {
	int y;
	int x; /* negative while it is in the part that has been scrolled away */
	int width;
	bool has_colour, has_unicode;
	bool is_selected;
	struct buf *text; /* to build a cell in; drawing one empties it */
};

void pen__puts(struct pen *pen, enum style style, const char *text);
void pen__printf(struct pen *pen, enum style style, const char *fmt, ...) __printf(3, 4);
void pen__fill(struct pen *pen, enum style style, int columns);

/* Draws @pen->text and pads it to @width, on the right if that is negative. Longer text is cut. */
void pen__cell(struct pen *pen, enum style style, int width);

/* Makes @pen->text fit @width by leaving out its middle, for text whose end tells the most. */
void pen__abridge(struct pen *pen, int width);

/* Draws @pen->text, however long. */
void pen__flush(struct pen *pen, enum style style);

/* Fills the rest of the line, and moves to the start of the next. */
void pen__end_line(struct pen *pen, enum style style);

static inline const char *pen__symbol(const struct pen *pen, const char *unicode, const char *ascii)
{
	return pen->has_unicode ? unicode : ascii;
}

/* In columns of the screen. */
int text__width(const char *text);

#endif
