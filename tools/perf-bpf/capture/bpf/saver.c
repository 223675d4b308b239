// SPDX-License-Identifier: GPL-2.0-only
#include "capture/bpf/saver.h"

#include <bpf/bpf.h>

#include "base/log.h"
#include "capture/bpf/info.h"
#include "capture/system/privilege.h"

static int cannot_copy(int err)
{
	struct privilege privilege = privilege__probe();

	if (err == -ENOMEM)
		return err;
	return pr_fail(err, "--bpf-capture=kernel cannot work: %s",
		       privilege__why_no_copier(&privilege, err));
}

int bpf_saver__init(struct bpf_saver *saver, enum bpf_capture capture, struct bpf_updates *updates)
{
	int err = bpf__may_list_progs();

	*saver = (struct bpf_saver){ .updates = updates, .may_fetch = !err };
	if (capture == BPF_CAPTURE_THREAD)
		return 0;

	err = err ?: bpf_copier__new(&saver->copier);
	if (capture == BPF_CAPTURE_AUTO) {
		/* Load it now, in case it is needed: hundreds of programs could go by meanwhile. */
		if (!err && bpf_copier__load(saver->copier, HOOK_SYS_EXIT))
			bpf_copier__delete(take_pointer(saver->copier));
		return 0;
	}

	if (!err && bpf_copier__attach(saver->copier, HOOK_FENTRY))
		err = bpf_copier__attach(saver->copier, HOOK_SYS_EXIT);
	else if (!err)
		pr_debug("copying programs by fentry");
	saver->is_copying = !err;
	return err ? cannot_copy(err) : 0;
}

void bpf_saver__deinit(struct bpf_saver *saver)
{
	bpf_copier__delete(saver->copier);
	id_set__deinit(&saver->announced);
	id_set__deinit(&saver->saved);
	array__deinit(&saver->gone);
}

/* It is tried once: a hook that was refused will be refused again. */
static void start_copying(struct bpf_saver *saver)
{
	if (!saver->copier || saver->is_copying || saver->has_tried_copying)
		return;
	saver->has_tried_copying = saver->wants_fentry = true;
	saver->is_copying = !bpf_copier__attach(saver->copier, HOOK_SYS_EXIT);
	if (saver->is_copying)
		pr_debug("missed a program; copying them at the exit of system calls from now on");
}

void bpf_saver__move_to_fentry(struct bpf_saver *saver)
{
	if (bpf_copier__attach(saver->copier, HOOK_FENTRY))
		return;
	pr_debug("copying programs by fentry");
	bpf_copier__detach(saver->copier, HOOK_SYS_EXIT);
}

int bpf_saver__save(struct bpf_saver *saver, u32 id, bool is_expendable)
{
	int is_new = id_set__add(&saver->announced, id), err;

	if (is_new <= 0 || !saver->may_fetch)
		return min(is_new, 0);
	saver->lowest_id = min(saver->lowest_id ?: id, id);
	saver->highest_id = max(saver->highest_id, id);

	err = perf_env__fetch_prog(&saver->updates->env, id);
	if (!err)
		return id_set__add(&saver->saved, id) < 0 ? -ENOMEM : 0;
	if (err == -ENOMEM || is_expendable)
		return err == -ENOMEM ? err : 0;

	start_copying(saver);
	return array__push(&saver->gone, id);
}

static int keep_copy(void *ctx, struct prog *prog, const void *btf, u32 btf_size)
{
	struct bpf_saver *saver = ctx;
	int is_new = id_set__add(&saver->saved, prog->info.id);
	u32 btf_id = prog->info.btf_id;

	if (is_new <= 0) {
		free(prog);
		return is_new;
	}
	perf_env__insert_prog(&saver->updates->env, prog);
	return btf_id ? perf_env__insert_btf(&saver->updates->env, btf_id, btf, btf_size) : 0;
}

int bpf_saver__take_copies(struct bpf_saver *saver)
{
	return saver->copier ? bpf_copier__take(saver->copier, keep_copy, saver) : 0;
}

/* Ids are given out in order, so each id that was not announced belongs to a load that we lost. */
int bpf_saver__fill_gap(struct bpf_saver *saver, const struct event *event)
{
	u32 last = saver->highest_id;
	int err = 0;

	if (!saver->lowest_id)
		return 0;
	while (!bpf_prog_get_next_id(last, &last))
		;

	for (u32 id = saver->lowest_id; !err && id <= last; id++) {
		const struct prog *prog;

		if (id_set__has(&saver->announced, id))
			continue;
		err = bpf_saver__save(saver, id, false);
		prog = perf_env__find_prog(&saver->updates->env, id);

		/* Announce only what is still loaded: the addresses of the others may be in use again. */
		if (!err && prog &&
		    (!saver->gone.nr || saver->gone.items[saver->gone.nr - 1] != id))
			err = bpf_updates__announce(saver->updates, prog, event);
	}
	saver->lowest_id = last;
	return err;
}

void bpf_saver__count_missed(struct bpf_saver *saver)
{
	array__for_each(id, &saver->gone)
		saver->updates->nr_missed += !id_set__has(&saver->saved, *id);
	saver->gone.nr = 0;
}
