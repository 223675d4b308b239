// SPDX-License-Identifier: GPL-2.0-only
/*
 * forge FILE: makes a recording from lines on stdin. Numbers are hexadecimal, and pid ffffffff is
 * the kernel. The last field is the rest of the line.
 *
 *   pipe | big-endian | zstd | callchains      the form; these come first
 *   perffile | short-header | old-build-ids    likewise, as perf was before 3.4
 *   32-bit-longs | lbr                        likewise
 *   user-stacks REGISTER-MASK                  likewise
 *   feature BIT TEXT                           a header feature that is one string
 *   build-id HEX PATH
 *   note KIND FILE                             one of our own records, holding FILE
 *   comm PID NAME
 *   mmap PID START LEN PGOFF PATH
 *   huge-data PID START LEN PATH               a mapping of huge pages that is not executable
 *   ksymbol ADDR LEN NAME
 *   sample PID IP CALLER...
 *   snapshot PID IP REGISTER... STACK-WORD...  a sample for user-stacks
 *   calls PID IP FROM TO...                    a sample for lbr, innermost call first
 *   sweep PID START LEN STEP                   a sample at every STEP-th address
 *   text-poke PID ADDR LEN                     of made-up bytes
 *   lost-samples COUNT MISC
 *   zeroes TYPE SIZE COUNT                     records with nothing else in them
 */
#include <err.h>
#include <stdio.h>
#include <sys/mman.h>

#include "base/file.h"
#include "tests/support/forge.h"

#define MOST_SWEPT (4 * MiB)

static const char *word(char **line)
{
	return strsep(line, " ") ?: "";
}

static u64 number(char **line)
{
	const char *text = word(line);
	char *end;
	u64 value = strtoull(text, &end, 16);

	if (end == text || *end)
		errx(2, "'%s' is not a number", text);
	return value;
}

static void add_sample(struct forge *forge, u32 pid, u64 ip, char *callers)
{
	u64 chain[256] = { ip >> 63 ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER, ip };
	size_t nr = 2;

	while (callers && nr < ARRAY_SIZE(chain))
		chain[nr++] = number(&callers);
	forge__sample(forge,
		      (struct forged_sample){ .pid = pid, .ip = ip, .chain = { chain, nr } });
}

static void add_snapshot(struct forge *forge, u32 pid, u64 ip, char *rest)
{
	size_t nr_regs = __builtin_popcountll(forge->events.items[0].sample_regs_user), nr = 0;
	struct forged_sample sample = { .pid = pid, .ip = ip };
	u64 words[256];

	while (nr < nr_regs || (rest && nr < ARRAY_SIZE(words)))
		words[nr++] = number(&rest);
	sample.regs = (struct forged_words){ words, nr_regs };
	sample.stack = (struct forged_words){ words + nr_regs, nr - nr_regs };
	forge__sample(forge, sample);
}

static void add_calls(struct forge *forge, u32 pid, u64 ip, char *rest)
{
	u64 branches[3 * 32] = {};
	size_t nr = 0;

	for (; rest && nr < ARRAY_SIZE(branches); nr += 3) {
		branches[nr] = number(&rest);
		branches[nr + 1] = number(&rest);
	}
	forge__sample(forge, (struct forged_sample){ .pid = pid,
						     .ip = ip,
						     .chain = WORDS(PERF_CONTEXT_USER, ip),
						     .branches = { branches, nr } });
}

static void ask_for_calls(struct perf_event_attr *attr)
{
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK;
	attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK;
}

static void ask_for_stacks(struct perf_event_attr *attr, u64 registers)
{
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user = registers;
	attr->sample_stack_user = 8192;
}

static void use_old_magic(struct forge *forge)
{
	forge->form.has_old_magic = true;
	forge->form.attr_size = PERF_ATTR_SIZE_VER0;
	forge->events.items[0].sample_type &= ~PERF_SAMPLE_IDENTIFIER;
}

static void add_note(struct forge *forge, u16 kind, const char *path)
{
	struct buf bytes __autobuf = {};

	if (file__read(path, &bytes))
		err(2, "%s", path);
	forge__note(forge, kind, bytes.data, bytes.len);
}

static void add_zeroes(struct forge *forge, u32 type, u64 size, u64 count)
{
	while (count--) {
		forge__begin(forge, type, 0);
		buf__fill(&forge->records, 0, size - RECORD_HEADER_SIZE);
		forge__end(forge);
	}
}

static void add_huge_data(struct forge *forge, u32 pid, u64 start, u64 len, const char *path)
{
	forge__begin(forge, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER);
	forge__u32(forge, pid);
	forge__u32(forge, pid);
	forge__u64(forge, start);
	forge__u64(forge, len);
	buf__fill(&forge->records, 0, 4 * sizeof(u64)); /* the offset, device and inode */
	forge__u32(forge, PROT_READ);
	forge__u32(forge, MAP_PRIVATE | MAP_HUGETLB);
	forge__string(forge, path);
	forge__sample_id(forge, pid);
	forge__end(forge);
}

