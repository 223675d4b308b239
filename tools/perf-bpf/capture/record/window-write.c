// SPDX-License-Identifier: GPL-2.0-only
/* The window as a recording: lean for a table that is made every interval, or whole for a file. */
#include "capture/record/record-file.h"
#include "capture/record/window-state.h"
#include "capture/synth/synth.h"
#include "env/hook.h"
#include "env/select.h"

struct contents {
	struct excerpt excerpt;
	const struct interval *first; /* of the kept ones */
	bool stands_alone;
};

static bool is_wanted(const struct window *window, const struct loaded_prog *loaded,
		      const struct contents *contents)
{
	u64 last = window__last(window)->number;
	const struct prog *prog = loaded->prog;

	if (!prog || contents->excerpt.with_idle || prog->info.id == contents->excerpt.focus)
		return true;

	/* Only a screen has to show what has just come or gone. */
	if (window->opts->keep_nsec && loaded->unloaded_in &&
	    loaded->unloaded_in + 1 < contents->first->number)
		return false;
	if (max(loaded->ran_in, loaded->sampled_in) >= window->kept.items->number)
		return true;
	if (!window->opts->keep_nsec && loaded->loaded_in + loaded->unloaded_in &&
	    max(loaded->loaded_in, loaded->unloaded_in) + NEW_INTERVALS > last)
		return true;
	if (loaded->unloaded_in)
		return false;

	if (prog_facts__slows_syscalls(facts__prog(&window->engine.env.facts, prog->info.id)))
		return true;

	/* Without statistics, nothing says whether these are idle. */
	if (!window->opts->engine.inventory.run_stats &&
	    (prog->info.type == BPF_PROG_TYPE_PERF_EVENT ||
	     prog_facts__has_irqs_off(facts__prog(&window->engine.env.facts, prog->info.id))))
		return true;
	return window->opts->progs.words.nr &&
	       prog__is_selected(prog, &window->engine.env, &window->opts->progs);
}

/*
 * A reader parses the BTF of every program that has a load record, which is slow. So only sampled
 * programs get one. The others need their BTF only if the kernel has cut their name.
 */
static int add_prog(const struct window *window, const struct loaded_prog *loaded,
		    const struct contents *contents, struct writer *writer)
{
	const struct prog *prog = loaded->prog;
	bool is_announced = !prog || contents->excerpt.is_whole ||
			    loaded->sampled_in >= contents->first->number;
	const struct inlines *inlines = NULL;
	const struct btf_node *btf = NULL;
	int err;

	if (prog && (is_announced || prog__name_is_cut(prog)))
		btf = perf_env__find_btf(&window->engine.env, prog->info.btf_id);
	if (prog && is_announced)
		inlines = perf_env__find_inlines(&window->engine.env, prog->info.id);
	err = prog ? writer__add_prog(writer, prog, btf) : 0;
	if (inlines)
		err = err ?: writer__add_inlines(writer, inlines);
	if (is_announced)
		err = err ?: writer__add(writer, loaded->records.data, loaded->records.len);
	return err;
}

static int add_progs(const struct window *window, const struct contents *contents,
		     struct writer *writer)
{
	struct buf facts __autobuf = {};
	int err = 0;

	array__for_each(loaded, &window->progs.all) {
		if (err || !is_wanted(window, *loaded, contents))
			continue;
		err = add_prog(window, *loaded, contents, writer);
		if ((*loaded)->prog)
			window__write_facts(window, (*loaded)->prog, &facts);
	}
	window__write_map_use(window, contents->excerpt.with_idle, &facts);
	buf__add(&facts, window->container_facts.data, window->container_facts.len);
	fact__write_start(contents->first->started_at, SCOPE_MACHINE, &facts);
	for (const struct interval *at = contents->first; at <= window__last(window); at++)
		buf__add(&facts, at->runs.data, at->runs.len);
	return err ?: facts.err ?: writer__add_note(writer, NOTE_FACTS, facts.data, facts.len);
}

static int add_samples(const struct window *window, const struct contents *contents,
		       struct writer *writer)
{
	int err = 0;

