// SPDX-License-Identifier: GPL-2.0-only
/*
 * A refused program has no code in the kernel, so each program here gets made-up addresses, one byte for
 * each instruction. It also gets a thread of its own name, which is the root of its flame graph.
 */
#include "capture/load/visits.h"

#include <bpf/btf.h>

#include "capture/bpf/bpf-event.h"
#include "capture/synth/synth.h"
#include "format/record.h"
#include "symbol/bpf/bpf-inlines.h"

#define FIRST_ADDRESS 0xffff800000000000
#define SLOT_BITS 24
#define LINE_SHIFT 10

int visit_writer__open(struct visit_writer *writer, struct buf *out)
{
	union full_attr full = { .attr = { PERF_TYPE_RAW, sizeof(full.attr), .sample_period = 1,
					   .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID |
							  PERF_SAMPLE_PERIOD } };
	struct event *event;
	int err;

	*writer = (struct visit_writer){ .writer = { &writer->env, .name = "memory", .fd = -1,
						     .is_pipe = true, .memory = out } };
	err = event_list__add(&writer->env.events, &full, &event);
	err = err ?: event__set_name(event, VERIFIED_INSNS);
	return err ?: writer__start(&writer->writer);
}

void visit_writer__close(struct visit_writer *writer)
{
	writer__deinit(&writer->writer);
	perf_env__deinit(&writer->env);
}

int visit_writer__finish(struct visit_writer *writer)
{
	return writer__finish(&writer->writer);
}

static u64 address_of(const struct verified_prog *prog, u32 slot)
{
	return FIRST_ADDRESS + ((u64)prog->id << SLOT_BITS) + slot;
}

static void set_item(struct prog *prog, enum prog_array array, u32 index, const void *item,
		     size_t size)
{
	memcpy((void *)prog__item(prog, array, index), item, size);
}

static int add_lines(struct prog *prog, struct btf *btf, const struct verified_prog *verified,
		     const struct placed_func *placed, u32 *index)
{
	for (u32 i = 0; placed->func && i < placed->func->nr_lines; i++, ++*index) {
		const struct bpf_line *line = &placed->func->lines[i];
		u32 slot = placed->first_slot + line->insn - placed->func->first_slot;
		int file = btf__add_str(btf, line->file), text = btf__add_str(btf, line->text);
		struct bpf_line_info info = { slot, file, text,
					      line->line << LINE_SHIFT | line->column };

		if (file < 0 || text < 0)
			return -ENOMEM;
		set_item(prog, PROG_LINE_INFO, *index, &info, sizeof(info));
		set_item(prog, PROG_JITED_LINE_INFO, *index, &(u64){ address_of(verified, slot) },
			 sizeof(u64));
	}
	return 0;
}

static int add_funcs(struct prog *prog, struct btf *btf, const struct verified_prog *verified,
		     const prog_layout *layout)
{
	int proto = btf__add_func_proto(btf, 0);
	u32 nr_lines = 0;

	for (u32 i = 0; i < prog__nr_funcs(prog); i++) {
		const struct placed_func *placed = &layout->items[i];
		const char *name = placed->func && *placed->func->name ? placed->func->name :
									 verified->name;
		int type = proto < 0 ? proto : btf__add_func(btf, name, BTF_FUNC_STATIC, proto);
		struct bpf_func_info info = { placed->first_slot, type };

		if (type < 0 || add_lines(prog, btf, verified, placed, &nr_lines))
			return -ENOMEM;
		set_item(prog, PROG_FUNC_INFO, i, &info, sizeof(info));
		set_item(prog, PROG_JITED_KSYMS, i,
			 &(u64){ address_of(verified, placed->first_slot) }, sizeof(u64));
		set_item(prog, PROG_JITED_FUNC_LENS, i,
			 &(u32){ placed->end_slot - placed->first_slot }, sizeof(u32));
	}
	return 0;
}

/* Adds the program and its BTF to @env, as the kernel would describe them. */
static int describe(struct perf_env *env, const struct verified_prog *verified,
		    const prog_layout *layout)
{
	struct bpf_prog_info info = { verified->type,
				      verified->id,
				      .btf_id = verified->id,
				      .func_info_rec_size = sizeof(struct bpf_func_info),
				      .line_info_rec_size = sizeof(struct bpf_line_info),
				      .jited_line_info_rec_size = sizeof(u64) };
	struct btf *btf = btf__new_empty();
	const void *raw = NULL;
	struct prog *prog;
	u32 size = 0;
	int err;

	info.nr_jited_ksyms = info.nr_jited_func_lens = info.nr_func_info = min(layout->nr,
										PROG_MAX_FUNCS);
	for (u32 i = 0; i < info.nr_func_info; i++)
		info.nr_line_info += layout->items[i].func ? layout->items[i].func->nr_lines : 0;
	info.nr_jited_line_info = info.nr_line_info;
	strncpy(info.name, verified->name, sizeof(info.name) - 1);

	prog = prog__new(&info, PROG_ALL_ARRAYS);
	if (prog)
		perf_env__insert_prog(env, prog);
	if (prog && btf && !add_funcs(prog, btf, verified, layout))
		raw = btf__raw_data(btf, &size);
	err = raw ? perf_env__insert_btf(env, verified->id, raw, size) : -ENOMEM;
	btf__free(btf);
	return err;
}

static int add_inlines(struct perf_env *env, const struct prog *prog, struct bpf_object_file *file)
{
	struct inlines_search search __cleanup(inlines_search__deinit);
	struct inlines *inlines = NULL;
	int err = inlines_search__init(&search, env, prog);

	err = err					   ?:
		      inlines_search__offer(&search, file) ?:
							     inlines_search__take(&search, &inlines);
	if (inlines)
		perf_env__insert_inlines(env, inlines);
	return err;
}

static void add_samples(const struct verified_prog *prog, const struct verifier_log *log,
			struct buf *out)
{
	for (u32 slot = 0; slot < log->visits.nr; slot++) {
		size_t begin;

		if (!log->visits.items[slot])
			continue;
		begin = record__begin(out, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL);
		buf__u64(out, address_of(prog, slot));
		buf__u32(out, prog->id);
		buf__u32(out, prog->id);
		buf__u64(out, log->visits.items[slot]);
		record__end(out, begin);
	}
}

int visit_writer__add(struct visit_writer *writer, const struct verified_prog *verified,
		      struct bpf_object_file *file, const prog_layout *layout,
		      const struct verifier_log *log)
{
	struct sideband comm = { PERF_RECORD_COMM,
				 .comm = { verified->id, verified->id, verified->name } };
	struct bpf_updates updates __cleanup(bpf_updates__deinit) = {};
	const struct event *event = writer->env.events.all.items[0];
	int err = layout->nr ? describe(&updates.env, verified, layout) : 0;
	const struct prog *prog = perf_env__find_prog(&updates.env, verified->id);

	if (err || !prog)
		return err;
	synthesize(&comm, event, &updates.records);
	err = add_inlines(&updates.env, prog, file) ?: bpf_updates__announce(&updates, prog, event);
	add_samples(verified, log, &updates.records);

	err = err ?: updates.records.err ?: writer__add_progs(&writer->writer, &updates.env);
	return err ?: writer__add(&writer->writer, updates.records.data, updates.records.len);
}
