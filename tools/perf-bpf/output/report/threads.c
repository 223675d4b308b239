// SPDX-License-Identifier: GPL-2.0-only
#include "output/report/threads.h"

#include <stdio.h>
#include <sys/mman.h>

/* So that a long line of descent does not make the text grow as its square. */
#define MAX_INDENT 256

struct permissions {
	char text[sizeof("rwxp")];
};

static struct permissions permissions_of(const struct mmap_record *mmap)
{
	return (struct permissions){
		{ mmap->prot & PROT_READ ? 'r' : '-', mmap->prot & PROT_WRITE ? 'w' : '-',
		  mmap->prot & PROT_EXEC ? 'x' : '-', mmap->flags & MAP_SHARED ? 's' : 'p' }
	};
}

#define for_each_mapping(mmap, tree, task) \
	for (struct mmap_record mmap = {}; \
	     task_tree__next_mapping(tree, task, (mmap).start + (mmap).len, &(mmap));)

static void print_task_text(const struct task_tree *tree, const struct listed_task *task,
			    struct buf *out)
{
	int indent = min(task->depth, MAX_INDENT);

	buf__printf(out, "  %8d %8d %8d |%*s", (int)task->pid, (int)task->tid,
		    (int)task->parent_tid, indent, "");
	if (task->comm)
		buf__text(out, task->comm);
	else
		buf__printf(out, ":%d", (int)task->tid);
	buf__putc(out, '\n');

	for_each_mapping(mmap, tree, task) {
		buf__printf(out, "%32s%*s%llx-%llx %s %08llx %llu ", "", indent, "", mmap.start,
			    mmap.start + mmap.len, permissions_of(&mmap).text, mmap.pgoff,
			    mmap.inode);
		buf__text(out, mmap.path);
		buf__putc(out, '\n');
	}
}

static void add_task(struct table *table, const struct listed_task *task)
{
	table__u64(table, task->pid);
	table__u64(table, task->tid);
	if (task->parent_tid == NO_PID)
		table__unknown(table);
	else
		table__u64(table, task->parent_tid);
	table__string(table, task->comm);
}

/* As a number, an address might lose its last digits in most readers. */
static void add_address(struct table *table, u64 addr)
{
	char text[sizeof("0x") + 2 * sizeof(addr)];

	snprintf(text, sizeof(text), "0x%llx", addr);
	table__string(table, text);
}

static void print_tasks_data(const struct task_tree *tree, enum output_format format,
			     struct json *json)
{
	static const struct column columns[] = {
		{ .key = "pid" },	  { .key = "tid" },    { .key = "ppid" },
		{ .key = "comm" },	  { .key = "start" },  { .key = "end" },
		{ .key = "permissions" }, { .key = "offset" }, { .key = "inode" },
		{ .key = "path" },
	};
	struct table table __autotable = { columns,
					   tree->wants_mappings ? ARRAY_SIZE(columns) : 4 };

	table__begin_stream(&table, format, json, tree->wants_mappings ? "mmaps" : "tasks");
	array__for_each(task, &tree->tasks) {
		if (!tree->wants_mappings)
			add_task(&table, *task);
		for_each_mapping(mmap, tree, *task) {
			add_task(&table, *task);
			add_address(&table, mmap.start);
			add_address(&table, mmap.start + mmap.len);
			table__string(&table, permissions_of(&mmap).text);
			table__u64(&table, mmap.pgoff);
			table__u64(&table, mmap.inode);
			table__string(&table, mmap.path);
		}
	}
	table__end_stream(&table);
}

void task_tree__print(const struct task_tree *tree, enum output_format format, struct buf *out)
{
	struct json json = json__for(out);

	if (format == FORMAT_JSON) {
		json__begin_object(&json, NULL);
		print_tasks_data(tree, format, &json);
		json__end_object(&json);
	} else if (format == FORMAT_CSV) {
		print_tasks_data(tree, format, &json);
	} else {
		buf__printf(out, "# %8s %8s %8s  comm\n", "pid", "tid", "ppid");
		for (size_t i = 0; !out->err && i < tree->tasks.nr; i++)
			print_task_text(tree, tree->tasks.items[i], out);
	}
}

static void add_count_rows(struct table *table, const struct thread_counts *counts)
{
	array__for_each(thread, &counts->threads) {
		array__for_each(event, &counts->events) {
			table__u64(table, (*thread)->pid);
			table__u64(table, (*thread)->tid);
			table__string(table, (*event)->name);
			table__u64(table, (*event)->index);
			table__u64(table, (*thread)->values[(*event)->index]);
		}
	}
}

static const struct column count_columns[] = {
	{ "PID", "pid" }, { "TID", "tid" }, { "Name", "event" }, { "Raw" }, { "Count", "count" },
};

/* As in perf, the titles are a comment, and the rows are indented to match. */
static void print_commented(const struct table *table, struct buf *out)
{
	struct buf text __autobuf = {};
	const char *line, *end, *margin = "# ";
	struct cursor in;

	table__print(table, FORMAT_TEXT, NULL, &text);
	in = cursor__over(text.data, text.len, false);
	for (; cursor__line(&in, &line, &end); margin = "  ")
		buf__printf(out, "%s%.*s\n", margin, (int)(end - line), line);
	if (text.err)
		buf__fail(out, text.err);
}

void thread_counts__print_text(const struct thread_counts *counts, bool is_raw, struct buf *out)
{
	struct column *columns __autofree = calloc(2 + counts->events.nr, sizeof(*columns));
	struct table table __autotable = TABLE(count_columns);

	if (!columns) {
		buf__fail(out, -ENOMEM);
		return;
	}
	if (is_raw) {
		add_count_rows(&table, counts);
		print_commented(&table, out);
		return;
	}

	table = (struct table){ memcpy(columns, count_columns, 2 * sizeof(*columns)), 2 };
	array__for_each(event, &counts->events)
		columns[table.nr_columns++].title = (*event)->name;
	array__for_each(thread, &counts->threads) {
		table__u64(&table, (*thread)->pid);
		table__u64(&table, (*thread)->tid);
		array__for_each(event, &counts->events)
			table__u64(&table, (*thread)->values[(*event)->index]);
	}
	print_commented(&table, out);
}

void thread_counts__print_data(const struct thread_counts *counts, enum output_format format,
			       struct json *json)
{
	struct table table __autotable = TABLE(count_columns);

	table__begin_stream(&table, format, json, "threads");
	add_count_rows(&table, counts);
	table__end_stream(&table);
}
