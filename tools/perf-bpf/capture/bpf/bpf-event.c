// SPDX-License-Identifier: GPL-2.0-only
#include "capture/bpf/bpf-event.h"

#include <bpf/bpf.h>

#include "base/log.h"
#include "capture/bpf/copier.h"
#include "capture/bpf/info.h"
#include "capture/synth/synth.h"
#include "symbol/kernel/kallsyms.h"

#define BATCH_PROGS 256
#define BATCH_BYTES (4 * MiB)

/* perf keeps a symbol's name in a field of this size, and older kernels do too. */
#define MAX_NAME_SIZE 256

/* kallsyms gives no sizes, so a symbol there runs to the next one, but no further than this. */
#define MAX_STUB_SIZE (4 * KiB)
#define MAX_GUESSED_SIZE (256 * KiB)

void bpf_updates__deinit(struct bpf_updates *updates)
{
	perf_env__deinit(&updates->env);
	buf__deinit(&updates->records);
	updates->nr_missed = 0;
}

static void add_ksymbol(const struct event *event, u64 addr, u32 len, const char *name,
			size_t name_len, struct buf *out)
{
	char cut[MAX_NAME_SIZE] = {};
	struct sideband record = {
		.type = PERF_RECORD_KSYMBOL,
		.ksymbol = { addr, len, PERF_RECORD_KSYMBOL_TYPE_BPF, .name = cut },
	};

	memcpy(cut, name, min(name_len, sizeof(cut) - 1));
	synthesize(&record, event, out);
}

int bpf_updates__announce(struct bpf_updates *updates, const struct prog *prog,
			  const struct event *event)
{
	const struct btf *btf = perf_env__prog_btf(&updates->env, prog);
	struct buf name __autobuf = {};
	struct sideband load = {
		.type = PERF_RECORD_BPF_EVENT,
		.bpf = { .type = PERF_BPF_EVENT_PROG_LOAD, .id = prog->info.id },
	};

	for (u32 i = 0; i < prog__nr_funcs(prog); i++) {
		struct prog_func func = prog__func(prog, i);

		name.len = 0;
		prog__func_symbol(prog, btf, i, &name);
		if (name.err)
			return name.err;
		if (func.addr && func.len)
			add_ksymbol(event, func.addr, func.len, name.data, name.len,
				    &updates->records);
	}

	memcpy(load.bpf.tag, prog->info.tag, BPF_TAG_SIZE);
	synthesize(&load, event, &updates->records);
	return updates->records.err;
}

static bool may_have_stub(const struct prog *prog)
{
	u32 type = prog->info.type;

	if (starts_with(prog->info.name, OUR_PROG_PREFIX))
		return false;
	return type == BPF_PROG_TYPE_XDP || type == BPF_PROG_TYPE_TRACING ||
	       type == BPF_PROG_TYPE_STRUCT_OPS || type == BPF_PROG_TYPE_EXT ||
	       type == BPF_PROG_TYPE_LSM;
}

int loaded_prog_iter__next(struct loaded_prog_iter *iter, struct bpf_updates *updates)
{
	size_t bytes = 0;

	while (updates->env.nr_progs < BATCH_PROGS && bytes < BATCH_BYTES) {
		const struct prog *prog;
		int err;

		if (bpf_prog_get_next_id(iter->last_id, &iter->last_id)) {
			iter->is_refused = errno != ENOENT;
			iter->is_over = true;
			break;
		}

		err = perf_env__fetch_prog(&updates->env, iter->last_id);
		if (err == -ENOMEM)
			return err;
		if (err) {
			pr_debug("cannot read BPF program %u: %s", iter->last_id, strerror(-err));
			updates->nr_missed += err != -ENOENT;
			continue;
		}

		prog = perf_env__find_prog(&updates->env, iter->last_id);
		iter->has_stubs |= may_have_stub(prog);
		bytes += prog->data_size;
		err = bpf_updates__announce(updates, prog, iter->event);
		if (err)
			return err;
	}
	return 0;
}

static int compare_entries(const void *a, const void *b)
{
	return compare(((const struct kallsyms_entry *)a)->addr,
		       ((const struct kallsyms_entry *)b)->addr);
}

int loaded_prog_iter__add_symbols(const struct loaded_prog_iter *iter, const struct buf *text,
				  struct buf *out)
{
	ARRAY(struct kallsyms_entry) entries __autofree_array = {};
	struct cursor in = kallsyms__begin(text->data, text->len);
	struct kallsyms_entry entry;

	while (kallsyms__next(&in, &entry)) {
		if (entry.addr && kallsyms_entry__in(&entry, "bpf") && array__push(&entries, entry))
			return -ENOMEM;
	}

	array__sort(&entries, compare_entries);
	array__for_each(each, &entries) {
		bool is_prog = each->name_len > strlen("bpf_prog_") &&
			       !memcmp(each->name, "bpf_prog_", strlen("bpf_prog_"));
		u64 size = is_prog ? MAX_GUESSED_SIZE : MAX_STUB_SIZE;

		if (each + 1 < entries.items + entries.nr)
			size = min(size, each[1].addr - each->addr);
		if (size && (!is_prog || iter->is_refused))
			add_ksymbol(iter->event, each->addr, size, each->name, each->name_len, out);
	}
	return out->err;
}
