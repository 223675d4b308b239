// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/jit/jit.h"

#include <pthread.h>

#include "base/file.h"
#include "symbol/common/demangle.h"
#include "symbol/jit/java-name.h"
#include "symbol/jit/log.h"
#include "symbol/jit/open.h"

/* A process that descends from a JIT through more forks than this gets no names from it. */
#define MAX_FORKS 64
#define MAX_DUMPS_PER_PROCESS 64

struct jit_process {
	u32 pid;
	struct code_table dumps, map;
	ARRAY(struct jit_log) logs;

	/* The recording's parts are unpacked only when an address of the process is asked about. */
	ARRAY(u32) new_parts;
	struct jit_part described; /* its last JIT_PROCESS, or zeroes */

	const struct jit_marker *markers, *opened_markers;
	bool has_opened_map;
};

/* The dso of one function in one process. */
struct function_dso {
	struct dso dso;
	const struct jit_function *function; /* NULL if its process's tables had none then */
};

struct jit {
	struct jit_store store; /* first, for dump_table() */
	const struct perf_env *env;
	const struct symbolizer_opts *opts;

	pthread_mutex_t lock;
	struct hash_index by_pid;
	ARRAY(struct jit_process *) processes;
	size_t nr_parts; /* of the env's, that have been given to their processes */
	struct hash_index dsos;
	struct strpool names;
	int err; /* from jit__resolve(), which leaves it for jit__code() to return */
};

static struct jit_process *process_of(struct jit *jit, u32 pid)
{
	struct jit_process *process = hash_index__find_u64(&jit->by_pid, pid);

	if (process)
		return process;
	process = arena__copy(&jit->store.arena, &(struct jit_process){ pid }, sizeof(*process));
	if (!process || array__push(&jit->processes, process))
		return NULL;
	return hash_index__add_u64(&jit->by_pid, pid, process) ? NULL : process;
}

static struct code_table *dump_table(struct jit_store *store, u32 pid)
{
	struct jit_process *process = process_of((struct jit *)store, pid);

	return process ? &process->dumps : NULL;
}

struct jit *jit__new(const struct perf_env *env, const struct symbolizer_opts *opts)
{
	struct jit *jit = malloc(sizeof(*jit));

	if (jit)
		*jit = (struct jit){
			{ .dump_table = dump_table }, env, opts, PTHREAD_MUTEX_INITIALIZER
		};
	return jit;
}

static void jit_process__deinit(struct jit_process *process)
{
	array__for_each(log, &process->logs)
		jit_log__deinit(log);
	array__deinit(&process->logs);
	array__deinit(&process->new_parts);
	code_table__deinit(&process->dumps);
	code_table__deinit(&process->map);
}

void jit__delete(struct jit *jit)
{
	if (!jit)
		return;
	array__for_each(process, &jit->processes)
		jit_process__deinit(*process);
	array__deinit(&jit->processes);
	hash_index__deinit(&jit->by_pid);
	hash_index__deinit(&jit->dsos);
	strpool__deinit(&jit->names);
	jit_store__deinit(&jit->store);
	free(jit);
}

/* A recording by perf has samples in CLOCK_MONOTONIC if that was asked for, and else may link the TSC. */
static void link_clocks(const struct perf_env *env, struct jit_log *log)
{
	const struct event *event = env->events.all.nr ? env->events.all.items[0] : NULL;

	if (!event || !event->layout.time || !event->attr.sample_id_all)
		return;
	if (!event->attr.use_clockid)
		log->counter = (struct clock_link){ 0, env->counter_zero,
						    env->counter_nsec_per_tick };
	else if (event->attr.clockid == CLOCK_MONOTONIC)
		log->monotonic = (struct clock_link){ .nsec_per_tick = 1 };
}

/* Sets @log to NULL if the process has too many. */
static int log_of(struct jit *jit, struct jit_process *process, enum jit_part_kind kind, u64 inode,
		  struct jit_log **log)
{
	struct jit_log fresh = { kind, process->pid, inode,
				 kind == JIT_MAP ? &process->map : &process->dumps };

	*log = NULL;
	array__for_each(known, &process->logs) {
		if (known->kind == kind && known->inode == inode)
			*log = known;
	}
	if (*log || process->logs.nr > MAX_DUMPS_PER_PROCESS)
		return 0;

	link_clocks(jit->env, &fresh);
	jit_log__set_clocks(&fresh, &process->described.clocks);
	if (array__push(&process->logs, fresh))
		return -ENOMEM;
	*log = &process->logs.items[process->logs.nr - 1];
	return 0;
}

