// SPDX-License-Identifier: GPL-2.0-only
/* A recording from start to end, and from one file to the next. */
#include <poll.h>

#include "base/file.h"
#include "base/log.h"
#include "capture/record/recorder-state.h"
#include "capture/system/clock.h"
#include "capture/system/thread.h"

/* What is older than this is in the file, which leaves room for a slow round within 250 ms. */
#define DEFAULT_FLUSH_MSEC 100

/* While containers come and go faster than that, we must look sooner to find their files. */
#define HURRIED_MSEC 10
#define HURRY_AT_START_NSEC (300 * NSEC_PER_MSEC)

/* See is_stale(). The limit is so many times the size of all rings, and at least this size. */
#define STALE_RINGS 16
#define LEAST_STALE_SIZE (4 * MiB)

#define DEFAULT_OUTPUT "perf.data"

struct schedule {
	u64 end, next_switch; /* times, or U64_MAX */
};

static u64 time_after(u64 nsec)
{
	return nsec ? now_nsec() + nsec : U64_MAX;
}

static int create_first_file(struct recorder *recorder)
{
	const struct record_opts *opts = recorder->opts;
	enum record_file_kind kind = opts->threads ? RECORD_FILE_FOLDER : RECORD_FILE_ANY;

	if (opts->output_fd > 0)
		return record_file__over(&recorder->file, opts->output_fd);
	if (opts->is_read_back || record_opts__dates_files(opts))
		kind = RECORD_FILE_REGULAR;
	return record_file__create(&recorder->file, opts->output ?: DEFAULT_OUTPUT, kind);
}

static int do_round(struct recorder *recorder)
{
	struct engine_sink sink = recorder__sink(recorder);

	return off_cpu__drain(recorder->off_cpu)	       ?:
		       engine__drain(&recorder->engine, &sink) ?:
								 recorder__end_round(recorder);
}

/* A slip of the keys should not come to light only at the end of an hour. */
static void warn_if_none_matches_yet(const struct recorder *recorder)
{
	const struct prog_filter *filter = &recorder->filter;

	if (prog_filter__is_on(filter) && !filter->has_matched &&
	    !recorder->engine.target.is_workload)
		pr_warn("no program matches --prog yet; 'perf bpf progs --all' lists them");
}

static int tell_listener(struct recorder *recorder, bool is_on)
{
	const struct sampling_listener *listener = &recorder->opts->listener;

	return listener->ctx ? listener->switched(listener->ctx, &recorder->engine.fds, is_on) : 0;
}

static int start(struct recorder *recorder)
{
	int err = scriptlets__attach(&recorder->scriptlets) ?: create_first_file(recorder);

	err = err ?: engine__track_tasks(&recorder->engine);
	err = err ?: recorder__write_prologue(recorder);
	if (!err && recorder->parts)
		err = parts__start(recorder->parts);
	err = err				       ?:
		      engine__start(&recorder->engine) ?:
		      trigger__start(&recorder->trigger, &recorder->engine.target);
	err = err				    ?:
		      tell_listener(recorder, true) ?:
						      thread__set_priority(recorder->opts->priority);
	err = err ?: off_cpu__start(recorder->off_cpu);
	if (!err && recorder->workload.pid)
		err = workload__start(&recorder->workload);
	err = err ?: control__start(&recorder->control);

	/* Only now is it certain that there will be something to show for the files that we replace. */
	err = err ?: outfile__commit(&recorder->file->out);
	if (!err && recorder->opts->text_output)
		err = outfile__commit(recorder->opts->text_output);
	if (err)
		return err;
	warn_if_none_matches_yet(recorder);

	/* Scripts wait for these very words from 'perf record -vvv'. */
	pr_debug("perf record has started");
	return 0;
}

static int forget_oldest_file(struct recorder *recorder, const char *newest)
{
	u32 limit = recorder->opts->switch_output.max_files;
	struct word_list *kept = &recorder->archived;

	if (!limit)
		return 0;
	if (kept->words.nr == limit) {
		if (unlink(kept->words.items[0]) && errno != ENOENT)
			pr_warn("cannot remove %s: %m", kept->words.items[0]);
		free(kept->words.items[0]);
		memmove(kept->words.items, kept->words.items + 1,
			--kept->words.nr * sizeof(char *));
	}
	return word_list__add(kept, newest, strlen(newest));
}

