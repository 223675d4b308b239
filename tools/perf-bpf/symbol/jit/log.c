// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/jit/log.h"

#include <sys/stat.h>
#include <zlib.h>
#include <zstd.h>

#include "base/file.h"
#include "base/log.h"
#include "symbol/jit/perf-map.h"
#include "symbol/kernel/kallsyms.h"

/* For all the logs of a recording together. */
#define MAX_BYTES (2ULL * GiB)
#define MAX_FUNCTIONS (16 * MiB)

void jit_store__deinit(struct jit_store *store)
{
	array__for_each(text, &store->texts)
		free(*text);
	array__deinit(&store->texts);
	arena__deinit(&store->arena);
}

void jit_log__deinit(struct jit_log *log)
{
	jitdump__deinit(&log->dump);
	buf__deinit(&log->rest);
}

/* What we cannot read may have replaced any function, so from here on there are no names. */
static void end_table(struct jit_log *log)
{
	log->table->has_end = true;
	log->table->end = log->checked;
}

static int give_up(struct jit_log *log, const char *cause, const char *fix)
{
	pr_warn("the rest of the %s of process %u is not used: %s; %s",
		log->kind == JIT_MAP ? "perf map" : "jitdump", log->pid, cause, fix);
	log->has_failed = true;
	if (log->kind == JIT_MAP || log->dump.has_header)
		end_table(log);
	return 0;
}

static int add_function(struct jit_store *store, struct code_table *table,
			const struct jit_function *function)
{
	if (store->nr_functions == MAX_FUNCTIONS)
		return -E2BIG;
	store->nr_functions++;
	return code_table__add(table, &store->arena, function);
}

static int read_map(struct jit_log *log, struct jit_store *store, struct cursor *in,
		    struct span written)
{
	struct jit_function function = { .earliest = written.from, .latest = written.until };
	int err = 0;

	while (!err && perf_map__next(in, &function))
		err = add_function(store, log->table, &function);
	return err;
}

static u64 clock_link__time(const struct clock_link *link, u64 reading)
{
	double time = (double)(s64)link->time +
		      (double)(s64)(reading - link->reading) * link->nsec_per_tick;

	return time <= 0 ? 0 : time < (double)INT64_MAX ? (u64)time : U64_MAX;
}

static int move_function(struct jit_store *store, struct code_table *table, u64 old_start,
			 struct jit_function *function)
{
	const struct jit_function *old = code_table__newest(table, old_start);
	struct jit_function gap = *function;

	/* Even a function that we have not heard of hides what was at its new address. */
	if (old && old->start == old_start && old->size == function->size) {
		function->name = old->name;
		function->body = old->body;
	}
	gap.start = old_start;
	return add_function(store, table, &gap) ?: add_function(store, table, function);
}

static int add_event(struct jit_log *log, struct jit_store *store,
		     const struct jitdump_event *event)
{
	struct clock_link *link = log->dump.uses_counter ? &log->counter : &log->monotonic;
	struct jit_function function = { event->start, event->name, event->body, 0,
					 U64_MAX,      event->size };
	struct code_table *table = log->table;

	/* No code is logged before the dump exists, unless the process has a time namespace. */
	if (log->marked > NSEC_PER_SEC &&
	    clock_link__time(link, event->timestamp) < log->marked - NSEC_PER_SEC)
		*link = (struct clock_link){};
	if (link->nsec_per_tick) {
		function.earliest = function.latest = clock_link__time(link, event->timestamp);
		log->checked = max(log->checked, function.latest);
	}

	/* A forked child may go on writing to its parent's dump, under a pid that we may not know. */
	if (event->pid && event->pid != log->dump.pid) {
		if (log->dump.pid != log->pid)
			return 0;
		table = store->dump_table(store, event->pid);
	}
	if (!table)
		return -ENOMEM;
	return event->body ? add_function(store, table, &function) :
			     move_function(store, table, event->old_start, &function);
}

static int read_dump(struct jit_log *log, struct jit_store *store, struct cursor *in)
{
	struct jitdump_event event;
	int result;

	while ((result = jitdump__next(&log->dump, in, &store->arena, &event)) > 0) {
		result = add_event(log, store, &event);
		if (result)
			break;
	}
	return result;
}

/* Reads what is whole in @log->rest, which has just gained @nr_new bytes. */
static int read_rest(struct jit_log *log, struct jit_store *store, size_t nr_new,
		     struct span written, bool is_last)
{
	struct buf text = log->rest;
	struct cursor in = cursor__over(text.data, text.len, false);
	const char *newline = memrchr(text.data + text.len - nr_new, '\n', nr_new);
	int err;

	if (array__reserve(&store->texts, 1))
		return -ENOMEM;

