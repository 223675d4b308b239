// SPDX-License-Identifier: GPL-2.0-only
/* The sort keys that say which program a frame is working for. */
#include "analysis/sort.h"

static int describe_prog(const struct key_subject *subject, struct key_value *value)
{
	const struct frame *frame = subject->frame;
	struct buf name __autobuf = {};
	const struct prog *prog;

	if (!frame)
		return 0;

	prog = frame->place.prog;
	if (prog)
		prog__func_name(prog, perf_env__prog_btf(profile__env(subject->profile), prog), 0,
				&name);
	else
		buf__puts(&name, bpf_symbol__name(frame->place.symbol));

	value->number = prog ? prog->info.id : frame->at.dso ? frame->at.dso->prog_id : 0;
	if (value->number)
		buf__printf(&name, " (id %llu)", value->number);
	else if (!name.len)
		buf__puts(&name, frame->place.symbol);
	value->text = name.err ? NULL : strpool__intern(subject->strings, buf__string(&name));
	return value->text ? 0 : -ENOMEM;
}

const struct sort_key bpf_sort_keys[] = {
	{ "prog", NULL, "Program", SCOPE_PROG, BY_CHAIN, .describe = describe_prog, .none = "-" },
	{},
};
