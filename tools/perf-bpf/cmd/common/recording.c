// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/common/recording.h"

#include <unistd.h>

#include "base/log.h"
#include "capture/files/file-saver.h"
#include "cmd/common/scriptlet-options.h"

static const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

static void print_closing_line(const struct record_opts *opts, const struct record_result *result)
{
	const struct record_counts *counts = &result->counts;
	const char *name = opts->output ?: "perf.data";
	struct buf line __autobuf = {};

	buf__printf(&line, "recorded %llu sample%s", counts->samples, plural(counts->samples));
	if (!opts->engine.no_bpf_event)
		buf__printf(&line, " and %u BPF program%s", counts->progs, plural(counts->progs));

	if (result->nr_files > 1)
		buf__printf(&line, " in %u files", result->nr_files);
	else if (!streq(name, "-") && !record_opts__dates_files(opts))
		buf__printf(&line, " in %s", name);
	buf__printf(&line, " (%.1f MB)", (double)counts->bytes / MiB);

	if (result->overhead > 0)
		buf__printf(&line, "; measuring cost about %.1f%% of one CPU",
			    100 * result->overhead);
	if (counts->missed_progs)
		buf__printf(&line, "; missed %u program%s", counts->missed_progs,
			    plural(counts->missed_progs));
	if (counts->missed_progs && opts->engine.bpf_capture != BPF_CAPTURE_KERNEL)
		buf__puts(&line, " (try --bpf-capture=kernel)");
	if (counts->lost)
		buf__printf(&line, "; lost %llu record%s (raise -m, or lower -F)", counts->lost,
			    plural(counts->lost));
	pr_info("%s", buf__string(&line));
}

static int sum_up_scriptlets(const struct recording_opts *opts, struct recorder *recorder)
{
	int fd = record_opts__use_stdout(&opts->record) ? STDERR_FILENO : STDOUT_FILENO;
	struct buf out __autobuf = buf__for_fd(fd);
	struct buf *maps = opts->prints_maps ? &out : NULL;

	return scriptlets__sum_up(recorder__scriptlets(recorder), maps) ?:
		       command__finish_output(&out);
}

void recording_opts__set_log_level(const struct recording_opts *opts)
{
	log__set_level(opts->quiet ? LOG_ERROR : opts->verbosity ? LOG_DEBUG : LOG_INFO);
}

int recording__run(struct recording_opts *opts, char **command)
{
	struct record_result result = {};
	struct recorder *recorder = NULL;
	int err;

	recording_opts__set_log_level(opts);
	opts->record.command = command;
	opts->record.cache_size = opts->record.cache_size ?: DEFAULT_CACHE_SIZE;
	if (opts->no_cache || opts->record.engine.ids_in_mappings)
		opts->record.cache_size = 0;

	err = scriptlet_specs__check(&opts->record.scriptlets, opts->prints_maps);
	if (opts->is_dry_run) {
		err = err ?: record_opts__check(&opts->record);
		record_opts__deinit(&opts->record);
		return err;
	}

	opts->record.is_kept = true;
	err = err ?: recorder__open(&recorder, &opts->record) ?: recorder__run(recorder, &result);
	err = err ?: sum_up_scriptlets(opts, recorder);
	if (!err)
		print_closing_line(&opts->record, &result);
	recorder__delete(recorder);
	record_opts__deinit(&opts->record);
	return err ?: result.status;
}
