// SPDX-License-Identifier: GPL-2.0-only
#include "output/script/fields.h"

#include "base/buf.h"
#include "base/log.h"
#include "base/parse.h"

#define WHO_AND_WHEN (SHOW_COMM | SHOW_TID | SHOW_CPU | SHOW_TIME | SHOW_EVENT)
#define WHERE (SHOW_IP | SHOW_SYM | SHOW_SYMOFF | SHOW_DSO)
#define MEMORY                                                                      \
	(SHOW_ADDR | SHOW_DATA_SRC | SHOW_WEIGHT | SHOW_INS_LAT | SHOW_RETIRE_LAT | \
	 SHOW_PHYS_ADDR | SHOW_DATA_PAGE_SIZE | SHOW_CODE_PAGE_SIZE)

static const struct {
	const char *name;
	u64 field;
	u64 needs; /* any of these in sample_type */
	const char *flag; /* of record, which adds them */
} known_fields[] = {
	{ "comm", SHOW_COMM },
	{ "pid", SHOW_PID, PERF_SAMPLE_TID },
	{ "tid", SHOW_TID, PERF_SAMPLE_TID },
	{ "cpu", SHOW_CPU, PERF_SAMPLE_CPU, "-a" },
	{ "misc", SHOW_MISC },
	{ "time", SHOW_TIME, PERF_SAMPLE_TIME },
	{ "period", SHOW_PERIOD },
	{ "event", SHOW_EVENT },
	{ "trace", SHOW_TRACE },
	{ "addr", SHOW_ADDR, PERF_SAMPLE_ADDR, "-d" },
	{ "data_src", SHOW_DATA_SRC, PERF_SAMPLE_DATA_SRC, "-d" },
	{ "weight", SHOW_WEIGHT, PERF_SAMPLE_WEIGHT_TYPE },
	{ "ins_lat", SHOW_INS_LAT, PERF_SAMPLE_WEIGHT_STRUCT },
	{ "retire_lat", SHOW_RETIRE_LAT, PERF_SAMPLE_WEIGHT_STRUCT },
	{ "ip", SHOW_IP, PERF_SAMPLE_IP },
	{ "sym", SHOW_SYM },
	{ "symoff", SHOW_SYMOFF },
	{ "dso", SHOW_DSO },
	{ "dsoff", SHOW_DSOFF },
	{ "srcline", SHOW_SRCLINE },
	{ "bpf-output", SHOW_BPF_OUTPUT },
	{ "phys_addr", SHOW_PHYS_ADDR, PERF_SAMPLE_PHYS_ADDR },
	{ "data_page_size", SHOW_DATA_PAGE_SIZE, PERF_SAMPLE_DATA_PAGE_SIZE },
	{ "code_page_size", SHOW_CODE_PAGE_SIZE, PERF_SAMPLE_CODE_PAGE_SIZE },
	{ "tod", SHOW_TOD, PERF_SAMPLE_TIME },
	{ "cgroup", SHOW_CGROUP, PERF_SAMPLE_CGROUP, "--all-cgroups" },
	{ "iregs", SHOW_IREGS, PERF_SAMPLE_REGS_INTR, "-I" },
	{ "uregs", SHOW_UREGS, PERF_SAMPLE_REGS_USER, "--user-regs" },
	{ "brstack", SHOW_BRSTACK },
	{ "brstacksym", SHOW_BRSTACKSYM },
	{ "brstackoff", SHOW_BRSTACKOFF },
	{ "brstackinsn", SHOW_BRSTACKINSN, PERF_SAMPLE_BRANCH_STACK, "-b" },
	{ "brstackinsnlen", SHOW_BRSTACKINSNLEN, PERF_SAMPLE_BRANCH_STACK, "-b" },
	{ "brstackdisasm", SHOW_BRSTACKDISASM, PERF_SAMPLE_BRANCH_STACK, "-b" },
	{ "insn", SHOW_INSN },
	{ "insnlen", SHOW_INSNLEN },
	{ "disasm", SHOW_DISASM },
	{ "srccode", SHOW_SRCCODE },
};

#define FROM_A_TRACE "only a hardware trace has it, and perf can decode that"

/* perf's other fields. They may be taken away, which changes nothing. */
static const struct {
	const char *name, *reason;
} refused_fields[] = {
	{ "flags", FROM_A_TRACE },
	{ "callindent", FROM_A_TRACE },
	{ "synth", FROM_A_TRACE },
	{ "ipc", FROM_A_TRACE },
	{ "machine_pid", FROM_A_TRACE },
	{ "vcpu", FROM_A_TRACE },
	{ "brcntr", "the counters of branches are not read; perf can do that" },
	{ "metric", "the period field has each member's count, and stat has metrics" },
};

