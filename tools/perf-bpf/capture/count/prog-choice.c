// SPDX-License-Identifier: GPL-2.0-only
#include "capture/count/prog-choice.h"

#include <bpf/bpf.h>

#include "base/fd-limit.h"
#include "base/file.h"
#include "base/log.h"
#include "capture/bpf/info.h"
#include "capture/bpf/prog-filter.h"
#include "capture/inventory/map-lister.h"
#include "capture/system/privilege.h"
#include "disasm/bytecode.h"
#include "env/select.h"

static int fetch_all(struct perf_env *env)
{
	struct privilege privilege = privilege__probe();
	int err = bpf__may_list_progs();

	if (err)
		return pr_fail(err, "cannot list BPF programs: %s",
			       privilege__why_no_programs(&privilege));

	for (u32 id = 0; !bpf_prog_get_next_id(id, &id);) {
		if (perf_env__fetch_prog(env, id) == -ENOMEM)
			return -ENOMEM;
	}
	return 0;
}

static bool picks_any(struct perf_env *env, char **selector)
{
	struct word_list one = { { selector, 1 } };
	struct prog *prog;

	RB_FOREACH(prog, prog_tree, &env->progs) {
		if (prog__is_selected(prog, env, &one))
			return true;
	}
	return false;
}

static bool makes_tail_calls(const struct prog *prog)
{
	struct bytecode bytecode = bytecode__of(prog, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);

	for (u32 i = 0; i < bytecode.nr_slots; i++) {
		struct bytecode_insn insn = bytecode__at(&bytecode, i);

		if (bytecode_insn__is_call(&insn) && !insn.src && insn.imm == BPF_FUNC_tail_call)
			return true;
	}

	/* The kernel may have withheld the code. */
	return !bytecode.nr_slots || prog->code_withheld;
}

static int hold(struct prog_choice *choice, const struct perf_env *env, const struct prog *prog)
{
	const struct btf *btf = perf_env__prog_btf(env, prog);
	struct buf name __autobuf = {};
	struct chosen_prog *chosen;

	if (array__reserve(&choice->all, 1))
		return -ENOMEM;
	prog__func_name(prog, btf, 0, &name);

	chosen = &choice->all.items[choice->all.nr++];
	*chosen = (struct chosen_prog){ .id = prog->info.id, .addr = prog__func(prog, 0).addr };
	chosen->has_btf = btf && prog__count(prog, PROG_FUNC_INFO);
	chosen->makes_tail_calls = makes_tail_calls(prog);
	chosen->name = strdup(buf__string(&name));
	chosen->fd = bpf_prog_get_fd_by_id(chosen->id);
	if (chosen->fd < 0)
		return pr_fail(chosen->fd, "cannot open program %u: %s; name one that stays loaded",
			       chosen->id, strerror(-chosen->fd));
	return chosen->name ? name.err : -ENOMEM;
}

/* A tail call jumps past the entry of a program, where fentry and run statistics would count it. */
static int find_tail_called(struct prog_choice *choice)
{
	listed_slots found_slots __autofree_array = {};
	struct lister *lister = lister__new();
	int err = lister ? lister__slots(lister, &found_slots) : -ENOMEM;

	lister__delete(lister);
	array__for_each(slot, &found_slots) {
		array__for_each(prog, &choice->all) {
			if (prog->id != slot->prog_id || prog->is_tail_called)
				continue;
			prog->is_tail_called = true;
			pr_warn("program %u is in the program array '%s', and runs by tail call cannot be counted; count its caller, or use 'perf bpf progs'",
				prog->id, slot->map_name);
		}
	}
	return err;
}

int prog_choice__init(struct prog_choice *choice, const struct word_list *selectors)
{
	struct prog_filter by_id __cleanup(prog_filter__deinit) = {};
	struct perf_env env __cleanup(perf_env__deinit) = {};
	int err = fetch_all(&env) ?: prog_filter__init(&by_id, selectors);
	struct prog *prog;

	for (size_t i = 0; !err && i < by_id.selectors.words.nr; i++) {
		if (!picks_any(&env, &by_id.selectors.words.items[i]))
			err = pr_fail(-ENOENT,
				      "no loaded program is '%s'; 'perf bpf progs' lists them",
				      selectors->words.items[i]);
	}

	RB_FOREACH(prog, prog_tree, &env.progs) {
		if (!err && prog__is_selected(prog, &env, &by_id.selectors))
			err = fd_limit__check(1) ?: hold(choice, &env, prog);
	}
	return err ?: find_tail_called(choice);
}

void prog_choice__deinit(struct prog_choice *choice)
{
	array__for_each(prog, &choice->all) {
		close_fd(&prog->fd);
		free(prog->name);
	}
	array__deinit(&choice->all);
}
