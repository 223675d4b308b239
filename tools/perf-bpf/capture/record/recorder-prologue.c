// SPDX-License-Identifier: GPL-2.0-only
/* All that makes a file stand alone: the machine as it is when the file begins. */
#include "base/log.h"
#include "capture/record/recorder-state.h"
#include "capture/synth/synth.h"
#include "capture/system/clock.h"

static bool is_first_file(const struct recorder *recorder)
{
	return !recorder->next_file;
}

static int add_tasks(struct recorder *recorder, struct writer *writer)
{
	const struct synth_opts *opts = &recorder->opts->engine.synth;
	struct workload *workload = &recorder->workload;
	struct sideband comm = { PERF_RECORD_COMM };
	char name[16] = {};

	/* By the second file, there is no telling which processes have inherited the events. */
	if (!is_first_file(recorder))
		return synthesize_threads(NULL, opts, &recorder->build_ids, writer);
	if (!recorder->engine.target.is_workload)
		return synthesize_threads(&recorder->engine.target, opts, &recorder->build_ids,
					  writer);

	/* For the samples between the start of its exec and the record of that. */
	strncpy(name, basename(workload->name), sizeof(name) - 1);
	comm.comm = (struct comm_record){ workload->pid, workload->pid, name };
	synthesize(&comm, engine__first_event(&recorder->engine), &writer->records);
	return 0;
}

static struct record_file *newest_file(const struct recorder *recorder)
{
	return recorder->next_file ?: recorder->file;
}

static int add_progs(void *ctx, struct bpf_updates *updates)
{
	struct recorder *recorder = ctx;
	int err = prog_filter__learn(&recorder->filter, updates, &recorder->engine.env.events);

	return err ?: recorder__add_progs(recorder, newest_file(recorder), updates);
}

static int add_kernel(void *ctx, const struct buf *records)
{
	return writer__add(&newest_file(ctx)->writer, records->data, records->len);
}

static int add_kallsyms(struct recorder *recorder, struct writer *writer)
{
	const struct record_opts *opts = recorder->opts;
	const struct buf *frame = &recorder->engine.symbols.frame;

	if (!frame->len || opts->no_kallsyms || opts->writer.no_notes ||
	    !engine__samples_kernel(&recorder->engine))
		return 0;
	if (!opts->max_size || frame->len <= opts->max_size / 2)
		return writer__add_note(writer, NOTE_KALLSYMS, frame->data, frame->len);

	if (is_first_file(recorder))
		pr_warn("leaving out the kernel's symbols, which other machines need; raise --max-size to %zuK",
			2 * (frame->len / 1024 + 1));
	return 0;
}

static u64 max_file_size(const struct record_opts *opts)
{
	return min(opts->max_size ?: U64_MAX, opts->switch_output.size ?: U64_MAX);
}

static int start_code_saver(struct recorder *recorder, struct record_file *file)
{
	const struct record_opts *opts = recorder->opts;

	if (!opts->is_kept || opts->no_kallsyms || opts->writer.no_notes ||
	    !engine__samples_kernel(&recorder->engine))
		return 0;
	return code_saver__init(&file->kernel_code, &recorder->engine.symbols.functions,
				min(KERNEL_CODE_BUDGET, max_file_size(opts) / 4));
}

static int add_start(const struct engine *engine, struct writer *writer)
{
	struct buf fact __autobuf = {};

	fact__write_start(clock_nsec(CLOCK_REALTIME), engine__scope(engine), &fact);
	return fact.err ?: writer__add_note(writer, NOTE_FACTS, fact.data, fact.len);
}

static int add_facts(void *ctx, const struct buf *entries)
{
	return writer__add_note(&newest_file(ctx)->writer, NOTE_FACTS, entries->data, entries->len);
}

int recorder__write_prologue(struct recorder *recorder)
{
	struct engine_sink sink = { recorder, add_progs, add_kernel, .add_facts = add_facts };
	struct record_file *file = newest_file(recorder);
	struct writer *writer = &file->writer;
	int err;

	writer->env = &recorder->engine.env;
	writer->opts = recorder->opts->writer;
	if (recorder->opts->is_kept && !writer->opts.no_notes)
		jit_saver__init(&file->jit, writer, max_file_size(recorder->opts));

	build_ids__begin_round(&recorder->build_ids, 0);
	err = writer__start(writer) ?: add_tasks(recorder, writer);
	err = err ?: jit_saver__add_records(&file->jit, writer->records.data, writer->records.len);
	err = err ?: writer__add_progs(writer, &recorder->scriptlets.env);
	err = err ?: engine__describe(&recorder->engine, &sink);
	err = err ?: add_kallsyms(recorder, writer) ?: add_start(&recorder->engine, writer);
	err = err ?: start_code_saver(recorder, file);
	err = err ?: writer__add_build_ids(writer) ?: writer__flush(writer);

	/* They are megabytes, and the file has them now. */
	kernel_symbols__deinit(&recorder->engine.symbols);
	file->prologue_size = writer__size(writer);
	return err;
}

int recorder__describe_end(struct recorder *recorder)
{
	const struct target *target = &recorder->engine.target;
	struct synth_opts opts = recorder->opts->engine.synth;
	struct record_file *file = recorder->file;

	if (!recorder->opts->describes_end)
		return 0;

	/* After all else, or it would be taken for how things were during the samples. */
	opts.time = max(file->last_time, recorder->last_task_time) + 1;
	return synthesize_threads(target, &opts, &recorder->build_ids, &file->writer) ?:
		       writer__add_build_ids(&file->writer);
}
