// SPDX-License-Identifier: GPL-2.0-only
#include "capture/synth/kernel-symbols.h"

#include <fcntl.h>
#include <zstd.h>

#include "base/file.h"
#include "symbol/kernel/kallsyms.h"

#define CHUNK_SIZE (16 * KiB)
#define ZSTD_LEVEL 1

static void note_bounds(struct kernel_symbols *symbols, const struct kallsyms_entry *entry)
{
	static const char *const firsts[] = { "_text", "_stext" };

	if (entry->name[0] != '_' || entry->module_len)
		return;
	if (kallsyms_entry__is(entry, firsts[0]) ||
	    (!symbols->first && kallsyms_entry__is(entry, firsts[1]))) {
		symbols->first = firsts[!kallsyms_entry__is(entry, firsts[0])];
		symbols->start = entry->addr;
	}
	if (kallsyms_entry__is(entry, "_etext") || kallsyms_entry__is(entry, "_edata") ||
	    kallsyms_entry__is(entry, "_end"))
		symbols->end = max(symbols->end, entry->addr);
}

/* Skips the __pfx_ and __cfi_ symbols of the padding before each function, where nothing runs. */
static bool is_wanted(const struct kernel_symbols *symbols, const struct kallsyms_entry *entry)
{
	if (entry->name_len > 6 &&
	    (!memcmp(entry->name, "__pfx_", 6) || !memcmp(entry->name, "__cfi_", 6)))
		return false;
	return entry->addr && (symbols->with_data || kallsyms_entry__is_code(entry));
}

/* Moves whole lines from @unread to @kept. Returns false where BPF code begins. */
static bool sift_lines(struct kernel_symbols *symbols, struct buf *kept)
{
	struct buf *text = &symbols->unread;
	const char *newline = memrchr(text->data, '\n', text->len);
	struct cursor in = cursor__over(text->data, newline ? newline + 1 - text->data : 0, false);
	struct kallsyms_entry entry;
	bool is_bpf = false;
	size_t line = 0;

	while (kallsyms__next(&in, &entry) && !(is_bpf = kallsyms_entry__in(&entry, "bpf"))) {
		note_bounds(symbols, &entry);
		kernel_functions__add(&symbols->functions, &entry);
		if (is_wanted(symbols, &entry))
			buf__add(kept, text->data + line, in.at - line);
		line = in.at;
	}
	text->len -= line;
	memmove(text->data, text->data + line, text->len);
	return !is_bpf;
}

static int compress(ZSTD_CCtx *zstd, struct buf *text, ZSTD_EndDirective mode, struct buf *frame)
{
	ZSTD_inBuffer in = { text->data, text->len };
	size_t left;

	do {
		ZSTD_outBuffer out = { .size = ZSTD_CStreamOutSize() };

		if (!buf__make_room(frame, out.size))
			return -ENOMEM;
		out.dst = frame->data + frame->len;
		left = ZSTD_compressStream2(zstd, &out, &in, mode);
		if (ZSTD_isError(left))
			return -ENOMEM;
		frame->len += out.pos;
	} while (mode == ZSTD_e_end ? left : in.pos < in.size);

	text->len = 0;
	return text->err;
}

static int copy_lines(struct kernel_symbols *symbols, ZSTD_CCtx *zstd)
{
	struct buf wanted __autobuf = {}, *text = &symbols->unread;
	bool goes_on = true;
	int err = 0;

	while (!err && goes_on) {
		ssize_t size;

		if (!buf__make_room(text, CHUNK_SIZE))
			return -ENOMEM;
		size = file__read_full(symbols->fd, text->data + text->len, CHUNK_SIZE);
		text->len += max(size, 0);

		goes_on = sift_lines(symbols, &wanted) && size == CHUNK_SIZE;
		if (symbols->first && !symbols->start)
			break;
		err = compress(zstd, &wanted, goes_on ? ZSTD_e_continue : ZSTD_e_end,
			       &symbols->frame);
	}

	if (!symbols->start || symbols->end <= symbols->start) {
		symbols->frame.len = 0;
		symbols->start = symbols->end = 0;
	}
	return err;
}

static void *copy(void *arg)
{
	struct kernel_symbols *symbols = arg;
	ZSTD_CCtx *zstd = ZSTD_createCCtx();

	if (zstd)
		ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
	symbols->err = zstd ? copy_lines(symbols, zstd) : -ENOMEM;
	ZSTD_freeCCtx(zstd);
	return NULL;
}

void kernel_symbols__start(struct kernel_symbols *symbols, bool with_data)
{
	symbols->with_data = with_data;
	symbols->fd = open("/proc/kallsyms", O_RDONLY | O_CLOEXEC);
	symbols->is_open = symbols->fd >= 0;
	if (!symbols->is_open)
		return;

	symbols->is_running = !pthread_create(&symbols->thread, NULL, copy, symbols);
	if (!symbols->is_running)
		copy(symbols);
}

int kernel_symbols__wait(struct kernel_symbols *symbols)
{
	if (symbols->is_running)
		pthread_join(symbols->thread, NULL);
	symbols->is_running = false;
	return symbols->err;
}

void kernel_symbols__deinit(struct kernel_symbols *symbols)
{
	kernel_symbols__wait(symbols);
	if (symbols->is_open)
		close(symbols->fd);
	buf__deinit(&symbols->frame);
	buf__deinit(&symbols->unread);
	kernel_functions__deinit(&symbols->functions);
	*symbols = (struct kernel_symbols){};
}

int kernel_symbols__read_rest(struct kernel_symbols *symbols, struct buf *text)
{
	if (!symbols->start)
		return 0;
	buf__add(text, symbols->unread.data, symbols->unread.len);
	file__read_fd(symbols->fd, text);
	return text->err;
}
