// SPDX-License-Identifier: GPL-2.0-only
#include "capture/system/tracefs.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>

#include "base/bytes.h"
#include "base/log.h"
#include "capture/system/kernfs.h"

#define TRACING_MAGIC "\027\010Dtracing0.6"

int tracefs__open(void)
{
	int root = kernfs__open_mounted("tracefs", NULL);

	return root == -ENOENT ? kernfs__open_private("tracefs") : root;
}

const char *tracefs__why_unreadable(int err)
{
	if (err == -EACCES || err == -EPERM)
		return "tracefs is closed to this user; run as root, or mount it with gid=GROUP,mode=750";
	return "there is no tracefs; use a kernel with CONFIG_FTRACE";
}

int tracefs__explain(int err)
{
	if (err != -ENOMEM)
		pr_err("cannot look up tracepoints: %s", tracefs__why_unreadable(err));
	return err;
}

int tracefs__open_syscall(int root, const char *side, const char *call)
{
	static const char *const affixes[][2] = { { "", "" }, { "new", "" }, { "", "64" } };
	char path[PATH_MAX];

	if (streq(call, "umount2"))
		call = "umount";
	for (size_t i = 0; i < ARRAY_SIZE(affixes); i++) {
		int fd;

		snprintf(path, sizeof(path), "events/syscalls/sys_%s_%s%s%s", side, affixes[i][0],
			 call, affixes[i][1]);
		fd = openat(root, path, O_PATH | O_DIRECTORY | O_CLOEXEC);
		if (fd >= 0 || errno != ENOENT)
			return fd < 0 ? last_error() : fd;
	}
	return -ENOENT;
}

/* A file after its size, which has 64 bits. */
static int add_file(int root, const char *folder, const char *name, struct buf *out)
{
	struct buf text __autobuf = {};
	int err = kernfs__read(root, &text, "events/%s/%s", folder, name);

	buf__u64(out, text.len);
	buf__add(out, text.data, text.len);
	return err;
}

static int add_header_file(int root, const char *name, struct buf *out)
{
	buf__add(out, name, strlen(name) + 1);
	return add_file(root, ".", name, out);
}

/* The format lets a system appear any number of times, so each tracepoint is a list of one. */
static int add_formats(int root, const struct word_list *tracepoints, struct buf *out)
{
	int err = 0;

	buf__u32(out, 0); /* ftrace's own events get no special treatment */
	buf__u32(out, tracepoints->words.nr);
	for (size_t i = 0; !err && i < tracepoints->words.nr; i++) {
		const char *path = tracepoints->words.items[i];

		buf__add(out, path, strcspn(path, "/"));
		buf__putc(out, '\0');
		buf__u32(out, 1);
		err = add_file(root, path, "format", out);
	}
	return err;
}

static void add_strings(int root, struct buf *out)
{
	struct buf formats __autobuf = {};

	buf__u32(out, 0); /* kallsyms, which is in a note */

	/* Only root may read these, and few tracepoints need them. */
	if (kernfs__read(root, &formats, "printk_formats"))
		formats.len = 0;
	buf__u32(out, formats.len);
	buf__add(out, formats.data, formats.len);

	buf__u64(out, 0); /* command names, which are in COMM records */
}

int tracefs__describe(const struct word_list *tracepoints, struct buf *out)
{
	int root __autoclose = tracefs__open();
	int err;

	if (root < 0)
		return tracefs__explain(root);

	buf__add(out, TRACING_MAGIC, sizeof(TRACING_MAGIC));
	buf__putc(out, HOST_IS_BIG_ENDIAN);
	buf__putc(out, sizeof(long));
	buf__u32(out, getpagesize());

	err = add_header_file(root, "header_page", out);
	err = err ?: add_header_file(root, "header_event", out);
	err = err ?: add_formats(root, tracepoints, out);
	if (err)
		return tracefs__explain(err);

	add_strings(root, out);
	return out->err;
}