	for (const struct interval *at = contents->first; at <= window__last(window); at++) {
		err = err ?: writer__add(writer, at->names.data, at->names.len);
		err = err ?: writer__add(writer, at->in_bpf.data, at->in_bpf.len);
		err = err ?: writer__add(writer, at->elsewhere.data, at->elsewhere.len);
		err = err ?: writer__add(writer, at->packed.data, at->packed.len);
	}
	return err;
}

/* The processes as they are now, since we do not follow them: those that have ended have no mappings. */
static int add_machine(struct window *window, struct writer *writer)
{
	struct build_ids ids __cleanup(build_ids__deinit);
	const struct buf *frame = &window->engine.symbols.frame;
	int err = build_ids__init(&ids, &window->engine.env);

	err = err ?: synthesize_threads(NULL, &(struct synth_opts){}, &ids, writer);
	if (!err && frame->len)
		err = writer__add_note(writer, NOTE_KALLSYMS, frame->data, frame->len);
	return err ?: writer__add_build_ids(writer);
}

static int write_records(struct window *window, const struct contents *contents,
			 struct writer *writer)
{
	int err;

	writer->env = &window->engine.env;
	err = writer__start(writer);
	err = err ?: writer__add(writer, window->kernel_records.data, window->kernel_records.len);
	err = err ?: writer__add(writer, window->cgroup_records.data, window->cgroup_records.len);
	if (contents->stands_alone)
		err = err ?: add_machine(window, writer);
	err = err ?: add_progs(window, contents, writer);
	return err ?: add_samples(window, contents, writer);
}

static const struct interval *first_of(const struct window *window, const struct excerpt *excerpt)
{
	const struct interval *first = window__last(window);
	u64 since = excerpt->is_whole ? 1 : excerpt->since ?: U64_MAX;

	while (first > window->kept.items && first->number > since)
		first--;
	return first;
}

int window__excerpt(struct window *window, const struct excerpt *excerpt, struct buf *out)
{
	struct contents contents = { *excerpt, first_of(window, excerpt) };
	struct writer writer __cleanup(
		writer__deinit) = { .name = "memory", .fd = -1, .is_pipe = true, .memory = out };

	return write_records(window, &contents, &writer) ?: writer__finish(&writer);
}

static int queue_kernel_code(const struct window *window, const struct buf *records,
			     struct code_saver *saver)
{
	const struct perf_event_header *record;
	int err = 0;

	for (size_t at = 0; !err && at < records->len; at += record->size) {
		const struct event *event = NULL;

		record = (const void *)(records->data + at);
		if (record->type == PERF_RECORD_SAMPLE)
			event = event_list__of_sample(&window->engine.env.events,
						      (const u8 *)record, record->size);
		err = event ? code_saver__add(saver, event, record) : 0;
	}
	return err;
}

static int add_kernel_code(struct window *window, struct code_saver *saver)
{
	int err = code_saver__init(saver, &window->engine.symbols.functions, KERNEL_CODE_BUDGET);

	if (!code_saver__is_on(saver))
		return err;
	array__for_each(interval, &window->kept) {
		err = err ?: queue_kernel_code(window, &interval->in_bpf, saver);
		err = err ?: queue_kernel_code(window, &interval->elsewhere, saver);
	}

	/* The next save needs them too. */
	window->engine.symbols.functions = saver->functions;
	saver->functions = (struct kernel_functions){};
	return err;
}

int window__save(struct window *window, const char *path)
{
	struct contents contents = { { .is_whole = true, .with_idle = true },
				     window->kept.items,
				     true };
	struct record_file *file = NULL;
	int err = record_file__create(&file, path, true);

	if (!err) {
		file->first_time = window->kept.items->first_time;
		file->last_time = window__last(window)->last_time;
		err = window->opts->saves_kernel_code ?
			      add_kernel_code(window, &file->kernel_code) :
			      0;
		err = err						      ?:
			      write_records(window, &contents, &file->writer) ?:
			      record_file__finish(file);
	}
	err = err ?: outfile__commit(&file->out);
	record_file__delete(file);
	return err;
}
