// SPDX-License-Identifier: GPL-2.0-only
#include "output/script/branches.h"

#include "format/branch.h"

#define TYPE_IS_EXTENDED 15

static void print_flags(u64 word, bool is_big_endian, bool is_newer, struct buf *out)
{
	static const char *const types[] = {
		"",	  "COND",      "UNCOND",   "IND",  "CALL", "IND_CALL", "RET",	"SYSCALL",
		"SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",  "SERROR",   "NO_TX",
	};
	static const char *const extended_types[16] = {
		"FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1",
		"ARCH_2",     "ARCH_3",	    "ARCH_4",	  "ARCH_5",
	};
	static const char *const speculation[] = { "-", "SPEC_WRONG_PATH", "NON_SPEC_CORRECT_PATH",
						   "SPEC_CORRECT_PATH" };
	u32 type = branch_bits(word, is_big_endian, 20, 4);
	struct branch_flags flags = branch_flags__of(word, is_big_endian);
	char prediction = flags.is_predicted ? 'P' : flags.is_mispredicted ? 'M' : '-';
	const char marks[] = { '/', prediction,
			       '/', flags.is_in_transaction ? 'X' : '-',
			       '/', flags.is_abort ? 'A' : '-',
			       '/' };

	buf__add(out, marks, sizeof(marks));
	buf__decimal(out, flags.cycles, 0, ' ');
	buf__putc(out, '/');
	if (type == TYPE_IS_EXTENDED)
		buf__puts(out, extended_types[branch_bits(word, is_big_endian, 26, 4)] ?: "");
	else
		buf__puts(out, types[type]);
	if (is_newer) {
		buf__putc(out, '/');
		buf__puts(out, speculation[branch_bits(word, is_big_endian, 24, 2)]);
	}
	buf__putc(out, ' ');
}

static int print_name(struct script_printer *printer, const struct address *address, u64 fields,
		      bool with_space)
{
	const struct frame_text *text = frame_texts__get(&printer->texts, address,
							 fields | FRAME_IS_ALONE);

	if (!text)
		return -ENOMEM;
	buf__add(&printer->out, text->text + !with_space, text->len - 1 - !with_space);
	return 0;
}

/* A place in a file is an offset already, and its dso starts at 0. */
static u64 offset_of(struct code_addr at)
{
	return at.addr - (at.dso ? at.dso->start : 0);
}

static int print_end(struct script_printer *printer, const struct event_format *format, u64 ip)
{
	struct address address = resolver__code(printer->resolver, ip);
	u64 fields = format->fields;
	int err = 0;

	if (fields & SHOW_BRSTACKSYM) {
		err = print_name(printer, &address, SHOW_SYM | SHOW_SYMOFF, false);
	} else {
		buf__puts(&printer->out, "0x");
		buf__hex(&printer->out, fields & SHOW_BRSTACK ? ip : offset_of(address.at), 0, ' ');
	}
	if (err || !(fields & SHOW_DSO))
		return err;
	return print_name(printer, &address, fields & (SHOW_DSO | SHOW_DSOFF), format->is_newer);
}

int script_printer__branches(struct script_printer *printer, const struct event_format *format,
			     struct words branches)
{
	bool is_big_endian = perf_env__is_big_endian(&printer->recording->session.env);
	struct buf *out = &printer->out;

	for (u32 i = 0; i < branches.nr; i += WORDS_PER_BRANCH) {
		if (!(format->fields & SHOW_BRSTACKSYM))
			buf__putc(out, ' ');
		if (print_end(printer, format, words__at(branches, i)))
			return -ENOMEM;
		buf__putc(out, '/');
		if (print_end(printer, format, words__at(branches, i + 1)))
			return -ENOMEM;
		print_flags(words__at(branches, i + 2), is_big_endian, format->is_newer, out);
	}
	return 0;
}
