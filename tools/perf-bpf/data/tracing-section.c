// SPDX-License-Identifier: GPL-2.0-only
#include "data/tracing-section.h"

#define MAGIC "\027\010Dtracing"

void tracing_section__deinit(struct tracing_section *section)
{
	arena__deinit(&section->arena);
	array__deinit(&section->formats);
}

static bool expect(struct cursor *in, const char *wanted, size_t size)
{
	const void *found;

	return cursor__bytes(in, size, &found) && !memcmp(found, wanted, size);
}

static int copy_text(struct tracing_section *section, struct cursor *in, u64 size,
		     const char **text)
{
	const void *bytes;

	if (!cursor__bytes(in, size, &bytes))
		return cursor__fail(in, "a text runs past the end");
	*text = arena__strndup(&section->arena, bytes, size);
	return *text ? 0 : -ENOMEM;
}

static int read_text(struct tracing_section *section, struct cursor *in, const char **text)
{
	u64 size;

	if (!cursor__u64(in, &size))
		return cursor__fail(in, "it ends before a text");
	return copy_text(section, in, size, text);
}

/* The text starts "name: sched_switch\nID: 301\n". One that does not is of no use to anybody. */
static int add_format(struct tracing_section *section, const char *system, const char *text)
{
	struct trace_format format = { .system = system, .text = text };
	const char *event, *id;

	if (!starts_with(text, "name: "))
		return 0;
	event = text + strlen("name: ");
	id = strchrnul(event, '\n');
	if (!starts_with(id, "\nID: "))
		return 0;

	format.id = strtoul(id + strlen("\nID: "), NULL, 10);
	format.name = arena__printf(&section->arena, "%.1024s:%.*s", system, (int)(id - event),
				    event);
	return format.name ? array__push(&section->formats, format) : -ENOMEM;
}

static int read_system(struct tracing_section *section, struct cursor *in, const char *system)
{
	const char *text;
	u32 count;
	int err = 0;

	if (!cursor__u32(in, &count))
		return cursor__fail(in, "it ends before a list of formats");
	system = arena__strdup(&section->arena, system);
	if (!system)
		return -ENOMEM;

	while (count-- && !err)
		err = read_text(section, in, &text) ?: add_format(section, system, text);
	return err;
}

static int read_systems(struct tracing_section *section, struct cursor *in)
{
	int err = read_system(section, in, "ftrace");
	const char *system;
	u32 count;

	if (err)
		return err;
	if (!cursor__u32(in, &count))
		return cursor__fail(in, "it ends before the list of systems");

	while (count-- && !err) {
		if (!cursor__string(in, &system))
			return cursor__fail(in, "a system's name runs past the end");
		err = read_system(section, in, system);
	}
	return err;
}

static int read_head(struct tracing_section *section, struct cursor *in)
{
	const char *version;
	u8 big_endian;
	u64 size;
	int err;

	if (!expect(in, MAGIC, strlen(MAGIC)) || !cursor__string(in, &version) ||
	    !cursor__copy(in, 1, &big_endian) || !cursor__copy(in, 1, &section->long_size) ||
	    !cursor__skip(in, sizeof(u32)) || !expect(in, "header_page", sizeof("header_page")))
		return cursor__fail(in, "it does not start like tracing data");

	section->is_big_endian = big_endian;
	in->swap = section->is_big_endian != HOST_IS_BIG_ENDIAN;
	err = read_text(section, in, &section->header_page);
	if (err)
		return err;

	if (!expect(in, "header_event", sizeof("header_event")) || !cursor__u64(in, &size) ||
	    !cursor__skip(in, size))
		return cursor__fail(in, "its event header is missing");
	return 0;
}

int tracing_section__read(struct tracing_section *section, struct cursor *in)
{
	int err = read_head(section, in) ?: read_systems(section, in);
	u32 kallsyms_size, printk_size;

	if (err)
		return err;
	if (!cursor__u32(in, &kallsyms_size) || !cursor__skip(in, kallsyms_size) ||
	    !cursor__u32(in, &printk_size))
		return cursor__fail(in, "it ends before the printk formats");
	return copy_text(section, in, printk_size, &section->printk_formats);
}