static const char *const type_prefixes[PERF_TYPE_MAX + 1] = {
	[PERF_TYPE_HARDWARE] = "hw:",	   [PERF_TYPE_SOFTWARE] = "sw:",
	[PERF_TYPE_TRACEPOINT] = "trace:", [PERF_TYPE_RAW] = "raw:",
	[PERF_TYPE_BREAKPOINT] = "break:",
};

static int find_field(const char *name, bool is_removed, u64 *field)
{
	struct buf names __autobuf = {};

	for (size_t i = 0; i < ARRAY_SIZE(refused_fields); i++) {
		if (streq(name, refused_fields[i].name))
			return is_removed ? 0 :
					    pr_fail(-EINVAL,
						    "script does not support the field '%s': %s",
						    name, refused_fields[i].reason);
	}
	for (size_t i = 0; i < ARRAY_SIZE(known_fields); i++) {
		if (streq(name, known_fields[i].name)) {
			*field = known_fields[i].field;
			return 0;
		}
		buf__printf(&names, "%s%s", i ? ", " : "", known_fields[i].name);
	}
	return pr_fail(-EINVAL, "script does not support the field '%s'; use %s", name,
		       buf__string(&names));
}

static int parse_list(const char *text, struct field_choice *change)
{
	struct word_list words __cleanup(word_list__deinit) = {};
	int err = word_list__split(&words, text);
	size_t nr_signed = 0;

	for (size_t i = 0; !err && i < words.words.nr; i++) {
		const char *word = words.words.items[i];
		bool has_sign = *word == '+' || *word == '-';
		u64 field = 0;

		err = find_field(word + has_sign, *word == '-', &field);
		nr_signed += has_sign;
		change->added = *word == '-' ? change->added & ~field : change->added | field;
		change->removed = *word == '-' ? change->removed | field : change->removed & ~field;
	}
	if (!err && nr_signed && nr_signed != words.words.nr)
		return pr_fail(-EINVAL,
			       "'%s' mixes two kinds of list; give all fields a + or -, or none",
			       text);

	change->replaces_defaults = !nr_signed;
	return err;
}

int script_fields__parse(struct script_fields *fields, const char *text)
{
	size_t first = 0, end = ARRAY_SIZE(fields->by_type);
	struct field_choice change = {};
	int err;

	for (size_t type = 0; type < ARRAY_SIZE(type_prefixes); type++) {
		if (type_prefixes[type] && starts_with(text, type_prefixes[type])) {
			first = type;
			end = type + 1;
		}
	}
	if (!*text)
		return -EINVAL;

	err = parse_list(text + (end - first == 1 ? strlen(type_prefixes[first]) : 0), &change);
	for (struct field_choice *choice = fields->by_type + first;
	     !err && choice < fields->by_type + end; choice++) {
		if (change.replaces_defaults)
			*choice = change;
		choice->added = (choice->added & ~change.removed) | change.added;
		choice->removed = (choice->removed & ~change.added) | change.removed;
	}
	return err;
}

static u64 defaults_for(u32 type, const struct field_choice *choice, bool has_chains)
{
	if (choice->replaces_defaults)
		return 0;
	if (type != PERF_TYPE_TRACEPOINT)
		return WHO_AND_WHEN | WHERE | SHOW_PERIOD | SHOW_BPF_OUTPUT |
		       (type == PERF_TYPE_RAW ? MEMORY : 0);
	return WHO_AND_WHEN | SHOW_TRACE | (has_chains ? WHERE : 0);
}

int script_fields__for_event(const struct script_fields *fields, const struct event *event,
			     bool has_chains, u64 *shown)
{
	const struct field_choice *choice = &fields->by_type[min(event->attr.type, PERF_TYPE_MAX)];

	*shown = (defaults_for(event->attr.type, choice, has_chains) | choice->added) &
		 ~choice->removed;
	if (*shown & SHOW_DSOFF)
		*shown |= SHOW_DSO;
	if (*shown & SHOW_BRSTACK)
		*shown &= ~SHOW_BRSTACKSYM;

	for (size_t i = 0; i < ARRAY_SIZE(known_fields); i++) {
		if (!known_fields[i].needs || event__has(event, known_fields[i].needs))
			continue;
		if ((choice->added & known_fields[i].field) && !event__is_dummy(event))
			return pr_fail(-EINVAL,
				       "the samples of %s have no %s; leave it out of -F%s%s",
				       event->name, known_fields[i].name,
				       known_fields[i].flag ? ", or record with " : "",
				       known_fields[i].flag ?: "");
		*shown &= ~known_fields[i].field;
	}
	if ((*shown & BLOCK_FIELDS) && !(event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_ANY))
		return pr_fail(-EINVAL,
			       "%s has only some kinds of branch, so the code between them is unknown; record with -b",
			       event->name);
	return 0;
}
