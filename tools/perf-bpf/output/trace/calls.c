// SPDX-License-Identifier: GPL-2.0-only
/*
 * A call is one line, printed at its exit. If any other line has to come first, the call is printed
 * as far as it is known, and gets a second line for its result.
 */
#include <stdio.h>

#include "output/trace/state.h"

/* From the call's name to the equals sign. */
#define CALL_WIDTH 69

struct thread {
	struct thread_stats stats;
	const char *comm; /* at the entry */
	struct call call;
	u64 entry_time;
	bool is_in_call;
};

static bool has_filter(const struct trace_opts *opts)
{
	return opts->only_failures || opts->least_msec > 0 || opts->min_stack;
}

/* Starts on the rest of the line, which gathers in tracer->line so that it can be measured. */
static void start_call(struct tracer *tracer, const struct thread *thread, u64 duration)
{
	u64 time = thread->is_in_call ? tracer__shown_time(tracer, thread->entry_time) :
					UNKNOWN_TIME;

	print_line_start(tracer, time, duration, thread->comm, thread->stats.tid);
	tracer->line.len = 0;
}

static void add_line_up_to_result(struct tracer *tracer)
{
	buf__add(tracer->out, tracer->line.data, tracer->line.len);
	buf__fill(tracer->out, ' ', CALL_WIDTH - (s64)tracer->line.len);
	buf__puts(tracer->out, " = ");
}

void tracer__interrupt(struct tracer *tracer)
{
	const struct thread *thread = take_pointer(tracer->unprinted);

	if (!thread || has_filter(tracer->opts) || tracer->opts->only_summary)
		return;
	start_call(tracer, thread, UNKNOWN_TIME);
	syscall_printer__call(&tracer->printer, &thread->call, tracer->out);
	buf__puts(tracer->out, " ...\n");
}

/* @exit is NULL if the call never returns. */
static void print_call(struct tracer *tracer, struct thread *thread,
		       const struct syscall_record *exit, u64 duration)
{
	const struct syscall_record *record = thread->is_in_call ? &thread->call.record : exit;
	bool is_whole = thread->is_in_call &&
			(tracer->unprinted == thread || has_filter(tracer->opts));
	struct buf *line = &tracer->line;

	if (tracer->unprinted == thread)
		tracer->unprinted = NULL;
	tracer__interrupt(tracer);

	start_call(tracer, thread, duration);
	buf__puts(line, is_whole ? "" : " ... [continued]: ");
	if (is_whole || (thread->is_in_call && exit && exit->size > SYSCALL_EXIT_SIZE)) {
		syscall_printer__call(&tracer->printer, &thread->call, line);
	} else {
		syscall_printer__name(&tracer->printer, record, line);
		buf__puts(line, "()");
	}
	add_line_up_to_result(tracer);

	if (exit)
		syscall__print_result(syscall_printer__find(&tracer->printer, record),
				      exit->args[0], tracer->out);
	buf__puts(tracer->out, exit ? "\n" : "?\n");
	if (exit)
		tracer__print_chain(tracer);
	tracer->nr_events++;
}

static bool is_shown(const struct trace_opts *opts, bool has_failed, u64 duration)
{
	if (opts->only_summary || (opts->only_failures && !has_failed))
		return false;
	return opts->least_msec <= 0 ||
	       (duration != UNKNOWN_TIME && (double)duration > opts->least_msec * NSEC_PER_MSEC);
}

static void leave_call(struct tracer *tracer, struct thread *thread)
{
	thread->is_in_call = false;
	if (tracer->unprinted == thread)
		tracer->unprinted = NULL;
}

/* For a call whose end we will not see: the thread has gone, or records were lost. */
static void abandon_call(struct tracer *tracer, struct thread *thread)
{
	if (thread->is_in_call && is_shown(tracer->opts, false, UNKNOWN_TIME) &&
	    !tracer->opts->min_stack)
		print_call(tracer, thread, NULL, UNKNOWN_TIME);
	leave_call(tracer, thread);
}

static int enter(struct tracer *tracer, struct thread *thread, const struct sample *sample,
		 const struct syscall_record *record, struct cursor pieces)
{
	int err;

	abandon_call(tracer, thread);
	tracer__interrupt(tracer);

	thread->comm = tracer__comm(tracer, sample->pid, sample->tid, sample->time);
	thread->entry_time = sample->time;
	thread->is_in_call = true;
	thread->call.record = *record;
	tracer->unprinted = thread;

	err = call__take_entry(&thread->call, &tracer->printer, sample->cpu, pieces);
	if (syscall_printer__find(&tracer->printer, record)->never_returns)
		abandon_call(tracer, thread);
	return err;
}

/* exec can switch between 32 and 64 bits, and then the call exits under another number. */
static bool is_exit_of(const struct syscall_record *exit, const struct syscall_record *entry)
{
	return exit->nr == entry->nr || ((exit->flags | entry->flags) & SYSCALL_IS_COMPAT) ||
	       entry->nr >= NR_SYSCALLS;
}