static int finish_file(struct recorder *recorder)
{
	struct record_counts *sum = &recorder->result.counts;
	struct record_file *file = recorder->file;
	int err = record_file__finish(file);

	sum->samples += file->counts.samples;
	sum->lost += file->counts.lost;
	sum->bytes += file->counts.bytes;
	sum->progs = max(sum->progs, file->counts.progs);
	sum->missed_progs += file->counts.missed_progs;
	recorder->result.nr_files++;

	if (err || !record_opts__dates_files(recorder->opts))
		return err;
	err = record_file__archive(file) ?: forget_oldest_file(recorder, file->out.path);
	if (!err)
		pr_info("wrote %s", file->out.path);
	return err;
}

/* The new file begins before the old one ends, so that it misses nothing that happens meanwhile. */
static int switch_file(struct recorder *recorder, bool keeps_old)
{
	char *path __autofree = strdup(recorder->file->out.path);
	struct engine_sink sink = recorder__sink(recorder);
	struct buf next_name __autobuf = {};
	int err;

	if (!path)
		return -ENOMEM;
	buf__printf(&next_name, "%s.next", path);
	err = next_name.err ?:
			      record_file__create(&recorder->next_file, buf__string(&next_name),
						  RECORD_FILE_REGULAR);
	err = err ?: recorder__write_prologue(recorder);
	if (!err)
		engine__end_interval(&recorder->engine);
	err = err ?: do_round(recorder) ?: recorder__describe_end(recorder);
	err = err ?: outfile__commit(&recorder->next_file->out);
	if (err) {
		record_file__delete(take_pointer(recorder->next_file));
		return err;
	}

	err = (keeps_old ? finish_file(recorder) : 0) ?:
		      record_file__rename(recorder->next_file, path);
	record_file__delete(recorder->file);
	recorder->file = take_pointer(recorder->next_file);
	return err ?: engine__restate_facts(&recorder->engine, &sink);
}

static void read_signals(struct recorder *recorder)
{
	for (int number; (number = signals__take(&recorder->signals));) {
		recorder->must_switch |= number == SIGUSR2;
		recorder->must_stop |= number != SIGUSR2;
	}
}

/* Returns when a round is due. */
static int wait_for_work(struct recorder *recorder, const struct schedule *schedule)
{
	u64 time = now_nsec(), usual_msec = recorder->opts->flush_msec ?: DEFAULT_FLUSH_MSEC;
	u64 msec = time < recorder->hurries_until ? min(usual_msec, HURRIED_MSEC) : usual_msec;
	u64 deadline = min(time + msec * NSEC_PER_MSEC, min(schedule->end, schedule->next_switch));
	enum {
		STOP,
		SIGNALS,
		RINGS,
		WORKLOAD,
		CONTROL,
		TRIGGER,
	};
	struct pollfd fds[] = {
		[STOP] = { recorder->stop, POLLIN },
		[SIGNALS] = { recorder->signals.fd, POLLIN },
		[RINGS] = { engine__fd(&recorder->engine), POLLIN },
		[WORKLOAD] = { recorder->workload.pidfd, POLLIN },
		[CONTROL] = { recorder->control.fd, POLLIN },
		[TRIGGER] = { trigger__fd(&recorder->trigger), POLLIN },
	};

	poll(fds, ARRAY_SIZE(fds), (deadline - min(deadline, time)) / NSEC_PER_MSEC + 1);
	time = now_nsec();

	if (fds[SIGNALS].revents)
		read_signals(recorder);
	if (fds[TRIGGER].revents)
		recorder->must_switch |= trigger__has_fired(&recorder->trigger);
	recorder->must_stop |= fds[STOP].revents || time >= schedule->end;
	recorder->must_switch |= time >= schedule->next_switch;
	return fds[CONTROL].revents ? control__serve(&recorder->control, recorder__obey, recorder) :
				      0;
}

/* A command's events can end a moment before it does, and we want its status. */
static bool target_has_ended(struct recorder *recorder)
{
	struct workload *workload = &recorder->workload;

	if (workload->pid && workload__has_ended(workload)) {
		recorder->result.status = workload->status;
		return true;
	}
	return engine__target_has_ended(&recorder->engine) && !recorder->engine.target.is_workload;
}

/* A limit that the prologue alone exceeds must not make file after empty file. */
static bool has_outgrown(const struct record_file *file, u64 limit)
{
	u64 size = writer__size(&file->writer);

	return limit && size >= limit && size - file->prologue_size >= limit / 2;
}

