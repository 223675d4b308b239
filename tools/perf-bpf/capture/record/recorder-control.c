// SPDX-License-Identifier: GPL-2.0-only
/* What the recorder does for each command of --control, and each step of --delay. */
#include "base/file.h"
#include "capture/record/recorder-state.h"
#include "format/attr.h"

static void add_name(const struct event_spec *spec, bool with_groups, struct buf *out)
{
	u32 nr = with_groups ? spec->nr_members : 0;

	if (nr > 1)
		buf__printf(out, "%s{", spec->group_name ?: "");
	buf__puts(out, spec->name);
	for (u32 i = 1; i < nr; i++)
		buf__printf(out, ",%s", spec[i].name);
	if (nr > 1)
		buf__putc(out, '}');
}

static int list_events(const struct event_specs *specs, const char *option)
{
	struct buf out __autobuf = {};

	if (*option && !streq(option, "-v") && !streq(option, "-g") && !streq(option, "-F"))
		return -ENOENT;
	array__for_each(spec, &specs->all) {
		if (streq(option, "-g") && spec->is_member)
			continue;
		add_name(spec, streq(option, "-g"), &out);
		if (streq(option, "-v"))
			attr__print(&spec->full_attr, &out);
		if (streq(option, "-F"))
			buf__printf(&out, ": sample_%s=%llu", spec->attr.freq ? "freq" : "period",
				    (u64)spec->attr.sample_period);
		buf__putc(&out, '\n');
	}

	/* As with any message, the recording goes on if nobody reads it. */
	file__write_all(STDERR_FILENO, out.data, out.len);
	return out.err;
}

static bool can_snapshot(const struct recorder *recorder)
{
	return engine__overwrites(&recorder->engine) ||
	       switch_opts__any(&recorder->opts->switch_output);
}

int recorder__obey(void *ctx, enum control_verb verb, const char *arg)
{
	struct recorder *recorder = ctx;

	switch (verb) {
	case CONTROL_ENABLE:
	case CONTROL_DISABLE:
		return off_cpu__switch(recorder->off_cpu, arg, verb == CONTROL_ENABLE) ?:
			       engine__switch(&recorder->engine, arg, verb == CONTROL_ENABLE);
	case CONTROL_EVLIST:
		return list_events(&recorder->opts->engine.events, arg ?: "");
	case CONTROL_STOP:
		recorder->must_stop = true;
		return 0;
	case CONTROL_SNAPSHOT:
		return can_snapshot(recorder) ? recorder__snapshot(recorder) : -EOPNOTSUPP;
	}
	return -EOPNOTSUPP;
}
