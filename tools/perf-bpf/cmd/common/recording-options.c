// SPDX-License-Identifier: GPL-2.0-only
#include <strings.h>
#include <unistd.h>

#include "base/log.h"
#include "cmd/common/recording.h"
#include "cmd/common/scriptlet-options.h"

#define MAX_RING_SIZE (1 * GiB)
#define MAX_ZSTD_LEVEL 22
#define MAX_PRIORITY 99

struct unit {
	const char *name;
	u64 scale;
};

static const struct unit time_units[] = {
	{ "ns", 1 },
	{ "us", NSEC_PER_USEC },
	{ "\u00b5s", NSEC_PER_USEC },
	{ "ms", NSEC_PER_MSEC },
	{ "s", NSEC_PER_SEC },
	{ "m", 60 * NSEC_PER_SEC },
	{ "h", 3600 * NSEC_PER_SEC },
	{ "d", 86400 * NSEC_PER_SEC },
	{},
};

/* Capitals, as in perf, since "m" is minutes to --switch-output. */
static const struct unit size_units[] = {
	{ "B", 1 }, { "K", KiB }, { "M", MiB }, { "G", GiB }, { "T", BIT(40) }, {},
};

/* A positive number and its unit. Without one it is scaled by @bare, and refused if that is 0. */
static bool parse_scaled(const char *text, const struct unit *units, u64 bare, u64 *value)
{
	size_t digits = strspn(text, "0123456789.");
	double scale = text[digits] ? 0 : bare, scaled;
	char *end;

	for (; units->name; units++) {
		if (bare ? !strcasecmp(text + digits, units->name) :
			   streq(text + digits, units->name))
			scale = units->scale;
	}
	scaled = strtod(text, &end) * scale;
	if (end != text + digits || scaled < 1 || scaled > (double)BIT(62))
		return false;
	*value = scaled;
	return true;
}

int option__duration(void *field, const char *arg)
{
	return parse_scaled(arg, time_units, NSEC_PER_SEC, field) ? 0 : -EINVAL;
}

int option__time_with_unit(void *field, const char *arg)
{
	return parse_scaled(arg, time_units, 0, field) ? 0 : -EINVAL;
}

int option__size(void *field, const char *arg)
{
	return parse_scaled(arg, size_units, 1, field) ? 0 : -EINVAL;
}

int option__ring_size(void *field, const char *arg)
{
	u64 wanted, size = getpagesize();

	if (!parse_scaled(arg, size_units, getpagesize(), &wanted) || wanted > MAX_RING_SIZE)
		return -EINVAL;
	while (size < wanted)
		size *= 2;
	*(u64 *)field = size;
	return 0;
}

int option__events(void *field, const char *arg)
{
	return event_specs__parse(field, arg);
}

int option__call_graph(void *field, const char *arg)
{
	return call_graph__parse(field, arg);
}

static int add_tracepoint_filter(struct event_spec *spec, const char *text)
{
	struct buf filter __autobuf = {};

	if (spec->filter)
		buf__printf(&filter, "(%s) && ", spec->filter);
	buf__printf(&filter, "(%s)", text);
	free(spec->filter);
	spec->filter = strdup(buf__string(&filter));
	return filter.err || !spec->filter ? -ENOMEM : 0;
}

static bool ends_with_tracepoint(const struct event_specs *specs)
{
	return specs->all.nr &&
	       specs->all.items[specs->all.nr - 1].attr.type == PERF_TYPE_TRACEPOINT;
}

int option__filter(void *field, const char *arg)
{
	struct event_specs *specs = field;
	int err = 0;

	if (!ends_with_tracepoint(specs))
		return pr_fail(-EINVAL, "--filter is for tracepoints; put it after the -e of one");

	for (size_t i = specs->last_added; !err && i < specs->all.nr; i++) {
		if (specs->all.items[i].attr.type == PERF_TYPE_TRACEPOINT)
			err = add_tracepoint_filter(&specs->all.items[i], arg);
	}
	return err;
}

static int option__any_filter(void *field, const char *arg)
{
	struct event_specs *specs = field;
	int err = 0;

	if (ends_with_tracepoint(specs))
		return option__filter(specs, arg);
	if (specs->last_added >= specs->all.nr)
		return pr_fail(-EINVAL, "--filter is for the -e before it; put it after one");

	for (size_t i = specs->last_added; !err && i < specs->all.nr; i++)
		err = sample_filter__parse(&specs->all.items[i].sample_filter, arg);
	return err;
}