static int leave(struct tracer *tracer, struct thread *thread, const struct sample *sample,
		 const struct syscall_record *exit, struct cursor pieces)
{
	const struct trace_opts *opts = tracer->opts;
	bool has_failed = is_errno(exit->args[0]);
	u64 duration = UNKNOWN_TIME;
	int err = 0;

	/* Hide the failed execs of our own search along PATH, which are not the command's doing. */
	if (exit->flags & SYSCALL_IS_EARLY) {
		leave_call(tracer, thread);
		thread->stats.nr_events = 0;
		tracer->start_time = tracer->nr_events ? tracer->start_time : 0;
		return 0;
	}

	if (thread->is_in_call && !is_exit_of(exit, &thread->call.record))
		abandon_call(tracer, thread);
	if (thread->is_in_call)
		duration = sample->time - min(sample->time, thread->entry_time);
	if (tracer->unprinted != thread)
		thread->comm = tracer__comm(tracer, sample->pid, sample->tid, sample->time);

	if (thread->is_in_call && cursor__left(&pieces))
		err = call__take_exit(&thread->call, pieces);
	if (!err && thread->is_in_call && (opts->only_summary || opts->with_summary))
		err = thread_stats__add(&thread->stats, &thread->call.record, duration,
					has_failed ? -exit->args[0] : 0);
	if (!err && is_shown(opts, has_failed, duration)) {
		err = tracer__take_chain(tracer, sample, sample->time);
		if (tracer__is_deep_enough(tracer))
			print_call(tracer, thread, exit, duration);
	}
	leave_call(tracer, thread);
	return err;
}

static struct thread *find_thread(struct tracer *tracer, const struct sample *sample)
{
	struct thread *thread = hash_index__find_u64(&tracer->threads, sample->tid);

	if (likely(thread))
		return thread;
	thread = calloc(1, sizeof(*thread));
	if (!thread || hash_index__add_u64(&tracer->threads, sample->tid, thread)) {
		free(thread);
		return NULL;
	}
	thread->stats.pid = sample->pid;
	thread->stats.tid = sample->tid;
	return thread;
}

int tracer__add_syscall(struct tracer *tracer, const struct sample *sample)
{
	struct cursor in = cursor__over(sample->extras.raw, sample->extras.raw_size, false);
	struct thread *thread = find_thread(tracer, sample);
	struct syscall_record record;
	bool is_exit;

	if (!thread)
		return -ENOMEM;
	if (!cursor__copy(&in, SYSCALL_EXIT_SIZE, &record))
		return 0;
	is_exit = record.flags & SYSCALL_IS_EXIT;
	if ((!is_exit && !cursor__copy(&in, sizeof(record) - SYSCALL_EXIT_SIZE, &record.args[1])) ||
	    record.size < in.at || record.size > in.size)
		return 0;

	in.size = record.size;
	thread->stats.nr_events++;
	return is_exit ? leave(tracer, thread, sample, &record, in) :
			 enter(tracer, thread, sample, &record, in);
}

int tracer__count_fault(struct tracer *tracer, const struct sample *sample, bool is_major)
{
	struct thread *thread = find_thread(tracer, sample);

	if (!thread)
		return -ENOMEM;
	thread->stats.nr_events++;
	++*(is_major ? &thread->stats.nr_major_faults : &thread->stats.nr_minor_faults);
	return 0;
}

/* Frees it, but for what the summary needs. */
static int retire_thread(struct tracer *tracer, struct thread *thread, u64 time)
{
	struct thread_stats *stats = &thread->stats;
	const char *comm = tracer__comm(tracer, stats->pid, stats->tid, time);
	int err = 0;

	snprintf(stats->comm, sizeof(stats->comm), "%s", comm ?: thread->comm ?: "");
	if (stats->calls.nr || stats->nr_major_faults || stats->nr_minor_faults)
		err = array__push(&tracer->ended, *stats);
	if (err)
		thread_stats__deinit(stats);
	buf__deinit(&thread->call.pieces);
	free(thread);
	return err;
}

int tracer__end_thread(struct tracer *tracer, u32 tid, u64 time)
{
	struct thread *thread = hash_index__find_u64(&tracer->threads, tid);

	if (!thread)
		return 0;
	abandon_call(tracer, thread);
	hash_index__remove(&tracer->threads, hash_u64(tid), thread);
	return retire_thread(tracer, thread, time);
}

int tracer__end_threads(struct tracer *tracer)
{
	const struct hash_index *threads = &tracer->threads;
	int err = 0;

	for (size_t i = 0; threads->slots && i <= threads->mask; i++) {
		if (threads->slots[i].entry &&
		    retire_thread(tracer, threads->slots[i].entry, U64_MAX))
			err = -ENOMEM;
	}
	hash_index__deinit(&tracer->threads);
	return err;
}
