// SPDX-License-Identifier: GPL-2.0-only
#include "env/select.h"

#include <strings.h>

#define TAG_DIGITS (2 * BPF_TAG_SIZE)

static bool picks_symbol(const char *selector, const char *symbol, u32 prog_id)
{
	const char *name = bpf_symbol__name(symbol);
	u64 id;

	if (!name)
		return false;
	if (prog_id && parse_u64(selector, &id) && id == prog_id)
		return true;
	if (strlen(selector) == TAG_DIGITS &&
	    !strncasecmp(selector, symbol + strlen("bpf_prog_"), TAG_DIGITS))
		return true;
	return streq(selector, name) || streq(selector, symbol);
}

bool bpf_symbol__is_selected(const char *symbol, u32 prog_id, const struct word_list *selectors)
{
	array__for_each(selector, &selectors->words) {
		if (picks_symbol(*selector, symbol, prog_id))
			return true;
	}
	return false;
}

static bool is_pinned_at(const struct prog_facts *facts, const struct word_list *paths)
{
	for (size_t i = 0; facts && i < facts->pins.nr; i++) {
		if (word_list__has(paths, facts->pins.items[i]))
			return true;
	}
	return false;
}

bool prog__is_selected(const struct prog *prog, const struct perf_env *env,
		       const struct word_list *selectors)
{
	struct buf full __autobuf = {}, cut __autobuf = {};
	u32 id = prog->info.id;

	/* With subprograms, the main function's tag differs from the one that bpftool shows. */
	prog__func_symbol(prog, perf_env__prog_btf(env, prog), 0, &full);
	buf__puts(&cut, "bpf_prog_");
	bpf_tag__print(prog->info.tag, &cut);
	buf__printf(&cut, "_%.*s", (int)sizeof(prog->info.name), prog->info.name);

	return bpf_symbol__is_selected(buf__string(&full), id, selectors) ||
	       bpf_symbol__is_selected(buf__string(&cut), id, selectors) ||
	       is_pinned_at(facts__prog(&env->facts, id), selectors);
}