static int option__exclude_self(void *field, const char *arg)
{
	struct event_specs *specs = field;

	if (!specs->all.nr)
		return pr_fail(-EINVAL, "--exclude-perf is for the -e before it; put it after one");
	for (size_t i = specs->last_added; i < specs->all.nr; i++)
		specs->all.items[i].excludes_self = arg;
	return 0;
}

static int option__synth(void *field, const char *arg)
{
	struct word_list words __cleanup(word_list__deinit) = {};
	struct synth_opts opts = { .no_tasks = true, .no_mappings = true, .no_cgroups = true };
	int err = word_list__split(&words, arg);

	array__for_each(word, &words.words) {
		bool is_all = !strcasecmp(*word, "all");

		if (is_all || !strcasecmp(*word, "mmap"))
			opts.no_tasks = opts.no_mappings = false;
		else if (!strcasecmp(*word, "task"))
			opts.no_tasks = false;
		else if (!strcasecmp(*word, "cgroup"))
			opts.no_cgroups = false;
		else if (strcasecmp(*word, "no") && strcasecmp(*word, "none"))
			return -EINVAL;
		opts.no_cgroups &= !is_all;
	}
	*(struct synth_opts *)field = opts;
	return err ?: words.words.nr ? 0 : -EINVAL;
}

static int option__priority(void *field, const char *arg)
{
	return option__u32(field, arg) || *(u32 *)field > MAX_PRIORITY ? -EINVAL : 0;
}

static int option__zstd_level(void *field, const char *arg)
{
	return option__u32(field, *arg ? arg : "1") || *(u32 *)field > MAX_ZSTD_LEVEL ? -EINVAL : 0;
}

static int option__bpf_capture(void *field, const char *arg)
{
	static const char *const names[] = {
		[BPF_CAPTURE_AUTO] = "auto",
		[BPF_CAPTURE_THREAD] = "thread",
		[BPF_CAPTURE_KERNEL] = "kernel",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (streq(arg, names[i])) {
			*(enum bpf_capture *)field = i;
			return 0;
		}
	}
	return -EINVAL;
}

static int option__switch_output(void *field, const char *arg)
{
	struct word_list words __cleanup(word_list__deinit) = {};
	struct switch_opts *opts = field;
	int err = word_list__split(&words, *arg ? arg : "signal");

	array__for_each(word, &words.words) {
		if (streq(*word, "signal"))
			opts->on_signal = true;
		else if (!parse_scaled(*word, size_units, 0, &opts->size) &&
			 !parse_scaled(*word, time_units, 0, &opts->nsec))
			return -EINVAL;
	}
	return err;
}

int option__run_stats(void *field, const char *arg)
{
	*(enum run_stats_mode *)field = arg ? RUN_STATS_FULL_TIME : RUN_STATS_OFF;
	return 0;
}

#define OPTIONS_TYPE struct target_opts
const struct option_spec target_options[] = {
	OPT_FLAG('a', "all-cpus", all_cpus, "the whole machine (the default without a command)"),
	OPT_VALUE('C', "cpu", "LIST", cpus, "only these CPUs, such as 0-3,8"),
	OPT_VALUE('p', "pid", "LIST", pids, "these processes"),
	OPT_VALUE('t', "tid", "LIST", tids, "these threads"),
	OPT_VALUE('G', "cgroup", "NAME", cgroups, "this cgroup and those below it"),
	OPT_END(),
};

const struct option_spec user_options[] = {
	OPT_VALUE('u', "uid", "USER", user, "this user's processes, by name or number"),
	OPT_END(),
};
#undef OPTIONS_TYPE

#define OPTIONS_TYPE struct event_levels
const struct option_spec level_options[] = {
	OPT_FLAG(0, "all-user", all_user, "every event only in user space, as with :u"),
	OPT_FLAG(0, "all-kernel", all_kernel, "every event only in the kernel, as with :k"),
	OPT_END(),
};
#undef OPTIONS_TYPE

int option__delay(void *field, const char *arg)
{
	return control_opts__parse_delay(field, arg);
}

static int option__control(void *field, const char *arg)
{
	return control_opts__parse_channel(field, arg);
}

const struct option_spec control_options[] = {
	{ 'D', "delay", "MS", "start this late, or when told if -1; or only in 10-20,30-40",
	  option__delay },
	{ 0, "control", "CHANNEL", "take commands from fifo:CTL[,ACK] or fd:CTL[,ACK]",
	  option__control },
	OPT_END(),
};

