// SPDX-License-Identifier: GPL-2.0-only
/* All that makes a file stand alone: the machine as it is when the file begins. */
#include "base/log.h"
#include "capture/record/recorder-state.h"
#include "capture/synth/synth.h"
#include "capture/system/privilege.h"

static bool is_first_file(const struct recorder *recorder)
{
	return !recorder->next_file;
}

static int add_tasks(struct recorder *recorder, struct writer *writer)
{
	struct workload *workload = &recorder->workload;
	struct sideband comm = { PERF_RECORD_COMM };
	char name[16] = {};

	/* By the second file, there is no telling which processes have inherited the events. */
	if (!is_first_file(recorder))
		return synthesize_threads(NULL, &recorder->build_ids, writer);
	if (!recorder->target.is_workload)
		return synthesize_threads(&recorder->target, &recorder->build_ids, writer);

	/* For the samples between the start of its exec and the record of that. */
	strncpy(name, basename(workload->name), sizeof(name) - 1);
	comm.comm = (struct comm_record){ workload->pid, workload->pid, name };
	synthesize(&comm, recorder->env.events.all.items[0], &writer->records);
	return 0;
}

static int add_progs(struct recorder *recorder, struct record_file *file,
		     struct loaded_prog_iter *iter)
{
	int err = 0;

	while (!err && recorder->watch && !iter->is_over) {
		struct bpf_updates updates __cleanup(bpf_updates__deinit) = {};

		err = loaded_prog_iter__next(iter, &updates);
		err = err ?: prog_filter__learn(&recorder->filter, &updates, &recorder->env.events);
		err = err ?: recorder__add_updates(recorder, file, &updates);
	}
	return err;
}

static int add_bpf_symbols(struct recorder *recorder, struct writer *writer,
			   const struct loaded_prog_iter *iter)
{
	struct buf text __autobuf = {};
	int err;

	if (!iter->has_stubs && !iter->is_refused)
		return 0;
	err = kernel_symbols__read_rest(&recorder->symbols, &text);
	return err ?: loaded_prog_iter__add_symbols(iter, &text, &writer->records);
}

static int add_kallsyms(struct recorder *recorder, struct writer *writer)
{
	const struct record_opts *opts = recorder->opts;
	const struct buf *frame = &recorder->symbols.frame;

	if (!frame->len || opts->no_kallsyms || opts->writer.no_notes ||
	    !recorder__samples_kernel(recorder))
		return 0;
	if (!opts->max_size || frame->len <= opts->max_size / 2)
		return writer__add_note(writer, NOTE_KALLSYMS, frame->data, frame->len);

	if (is_first_file(recorder))
		pr_warn("leaving out the kernel's symbols, which other machines need; raise --max-size to %zuK",
			2 * (frame->len / 1024 + 1));
	return 0;
}

static void say_what_is_missing(const struct recorder *recorder,
				const struct loaded_prog_iter *iter)
{
	struct privilege privilege = privilege__probe();
	const char *unnamed = "the kernel will have no names";

	if (!recorder__samples_kernel(recorder) || recorder->opts->no_code)
		return;
	if (recorder->watch)
		unnamed = "the kernel and the BPF programs that are already loaded will have no "
			  "names, and no program its JIT code";

	if (!recorder->symbols.start)
		pr_warn("%s: %s", unnamed, privilege__why_no_addresses(&privilege));
	if (iter->is_refused)
		pr_warn("BPF programs will have no code or lines to annotate: %s",
			privilege__why_no_programs(&privilege));
	if (recorder->watch && privilege.is_jit_off)
		pr_warn("BPF programs cannot be told apart: " WHY_NO_JIT);
}

int recorder__write_prologue(struct recorder *recorder, struct record_file *file)
{
	struct loaded_prog_iter iter = { .event = recorder->env.events.all.items[0] };
	struct writer *writer = &file->writer;
	int err;

	writer->env = &recorder->env;
	writer->opts = recorder->opts->writer;

	/* What does not need the kernel's symbols is done while they are being read. */
	err = writer__start(writer) ?: add_tasks(recorder, writer);
	err = err ?: writer__add_progs(writer, &recorder->scriptlets.env);
	err = err ?: add_progs(recorder, file, &iter);
	err = err ?: kernel_symbols__wait(&recorder->symbols);
	err = err ?: synthesize_kernel(&recorder->symbols, &recorder->env, &writer->records);
	err = err ?: add_bpf_symbols(recorder, writer, &iter);
	err = err ?: add_kallsyms(recorder, writer);
	err = err ?: writer__add_build_ids(writer) ?: writer__flush(writer);

	if (!err && is_first_file(recorder))
		say_what_is_missing(recorder, &iter);
	kernel_symbols__deinit(&recorder->symbols);
	file->prologue_size = writer__size(writer);
	return err;
}
