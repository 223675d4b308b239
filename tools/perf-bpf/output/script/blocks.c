// SPDX-License-Identifier: GPL-2.0-only
#include "output/script/blocks.h"

#include "format/branch.h"

#define INSN_WIDTH 30

/* A longer block means that a branch is missing, as when the hardware filters by privilege. */
#define MAX_BLOCK_SIZE (16 * KiB)

/* How far to follow the code when the sample is before the last target. */
#define GUESSED_BLOCK_SIZE 128

struct walk {
	struct script_printer *printer;
	u64 fields;
	u32 tid;
	const char *symbol; /* that was last printed */
	u64 cycles;
	int err;

	/* Where it is. */
	struct address address;
	const struct sampled_insn *insn;
};

/* False if the instruction at @ip is not to be had. */
static bool go_to(struct walk *walk, u64 ip)
{
	walk->address = resolver__code(walk->printer->resolver, ip);
	walk->insn = sampled_code__insn(&walk->printer->code, &walk->address);
	if (!walk->insn)
		walk->err = -ENOMEM;
	return !walk->err && walk->insn->size;
}

static void print_srcline(struct walk *walk, const char *before)
{
	const struct frame_text *text = frame_texts__get(&walk->printer->texts, &walk->address,
							 SHOW_SRCLINE | FRAME_IS_ALONE);
	const size_t indent = strlen("\n  ");

	if (!text) {
		walk->err = -ENOMEM;
	} else if (text->len > indent) {
		buf__puts(&walk->printer->out, before);
		buf__add(&walk->printer->out, text->text + indent, text->len - indent - 1);
	}
}

static void print_symbol(struct walk *walk)
{
	struct buf *out = &walk->printer->out;

	if (!walk->insn->symbol || walk->insn->symbol == walk->symbol)
		return;
	walk->symbol = walk->insn->symbol;

	buf__putc(out, '\t');
	buf__text(out, walk->symbol);
	if (walk->insn->offset)
		buf__printf(out, "+%llu", walk->insn->offset);
	buf__putc(out, ':');
	if (walk->fields & SHOW_SRCLINE)
		print_srcline(walk, "\t");
	buf__putc(out, '\n');
}

/* Returns the width of the instruction's own text. */
static size_t begin_line(struct walk *walk)
{
	struct buf *out = &walk->printer->out;
	size_t start;

	print_symbol(walk);
	buf__printf(out, "\t%016llx\t", walk->address.ip);
	start = out->len;
	buf__puts(out, walk->fields & SHOW_BRSTACKDISASM ? walk->insn->text : "insn: ");
	for (int i = 0; !(walk->fields & SHOW_BRSTACKDISASM) && i < walk->insn->size; i++) {
		buf__hex(out, walk->insn->bytes[i], 2, '0');
		buf__putc(out, ' ');
	}
	return out->len - start;
}

static void end_line(struct walk *walk)
{
	struct script_printer *printer = walk->printer;

	buf__putc(&printer->out, '\n');
	if (!walk->err && (walk->fields & SHOW_SRCCODE))
		walk->err = sampled_code__print_source(&printer->code, &walk->address, walk->tid,
						       &printer->out);
}

static void print_insn(struct walk *walk)
{
	begin_line(walk);
	if (walk->fields & SHOW_BRSTACKINSNLEN)
		buf__printf(&walk->printer->out, "\tilen: %u", walk->insn->size);
	end_line(walk);
}

/* @nr_insns is that of the block which it ends, or 0 if that is unknown. */
static void print_branch(struct walk *walk, struct branch_flags flags, u32 nr_insns)
{
	struct buf *out = &walk->printer->out;

	buf__fill(out, ' ', INSN_WIDTH - (s64)begin_line(walk));
	buf__putc(out, '\t');
	if (walk->fields & SHOW_BRSTACKINSNLEN)
		buf__printf(out, "ilen: %u\t", walk->insn->size);
	if (walk->fields & SHOW_SRCLINE) {
		print_srcline(walk, " srcline: ");
		buf__putc(out, '\t');
	}

	buf__printf(out, "#%s%s%s%s", flags.is_predicted ? " PRED" : "",
		    flags.is_mispredicted ? " MISPRED" : "", flags.is_in_transaction ? " INTX" : "",
		    flags.is_abort ? " ABORT" : "");
	walk->cycles += flags.cycles;
	if (flags.cycles)
		buf__printf(out, " %u cycles [%llu]", flags.cycles, walk->cycles);
	if (flags.cycles && nr_insns)
		buf__printf(out, " %.2f IPC", (double)nr_insns / flags.cycles);
	end_line(walk);
}

static void print_block(struct walk *walk, u64 ip, u64 end, struct branch_flags flags)
{
	u32 nr_insns = 1;

	if (end - ip > MAX_BLOCK_SIZE || !go_to(walk, ip))
		return;
	for (; ip < end && go_to(walk, ip); ip += walk->insn->size, nr_insns++)
		print_insn(walk);

	if (ip == end && go_to(walk, ip))
		print_branch(walk, flags, nr_insns);
	else
		buf__puts(&walk->printer->out, "\tmismatch of LBR data and executable\n");
}

/* The last branches before a sample may not have been recorded yet. */
static void print_last_block(struct walk *walk, u64 ip, u64 sampled)
{
	u64 size = sampled < ip ? GUESSED_BLOCK_SIZE : sampled - ip;

	if (size > MAX_BLOCK_SIZE || !go_to(walk, ip)) {
		ip = sampled;
		size = 0;
	}
	for (u64 at = 0; at <= size && go_to(walk, ip + at); at += walk->insn->size) {
		print_insn(walk);
		if (walk->insn->always_branches && ip + at != sampled) {
			buf__puts(&walk->printer->out, "\t... not reaching sample ...\n");
			return;
		}
	}
}

struct branch {
	u64 from, to;
	struct branch_flags flags;
};

static struct branch branch_at(struct words branches, u32 index, bool is_big_endian)
{
	size_t first = (size_t)index * WORDS_PER_BRANCH;

	return (struct branch){ words__at(branches, first), words__at(branches, first + 1),
				branch_flags__of(words__at(branches, first + 2), is_big_endian) };
}

int script_printer__blocks(struct script_printer *printer, u64 fields, const struct sample *sample,
			   struct words branches)
{
	bool is_big_endian = perf_env__is_big_endian(&printer->recording->session.env);
	u32 nr_blocks = min(branches.nr / WORDS_PER_BRANCH - 1,
			    printer->opts->max_blocks ?: U32_MAX);
	struct branch last = branch_at(branches, nr_blocks, is_big_endian);
	struct walk walk = { printer, fields, sample->tid };

	buf__putc(&printer->out, '\n');
	if (go_to(&walk, last.from))
		print_branch(&walk, last.flags, 0);
	while (nr_blocks--) {
		struct branch next = branch_at(branches, nr_blocks, is_big_endian);

		print_block(&walk, last.to, next.from, next.flags);
		last = next;
	}

	/* If the sample is on the branch, its target has yet to run. */
	if (last.from != sample->ip && !last.flags.is_abort)
		print_last_block(&walk, last.to, sample->ip);
	return walk.err;
}