#define OPTIONS_TYPE struct recording_opts
const struct option_spec recording_options[] = {
	OPT_GROUP(target_options, record.engine.target),
	OPT_GROUP(user_options, record.engine.target),
	OPT_FLAG('i', "no-inherit", record.engine.sampling.no_inherit,
		 "leave out new threads and children"),

	OPT_CUSTOM('e', "event", "EVENTS", record, option__events_or_scriptlets,
		   "what to sample (default cycles, or else cpu-clock), or a scriptlet"),
	OPT_CUSTOM(0, "filter", "EXPR", record.engine.events, option__any_filter,
		   "keep only these samples of the -e before it"),
	OPT_CUSTOM(0, "exclude-perf", NULL, record.engine.events, option__exclude_self,
		   "leave out our own samples of the -e before it"),
	OPT_GROUP(sampling_options, record.engine.sampling),
	OPT_GROUP(control_options, record.control),
	OPT_CUSTOM(0, "synth", "LIST", record.engine.synth, option__synth,
		   "what to record of the past: task, mmap, cgroup, all (default) or no"),
	OPT_FLAG(0, "tail-synthesize", record.describes_end,
		 "record the threads and mappings at the end too"),
	OPT_CUSTOM('r', "realtime", "N", record.priority, option__priority,
		   "drain the buffers at this real-time priority, up to 99"),
	OPT_CUSTOM('m', "mmap-pages", "N", record.engine.ring_size, option__ring_size,
		   "each CPU's buffer, in pages or such as 8M"),

	OPT_VALUE(0, "prog", "LIST", record.progs,
		  "keep only samples under these programs: id, name, tag or pinned path"),
	OPT_CUSTOM(0, "bpf-capture", "HOW", record.engine.bpf_capture, option__bpf_capture,
		   "save new programs by: auto (default), thread or kernel"),
	OPT_FLAG(0, "no-bpf-event", record.engine.no_bpf_event, "save nothing about BPF programs"),
	OPT_CUSTOM(0, "run-stats", NULL, record.engine.inventory.run_stats, option__run_stats,
		   RUN_STATS_HELP),

	OPT_VALUE('o', "output", "FILE", record.output, "where to write, or - (default perf.data)"),
	OPT_ATTACHED(0, "threads", "LAYOUT", record.threads, option__string,
		     "write a folder, with a thread for each cpu (default), core, package or numa"),
	OPT_ATTACHED('z', "compression-level", "LEVEL", record.writer.zstd_level,
		     option__zstd_level, "compress with zstd, at 1 (default) to 22"),
	OPT_FLAG(0, "no-notes", record.writer.no_notes,
		 "write only records that perf itself writes"),
	OPT_FLAG('N', "no-buildid-cache", no_cache, "copy no sampled file into ~/.debug"),
	OPT_FLAG('B', "no-buildid", record.engine.no_build_ids,
		 "the same, and record no build ids"),
	OPT_FLAG(0, "buildid-all", record.saves_all_files,
		 "copy every mapped file, sampled or not"),
	OPT_FLAG(0, "buildid-mmap", record.engine.ids_in_mappings,
		 "put build ids in the records of mappings, and copy no file"),
	OPT_CUSTOM(0, "buildid-cache-size", "SIZE", record.cache_size, option__size,
		   "the most that those copies may take in all (default 1G)"),
	OPT_CUSTOM(0, "duration", "TIME", record.duration_nsec, option__duration,
		   "stop after this many seconds, or such as 500ms or 2h"),
	OPT_CUSTOM(0, "max-size", "SIZE", record.max_size, option__size,
		   "stop when this much is written, such as 500M"),
	OPT_ATTACHED(0, "switch-output", "WHEN", record.switch_output, option__switch_output,
		     "start a new file on 'signal' (SIGUSR2), at 100M, or every 10m"),
	OPT_CUSTOM(0, "switch-output-event", "EVENTS", record.switch_output.events, option__events,
		   "start a new file whenever one of these occurs"),
	OPT_VALUE(0, "switch-max-files", "N", record.switch_output.max_files,
		  "keep only the last N of those files"),
	OPT_FLAG(0, "timestamp-filename", record.is_dated,
		 "add the time to the name of the finished file"),

	OPT_FLAG(0, "dry-run", is_dry_run, "check the options, and record nothing"),
	OPT_FLAG('q', "quiet", quiet, "print only errors"),
	OPT_COUNT('v', "verbose", verbosity, "print what goes on"),
	OPT_END(),
};
