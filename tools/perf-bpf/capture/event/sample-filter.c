// SPDX-License-Identifier: GPL-2.0-only
#include "capture/event/sample-filter.h"

#include <limits.h>
#include <sys/stat.h>

#include "base/log.h"
#include "capture/system/kernfs.h"
#include "capture/system/target.h"

#define SPACES " \t\n"
#define OPERATOR_CHARS "=!<>&"

struct filter_field {
	const char *name;
	size_t offset, size; /* in struct sample */
	u64 sample_bits; /* it needs one of these */
	const char *bit_name, *option;
};

/* clang-format off */
#define FIELD(name, member, bit, option)						\
	{ name, offsetof(struct sample, member), sizeof(((struct sample *)0)->member),	\
	  PERF_SAMPLE_##bit, "PERF_SAMPLE_" #bit, option }
/* clang-format on */

static const struct filter_field fields[] = {
	FIELD("ip", ip, IP, NULL),
	FIELD("pid", pid, TID, NULL),
	FIELD("tid", tid, TID, NULL),
	FIELD("time", time, TIME, NULL),
	FIELD("period", period, IP, NULL), /* a fixed one is in the attr */
	FIELD("cpu", cpu, CPU, "--sample-cpu"),
	FIELD("addr", addr, ADDR, "-d"),
	FIELD("weight", extras.weight, WEIGHT_TYPE, "-W"),
	FIELD("phys_addr", extras.phys_addr, PHYS_ADDR, "--phys-data"),
	FIELD("code_pgsz", extras.code_page_size, CODE_PAGE_SIZE, "--code-page-size"),
	FIELD("data_pgsz", extras.data_page_size, DATA_PAGE_SIZE, "--data-page-size"),
	FIELD("cgroup", extras.cgroup, CGROUP, "--all-cgroups"),
};

enum filter_op {
	OP_EQ,
	OP_NE,
	OP_GT,
	OP_GE,
	OP_LT,
	OP_LE,
	OP_AND,
	NR_OPS
};

static const char *const operators[NR_OPS] = {
	[OP_EQ] = "==", [OP_NE] = "!=", [OP_GT] = ">",	[OP_GE] = ">=",
	[OP_LT] = "<",	[OP_LE] = "<=", [OP_AND] = "&",
};

void sample_filter__deinit(struct sample_filter *filter)
{
	array__deinit(&filter->terms);
}

/* Copies the @len bytes at the start of @text, or none if they do not fit, and moves past any spaces. */
static void take_word(const char **text, size_t len, char *word, size_t size)
{
	size_t kept = len < size ? len : 0;

	memcpy(word, *text, kept);
	word[kept] = '\0';
	*text += len + strspn(*text + len, SPACES);
}

static int parse_value(struct filter_term *term, const char *text)
{
	int cgroup_fd __autoclose = -1;
	struct stat st;

	if (term->field->sample_bits != PERF_SAMPLE_CGROUP || text[0] != '/')
		return parse_u64(text, &term->value) ? 0 : -EINVAL;

	cgroup_fd = cgroup__open(text);
	if (cgroup_fd < 0 || fstat(cgroup_fd, &st))
		return -ENOENT;
	term->value = st.st_ino;
	return 0;
}

static int parse_term(struct filter_term *term, const char **text)
{
	char word[PATH_MAX];

	*text += strspn(*text, SPACES);
	take_word(text, strcspn(*text, SPACES OPERATOR_CHARS), word, sizeof(word));
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		if (streq(word, fields[i].name))
			term->field = &fields[i];
	}

	take_word(text, strspn(*text, OPERATOR_CHARS), word, sizeof(word));
	while (term->op < NR_OPS && !streq(word, operators[term->op]))
		term->op++;

	take_word(text, strcspn(*text, SPACES ",|"), word, sizeof(word));
	return term->field && term->op < NR_OPS ? parse_value(term, word) : -EINVAL;
}

int sample_filter__parse(struct sample_filter *filter, const char *text)
{
	for (const char *rest = text;; rest += *rest == ',' ? 1 : strlen("||")) {
		struct filter_term term = {};
		int err = parse_term(&term, &rest);

		term.ends_group = !starts_with(rest, "||");
		if (err == -EINVAL || (!err && term.ends_group && *rest && *rest != ','))
			return pr_fail(-EINVAL,
				       "bad filter '%.200s'; write such as 'period > 1000, cpu == 0', with the fields in 'man perf-bpf-record'",
				       text);
		err = err ?: array__push(&filter->terms, term);
		if (err || !*rest)
			return err;
	}
}

int sample_filter__check(const struct sample_filter *filter, const struct perf_event_attr *attr,
			 const char *name)
{
	array__for_each(term, &filter->terms) {
		const struct filter_field *field = term->field;

		if (!(attr->sample_type & field->sample_bits))
			return pr_fail(-EINVAL, "the filter of %s needs %s; add %s", name,
				       field->bit_name, field->option);
	}
	return 0;
}

static bool is_true(const struct filter_term *term, const struct sample *sample)
{
	const u8 *field = (const u8 *)sample + term->field->offset;
	u64 value = term->field->size == sizeof(u32) ? load_u32(field, false) :
						       load_u64(field, false);

	switch (term->op) {
	case OP_EQ:
		return value == term->value;
	case OP_NE:
		return value != term->value;
	case OP_GT:
		return value > term->value;
	case OP_GE:
		return value >= term->value;
	case OP_LT:
		return value < term->value;
	case OP_LE:
		return value <= term->value;
	default:
		return value & term->value;
	}
}

bool sample_filter__keeps(const struct sample_filter *filter, const struct sample *sample)
{
	bool any = false;

	array__for_each(term, &filter->terms) {
		any = any || is_true(term, sample);
		if (term->ends_group && !any)
			return false;
		any &= !term->ends_group;
	}
	return true;
}