/*
 * While the samples stay in the rings, the file still grows with every fork and mapping. So that a
 * recorder can wait for months, the file begins anew from time to time.
 */
static bool is_stale(const struct recorder *recorder)
{
	const struct rings *rings = &recorder->engine.backward_rings;
	const struct record_file *file = recorder->file;

	return engine__overwrites(&recorder->engine) && file->out.is_regular &&
	       !file->out.is_descriptor && !file->counts.samples &&
	       writer__size(&file->writer) - file->prologue_size >
		       max(STALE_RINGS * rings->size * rings->all.nr, LEAST_STALE_SIZE);
}

int recorder__snapshot(struct recorder *recorder)
{
	struct engine_sink sink = recorder__sink(recorder);
	int err = engine__snapshot(&recorder->engine, &sink) ?: recorder__end_round(recorder);

	if (err || !switch_opts__any(&recorder->opts->switch_output))
		return err;
	return switch_file(recorder, true);
}

static int record(struct recorder *recorder)
{
	const struct record_opts *opts = recorder->opts;
	struct schedule schedule = {
		.end = time_after(opts->duration_nsec),
		.next_switch = time_after(opts->switch_output.nsec),
	};

	/* A command may be such a container. */
	if (recorder->saver && recorder->workload.pid)
		recorder->hurries_until = time_after(HURRY_AT_START_NSEC);

	for (;;) {
		int err = wait_for_work(recorder, &schedule);

		if (err || recorder->must_stop)
			return err;

		err = do_round(recorder);
		if (err || target_has_ended(recorder) || recorder__is_full(recorder))
			return err;

		if (recorder->must_switch ||
		    has_outgrown(recorder->file, opts->switch_output.size)) {
			recorder->must_switch = false;
			schedule.next_switch = time_after(opts->switch_output.nsec);
			err = recorder__snapshot(recorder);
		} else if (is_stale(recorder)) {
			err = switch_file(recorder, false);
		}
		if (err)
			return err;
	}
}

static void explain_empty_filter(const struct recorder *recorder)
{
	if (!recorder->filter.has_matched)
		pr_warn("no program matched --prog; 'perf bpf progs --all' lists them");
	else if (!target__is_cpu_wide(&recorder->engine.target))
		pr_warn("the target had no sample under --prog; add -a if others run the program");
	else
		pr_warn("no sample fell under --prog; if it runs with interrupts off, use --run-stats");
}

static int stop(struct recorder *recorder)
{
	struct engine_sink sink = recorder__sink(recorder);
	int err = tell_listener(recorder, false)	   ?:
			  off_cpu__stop(recorder->off_cpu) ?:
							     engine__stop(&recorder->engine, &sink);

	err = err ?: recorder__end_round(recorder) ?: recorder__add_untold_losses(recorder);
	err = err ?: recorder__describe_end(recorder);
	if (err)
		return err;

	if (recorder__is_full(recorder))
		pr_info("stopping at --max-size");
	if (prog_filter__is_on(&recorder->filter) && !recorder->filter.has_kept)
		explain_empty_filter(recorder);
	return 0;
}

static double overhead_of(struct recorder *recorder)
{
	struct overhead overhead;
	u64 nsec;

	if (!recorder->engine.inventory || !recorder->opts->engine.sampling.for_billing)
		return 0;
	overhead = inventory__overhead(recorder->engine.inventory, &nsec);
	return overhead__nsec(&overhead, recorder->result.counts.samples) / (double)max(nsec, 1);
}

int recorder__run(struct recorder *recorder, struct record_result *result)
{
	int err = start(recorder) ?: record(recorder) ?: stop(recorder);

	scriptlets__detach(&recorder->scriptlets);

	if (recorder->parts) {
		int parts_err = parts__finish(recorder->parts);

		err = err ?: parts_err;
	}

	/* Whatever went wrong, a file that can still be written gets its ending. */
	if (recorder->file && recorder->file->out.is_committed) {
		int finish_err = finish_file(recorder);

		err = err ?: finish_err;
	}

	/* A pipe's reader waits for its end. A file stays locked, for a caller that reads it back. */
	if (recorder->file && (err || recorder->file->writer.is_pipe))
		record_file__delete(take_pointer(recorder->file));
	file_saver__delete(take_pointer(recorder->saver));
	*result = recorder->result;
	result->overhead = overhead_of(recorder);
	return err;
}
