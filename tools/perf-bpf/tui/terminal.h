/* SPDX-License-Identifier: GPL-2.0-only */
/* The terminal, for as long as we have taken it over. However we end, it is left as we found it. */
#ifndef PERF_BPF_TUI_TERMINAL_H
#define PERF_BPF_TUI_TERMINAL_H

#include <stdio.h>

#include "base/buf.h"
#include "base/signals.h"

struct terminal {
	struct screen *screen;
	FILE *keyboard;
	struct signals signals;
	int stderr_copy; /* messages go to a file in memory meanwhile, to be shown in their place */
	bool has_colour, has_unicode;
};

/* Whether stdout is a terminal that can be drawn on, with a keyboard to go with it. */
bool terminal__is_usable(void);

/* Close it even if this fails. */
int terminal__open(struct terminal *terminal);

/* Prints the messages that were not taken. */
void terminal__close(struct terminal *terminal);

/* Follows a change of size. Returns the number of a signal that asks us to end, or 0. */
int terminal__take_signals(struct terminal *terminal);

/* Replaces @last with the last message since the call before, if there was any. */
void terminal__take_message(struct terminal *terminal, struct buf *last);

#endif