static int hand_out_parts(struct jit *jit)
{
	const struct jit_parts *parts = &jit->env->jit_parts;

	for (; jit->nr_parts < parts->all.nr; jit->nr_parts++) {
		const struct jit_part *part = &parts->all.items[jit->nr_parts];
		struct jit_process *process = process_of(jit, part->pid);

		if (!process)
			return -ENOMEM;
		if (part->kind == JIT_PROCESS)
			process->described = *part;
		if ((part->kind == JIT_MAP || part->kind == JIT_DUMP) &&
		    array__push(&process->new_parts, jit->nr_parts))
			return -ENOMEM;
	}
	return 0;
}

static int read_parts(struct jit *jit, struct jit_process *process)
{
	int err = 0;

	array__for_each(index, &process->new_parts) {
		const struct jit_part *part = &jit->env->jit_parts.all.items[*index];
		struct jit_log *log = NULL;

		err = err ?: log_of(jit, process, part->kind, part->inode, &log);
		if (log)
			err = jit_log__add_part(log, &jit->store, part);
	}
	process->new_parts.nr = 0;
	return err;
}

/* The map, if @marker is NULL. */
static int read_file(struct jit *jit, struct jit_process *process, const struct jit_marker *marker)
{
	struct jit_search search = {
		.env = jit->env,
		.symfs = jit->opts->symfs,
		.pid = process->pid,
		.is_contained = process->described.flags & JIT_IS_CONTAINED,
		.started = process->described.started,
	};
	int fd __autoclose = -1;
	struct jit_log *log;
	int err = log_of(jit, process, marker ? JIT_DUMP : JIT_MAP, marker ? marker->inode : 0,
			 &log);

	if (!log)
		return err;
	search.is_quiet = log->size;
	log->marked = marker && !process->described.kind ? marker->time : 0;
	fd = marker ? jit_search__open_dump(&search, marker) : jit_search__open_map(&search);
	return fd < 0 ? 0 : jit_log__add_file(log, &jit->store, fd);
}

/* For what was written after the recording ended, or that its recorder did not save. */
static int read_files(struct jit *jit, struct jit_process *process)
{
	const struct jit_marker *marker = process->opened_markers;
	int err = process->has_opened_map ? 0 : read_file(jit, process, NULL);

	process->has_opened_map = true;
	for (marker = marker ? marker->next : process->markers; marker; marker = marker->next) {
		err = err ?: read_file(jit, process, marker);
		process->opened_markers = marker;
	}
	return err;
}

/* @timeline is NULL once the samples have been counted. Returns NULL after an error. */
static struct jit_process *load(struct jit *jit, const struct timeline *timeline, u32 pid)
{
	struct jit_process *process = process_of(jit, pid);

	jit->err = jit->err ?: process ? hand_out_parts(jit) : -ENOMEM;
	jit->err = jit->err ?: read_parts(jit, process);
	if (jit->err)
		return NULL;
	if (timeline)
		process->markers = timeline__jit_markers(timeline, pid);

	/* Parts that are still to come know their times, and the file on disk must follow them. */
	if (!process->described.kind || jit->env->jit_parts.is_whole || process->map.has_end ||
	    process->dumps.has_end)
		jit->err = read_files(jit, process);
	return jit->err ? NULL : process;
}

/* One process in the line from a sample's back to the one that made its mapping. */
struct ancestor {
	const struct jit_process *process;
	u64 until; /* when the sample's line was forked from it; U64_MAX for the sample's own */
};

static u32 list_ancestors(struct jit *jit, const struct jit_query *query,
			  struct ancestor ancestors[MAX_FORKS])
{
	const struct address_space *space = query->space;
	u32 pid = space->pid, nr = 0;
	u64 until = U64_MAX;

	while (pid && nr < MAX_FORKS) {
		const struct jit_process *process = load(jit, query->timeline, pid);

		if (!process)
			break;
		ancestors[nr++] = (struct ancestor){ process, until };

		if (space && space->parent) {
			until = min(until, space->fork_time);
			space = space->parent;
			pid = space->pid;
		} else {
			/* The fork was before the recording began, but the recorder could tell. */
			until = min(until, process->described.earliest);
			space = NULL;
			pid = process->described.parent;
		}
	}
	return nr;
}

static const struct jit_function *function_at(const struct jit_process *process, u64 addr, u64 time,
					      struct span *valid)
{
	return code_table__at(&process->dumps, addr, time, valid) ?:
		       code_table__at(&process->map, addr, time, valid);
}

/* A child has its parent's code as it was at the fork, or as it is now if they share the memory. */
static const struct jit_function *find_function(struct jit *jit, const struct jit_query *query,
						struct span *valid)
{
	struct ancestor ancestors[MAX_FORKS];
	u32 nr = list_ancestors(jit, query, ancestors);
	const struct jit_function *found = NULL;
	bool has_passed_mapper = false;

