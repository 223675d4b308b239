// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/jit/jitdump.h"

#include "base/text.h"

#define MAGIC 0x4a695444
#define HEADER_SIZE 40
#define FLAG_ARCH_TIMESTAMP 1
#define PREFIX_SIZE 16
#define MAX_PADDING 16

/*
 * V8 puts this into the header's padding. It adds the size of an ELF header to the address of each
 * line, to make up for a fault that 'perf inject' once had.
 */
#define V8_PADDING 0xdeadbeef
#define V8_LINES_BIAS 0x40

/* In a line, it stands for the file of the line before. */
#define SAME_FILE "\xff"

enum record_type {
	CODE_LOAD = 0,
	CODE_MOVE = 1,
	CODE_DEBUG_INFO = 2,
};

void jitdump__deinit(struct jitdump *dump)
{
	hash_index__deinit(&dump->lines);
}

/* Returns as jitdump__next() does. */
static int read_header(struct jitdump *dump, struct cursor *in)
{
	u32 magic, version, size, machine, padding;
	struct cursor header = *in;
	u64 timestamp, flags;

	if (!cursor__copy(&header, sizeof(magic), &magic))
		return 0;
	if (magic != MAGIC && magic != __builtin_bswap32(MAGIC))
		return cursor__fail(in, "it is not a jitdump");

	header.swap = magic != MAGIC;
	if (!cursor__u32(&header, &version) || !cursor__u32(&header, &size) ||
	    !cursor__u32(&header, &machine) || !cursor__u32(&header, &padding) ||
	    !cursor__u32(&header, &dump->pid) || !cursor__u64(&header, &timestamp) ||
	    !cursor__u64(&header, &flags))
		return 0;
	if (version > 1 || (flags & ~(u64)FLAG_ARCH_TIMESTAMP))
		return cursor__fail(in, "its version or its flags are unknown");
	if (size < HEADER_SIZE)
		return cursor__fail(in, "its header is too short");

	dump->swap = header.swap;
	dump->uses_counter = flags & FLAG_ARCH_TIMESTAMP;
	dump->is_from_v8 = padding == V8_PADDING;
	dump->has_header = cursor__skip(in, size);
	return dump->has_header;
}

/* Takes the lines that were announced for the code at @start, if there are any. */
static struct jit_body *take_body(struct jitdump *dump, u64 start, struct arena *arena)
{
	struct jit_body *body = hash_index__find_u64(&dump->lines, start);

	if (body)
		hash_index__remove(&dump->lines, hash_u64(start), body);
	return body ?: arena__alloc(arena, sizeof(*body));
}

static bool take_line(struct cursor *in, u64 *addr, u32 *number, const char **file)
{
	u32 column;

	return cursor__u64(in, addr) && cursor__u32(in, number) && cursor__u32(in, &column) &&
	       cursor__string(in, file);
}

static int read_lines(struct jitdump *dump, struct cursor *in, struct arena *arena)
{
	struct jit_body *body;
	u64 start, nr, addr;
	const char *file;
	size_t first;
	u32 number;

	if (!cursor__u64(in, &start) || !cursor__u64(in, &nr))
		return -EBADMSG;

	first = in->at;
	while (nr && take_line(in, &addr, &number, &file))
		nr--;

	/* Node 20 often writes freed memory, NULs and all, for the file. The function is still good. */
	if (nr || cursor__left(in) >= MAX_PADDING)
		return 0;

	body = take_body(dump, start, arena);
	if (!body)
		return -ENOMEM;
	body->lines = in->data + first;
	body->lines_size = in->at - first;
	body->lines_bias = dump->is_from_v8 ? V8_LINES_BIAS : 0;
	body->swap = in->swap;
	return hash_index__add_u64(&dump->lines, start, body);
}

static int read_load(struct jitdump *dump, struct cursor *in, struct arena *arena,
		     struct jitdump_event *event)
{
	u64 vma, size, index;
	struct jit_body *body;
	const void *code;
	u32 tid;

	if (!cursor__u32(in, &event->pid) || !cursor__u32(in, &tid) || !cursor__u64(in, &vma) ||
	    !cursor__u64(in, &event->start) || !cursor__u64(in, &size) ||
	    !cursor__u64(in, &index) || !cursor__string(in, &event->name) ||
	    !cursor__bytes(in, size, &code))
		return -EBADMSG;

	body = take_body(dump, event->start, arena);
	if (!body)
		return -ENOMEM;
	body->start = event->start;

	/* perf takes the code from the end of the record, so some runtimes pad the name. */
	body->code = in->data + in->size - size;
	event->size = size;
	event->body = body;
	return 1;
}

static int read_move(struct cursor *in, struct jitdump_event *event)
{
	u64 vma, size;
	u32 tid;

	if (!cursor__u32(in, &event->pid) || !cursor__u32(in, &tid) || !cursor__u64(in, &vma) ||
	    !cursor__u64(in, &event->old_start) || !cursor__u64(in, &event->start) ||
	    !cursor__u64(in, &size) || size > U32_MAX)
		return -EBADMSG;
	event->size = size;
	return 1;
}

int jitdump__next(struct jitdump *dump, struct cursor *in, struct arena *arena,
		  struct jitdump_event *event)
{
	int result = dump->has_header ? 1 : read_header(dump, in);

	if (result <= 0)
		return result;

	do {
		struct cursor record = cursor__over(in->data + in->at, cursor__left(in),
						    dump->swap);
		u32 type, size;

		*event = (struct jitdump_event){};
		if (!cursor__u32(&record, &type) || !cursor__u32(&record, &size) ||
		    !cursor__u64(&record, &event->timestamp) || size > record.size)
			return 0;
		if (size < PREFIX_SIZE)
			return cursor__fail(in, "a record has an impossible size");

		record.size = size;
		result = type == CODE_LOAD	 ? read_load(dump, &record, arena, event) :
			 type == CODE_MOVE	 ? read_move(&record, event) :
			 type == CODE_DEBUG_INFO ? read_lines(dump, &record, arena) :
						   0;
		if (result == -EBADMSG)
			return cursor__fail(in, "a record is too short for its type");
		in->at += size;
	} while (!result);
	return result;
}

static bool is_text(const char *name)
{
	for (size_t len = strlen(name), step; len; name += step, len -= step) {
		step = (u8)*name < ' ' ? 0 : text__char_length(name, len);
		if (!step)
			return false;
	}
	return true;
}

bool jit_body__line(const struct jit_body *body, u64 offset, struct source_line *line)
{
	struct cursor in = cursor__over(body->lines, body->lines_size, body->swap);
	const char *file = NULL, *name;
	u64 addr, best = 0;
	u32 number;

	*line = (struct source_line){};
	while (take_line(&in, &addr, &number, &name)) {
		u64 at = addr - body->start - body->lines_bias;

		file = streq(name, SAME_FILE) ? file : name;
		if (at > offset || at < best)
			continue;
		best = at;
		*line = (struct source_line){ .file = file, .line = number };
	}
	return line->file && line->line && is_text(line->file);
}
