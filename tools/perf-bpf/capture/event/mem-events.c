// SPDX-License-Identifier: GPL-2.0-only
#include "capture/event/mem-events.h"

#include "base/buf.h"
#include "base/log.h"
#include "capture/event/pmu.h"

#define DEFAULT_MIN_LATENCY 30
#define BOTH (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE)

struct choice {
	const struct mem_event_opts *opts;
	struct buf text; /* as for -e, with a comma before each */
	u32 offered;
	bool has_min_latency;
};

static bool has_event(const struct pmu *pmu, const char *name)
{
	char terms[1024];

	return pmu__alias(pmu, name, terms, sizeof(terms));
}

static bool has_min_latency(const struct pmu *pmu)
{
	return pmu__set_term(pmu, "ldlat", 0, &(union full_attr){}) != -ENOENT;
}

static void add_loads(struct choice *choice, const struct pmu *pmu)
{
	/*
	 * From Sapphire Rapids on, loads have a data source only in a group whose leader is
	 * mem-loads-aux.
	 */
	bool needs_leader = has_event(pmu, "mem-loads-aux");
	struct buf *text = &choice->text;

	buf__putc(text, ',');
	if (needs_leader)
		buf__printf(text, "{%s/mem-loads-aux/,", pmu->name);
	buf__printf(text, "%s/mem-loads", pmu->name);
	if (has_min_latency(pmu)) {
		buf__printf(text, ",ldlat=%u", choice->opts->min_latency ?: DEFAULT_MIN_LATENCY);
		choice->has_min_latency = true;
	}
	buf__puts(text, needs_leader ? "/}:P" : "/P");
}

static void add_of_core(struct choice *choice, const struct pmu *pmu)
{
	u32 offered = (has_event(pmu, "mem-loads") ? PERF_MEM_OP_LOAD : 0) |
		      (has_event(pmu, "mem-stores") ? PERF_MEM_OP_STORE : 0);
	u32 taken = offered & (choice->opts->operations ?: BOTH);

	choice->offered |= offered;
	if (taken & PERF_MEM_OP_LOAD)
		add_loads(choice, pmu);
	if (taken & PERF_MEM_OP_STORE)
		buf__printf(&choice->text, ",%s/mem-stores/P", pmu->name);
}

/* AMD's IBS tags any instruction, and cannot be told to take only loads or only stores. */
static void add_ibs(struct choice *choice, const struct pmu *pmu)
{
	const struct mem_event_opts *opts = choice->opts;

	choice->offered = BOTH;
	choice->has_min_latency = has_min_latency(pmu);
	if (opts->min_latency && choice->has_min_latency)
		buf__printf(&choice->text, ",%s/ldlat=%u/", pmu->name, opts->min_latency);
	else
		buf__printf(&choice->text, ",%s//", pmu->name);

	if (opts->operations && opts->operations != BOTH)
		pr_warn("this CPU cannot sample loads apart from stores; recording both");
}

static int check(const struct choice *choice)
{
	u32 missing = choice->opts->operations & ~choice->offered;

	if (missing)
		return pr_fail(-EOPNOTSUPP, "this CPU does not sample %s; use -t %s",
			       missing == PERF_MEM_OP_LOAD ? "loads" : "stores",
			       missing == PERF_MEM_OP_LOAD ? "store" : "load");
	if (choice->opts->min_latency && !choice->has_min_latency)
		return pr_fail(-EOPNOTSUPP,
			       "none of these events takes a least latency; leave out --ldlat");
	return choice->text.err;
}

int mem_events__add(struct event_specs *specs, const struct mem_event_opts *opts)
{
	struct word_list names __cleanup(word_list__deinit) = {};
	struct choice choice = { opts };
	int err = 0;

	if (pmus__list(specs->pmu_root, &names) == -ENOMEM)
		return -ENOMEM;
	array__for_each(name, &names.words) {
		struct pmu pmu;

		if (!pmu__find(&pmu, specs->pmu_root, *name))
			continue;
		if (streq(*name, "ibs_op"))
			add_ibs(&choice, &pmu);
		else
			add_of_core(&choice, &pmu);
	}

	if (choice.offered)
		err = check(&choice) ?: event_specs__parse(specs, buf__string(&choice.text) + 1);
	buf__deinit(&choice.text);
	return err;
}
