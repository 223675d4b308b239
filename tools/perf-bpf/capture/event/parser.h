/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of event_specs__parse() share. Not for use outside them. */
#ifndef PERF_BPF_CAPTURE_EVENT_PARSER_H
#define PERF_BPF_CAPTURE_EVENT_PARSER_H

#include "capture/event/pmu.h"
#include "capture/event/spec.h"

struct event_parser {
	struct event_specs *specs;
	const char *text; /* of the event at hand, as it was typed */

	/* On a hybrid machine, an event such as cycles is parsed once for each kind of core. */
	const struct pmu *core;
	bool has_used_core;
};

/* Says what is wrong with the event at hand. Returns -EINVAL. */
int event_parser__fail(const struct event_parser *parser, const char *fmt, ...) __printf(2, 3);

/* names.c: a hardware, software, cache or raw event, which sets @attr's type and config. */
bool event_name__resolve(const char *name, struct perf_event_attr *attr);

/* terms.c: @pmu is NULL if the event did not name one. @terms is modified. */
int event_parser__apply_terms(const struct event_parser *parser, struct event_spec *spec,
			      const struct pmu *pmu, char *terms);
int event_parser__apply_modifiers(const struct event_parser *parser, struct event_spec *spec,
				  const char *letters);
bool is_event_modifiers(const char *text);

#endif
