// SPDX-License-Identifier: GPL-2.0-only
#include "capture/event/spec.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/log.h"

/* A sample must fit in a record. */
#define MAX_STACK_SIZE 65528

int call_graph__parse(struct call_graph *call_graph, const char *text)
{
	static const char *const modes[] = {
		[CALL_GRAPH_NONE] = "none", [CALL_GRAPH_KERNEL] = "kernel",
		[CALL_GRAPH_FP] = "fp",	    [CALL_GRAPH_DWARF] = "dwarf",
		[CALL_GRAPH_LBR] = "lbr",
	};
	size_t len = strcspn(text, ",");
	struct call_graph parsed = {};
	u64 size = 0;

	for (size_t mode = CALL_GRAPH_NONE; mode < ARRAY_SIZE(modes); mode++) {
		if (len == strlen(modes[mode]) && starts_with(text, modes[mode]))
			parsed.mode = mode;
	}
	if (streq(text, "no"))
		parsed.mode = CALL_GRAPH_NONE;
	if (!parsed.mode || (text[len] && (parsed.mode == CALL_GRAPH_NONE ||
					   !parse_u64(text + len + 1, &size) || !size)))
		return -EINVAL;
	if (size > MAX_STACK_SIZE)
		return -EINVAL;

	if (parsed.mode == CALL_GRAPH_DWARF)
		parsed.stack_size = round_up(size, sizeof(u64));
	else
		parsed.max_depth = size;
	*call_graph = parsed;
	return 0;
}

void event_specs__truncate(struct event_specs *specs, size_t nr)
{
	while (specs->all.nr > nr) {
		struct event_spec *spec = &specs->all.items[--specs->all.nr];

		free(spec->name);
		free(spec->tracepoint);
		free(spec->filter);
		sample_filter__deinit(&spec->sample_filter);
		free(spec->group_name);
		id_list__deinit(&spec->cpus);
	}
}

void event_specs__deinit(struct event_specs *specs)
{
	event_specs__truncate(specs, 0);
	array__deinit(&specs->all);
}

struct event_spec *event_specs__add(struct event_specs *specs, const char *name, u32 type,
				    u64 config)
{
	struct event_spec spec = { .name = strdup(name) };

	memset(&spec.full_attr, 0, sizeof(spec.full_attr));
	spec.attr.type = type;
	spec.attr.size = sizeof(spec.full_attr);
	spec.attr.config = config;

	/* As in perf. Intel's precise events need it, and it is dropped for a PMU that refuses it. */
	spec.attr.exclude_guest = true;

	if (spec.name && !array__push(&specs->all, spec))
		return &specs->all.items[specs->all.nr - 1];
	free(spec.name);
	return NULL;
}

int event_specs__set_levels(struct event_specs *specs, const struct event_levels *levels)
{
	if (levels->all_user && levels->all_kernel)
		return pr_fail(-EINVAL,
			       "--all-user and --all-kernel leave nothing; give one of them");
	if (!levels->all_user && !levels->all_kernel)
		return 0;

	array__for_each(spec, &specs->all) {
		spec->has_level = true;
		spec->attr.exclude_kernel = levels->all_user;
		spec->attr.exclude_user = levels->all_kernel;
	}
	return 0;
}

int event_spec__rename(struct event_spec *spec, const char *fmt, ...)
{
	va_list args;
	char *name;
	int len;

	va_start(args, fmt);
	len = vasprintf(&name, fmt, args);
	va_end(args);
	if (len < 0)
		return -ENOMEM;

	free(spec->name);
	spec->name = name;
	return 0;
}
