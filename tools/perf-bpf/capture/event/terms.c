// SPDX-License-Identifier: GPL-2.0-only
/* What follows an event's name: "/period=1000,name=x/" and ":upp". */
#include "capture/event/parser.h"
#include "capture/event/sample-fields.h"

#define MODIFIERS "ukhIGHpPSDebW"

bool is_event_modifiers(const char *text)
{
	return *text && !text[strspn(text, MODIFIERS)];
}

/* The first of the modifiers u, k and h excludes all other levels. Later ones add theirs back. */
static void add_level(struct event_spec *spec, char letter)
{
	struct perf_event_attr *attr = &spec->attr;

	if (!spec->has_level)
		attr->exclude_user = attr->exclude_kernel = attr->exclude_hv = true;
	spec->has_level = true;
	attr->exclude_user &= letter != 'u';
	attr->exclude_kernel &= letter != 'k';
	attr->exclude_hv &= letter != 'h';
}

int event_parser__apply_modifiers(const struct event_parser *parser, struct event_spec *spec,
				  const char *letters)
{
	struct perf_event_attr *attr = &spec->attr;
	u32 precision = attr->precise_ip;

	if (!is_event_modifiers(letters))
		return event_parser__fail(parser, "'%s' is not made of the modifiers " MODIFIERS,
					  letters);

	for (const char *letter = letters; *letter; letter++) {
		if (strchr("ukh", *letter))
			add_level(spec, *letter);
		precision += *letter == 'p';
	}
	if (precision > MAX_PRECISION)
		return event_parser__fail(parser, "the most precise is :ppp");
	attr->precise_ip = precision;

	if (strpbrk(letters, "GH")) {
		attr->exclude_guest = !strchr(letters, 'G');
		attr->exclude_host = !strchr(letters, 'H');
	}
	attr->exclude_idle |= !!strchr(letters, 'I');
	attr->pinned |= strchr(letters, 'D') && !spec->is_member;
	attr->exclusive |= strchr(letters, 'e') && !spec->is_member;
	spec->wants_max_precision |= !!strchr(letters, 'P');
	spec->reads_counters |= !!strchr(letters, 'S');
	spec->uses_bpf |= !!strchr(letters, 'b');
	spec->is_weak |= !!strchr(letters, 'W');
	return 0;
}

static int set_name(struct event_spec *spec, const char *name)
{
	size_t len = strlen(name);
	bool is_quoted = len >= 2 && name[0] == '\'' && name[len - 1] == '\'';

	len -= 2 * is_quoted;
	return len ? event_spec__rename(spec, "%.*s", (int)len, name + is_quoted) : -ERANGE;
}

static int set_call_graph(struct event_spec *spec, const char *mode)
{
	struct call_graph parsed;

	if (call_graph__parse(&parsed, mode))
		return -ERANGE;
	spec->call_graph.mode = parsed.mode;
	return 0;
}

static int set_branch_type(struct event_spec *spec, const char *filter)
{
	u64 type = 0;

	if (!streq(filter, "no") && branch_filter__parse(&type, filter))
		return -ERANGE;
	spec->has_branch_term = true;
	spec->attr.branch_sample_type = type;
	return 0;
}

/* Returns -ENOENT for a term that means nothing here, and -ERANGE for a bad value. */
static int set_number(struct event_spec *spec, const struct pmu *pmu, const char *term, u64 value)
{
	__u64 *field = attr__config_field(&spec->full_attr, term);

	if (field) {
		*field = value;
	} else if (streq(term, "period") || streq(term, "freq")) {
		spec->attr.freq = streq(term, "freq");
		spec->attr.sample_period = value;
		return value && value <= INT64_MAX ? 0 : -ERANGE;
	} else if (streq(term, "inherit") || streq(term, "no-inherit")) {
		spec->no_inherit = streq(term, "inherit") != !!value;
	} else if (streq(term, "overwrite") || streq(term, "no-overwrite")) {
		spec->has_overwrite_term = true;
		spec->attr.write_backward = streq(term, "overwrite") == !!value;
	} else if (streq(term, "time")) {
		return value ? 0 : -ERANGE; /* every sample has one */
	} else if (streq(term, "stack-size")) {
		spec->call_graph.stack_size = round_up(value, sizeof(u64));
		return value <= RECORD_MAX_SIZE ? 0 : -ERANGE;
	} else if (streq(term, "max-stack")) {
		spec->call_graph.max_depth = value;
		return value <= UINT16_MAX ? 0 : -ERANGE;
	} else {
		return pmu ? pmu__set_term(pmu, term, value, &spec->full_attr) : -ENOENT;
	}
	return 0;
}

static int set_term(struct event_spec *spec, const struct pmu *pmu, const char *term,
		    const char *text)
{
	u64 value = 1;

	if (streq(term, "name"))
		return set_name(spec, text ?: "");
	if (streq(term, "call-graph"))
		return set_call_graph(spec, text ?: "");
	if (streq(term, "branch_type"))
		return set_branch_type(spec, text ?: "");
	if (text && !parse_u64(text, &value))
		return set_number(spec, pmu, term, 1) == -ENOENT ? -ENOENT : -ERANGE;
	return set_number(spec, pmu, term, value);
}

/* A value of "?" is one that the user is to give. */
static int set_alias(struct event_spec *spec, const struct pmu *pmu, char *terms)
{
	int err = 0;

	for (char *value; !err && (value = strsep(&terms, ","));) {
		const char *term = strsep(&value, "=");

		if (!value || !streq(value, "?"))
			err = set_term(spec, pmu, term, value);
	}
	return err && err != -ENOMEM ? -EOPNOTSUPP : err;
}

/* "cpu/mem-loads/", or "cpu_atom/cycles/" where sysfs has no such alias. */
static int set_event(struct event_spec *spec, const struct pmu *pmu, const char *name)
{
	struct perf_event_attr named = {};
	char terms[1024];

	if (pmu__alias(pmu, name, terms, sizeof(terms)))
		return set_alias(spec, pmu, terms);
	if (!event_name__resolve(name, &named) || named.type == PERF_TYPE_SOFTWARE)
		return -ENOENT;

	spec->attr.config = named.config;
	if (named.type == PERF_TYPE_RAW)
		return 0;
	spec->attr.type = named.type;
	if (spec->cpus.ids.nr)
		spec->attr.config |= (u64)pmu->type << PERF_PMU_TYPE_SHIFT;
	return 0;
}

static int explain(const struct event_parser *parser, const struct pmu *pmu, const char *term,
		   int err)
{
	if (err == -ENOENT && pmu)
		return event_parser__fail(parser, "'%s' is not in %s/%s/format or events", term,
					  pmu->root, pmu->name);
	if (err == -ENOENT)
		return event_parser__fail(parser, "'%s' is not a term such as period or name",
					  term);
	if (err == -ERANGE)
		return event_parser__fail(parser, "the value of '%s' is missing or out of range",
					  term);
	if (err == -EOPNOTSUPP)
		return event_parser__fail(parser, "sysfs gives '%s' in a way that we do not know",
					  term);
	return err;
}

int event_parser__apply_terms(const struct event_parser *parser, struct event_spec *spec,
			      const struct pmu *pmu, char *terms)
{
	for (char *value; terms && *terms && (value = strsep(&terms, ","));) {
		const char *term = strsep(&value, "=");
		int err = set_term(spec, pmu, term, value);

		if (err == -ENOENT && pmu && !value)
			err = set_event(spec, pmu, term);
		if (err)
			return explain(parser, pmu, term, err);
	}
	return 0;
}
