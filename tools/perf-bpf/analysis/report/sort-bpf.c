// SPDX-License-Identifier: GPL-2.0-only
/* The sort keys that say which program a sample was working for, and at what. */
#include "analysis/bpf/billing.h"
#include "analysis/bpf/charge.h"
#include "analysis/bpf/payer.h"
#include "analysis/bpf/prog-name.h"
#include "analysis/bpf/prologue.h"
#include "analysis/report/sort.h"

static int describe_prog(const struct key_subject *subject, struct key_value *value)
{
	const struct charged_frame *at = charger__innermost(subject->charger, subject->stack);
	struct buf name __autobuf = {};
	const struct frame *frame;
	const struct prog *prog;

	if (!at)
		return subject->charger->err;

	frame = at->frame;
	prog = frame->place.prog;
	if (prog)
		prog__print_name(prog, profile__env(subject->profile), &name);
	else
		buf__puts(&name, frame->place.symbol);

	value->number = prog ? prog->info.id : frame->at.dso->prog_id;
	return key_subject__keep_text(subject, &name, value);
}

static int describe_prog_line(const struct key_subject *subject, struct key_value *value)
{
	const struct charged_frame *at = charger__innermost(subject->charger, subject->stack);
	struct key_subject in_prog = *subject;
	const char *line;

	if (!at)
		return subject->charger->err;

	in_prog.frame = at->frame;
	line = key_subject__srcline(&in_prog);
	value->text = line && *line ? line : NULL;
	return line ? 0 : -ENOMEM;
}

static void print_with_id(const struct key_value *value, struct buf *out)
{
	buf__text(out, value->text ?: "-");
	if (value->number)
		buf__printf(out, " (id %llu)", value->number);
}

/* Finds the call that the innermost program was in. Sets @site to NULL if there is none. */
static int find_call(const struct key_subject *subject, const struct callsite **site,
		     const struct frame **callee)
{
	const struct charged_frame *at = charger__innermost(subject->charger, subject->stack);

	*site = NULL;
	if (!at)
		return subject->charger->err;

	*callee = at->callee;
	*site = charger__callsite(subject->charger, at);
	return *site ? 0 : -ENOMEM;
}

static int keep_name(const struct key_subject *subject, const char *name, struct key_value *value)
{
	value->text = name ? strpool__intern(subject->strings, name) : NULL;
	return name && !value->text ? -ENOMEM : 0;
}

static int describe_helper(const struct key_subject *subject, struct key_value *value)
{
	const struct callsite *site;
	const struct frame *callee;
	int err = find_call(subject, &site, &callee);

	if (err || !site)
		return err;
	if (site->kind == CALLSITE_HELPER && site->callee)
		return keep_name(subject, site->callee, value);
	return callee ? keep_name(subject, callee->place.symbol, value) : 0;
}

static int describe_map(const struct key_subject *subject, struct key_value *value)
{
	const struct callsite *site;
	const struct frame *callee;
	int err = find_call(subject, &site, &callee);

	if (err || !site || !site->map)
		return err;
	value->number = site->map_id;
	return keep_name(subject, site->map, value);
}

static int describe_chain(const struct key_subject *subject, struct key_value *value)
{
	if (stack__is_cut_in_prologue(subject->stack, subject->profile))
		value->text = "cut in prologue";
	return 0;
}

/* The program that a sample is on the bill of: as for "prog", but with hooks and filters. */
static int describe_bill(const struct key_subject *subject, struct key_value *value)
{
	const struct bill *bill = stack__bill(subject->stack);
	struct buf name __autobuf = {};

	if (!bill)
		return describe_prog(subject, value);
	if (bill->prog->type)
		bill__print_frame(bill, &name);
	else
		buf__puts(&name,
			  bill->prog->place.prog ? bill->prog->name : bill->prog->place.symbol);
	value->number = bill->prog->key <= U32_MAX ? bill->prog->key : 0;
	return key_subject__keep_text(subject, &name, value);
}

static int describe_hook(const struct key_subject *subject, struct key_value *value)
{
	const struct bill *bill = stack__bill(subject->stack);

	value->text = bill && !bill->is_in_filter ? hook_kind__name(bill->kind) : NULL;
	return 0;
}

static int describe_cgroup(const struct key_subject *subject, struct key_value *value)
{
	const struct timeline *timeline = &subject->profile->recording.session.timeline;

	return keep_name(subject, timeline__cgroup(timeline, subject->stack->origin->cgroup),
			 value);
}

static int describe_payer(const struct key_subject *subject, struct key_value *value)
{
	struct payer payer = stack__payer(subject->stack, subject->profile);
	struct buf name __autobuf = {};

	payer__print(&payer, &name);
	return key_subject__keep_text(subject, &name, value);
}

const struct sort_key bpf_sort_keys[] = {
	{ "prog", NULL, "Program", SCOPE_STACK, BY_CHAIN, false, describe_prog, print_with_id, "-",
	  .id_name = "prog_id", .is_bpf_only = true },
	{ "prog_line", NULL, "Program Line", SCOPE_STACK, BY_CHAIN, false, describe_prog_line,
	  .none = "-", .is_bpf_only = true },
	{ "helper", NULL, "Helper", SCOPE_STACK, BY_CHAIN, false, describe_helper, .none = "-",
	  .is_bpf_only = true },
	{ "map", NULL, "Map", SCOPE_STACK, BY_CHAIN, false, describe_map, print_with_id, "-",
	  .id_name = "map_id", .is_bpf_only = true },
	{ "bill", NULL, "Billed Program", SCOPE_STACK, BY_CHAIN | BY_ORIGIN, false, describe_bill,
	  print_with_id, "-", .id_name = "bill_id", .is_bpf_only = true },
	{ "hook", NULL, "Hook", SCOPE_STACK, BY_CHAIN | BY_ORIGIN, false, describe_hook,
	  .none = "-", .is_bpf_only = true },
	{ "payer", NULL, "Payer", SCOPE_STACK, BY_CHAIN | BY_ORIGIN, false, describe_payer },
	{ "cgroup", NULL, "Cgroup", SCOPE_STACK, BY_ORIGIN, false, describe_cgroup, .none = "N/A" },
	{ "chain", NULL, "Chain", SCOPE_STACK, BY_CHAIN, false, describe_chain, .none = "-" },
	{},
};
