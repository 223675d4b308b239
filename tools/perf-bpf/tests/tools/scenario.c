// SPDX-License-Identifier: GPL-2.0-only
/*
 * scenario FILE sched|mem [pipe|big-endian|zstd]: makes the recordings that a real machine gives
 * only by chance. Each line on stdin is "MICROSECONDS CPU VERB ARGUMENT...", with a verb of the
 * table below. The tracepoints have layouts and state letters that no current kernel has.
 */
#include <err.h>
#include <stdio.h>

#include "tests/support/forge.h"

#define MAX_ARGS 6
#define PAGE 4096
#define STATES "SDTtZX"

enum tracepoint {
	SWITCH,
	WAKING,
	RUNTIME,
	MIGRATE,
	NR_TRACEPOINTS
};

/* Every payload has a value at 8, two numbers at 16 and 20, and their names at 24 and 40. */
#define PAYLOAD_SIZE 60
#define COMM_SIZE 16

/* clang-format off */
#define FIELD(declaration, offset, size) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:0;\n"
#define TARGET "" FIELD("pid_t pid", 16, 4) FIELD("char comm[16]", 24, 16)
#define PAGE_HEADER "" FIELD("u64 timestamp", 0, 8) FIELD("local_t commit", 8, 8) \
		    FIELD("int overwrite", 8, 1) FIELD("char data", 16, 4080)
#define PRINT_TARGET "\nprint fmt: \"pid=%d\", REC->pid\n"

static const struct {
	const char *name, *fields;
} tracepoints[NR_TRACEPOINTS] = {
	{ "sched_switch",
	  FIELD("long prev_state", 8, 8)
	  FIELD("pid_t next_pid", 16, 4) FIELD("pid_t prev_pid", 20, 4)
	  FIELD("char next_comm[16]", 24, 16) FIELD("char prev_comm[16]", 40, 16)
	  "\nprint fmt: \"prev_state=%s\", REC->prev_state ? __print_flags(REC->prev_state, \"|\", "
	  "{ 1, \"S\"} , { 2, \"D\" }, { 4, \"T\" }, { 8, \"t\" }, { 16, \"Z\" }, { 32, \"X\" }) : \"R\"\n" },
	{ "sched_waking", TARGET PRINT_TARGET },
	{ "sched_stat_runtime", FIELD("u64 runtime", 8, 8) TARGET PRINT_TARGET },
	{ "sched_migrate_task", FIELD("long orig_cpu", 8, 8) FIELD("int dest_cpu", 20, 4) TARGET PRINT_TARGET },
};
/* clang-format on */

struct line {
	struct forge *forge;
	u32 tid_offset; /* of the recorder's pid namespace; it lasts from line to line */
	u64 time;
	u32 cpu;
	const char *words[MAX_ARGS];
	u64 n[MAX_ARGS];
};

static void add_thread_and_time(const struct line *line, u32 tid)
{
	tid = tid > line->tid_offset ? tid - line->tid_offset : 0;
	forge__u32(line->forge, tid);
	forge__u32(line->forge, tid);
	forge__u64(line->forge, line->time);
}

static void add_cpu(const struct line *line)
{
	forge__u32(line->forge, line->cpu);
	forge__u32(line->forge, 0);
}

