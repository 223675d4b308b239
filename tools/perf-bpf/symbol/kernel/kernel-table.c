// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/kernel/kernel-table.h"

#include <fcntl.h>
#include <iconv.h>
#include <zlib.h>
#include <zstd.h>

#include "base/file.h"
#include "base/log.h"
#include "symbol/elf/elf-symbols.h"
#include "symbol/kernel/kallsyms.h"

#define CHUNK_SIZE (256 * KiB)
#define SMALLEST_PAGE (4 * KiB)

/* Beyond this, a name is not looked for among those seen before. Real kernels have far fewer. */
#define MAX_MODULES 4096

void kernel_table__deinit(struct kernel_table *table)
{
	symtab__deinit(&table->symtab);
	array__deinit(&table->modules);
	array__deinit(&table->aliases);
	buf__deinit(&table->text);
	elf_file__close(&table->vmlinux);
}

static const char *terminate(struct kernel_table *table, const char *text, size_t len)
{
	table->text.data[text - table->text.data + len] = '\0';
	return text;
}

/* Returns the number for the entry's symbol, 0 if there is no room for it, or -ENOMEM. */
static int module_of(struct kernel_table *table, const struct kallsyms_entry *entry)
{
	struct kernel_module module = { .base = U64_MAX };

	for (size_t i = table->modules.nr; i; i--) {
		if (kallsyms_entry__in(entry, table->modules.items[i - 1].name))
			return i;
	}
	if (table->modules.nr == MAX_MODULES)
		return 0;

	module.name = terminate(table, entry->module, entry->module_len);
	return array__push(&table->modules, module) ?: (int)table->modules.nr;
}

static int add_entry(struct kernel_table *table, const struct kallsyms_entry *entry)
{
	struct symbol symbol = { .start = entry->addr, .end = entry->addr };
	char type = entry->type | 0x20;

	if ((type != 't' && type != 'w' && type != 'd' && type != 'b') || entry->name[0] == '$')
		return 0;

	if (entry->module_len) {
		int module = module_of(table, entry);

		if (module <= 0)
			return module;
		symbol.module = module;
		if (kallsyms_entry__is_code(entry) &&
		    entry->addr < table->modules.items[module - 1].base)
			table->modules.items[module - 1].base = entry->addr;
	}
	symbol.is_variable = !kallsyms_entry__is_code(entry);
	symbol.name = terminate(table, entry->name, entry->name_len);
	return symtab__add(&table->symtab, symbol);
}

/*
 * Symbols such as _text, which a recording uses to locate the kernel, often share an address with
 * another. Keep them findable by name.
 */
static int keep_aliases(struct kernel_table *table)
{
	const struct symbol *symbols = table->symtab.symbols.items;
	size_t nr = table->symtab.symbols.nr;

	for (size_t i = 0; i < nr; i++) {
		bool is_shared = (i && symbols[i - 1].start == symbols[i].start) ||
				 (i + 1 < nr && symbols[i + 1].start == symbols[i].start);

		if (is_shared && !symbols[i].module && array__push(&table->aliases, symbols[i]))
			return -ENOMEM;
	}
	return 0;
}

static int finish(struct kernel_table *table)
{
	int err = symtab__sort(&table->symtab) ?: keep_aliases(table);

	if (err)
		return err;
	symtab__finish(&table->symtab, false);
	return table->symtab.symbols.nr ? 0 : -ENODATA;
}

static int parse_text(struct kernel_table *table)
{
	struct cursor in = kallsyms__begin(table->text.data, table->text.len);
	struct kallsyms_entry entry;
	bool has_entries = false, has_addresses = false;

	while (kallsyms__next(&in, &entry)) {
		has_entries = true;
		has_addresses |= entry.addr != 0;
		if (entry.addr && add_entry(table, &entry))
			return -ENOMEM;
	}
	if (!has_addresses)
		return has_entries ? -EADDRNOTAVAIL : -ENOMSG;
	return finish(table);
}

static int make_room(struct buf *text)
{
	if (text->len > KALLSYMS_MAX_SIZE)
		return -EFBIG;
	return buf__make_room(text, CHUNK_SIZE) ? 0 : text->err;
}

static int read_gzipped(gzFile in, struct buf *text)
{
	int len, problem;

	do {
		int err = make_room(text);

		if (err)
			return err;
		len = gzread(in, text->data + text->len, CHUNK_SIZE);
		text->len += max(len, 0);
	} while (len > 0);

	gzerror(in, &problem);
	if (problem == Z_ERRNO)
		return last_error();
	return problem == Z_OK ? 0 : -EBADMSG;
}

/* What a redirection writes in Windows PowerShell. It starts with a byte order mark. */
static int decode_utf16(struct buf *text)
{
	size_t in_left = text->len, out_left = text->len / 2 * 3, done;
	struct buf utf8 __autobuf = {};
	char *in = text->data, *out;
	iconv_t converter;

	if (in_left < 2 || (memcmp(in, "\xff\xfe", 2) && memcmp(in, "\xfe\xff", 2)))
		return 0;
	if (!buf__make_room(&utf8, out_left))
		return utf8.err;

	converter = iconv_open("UTF-8", "UTF-16");
	if ((intptr_t)converter == -1)
		return last_error();
	out = utf8.data;
	done = iconv(converter, &in, &in_left, &out, &out_left);
	iconv_close(converter);
	if (done == (size_t)-1)
		return -EILSEQ;

	text->len = 0;
	buf__add(text, utf8.data, out - utf8.data);
	buf__string(text);
	return text->err;
}

