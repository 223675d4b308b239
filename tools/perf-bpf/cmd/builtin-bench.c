// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/log.h"
#include "base/outfile.h"
#include "capture/load/bench.h"
#include "cmd/builtin.h"
#include "cmd/common/measure.h"
#include "cmd/common/object-options.h"
#include "cmd/common/reading.h"
#include "cmd/common/recording.h"
#include "output/bench/bench.h"
#include "output/diff/page.h"

#define DEFAULT_NSEC NSEC_PER_SEC

/* Most of a test run is the system call around the program, so few of the samples are in that. */
#define FREQUENCY 9973

struct bench_opts {
	struct object_opts object;
	struct word_list map_files, running;
	const char *pcap, *context, *output;
	u64 nsec;
	double fail_above; /* NAN if it is not to fail */
	enum output_format format;
};

#define OPTIONS_TYPE struct bench_opts
static const struct option_spec options[] = {
	OPT_GROUP(object_options, object),
	OPT_VALUE(0, "pcap", "FILE", pcap, "the packets to run on (default: one TCP packet)"),
	OPT_VALUE(0, "context", "FILE", context, "the bytes of the program's context"),
	OPT_CUSTOM(0, "maps", "FILE", map_files, option__path,
		   "entries and globals as JSON; MAP=FILE for the dump of one map"),
	OPT_VALUE(0, "copy-maps", "PROGS", running,
		  "fill the maps as these running programs have them"),
	OPT_CUSTOM('d', "duration", "SECONDS", nsec, option__duration,
		   "measure for so long (default: 1)"),
	OPT_CUSTOM(0, "fail-above", "PERCENT", fail_above, option__percent,
		   "exit with 1 if a program has become so much slower"),
	OPT_VALUE('o', "output", "FILE", output,
		  "also make a page (.html), or a recording; the old object's is FILE.old"),
	OPT_FORMAT(format),
	OPT_END(),
};

static int read_context(struct buf *context, const char *path)
{
	int fd __autoclose = path ? file__open_regular(path) : -1;
	int err = !path ? 0 : fd < 0 ? fd : file__read_fd(fd, context);

	if (err && err != -ENOMEM)
		pr_err("cannot read %s: %s; give --context a file with the struct's bytes", path,
		       strerror(-err));
	return err;
}

static int check_output(const struct bench_opts *opts, char **paths, u32 nr)
{
	int err = 0;

	if (opts->output && streq(opts->output, "-"))
		return pr_fail(-EINVAL, "the table goes to standard output; give -o a file");
	for (u32 i = 0; !err && opts->output && i < nr; i++)
		err = outfile__check(opts->output, paths[i]);
	return err ?: opts->output && opts->pcap ? outfile__check(opts->output, opts->pcap) : 0;
}

static int read_inputs(struct bench *bench, const struct bench_opts *opts, char **paths)
{
	int err = check_output(opts, paths, bench->nr_objects);

	for (u32 i = 0; !err && i < bench->nr_objects; i++)
		err = user_object__open(&bench->objects[i], paths[i], &opts->object);
	err = err ?: user_objects__check_names(bench->objects, bench->nr_objects);
	err = err ?: packets__read(&bench->packets, opts->pcap);
	err = err ?: read_context(&bench->context, opts->context);

	err = err ?: map_data__copy_running(&bench->maps, &opts->running);
	array__for_each(path, &opts->map_files.words)
		err = err ?: map_data__read_file(&bench->maps, *path);
	return err ?: map_data__check_names(&bench->maps, bench->objects, bench->nr_objects);
}

/* A process of its own, so that its time does not count as the recorder's. It ends with us at the latest. */
static pid_t start_exercising(struct bench *bench, u32 index)
{
	pid_t parent = getpid(), child = fork();

	if (child < 0)
		return pr_fail(last_error(), "cannot start a process: %m; raise 'ulimit -u'");
	if (child)
		return child;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (u64 turn = 0; getppid() == parent && !bench__exercise(bench, index, turn);)
		turn++;
	_exit(EXIT_FAILURE);
}

static int record_to_file(struct record_opts *record, const char *path)
{
	struct recorder *recorder = NULL;
	int err;

	record->output = path;
	record->is_read_back = record->is_kept = true;
	err = recorder__open(&recorder, record);
	err = err ?: recorder__run(recorder, &(struct record_result){});
	recorder__delete(recorder);
	return err;
}

static int record_to_profile(struct record_opts *record, struct profile **profile)
{
	struct profile_opts opts __cleanup(profile_opts__deinit) = {
		.details = BY_COMM,
		.recording.symbols.kernel_only = true,
	};

	profile_opts__bill(&opts);
	return measure__record(profile, record, &opts, false);
}

/*
 * Sampling would disturb the times, so this is a run of its own. It goes into @profile, or if that is
 * NULL, into the output. Like any recording, that keeps the last as .old.
 */
static int record_object(struct bench *bench, u32 index, const struct bench_opts *opts,
			 struct profile **profile)
{
	struct record_opts record __cleanup(record_opts__deinit) = {
		.engine = { .sampling = { .frequency = FREQUENCY, .for_billing = true },
			    .inventory.run_stats = RUN_STATS_FULL_TIME,
			    .bpf_capture = BPF_CAPTURE_THREAD },
		.duration_nsec = opts->nsec,
	};
	pid_t child;
	int err;