	if (log->kind == JIT_DUMP) {
		err = read_dump(log, store, &in);
	} else if (newline || is_last) {
		in = kallsyms__begin(text.data,
				     is_last ? text.len : (size_t)(newline + 1 - text.data));
		err = read_map(log, store, &in, written);
	} else {
		return 0;
	}

	if (in.at) {
		store->texts.items[store->texts.nr++] = text.data;
		log->rest = (struct buf){};
		if (!err)
			buf__add(&log->rest, text.data + in.at, text.len - in.at);
	}
	if (err == -EBADMSG)
		return give_up(log, in.problem, "have the runtime write a new one");
	if (err == -E2BIG)
		return give_up(log, "there are over 16777216 JIT functions",
			       "record fewer processes");
	return err ?: log->rest.err;
}

static void start_over(struct jit_log *log)
{
	jitdump__deinit(&log->dump);
	log->dump = (struct jitdump){};
	log->rest.len = log->size = log->crc = 0;
	log->table->has_end = false;
}

static bool has_room(struct jit_log *log, struct jit_store *store, u64 size)
{
	if (size > MAX_BYTES - store->nr_bytes) {
		give_up(log, "perf maps and jitdumps are over 2 GiB", "restart the runtime");
		return false;
	}
	store->nr_bytes += size;
	return true;
}

void jit_log__set_clocks(struct jit_log *log, const struct jit_clocks *clocks)
{
	if (!clocks->time)
		return;
	log->monotonic = (struct clock_link){ clocks->monotonic, clocks->time, 1 };
	if (clocks->counter_hz)
		log->counter =
			(struct clock_link){ clocks->counter, clocks->time,
					     (double)NSEC_PER_SEC / (double)clocks->counter_hz };
}

static int add_frame(struct jit_log *log, struct jit_store *store, const struct jit_part *part)
{
	u64 size = ZSTD_getFrameContentSize(part->frame, part->frame_size);
	char *bytes;

	if (size > JIT_MAX_PART_SIZE || part->offset != log->size)
		return give_up(log, "its copy in the recording is damaged", "record again");
	if (!has_room(log, store, size))
		return 0;

	bytes = buf__extend(&log->rest, size);
	if (!bytes)
		return log->rest.err;
	if (ZSTD_decompress(bytes, size, part->frame, part->frame_size) != size)
		return give_up(log, "its copy in the recording is damaged", "record again");

	log->size += size;
	log->crc = crc32_z(log->crc, (const u8 *)bytes, size);
	log->written = part->latest;
	return read_rest(log, store, size, (struct span){ part->earliest, part->latest }, false);
}

int jit_log__add_part(struct jit_log *log, struct jit_store *store, const struct jit_part *part)
{
	int err = 0;

	if (log->has_failed)
		return 0;
	jit_log__set_clocks(log, &part->clocks);
	if (part->flags & JIT_IS_OVER_BUDGET) {
		log->checked = part->earliest;
		end_table(log);
		return 0;
	}

	if (part->frame_size) {
		if (!part->offset)
			start_over(log);
		err = add_frame(log, store, part);
	} else if (log->kind == JIT_MAP && log->rest.len) {
		/* The recorder has finished with the file, so its last line will get no newline. */
		err = read_rest(log, store, 0, (struct span){ part->earliest, log->written }, true);
	}
	log->checked = max(log->checked, part->clocks.time);
	return err;
}

int jit_log__add_file(struct jit_log *log, struct jit_store *store, int fd)
{
	struct span written = { log->checked, U64_MAX };
	struct buf whole __autobuf = {};
	struct stat st;
	size_t nr_new;
	ssize_t size;

	if (log->has_failed || fstat(fd, &st) || !has_room(log, store, st.st_size))
		return 0;
	if (!buf__extend(&whole, st.st_size))
		return whole.err;
	size = file__pread_full(fd, whole.data, whole.len, 0);
	if (size <= 0)
		return 0;
	whole.len = size;

	if (!log->size) {
		/* With no times at all, a map's last line for an address is the best that we have. */
		written = (struct span){};
	} else if (whole.len < log->size ||
		   crc32_z(0, (const u8 *)whole.data, log->size) != log->crc) {
		/* A JVM writes its map anew on each request. Another dump is another process's. */
		if (log->kind == JIT_DUMP)
			return 0;
		written.from = log->written;
		start_over(log);
	}

	nr_new = whole.len - log->size;
	if (log->size) {
		buf__add(&log->rest, whole.data + log->size, nr_new);
	} else {
		buf__deinit(&log->rest);
		log->rest = whole;
		whole = (struct buf){};
	}
	log->table->has_end = false;
	return log->rest.err ?: read_rest(log, store, nr_new, written, true);
}