/* Lines may end in CR alone. CRLF becomes an empty line, which is skipped. */
static void replace_carriage_returns(struct buf *text)
{
	char *end = text->data + text->len;

	for (char *at = text->data; (at = memchr(at, '\r', end - at));)
		*at = '\n';
}

int kernel_table__read_kallsyms(struct kernel_table *table, int fd)
{
	int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0), err;
	gzFile in = gzdopen(copy, "r");

	if (!in) {
		err = last_error();
		close_fd(&copy);
		return err;
	}
	gzbuffer(in, CHUNK_SIZE / 4);
	err = read_gzipped(in, &table->text);
	gzclose_r(in);
	err = err ?: decode_utf16(&table->text);
	if (err)
		return err;
	replace_carriage_returns(&table->text);
	return parse_text(table);
}

/* BPF code comes last, is named by other means, and takes the kernel quadratic time to list. */
int kernel_table__read_running(struct kernel_table *table)
{
	int fd __autoclose = file__open_regular("/proc/kallsyms");
	struct buf *text = &table->text;
	ssize_t len;

	if (fd < 0)
		return fd;
	do {
		int err = make_room(text);

		len = err ?: read(fd, text->data + text->len, CHUNK_SIZE);
		if (len < 0)
			return err ?: last_error();
		text->len += len;
	} while (len && !ends_with(buf__string(text) + text->len - len, "[bpf]\n"));
	return parse_text(table);
}

static int read_frames(ZSTD_DCtx *context, ZSTD_inBuffer *in, struct buf *text)
{
	ZSTD_outBuffer out;

	do {
		int err = make_room(text);

		if (err)
			return err;
		out = (ZSTD_outBuffer){ text->data + text->len, CHUNK_SIZE };
		if (ZSTD_isError(ZSTD_decompressStream(context, &out, in)))
			return -EBADMSG;
		text->len += out.pos;
	} while (in->pos < in->size || out.pos == out.size);
	return 0;
}

int kernel_table__read_zstd(struct kernel_table *table, const void *frames, size_t size)
{
	ZSTD_DCtx *context = ZSTD_createDCtx();
	ZSTD_inBuffer in = { frames, size };
	int err = context ? read_frames(context, &in, &table->text) : -ENOMEM;

	ZSTD_freeDCtx(context);
	return err ?: parse_text(table);
}

int kernel_table__read_vmlinux(struct kernel_table *table)
{
	return symtab__add_vmlinux(&table->symtab, &table->vmlinux) ?: finish(table);
}

u64 kernel_table__address(const struct kernel_table *table, const char *name)
{
	const struct symbol *symbol;

	array__for_each(alias, &table->aliases) {
		if (streq(alias->name, name))
			return alias->start;
	}
	symbol = symtab__find_name(&table->symtab, name);
	return symbol ? symbol->start : 0;
}

/* From the start of the code, so that it is the same in every boot. 0 if unknown. */
static u64 offset_of(const struct kernel_table *table, const char *name)
{
	u64 start = kernel_table__address(table, "_stext");
	u64 addr = kernel_table__address(table, name);

	return start && addr ? addr - start : 0;
}

/*
 * Because of padding, two builds can have the same _etext. So also compare the scheduler's offset,
 * which nearly any change moves.
 */
bool kernel_table__differs(const struct kernel_table *a, const struct kernel_table *b)
{
	u64 in_a = offset_of(a, "schedule"), in_b = offset_of(b, "schedule");

	return in_a && in_b && in_a != in_b;
}

bool kernel_table__kaslr(const struct kernel_table *table, const struct dso *kernel, u64 *shift)
{
	u64 ref_addr;

	*shift = 0;
	if (!kernel->ref_symbol || !*kernel->ref_symbol)
		return true;

	ref_addr = kernel_table__address(table, kernel->ref_symbol);
	if (ref_addr)
		*shift = ref_addr - kernel->ref_addr;
	return ref_addr;
}

static bool is_named(const struct dso *module, const char *name)
{
	size_t len = strlen(name);

	return module->name[0] == '[' && !strncmp(module->name + 1, name, len) &&
	       streq(module->name + 1 + len, "]");
}

u32 kernel_table__module(const struct kernel_table *table, const struct dso *module, u64 *shift)
{
	for (size_t i = 0; i < table->modules.nr; i++) {
		u64 base = table->modules.items[i].base;

		if (!is_named(module, table->modules.items[i].name))
			continue;

		/*
		 * If the module is not at its recorded address, it has been reloaded, at the start
		 * of a page.
		 */
		*shift = 0;
		if (base - module->start >= module->len)
			*shift = base / SMALLEST_PAGE * SMALLEST_PAGE - module->start;
		return i + 1;
	}
	return 0;
}
