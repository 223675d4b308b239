// SPDX-License-Identifier: GPL-2.0-only
#include "capture/load/verify.h"

#include <stdatomic.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/log.h"
#include "capture/bpf/info.h"
#include "capture/load/visits.h"
#include "capture/system/thread.h"

/* The statistics and the reason for a refusal. libbpf looks just before a log that is empty. */
#define SUMMARY_SIZE (64 * KiB)
#define SUMMARY_MARGIN 8

/* Some kernels print their limit as 0. */
#define USUAL_LIMIT 1000000

/* libbpf turns a CO-RE relocation that failed into a call of this helper. */
#define POISONED_CALL "invalid func unknown#195896080"

#define FOLLOW_PAUSE_USEC 1000

struct verifier {
	struct user_object *object;
	struct verification *result;
	struct verifier_log *logs; /* by program of the object */
	prog_layout *layouts; /* likewise */
	struct bpf_object_file file;
	atomic_bool has_loaded;
};

static void verifier__deinit(struct verifier *verifier)
{
	array__for_each(prog, &verifier->object->progs) {
		size_t index = prog - verifier->object->progs.items;

		prog->log = NULL;
		if (verifier->logs)
			verifier_log__close(&verifier->logs[index]);
		if (verifier->layouts)
			array__deinit(&verifier->layouts[index]);
	}
	free(verifier->layouts);
	free(verifier->logs);
	bpf_object_file__close(&verifier->file);
}

static u64 number_after(const char *text, const char *words)
{
	const char *at = strstr(text, words);

	return at ? strtoull(at + strlen(words), NULL, 10) : 0;
}

/* "stack depth 64+16+8" has one figure for each function. Linux 7.3 puts each on a line of its own. */
static u32 deepest_stack(const char *summary)
{
	const char *at = strstr(summary, "stack depth");
	unsigned long most = 0;
	char *end;

	for (at = at ? at + strlen("stack depth") : ""; *at == ' ' || *at == '+'; at = end)
		most = max(most, strtoul(at + 1, &end, 10));
	for (at = summary; (at = strstr(at, " insns_total ")); at++)
		most = max(most, (unsigned long)number_after(at, " stack "));
	return most;
}

static bool is_commentary(const char *line)
{
	static const char *const starts[] = {
		"verification time", "stack depth", "processed ", "insns processed",
		"Validating ",	     "Func#",	    "; "
	};

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		if (starts_with(line, starts[i]))
			return true;
	}
	return !*line || (starts_with(line, "subprog ") && strstr(line, " insns_self ")) ||
	       strstr(line, "size cannot be determined");
}

/* The verifier's own words, in one line. "" if it had none. */
static const char *reason_in(struct arena *arena, const char *log)
{
	char *copy __autofree = strdup(log), *rest;
	struct buf reason __autobuf = {};

	for (char *line = copy ? strtok_r(copy, "\n", &rest) : NULL; line;
	     line = strtok_r(NULL, "\n", &rest)) {
		if (!is_commentary(line))
			buf__printf(&reason, "%s%s", reason.len ? "; " : "", line);
	}
	return copy && !reason.err ? arena__strdup(arena, buf__string(&reason)) : NULL;
}

static int read_summary(struct verifier *verifier, const struct object_prog *prog, bool is_loaded)
{
	const char *statistics = strstr(prog->log, "verification time") ?: "";
	struct arena *arena = &verifier->result->arena;
	struct bpf_prog_info info = {};
	struct verified_prog verified = {
		.name = arena__strdup(arena, prog->name),
		.type = prog->type,
		.id = prog - verifier->object->progs.items + 1,
		.insns = number_after(statistics, "\nprocessed "),
		.limit = number_after(statistics, "(limit ") ?: USUAL_LIMIT,
		.states = number_after(statistics, "total_states "),
		.peak_states = number_after(statistics, "peak_states "),
		.usec = number_after(statistics, "verification time "),
		.stack_depth = deepest_stack(statistics),
	};

	if (is_loaded && !prog->err && !bpf__get_info(bpf_program__fd(prog->handle), &info)) {
		verified.bytecode_size = info.xlated_prog_len;
		verified.jit_size = info.jited_prog_len;
	}
	if (prog->err) {
		verified.reason = reason_in(arena, prog->log);
		if (verified.reason && !*verified.reason)
			verified.reason = arena__strdup(arena,
							prog->complaint ?: strerror(-prog->err));
	}
	if (!verified.name || (prog->err && !verified.reason))
		return -ENOMEM;
	return array__push(&verifier->result->progs, verified);
}

static int load_for_statistics(struct verifier *verifier)
{
	struct user_object *object = verifier->object;
	char *summaries __autofree = calloc(object->progs.nr, SUMMARY_SIZE);
	bool is_loaded;
	int err;

	if (!summaries)
		return -ENOMEM;
	array__for_each(prog, &object->progs) {
		prog->is_left_out = !prog->is_wanted;
		prog->log = summaries + (prog - object->progs.items) * SUMMARY_SIZE +
			    SUMMARY_MARGIN;
		prog->log_size = SUMMARY_SIZE - SUMMARY_MARGIN;
		prog->log_level = LOG_STATISTICS;
	}
	err = user_object__load(object, NULL, NULL);

	/* Only what stays loaded can tell its size, and that needs the programs in its program arrays. */
	if (err == -ENOLINK) {
		array__for_each(prog, &object->progs)
			prog->is_left_out = false;
		err = user_object__load(object, NULL, NULL);
	}
	is_loaded = !err;
	err = err == -ENOLINK ? 0 : err;

	array__for_each(prog, &object->progs) {
		if (prog->is_wanted)
			err = err ?: read_summary(verifier, prog, is_loaded);
		prog->log = NULL;
	}
	return err;
}