	for (u32 i = 0; i < nr; i++) {
		const struct jit_process *process = ancestors[i].process;
		bool is_current = !i || query->mapping->is_shared;
		u64 time = is_current ? query->time : ancestors[i].until;
		const struct jit_function *function = function_at(process, query->addr, time,
								  is_current ? valid : &ALL_TIME);

		/* A function that may have come only later does not hide what was inherited. */
		if (found && function && !jit_function__is_like(found, function))
			return &unknown_jit_function;
		found = found ?: function;
		if (function && function->latest <= time)
			break;

		/* Only a mapping that was there before the recording can be older than it says. */
		has_passed_mapper |= process->pid == query->mapping->dso->pid;
		if (has_passed_mapper && !query->mapping->is_from_before)
			break;
	}
	return found;
}

static const struct dso *dso_of(struct jit *jit, const struct dso *mapped, u32 pid,
				const struct jit_function *function)
{
	u64 hash = hash_mix(hash_mix(hash_pointer(function), mapped->index), pid);
	struct function_dso *own;

	hash_index__for_each(own, &jit->dsos, hash) {
		if (own->function == function && own->dso.index == mapped->index &&
		    own->dso.pid == pid)
			return &own->dso;
	}

	own = arena__alloc(&jit->store.arena, sizeof(*own));
	if (!own || hash_index__add(&jit->dsos, hash, own)) {
		jit->err = -ENOMEM;
		return mapped;
	}
	*own = (struct function_dso){ *mapped, function };
	own->dso.pid = pid;
	own->dso.jit_number = jit->dsos.nr;
	return &own->dso;
}

const struct dso *jit__resolve(struct jit *jit, const struct jit_query *query, struct span *valid)
{
	const struct dso *dso = query->mapping->dso;
	const struct jit_function *function;

	pthread_mutex_lock(&jit->lock);
	function = find_function(jit, query, valid);
	if (function)
		dso = dso_of(jit, dso, dso->pid, function);
	else if (query->space->pid != dso->pid && !query->mapping->is_shared)
		dso = dso_of(jit, dso, query->space->pid, NULL);
	pthread_mutex_unlock(&jit->lock);
	return dso;
}

static const struct jit_function *only_function(const struct jit_process *process, u64 addr)
{
	return code_table__only(&process->dumps, addr) ?: code_table__only(&process->map, addr);
}

/* Code may run before its JIT lists it. Then its name is safe if the address never had another. */
static const struct jit_function *find_late_function(struct jit *jit, struct code_addr at)
{
	struct jit_process *process = load(jit, NULL, at.dso->pid);
	const struct jit_function *function = process ? only_function(process, at.addr) : NULL;

	if (function || !process)
		return function;
	jit->err = read_files(jit, process);
	return only_function(process, at.addr);
}

/* As in perf, a map's names stay as they are written. NULL when out of memory. */
static const char *shown_name(struct jit *jit, const struct jit_function *function)
{
	char *plain __autofree = NULL;

	if (function->body && !jit->opts->keep_mangled)
		plain = demangle(function->name) ?: demangle_java(function->name);
	return strpool__intern(&jit->names, plain ?: function->name);
}

/* Sets @body too, which stays NULL without a jitdump. */
static int describe(struct jit *jit, struct code_addr at, struct jit_code *code,
		    const struct jit_body **body)
{
	const struct jit_function *function = NULL;
	int result;

	if (!at.dso->pid)
		return 0;
	if (at.dso->jit_number)
		function = ((const struct function_dso *)at.dso)->function;

	pthread_mutex_lock(&jit->lock);
	function = function ?: find_late_function(jit, at);
	result = jit->err;
	if (!result && function && function->name && at.addr - function->start < function->size) {
		*body = function->body;
		*code = (struct jit_code){
			.name = shown_name(jit, function),
			.start = *body ? (*body)->start : function->start,
			.size = function->size,
			.bytes = *body ? (*body)->code : NULL,
			.offset = at.addr - function->start,
		};
		result = code->name ? 1 : -ENOMEM;
	}
	pthread_mutex_unlock(&jit->lock);
	return result;
}

int jit__code(struct jit *jit, struct code_addr at, struct jit_code *code)
{
	const struct jit_body *body;

	return describe(jit, at, code, &body);
}

int jit__line(struct jit *jit, struct code_addr at, struct source_line *line)
{
	const struct jit_body *body = NULL;
	struct jit_code code;
	int result = describe(jit, at, &code, &body);

	return result <= 0 ? result : body && jit_body__line(body, code.offset, line);
}