	/* The other one's programs would have the same names in the recording. */
	for (u32 i = 0; i < bench->nr_objects; i++)
		bpf_object__close(take_pointer(bench->objects[i].object));

	child = bench__load(bench, index) ?: start_exercising(bench, index);
	if (child < 0)
		return child;
	err = array__push(&record.engine.target.tids.ids, child);
	err = err ?: option__path(&record.engine.objects.paths, bench->objects[index].path);
	if (!err)
		err = profile ? record_to_profile(&record, profile) :
				record_to_file(&record, opts->output);
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	return err;
}

static int save_page(const struct bench *bench, const struct bench_opts *opts,
		     struct event_choice *chosen)
{
	const diff_inputs sides[NR_DIFF_SIDES] = { { &chosen[OLD], 1 }, { &chosen[NEW], 1 } };
	struct page page __cleanup(page__deinit) = {
		.command = "bench",
		.flames = { .is_bpf_only = true, .has_lines = true },
	};

	buf__puts(&page.title, base_name(bench->objects[bench->nr_objects - 1].path));
	if (bench->nr_objects > 1) {
		buf__printf(&page.title, " against %s", base_name(bench->objects[OLD].path));
		page__add_diff(&page, sides, &(struct diff_opts){ .progs = &(struct word_list){} });
	} else {
		page__add_recording(&page, chosen, NULL);
	}
	timings__print(&bench->timings, FORMAT_JSON, &page.reports[PAGE_BENCH]);
	return page__save(&page, opts->output);
}

static int write_output(struct bench *bench, const struct bench_opts *opts)
{
	struct profile *profiles[MAX_OBJECTS] = {};
	struct event_choice chosen[MAX_OBJECTS];
	bool is_page = page__is_named(opts->output);
	int err = 0;

	for (u32 i = 0; !err && i < bench->nr_objects; i++) {
		err = record_object(bench, i, opts, is_page ? &profiles[i] : NULL);
		if (!err && is_page)
			err = event_choice__init(&chosen[i], profiles[i], NULL);
	}
	if (!err && is_page)
		err = save_page(bench, opts, chosen);
	for (int i = 0; i < MAX_OBJECTS; i++)
		profile__delete(profiles[i]);
	return err;
}

static void warn_of_differences(const struct timed_prog *prog, u64 nr, u32 first, const char *what)
{
	if (nr)
		pr_warn("the new %s %s than the old in %.1f%% of the runs, first for packet %u",
			prog->name, what, 100 * (double)nr / (double)prog->nr_pairs, first);
}

/* Returns the exit status. */
static int judge(const struct timings *timings, double limit)
{
	int status = EXIT_SUCCESS;
	bool has_common = false;

	array__for_each(prog, &timings->progs) {
		struct timed_change change = timings__change(timings, prog);

		warn_of_differences(prog, prog->nr_other_results, prog->first_other_result,
				    "returned another value");
		warn_of_differences(prog, prog->nr_other_packets, prog->first_other_packet,
				    "left another packet");
		has_common |= change.verdict != VERDICT_NONE;
		if (change.verdict != VERDICT_WORSE || !(100 * change.growth > limit))
			continue;
		pr_err("regression in %s: it takes %.1f%% longer, and --fail-above allows %g%%",
		       prog->name, 100 * change.growth, limit);
		status = EXIT_FAILURE;
	}
	return status ?: check_comparison(has_common, limit);
}

static int print(const struct timings *timings, enum output_format format)
{
	struct buf out __autobuf = buf__for_fd(STDOUT_FILENO);

	timings__print(timings, format, &out);
	return command__finish_output(&out);
}

static int run(char **argv)
{
	struct bench_opts opts = { .nsec = DEFAULT_NSEC, .fail_above = NAN };
	int nr = command__parse(&bench_command, argv, &opts);
	int result = nr < 0 ? nr : check_object_operands(nr, opts.fail_above);
	struct user_object objects[MAX_OBJECTS] = {};
	struct bench bench = { objects, result ? 0 : nr, .nsec = opts.nsec };

	result = result ?: read_inputs(&bench, &opts, argv) ?: bench__run(&bench);
	result = result ?: print(&bench.timings, opts.format);
	if (!result && opts.output)
		result = write_output(&bench, &opts);
	result = result ?: judge(&bench.timings, opts.fail_above);

	timings__deinit(&bench.timings);
	map_data__deinit(&bench.maps);
	packets__deinit(&bench.packets);
	buf__deinit(&bench.context);
	for (int i = 0; i < MAX_OBJECTS; i++)
		user_object__close(&objects[i]);
	word_list__deinit(&opts.object.progs);
	word_list__deinit(&opts.map_files);
	word_list__deinit(&opts.running);
	return result;
}

const struct command bench_command = {
	.name = "bench",
	.summary = "Time the programs of an object file with test runs, or compare two",
	.operands = "OBJECT [NEW-OBJECT]",
	.options = options,
	.run = run,
};