static void begin_sample(const struct line *line, u32 event, u32 tid, u64 ip)
{
	forge__begin(line->forge, PERF_RECORD_SAMPLE,
		     ip >> 63 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
	forge__u64(line->forge, forge__id(event));
	forge__u64(line->forge, ip);
	add_thread_and_time(line, tid);
}

static void add_tracepoint(const struct line *line, enum tracepoint event, u32 current, u64 value,
			   u32 first, u32 second)
{
	struct forge *forge = line->forge;
	char names[PAYLOAD_SIZE - 24] = "";

	snprintf(names, COMM_SIZE, "task%u", first);
	snprintf(names + COMM_SIZE, COMM_SIZE, "task%u", second);

	begin_sample(line, event, current, 0x1000);
	add_cpu(line);
	forge__u32(forge, PAYLOAD_SIZE);
	forge__u16(forge, forge__id(event));
	forge__u16(forge, 0);
	forge__u32(forge, current);
	forge__u64(forge, value);
	forge__u32(forge, first);
	forge__u32(forge, second);
	forge__bytes(forge, names, sizeof(names));
	forge__end(forge);
}

static void add_sideband(const struct line *line, u32 type, u32 tid, struct forged_words words)
{
	forge__begin(line->forge, type, 0);
	for (size_t i = 0; i < words.nr; i++)
		forge__u64(line->forge, words.at[i]);
	add_thread_and_time(line, tid);
	add_cpu(line);
	forge__u64(line->forge, forge__id(0));
	forge__end(line->forge);
}

/* PREVIOUS STATE NEXT */
static void add_switch(struct line *line, const u64 *n)
{
	const char *state = strchr(STATES, line->words[1][0]);

	add_tracepoint(line, SWITCH, n[0], state ? BIT(state - STATES) : 0, n[2], n[0]);
}

/* WAKER TID */
static void add_waking(struct line *line, const u64 *n)
{
	add_tracepoint(line, WAKING, n[0], 0, n[1], 0);
}

/* TID MICROSECONDS */
static void add_runtime(struct line *line, const u64 *n)
{
	add_tracepoint(line, RUNTIME, n[0], n[1] * NSEC_PER_USEC, n[0], 0);
}

/* TID FROM TO */
static void add_migrate(struct line *line, const u64 *n)
{
	add_tracepoint(line, MIGRATE, 0, n[1], n[0], n[2]);
}

/* TID IP ADDRESS WEIGHT DATA_SRC */
static void add_load(struct line *line, const u64 *n)
{
	begin_sample(line, 0, n[0], n[1]);
	forge__u64(line->forge, n[2]);
	add_cpu(line);
	forge__u64(line->forge, n[3]);
	forge__u64(line->forge, n[4]);
	forge__end(line->forge);
}

/* TID */
static void add_arrival(struct line *line, const u64 *n)
{
	add_sideband(line, PERF_RECORD_SWITCH, n[0], (struct forged_words){});
}

/* COUNT */
static void add_lost(struct line *line, const u64 *n)
{
	add_sideband(line, PERF_RECORD_LOST, 0, WORDS(forge__id(0), n[0]));
}

/* COUNT */
static void add_lost_total(struct line *line, const u64 *n)
{
	add_sideband(line, PERF_RECORD_LOST_SAMPLES, 0, WORDS(n[0]));
}

/* TID NAME */
static void add_comm(struct line *line, const u64 *n)
{
	forge__comm(line->forge, n[0], line->words[1]);
}

/* PARENT CHILD */
static void add_fork(struct line *line, const u64 *n)
{
	forge__fork(line->forge, n[1], n[0]);
}

/* TID START PAGES PATH */
static void add_mmap(struct line *line, const u64 *n)
{
	forge__mmap(line->forge, n[0], n[1], n[2] * PAGE, 0, line->words[3]);
}

/* ID START SYMBOL [bare]: bare records have no sample_id, as the first that perf synthesized. */
static void add_prog(struct line *line, const u64 *n)
{
	struct perf_event_attr *attr = &line->forge->events.items[0];

	attr->sample_id_all = !streq(line->words[3], "bare");
	forge__ksymbol(line->forge, n[1], PAGE, 0, line->words[2]);
	forge__prog_load(line->forge, n[0], 0x0123456789abcdef);
	attr->sample_id_all = true;
}

static void add_round(struct line *line, const u64 *n __unused_arg)
{
	forge__round(line->forge);
}

/* OFFSET */
static void set_namespace(struct line *line, const u64 *n)
{
	line->tid_offset = n[0];
}

static const struct {
	const char *name;
	void (*obey)(struct line *line, const u64 *numbers);
} verbs[] = {
	{ "switch", add_switch },   { "waking", add_waking },
	{ "runtime", add_runtime }, { "migrate", add_migrate },
	{ "load", add_load },	    { "arrival", add_arrival },
	{ "lost", add_lost },	    { "lost-total", add_lost_total },
	{ "comm", add_comm },	    { "fork", add_fork },
	{ "mmap", add_mmap },	    { "prog", add_prog },
	{ "round", add_round },	    { "namespace", set_namespace },
};

static const char *next_word(char *text)
{
	return strtok(text, " \t\n") ?: "";
}

static void obey(struct line *line, char *text)
{
	const char *verb;
	size_t known = 0;

	line->time = strtoull(next_word(text), NULL, 10) * NSEC_PER_USEC;
	line->cpu = strtoul(next_word(NULL), NULL, 10);
	line->forge->now = line->time - 1;
	verb = next_word(NULL);
	for (size_t i = 0; i < MAX_ARGS; i++) {
		line->words[i] = next_word(NULL);
		line->n[i] = strtoull(line->words[i], NULL, 0);
	}

	while (known < ARRAY_SIZE(verbs) && !streq(verb, verbs[known].name))
		known++;
	if (known == ARRAY_SIZE(verbs))
		errx(2, "no verb called '%s'", verb);
	verbs[known].obey(line, line->n);
}

static void add_text(struct forge *forge, const char *text)
{
	forge__u64(forge, strlen(text));
	forge__bytes(forge, text, strlen(text));
}

static void add_word(struct forge *forge, const char *word)
{
	forge__bytes(forge, word, strlen(word) + 1);
}

static struct perf_event_attr attr_with(u32 type, u64 config, u64 sample_bits)
{
	struct perf_event_attr attr = forged_attr(sample_bits);

	attr.type = type;
	attr.config = config;
	attr.sample_type &= ~PERF_SAMPLE_PERIOD;
	return attr;
}

static void add_tracepoints(struct forge *forge)
{
	forge__feature(forge, FEATURE_TRACING_DATA);
	add_word(forge, "\027\010Dtracing0.5");
	forge__bytes(forge, (u8[]){ forge->form.is_big_endian, sizeof(u64) }, 2);
	forge__u32(forge, PAGE);
	add_word(forge, "header_page");
	add_text(forge, PAGE_HEADER);
	add_word(forge, "header_event");
	add_text(forge, "");
	forge__u32(forge, 0);
	forge__u32(forge, 1);
	add_word(forge, "sched");
	forge__u32(forge, NR_TRACEPOINTS);

	for (u32 i = 0; i < NR_TRACEPOINTS; i++) {
		char format[2048];

		snprintf(format, sizeof(format), "name: %s\nID: %llu\nformat:\n%s\n%s",
			 tracepoints[i].name, forge__id(i),
			 FIELD("unsigned short common_type", 0, 2) FIELD("int common_pid", 4, 4),
			 tracepoints[i].fields);
		add_text(forge, format);
		forge__event(forge, attr_with(PERF_TYPE_TRACEPOINT, forge__id(i), PERF_SAMPLE_RAW));
	}
	forge__u64(forge, 0);
}

int main(int argc, char **argv)
{
	const char *form = argc > 3 ? argv[3] : "";
	struct forge forge __autoforge = {
		.form = { streq(form, "big-endian"), streq(form, "pipe"),
			  .packing = streq(form, "zstd") ? RECORD_COMPRESSED : 0 },
	};
	struct line line = { &forge };
	char text[512];

	if (argc < 3)
		errx(2, "usage: scenario FILE sched|mem [FORM] <lines");

	if (streq(argv[2], "sched"))
		add_tracepoints(&forge);
	else
		forge__event(&forge, attr_with(PERF_TYPE_RAW, 0x1cd,
					       PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT_STRUCT |
						       PERF_SAMPLE_DATA_SRC));

	while (fgets(text, sizeof(text), stdin))
		obey(&line, text);
	forge__save(&forge, argv[1]);
	return 0;
}
