// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/bpf/prog-name.h"

#include "symbol/common/demangle.h"

void prog__print_name(const struct prog *prog, const struct perf_env *env, struct buf *out)
{
	size_t len = strnlen(prog->info.name, sizeof(prog->info.name));
	struct buf full __autobuf = {};

	/* Parsing BTF is slow, so only do it for a name that may have been cut. */
	if (prog__name_is_cut(prog) && prog__count(prog, PROG_FUNC_INFO))
		prog__func_name(prog, perf_env__prog_btf(env, prog), 0, &full);

	if (full.err)
		buf__fail(out, full.err);
	else if (full.len > len)
		buf__add(out, full.data, full.len);
	else
		buf__add(out, prog->info.name, len);
}

static void print_btf_name(const struct prog *prog, const struct btf *btf, u32 index,
			   struct buf *out)
{
	struct buf name __autobuf = {};
	char *plain __autofree = NULL;

	prog__func_name(prog, btf, index, &name);
	plain = demangle_bpf(buf__string(&name));
	buf__puts(out, plain ?: buf__string(&name));
	if (name.err)
		buf__fail(out, name.err);
}

/* Without BTF, the kernel names every subprogram "F". We add the index to tell them apart. */
void prog__print_func_name(const struct prog *prog, const struct perf_env *env, u32 index,
			   struct buf *out)
{
	const struct btf *btf = perf_env__prog_btf(env, prog);

	if (btf && index < prog__count(prog, PROG_FUNC_INFO))
		print_btf_name(prog, btf, index, out);
	else if (index)
		buf__printf(out, "F%u", index);
	else
		prog__print_name(prog, env, out);
}