static void *follow_logs(void *arg)
{
	struct verifier *verifier = arg;

	while (!verifier->has_loaded) {
		bool has_read = false;

		for (size_t i = 0; i < verifier->object->progs.nr; i++)
			has_read |= verifier->logs[i].text &&
				    verifier_log__follow(&verifier->logs[i]);
		if (!has_read)
			usleep(FOLLOW_PAUSE_USEC);
	}
	return NULL;
}

static int take_layout(void *ctx, const struct object_prog *prog)
{
	struct verifier *verifier = ctx;

	return prog_layout__init(&verifier->layouts[prog - verifier->object->progs.items],
				 &verifier->file, prog->handle);
}

static int load_for_logs(struct verifier *verifier, size_t max_log)
{
	struct user_object *object = verifier->object;
	pthread_t follower;
	int err;

	verifier->logs = calloc(object->progs.nr, sizeof(*verifier->logs));
	verifier->layouts = calloc(object->progs.nr, sizeof(*verifier->layouts));
	if (!verifier->logs || !verifier->layouts)
		return -ENOMEM;
	array__for_each(prog, &object->progs) {
		struct verifier_log *log = &verifier->logs[prog - object->progs.items];

		prog->is_left_out = !prog->is_wanted;
		if (prog->is_wanted && verifier_log__open(log, max_log))
			return -ENOMEM;
		prog->log = log->text;
		prog->log_size = log->size;
		prog->log_level = log->level;
	}

	err = thread__start(&follower, follow_logs, verifier);
	if (err)
		return err;
	err = user_object__verify(object, take_layout, verifier);
	verifier->has_loaded = true;
	pthread_join(follower, NULL);
	return err;
}

static int place_refusal(struct verification *result, struct verified_prog *verified,
			 const prog_layout *layout, struct verifier_log *log)
{
	const struct bpf_line *line = prog_layout__line(layout, log->last_slot);
	const char *explained = strstr(buf__string(&log->last_words), "failed to resolve");

	/* libbpf explains a missing field or function of the kernel, but only in a log that it finds whole. */
	if (explained)
		verified->reason = reason_in(&result->arena, explained);
	else if (strstr(verified->reason, POISONED_CALL))
		verified->reason = "it uses a field, type or enum value that this kernel lacks";
	if (!line || !log->nr_visits || log->is_cut)
		return verified->reason ? 0 : -ENOMEM;

	verified->file = arena__strdup(&result->arena, line->file);
	verified->text = arena__strdup(&result->arena, line->text);
	verified->line = line->line;
	return verified->reason && verified->file && verified->text ? 0 : -ENOMEM;
}

static int add_profile(struct verifier *verifier, struct visit_writer *writer,
		       struct verified_prog *verified)
{
	const prog_layout *layout = &verifier->layouts[verified->id - 1];
	struct verifier_log *log = &verifier->logs[verified->id - 1];
	int err = verifier_log__finish(log);

	/* The verifier counts a visit before it logs it, so the one at which it gives up is missing. */
	if (verified->reason && log->nr_visits && log->nr_visits + 1 == verified->insns) {
		log->visits.items[log->last_slot]++;
		log->nr_visits++;
	}
	verified->insns_not_in_log = verified->insns - min(log->nr_visits, verified->insns);
	verified->is_partial = log->is_cut && verified->insns_not_in_log;

	if (!err && verified->reason)
		err = place_refusal(verifier->result, verified, layout, log);
	return err ?: visit_writer__add(writer, verified, &verifier->file, layout, log);
}

/* From the bytes that were loaded, in case the file has been rebuilt meanwhile. */
static int read_lines(struct verifier *verifier)
{
	const struct user_object *object = verifier->object;
	int fd __autoclose = memfd_create("object", MFD_CLOEXEC);
	int err = fd < 0 ? last_error() :
			   file__write_all(fd, object->image.data, object->image.len);

	err = err ?: bpf_object_file__read(&verifier->file, object->path, fd, 0, object->image.len);
	if (err == -EBADMSG)
		pr_warn("%s has no lines to show: %s; rebuild it", object->path,
			verifier->file.problem);
	else if (!err && !verifier->file.funcs.nr)
		pr_warn("%s has no lines to show; compile it with -g", object->path);
	else if (err && err != -ENOMEM)
		pr_err("cannot copy %s: %s; raise 'ulimit -f'", object->path, strerror(-err));
	return err == -EBADMSG ? 0 : err;
}

int user_object__profile_verifier(struct user_object *object, size_t max_log,
				  struct verification *result)
{
	struct verifier verifier __cleanup(verifier__deinit) = { object, result };
	struct visit_writer writer __cleanup(visit_writer__close);
	int err = visit_writer__open(&writer, &result->recording);

	result->path = object->path;
	err = err ?: load_for_statistics(&verifier);
	if (err || !max_log)
		return err;

	err = read_lines(&verifier) ?: load_for_logs(&verifier, max_log);
	array__for_each(verified, &result->progs)
		err = err ?: add_profile(&verifier, &writer, verified);
	return err ?: visit_writer__finish(&writer);
}
