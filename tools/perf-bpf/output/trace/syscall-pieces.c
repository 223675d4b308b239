// SPDX-License-Identifier: GPL-2.0-only
/* What comes with a system call's arguments: strings, structs and the names of files. */
#include <linux/magic.h>

#include "base/text.h"
#include "output/trace/syscall-text.h"

#define MAX_CPUS 65536

static bool take_piece(struct cursor *in, struct syscall_piece *piece, const char **data)
{
	return cursor__copy(in, sizeof(*piece), piece) &&
	       cursor__bytes(in, piece->size, (const void **)data);
}

bool next_piece(struct cursor *in, u32 arg, struct syscall_piece *piece, const char **data)
{
	while (take_piece(in, piece, data)) {
		if (piece->arg == arg)
			return true;
	}
	return false;
}

static void add_piece(struct buf *pieces, struct syscall_piece piece, const char *data)
{
	buf__add(pieces, &piece, sizeof(piece));
	buf__add(pieces, data, piece.size);
}

/* The names come from the file up. */
static void add_path(struct cursor *names, struct buf *out)
{
	const char *name;

	if (!cursor__string(names, &name))
		return;
	add_path(names, out);
	buf__putc(out, '/');
	buf__puts(out, name);
}

/* As /proc/PID/fd has it, and for a BPF map or program with its own name too. */
static void name_pseudo_file(const struct file_piece *file, struct cursor *names, struct buf *out)
{
	const char *name = "";

	cursor__string(names, &name);
	if (file->magic == PIPEFS_MAGIC)
		buf__printf(out, "pipe:[%llu]", file->inode);
	else if (file->magic == SOCKFS_MAGIC)
		buf__printf(out, "socket:[%llu]", file->inode);
	else if (!*name)
		buf__printf(out, "inode:[%llu]", file->inode);
	else
		buf__printf(out, "%s%s", file->magic == ANON_INODE_FS_MAGIC ? "anon_inode:" : "/",
			    name);
	if (cursor__string(names, &name) && *name)
		buf__printf(out, " %s", name);
}

static void name_file(const struct file_piece *file, struct cursor *names, struct buf *out)
{
	out->len = 0;
	if (file->is_pseudo) {
		name_pseudo_file(file, names, out);
	} else {
		buf__puts(out, file->is_cut ? "..." : cursor__left(names) ? "" : "/");
		add_path(names, out);
	}
	text__disarm(out->data, out->len);
}

static struct known_file *slot_for(struct syscall_printer *printer, u32 cpu, u64 key)
{
	size_t nr = ((size_t)min(cpu, MAX_CPUS) + 1) * NR_KNOWN_FILES;

	while (printer->files.nr < nr) {
		if (array__push(&printer->files, (struct known_file){}))
			return NULL;
	}
	return &printer->files.items[nr - NR_KNOWN_FILES + key % NR_KNOWN_FILES];
}

static int add_file(struct call *call, struct syscall_printer *printer, u32 cpu,
		    struct syscall_piece piece, const char *data)
{
	struct cursor in = cursor__over(data, piece.size, false);
	struct buf unkept __autobuf = {}, *name = &unkept;
	struct file_piece file = {};
	struct known_file *known;
	bool is_new;

	is_new = cursor__copy(&in, sizeof(file), &file);
	if (!is_new && !cursor__u64(&in, &file.key))
		return 0;

	if (file.key) {
		known = slot_for(printer, cpu, file.key);
		if (!known)
			return -ENOMEM;
		if (!is_new && known->key != file.key)
			return 0;
		known->key = file.key;
		name = &known->name;
	}
	if (is_new)
		name_file(&file, &in, name);

	piece.size = min(name->len, UINT16_MAX);
	add_piece(&call->pieces, piece, name->data);
	return name->err;
}

int call__take_entry(struct call *call, struct syscall_printer *printer, u32 cpu,
		     struct cursor pieces)
{
	struct syscall_piece piece;
	const char *data;
	int err = 0;

	call->pieces.len = 0;
	while (!err && take_piece(&pieces, &piece, &data)) {
		if (piece.kind == PIECE_FILE)
			err = add_file(call, printer, cpu, piece, data);
		else
			add_piece(&call->pieces, piece, data);
	}
	return err ?: call->pieces.err;
}

static bool has_piece(struct cursor in, u32 arg, bool only_whole)
{
	struct syscall_piece piece;
	bool is_found = false;
	const char *data;

	while (next_piece(&in, arg, &piece, &data))
		is_found = !only_whole || piece.kind != PIECE_MORE;
	return is_found;
}

/*
 * Data that could not be read at the entry is sent again at the exit. Take only the pieces that
 * were missing.
 */
int call__take_exit(struct call *call, struct cursor pieces)
{
	struct buf merged = {};
	struct syscall_piece piece;
	const char *data;

	for (u32 arg = 0; arg < NR_SYSCALL_ARGS; arg++) {
		struct cursor in = call__pieces(call);

		if (!has_piece(in, arg, true) && has_piece(pieces, arg, false))
			in = pieces;
		while (next_piece(&in, arg, &piece, &data))
			add_piece(&merged, piece, data);
	}
	buf__deinit(&call->pieces);
	call->pieces = merged;
	return merged.err;
}
