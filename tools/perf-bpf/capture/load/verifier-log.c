// SPDX-License-Identifier: GPL-2.0-only
#include "capture/load/verifier-log.h"

#include <bpf/bpf.h>
#include <ctype.h>
#include <sys/mman.h>

#include "base/file.h"

/* A multiple of every page size, and longer than any line. The kernel goes back by at most a line. */
#define STEP (64 * KiB)
#define LEAST_SIZE (16 * STEP)

/* Since Linux 6.4, a full log keeps its end unless we ask for its start, which libbpf 1.1 does not let us. */
#define LOG_KEEP_START 8

/* The verifier's own limit on a program's size. */
#define MAX_SLOTS 1000000
#define MAX_LAST_WORDS (4 * KiB)

static bool can_keep_start(void)
{
	const struct bpf_insn insns[] = { { BPF_ALU64 | BPF_MOV }, { BPF_JMP | BPF_EXIT } };
	char text[KiB];
	LIBBPF_OPTS(bpf_prog_load_opts, opts, .log_level = LOG_STATISTICS | LOG_KEEP_START,
		    .log_size = sizeof(text), .log_buf = text);
	int fd __autoclose = bpf_prog_load(BPF_PROG_TYPE_SOCKET_FILTER, NULL, "GPL", insns,
					   ARRAY_SIZE(insns), &opts);

	return fd >= 0;
}

int verifier_log__open(struct verifier_log *log, size_t size)
{
	char *start = MAP_FAILED;

	*log = (struct verifier_log){ .dropped_at = STEP };
	for (; start == MAP_FAILED && size >= LEAST_SIZE; size /= 2) {
		start = mmap(NULL, size, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
		log->size = size - STEP;
	}
	if (start == MAP_FAILED)
		return -ENOMEM;

	/* libbpf looks just before a log that is empty. Huge pages could not be given back in steps. */
	madvise(start, log->size + STEP, MADV_NOHUGEPAGE);
	log->text = start + STEP;
	log->level = LOG_EVERY_INSN | (can_keep_start() ? LOG_KEEP_START : 0);
	return 0;
}

void verifier_log__close(struct verifier_log *log)
{
	if (log->text)
		munmap(log->text - STEP, log->size + STEP);
	array__deinit(&log->visits);
	buf__deinit(&log->last_words);
	*log = (struct verifier_log){};
}

static void count_visit(struct verifier_log *log, u32 slot)
{
	while (!log->err && log->visits.nr <= slot)
		log->err = array__push(&log->visits, 0);
	if (log->err)
		return;
	log->visits.items[slot]++;
	log->nr_visits++;
	log->last_slot = slot;
	log->last_words.len = 0;
}

/*
 * The verifier counts a visit also when it then finds that it has been there with a like state.
 *
 *	12: (b7) r0 = 0			an instruction
 *	12: <invalid CO-RE relocation>	one that libbpf has put in plain words
 *	12: safe			such a visit
 *	from 7 to 12: safe		the same, after a jump
 *	0: R1=ctx() R10=fp0		a state; the first ends the passes that only list the code
 */
static void read_line(struct verifier_log *log, const char *line, size_t len)
{
	const char *number = line, *to;
	unsigned long slot;
	char *rest;

	to = starts_with(line, "from ") ? memmem(line, min(len, 32), " to ", 4) : NULL;
	if (to)
		number = to + strlen(" to ");
	if (!isdigit((u8)*number)) {
		if (log->last_words.len < MAX_LAST_WORDS && *line != ';')
			buf__add(&log->last_words, line, len + 1);
		return;
	}

	slot = strtoul(number, &rest, 10);
	if (starts_with(rest, " (speculative execution)"))
		rest += strlen(" (speculative execution)");
	if (slot >= MAX_SLOTS || *rest != ':')
		return;

	if (starts_with(rest, ": safe") ||
	    (number == line && (starts_with(rest, ": (") || starts_with(rest, ": <")))) {
		if (log->has_begun)
			count_visit(log, slot);
	} else if (starts_with(rest, ": R")) {
		log->has_begun = true;
	}
}

/* Reads the whole lines before @end. */
static void read_lines(struct verifier_log *log, size_t end)
{
	const char *newline;

	while ((newline = memchr(log->text + log->read_at, '\n', end - log->read_at))) {
		read_line(log, log->text + log->read_at, newline - (log->text + log->read_at));
		log->read_at = newline + 1 - log->text;
	}
}

/* The first step stays, since libbpf and our caller look there to see whether there is a log. */
bool verifier_log__follow(struct verifier_log *log)
{
	size_t end = log->dropped_at + 2 * STEP;

	if (end + STEP >= log->size || !__atomic_load_n(&log->text[end + STEP], __ATOMIC_ACQUIRE))
		return false;
	read_lines(log, end);
	log->read_at = max(log->read_at, log->dropped_at + STEP);
	madvise(log->text + log->dropped_at, STEP, MADV_DONTNEED);
	log->dropped_at += STEP;
	return true;
}

int verifier_log__finish(struct verifier_log *log)
{
	size_t end;

	while (verifier_log__follow(log))
		;
	end = log->read_at + strnlen(log->text + log->read_at, log->size - log->read_at);
	log->is_cut = end + 1 >= log->size;
	read_lines(log, end);
	return log->err ?: log->last_words.err;
}