static void add_text_poke(struct forge *forge, u32 pid, u64 addr, u16 len)
{
	forge__begin(forge, PERF_RECORD_TEXT_POKE, PERF_RECORD_MISC_KERNEL);
	forge__u64(forge, addr);
	forge__u16(forge, len);
	forge__u16(forge, len);
	for (size_t i = 2 * sizeof(len); i < round_up(2 * (sizeof(len) + len), sizeof(u64)); i++)
		forge__number(forge, i, 1);
	forge__sample_id(forge, pid);
	forge__end(forge);
}

static void add_lost_samples(struct forge *forge, u64 count, u16 misc)
{
	forge__begin(forge, PERF_RECORD_LOST_SAMPLES, misc);
	forge__u64(forge, count);
	forge__sample_id(forge, 0);
	forge__end(forge);
}

static bool set_form(struct forge *forge, const char *verb)
{
	if (streq(verb, "pipe"))
		forge->form.is_pipe = true;
	else if (streq(verb, "big-endian"))
		forge->form.is_big_endian = true;
	else if (streq(verb, "zstd"))
		forge->form = (struct forge_form){ forge->form.is_big_endian, forge->form.is_pipe,
						   .packing = RECORD_COMPRESSED, 60 * KiB };
	else if (streq(verb, "perffile"))
		use_old_magic(forge);
	else if (streq(verb, "short-header"))
		forge->form.has_short_header = true;
	else if (streq(verb, "old-build-ids"))
		forge->form.has_old_build_ids = true;
	else if (streq(verb, "32-bit-longs"))
		forge->form.has_32_bit_longs = true;
	else if (streq(verb, "callchains"))
		forge->events.items[0].sample_type |= PERF_SAMPLE_CALLCHAIN;
	else if (streq(verb, "lbr"))
		ask_for_calls(forge->events.items);
	else
		return false;
	return true;
}

static void take_numbers(char **line, u64 *numbers, int nr)
{
	for (int i = 0; i < nr; i++)
		numbers[i] = number(line);
}

static void obey(struct forge *forge, char *line)
{
	const char *verb = word(&line);
	u64 n[4];

	if (streq(verb, "feature")) {
		take_numbers(&line, n, 1);
		forge__string_feature(forge, n[0] % FEATURE_BITS, line ?: "");
	} else if (streq(verb, "build-id")) {
		const char *hex = word(&line);

		forge__build_id(forge, line ?: "", hex);
	} else if (streq(verb, "note")) {
		take_numbers(&line, n, 1);
		add_note(forge, n[0], line ?: "");
	} else if (streq(verb, "comm")) {
		take_numbers(&line, n, 1);
		forge__comm(forge, n[0], line ?: "");
	} else if (streq(verb, "mmap")) {
		take_numbers(&line, n, 4);
		forge__mmap(forge, n[0], n[1], n[2], n[3], line ?: "");
	} else if (streq(verb, "huge-data")) {
		take_numbers(&line, n, 3);
		add_huge_data(forge, n[0], n[1], n[2], line ?: "");
	} else if (streq(verb, "ksymbol")) {
		take_numbers(&line, n, 2);
		forge__ksymbol(forge, n[0], n[1], 0, line ?: "");
	} else if (streq(verb, "sample")) {
		take_numbers(&line, n, 2);
		add_sample(forge, n[0], n[1], line);
	} else if (streq(verb, "user-stacks")) {
		ask_for_stacks(&forge->events.items[0], number(&line));
	} else if (streq(verb, "snapshot")) {
		take_numbers(&line, n, 2);
		add_snapshot(forge, n[0], n[1], line);
	} else if (streq(verb, "calls")) {
		take_numbers(&line, n, 2);
		add_calls(forge, n[0], n[1], line);
	} else if (streq(verb, "sweep")) {
		take_numbers(&line, n, 4);
		if (!n[3] || n[2] / n[3] > MOST_SWEPT)
			errx(2, "a sweep of more than %llu samples", MOST_SWEPT);
		for (u64 at = 0; at < n[2]; at += n[3])
			add_sample(forge, n[0], n[1] + at, NULL);
	} else if (streq(verb, "text-poke")) {
		take_numbers(&line, n, 3);
		add_text_poke(forge, n[0], n[1], n[2]);
	} else if (streq(verb, "lost-samples")) {
		take_numbers(&line, n, 2);
		add_lost_samples(forge, n[0], n[1]);
	} else if (streq(verb, "zeroes")) {
		take_numbers(&line, n, 3);
		add_zeroes(forge, n[0], n[1], n[2]);
	} else if (*verb && !set_form(forge, verb)) {
		errx(2, "'%s' is not a command", verb);
	}
}

int main(int argc, char **argv)
{
	struct forge forge __autoforge = {};
	char *line __autofree = NULL;
	size_t room = 0;

	if (argc != 2)
		errx(2, "usage: forge FILE <commands");

	forge__event(&forge, forged_attr(0));
	while (getline(&line, &room, stdin) > 0) {
		line[strcspn(line, "\n")] = '\0';
		obey(&forge, line + strspn(line, " \t"));
	}
	forge__save(&forge, argv[1]);
	return 0;
}
