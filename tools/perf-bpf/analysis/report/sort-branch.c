// SPDX-License-Identifier: GPL-2.0-only
/* The sort keys that say where a branch went, and how. */
#include "analysis/profile/branches.h"
#include "analysis/report/sort.h"

static struct key_subject end_of(const struct key_subject *subject, enum branch_frame which)
{
	struct key_subject end = *subject;

	end.frame = profile__frame(subject->profile, subject->stack->frames[which]);
	return end;
}

/* Defines NAME_WHAT(), which is key_subject__WHAT() for one end. */
#define DESCRIBE_END(name, what, which)                                                      \
	static int name##_##what(const struct key_subject *subject, struct key_value *value) \
	{                                                                                    \
		struct key_subject end = end_of(subject, which);                             \
		return key_subject__##what(&end, value);                                     \
	}

DESCRIBE_END(source, object, BRANCH_SOURCE)
DESCRIBE_END(target, object, BRANCH_TARGET)
DESCRIBE_END(source, symbol, BRANCH_SOURCE)
DESCRIBE_END(target, symbol, BRANCH_TARGET)
DESCRIBE_END(source, offset, BRANCH_SOURCE)
DESCRIBE_END(target, offset, BRANCH_TARGET)
DESCRIBE_END(source, line, BRANCH_SOURCE)
DESCRIBE_END(target, line, BRANCH_TARGET)

static int describe_mispredict(const struct key_subject *subject, struct key_value *value)
{
	const struct branch_flags *flags = stack__branch_flags(subject->stack);

	if (flags->is_predicted || flags->is_mispredicted)
		value->text = flags->is_predicted ? "N" : "Y";
	return 0;
}

static int describe_transaction(const struct key_subject *subject, struct key_value *value)
{
	value->text = stack__branch_flags(subject->stack)->is_in_transaction ? "T" : ".";
	return 0;
}

static int describe_abort(const struct key_subject *subject, struct key_value *value)
{
	value->text = stack__branch_flags(subject->stack)->is_abort ? "A" : ".";
	return 0;
}

static int describe_cycles(const struct key_subject *subject, struct key_value *value)
{
	value->number = stack__branch_flags(subject->stack)->cycles;
	return 0;
}

static void print_cycles(const struct key_value *value, struct buf *out)
{
	if (value->number)
		buf__decimal(out, value->number, 0, ' ');
	else
		buf__putc(out, '-');
}

#define BRANCH_KEY(name, title, ...)                                          \
	{                                                                     \
		name, NULL, title, SCOPE_STACK, BY_BRANCH, false, __VA_ARGS__ \
	}

const struct sort_key branch_sort_keys[] = {
	BRANCH_KEY("dso_from", "Source Shared Object", source_object, .none = UNKNOWN_DSO),
	BRANCH_KEY("dso_to", "Target Shared Object", target_object, .none = UNKNOWN_DSO),
	BRANCH_KEY("symbol_from", "Source Symbol", source_symbol, key_value__print_symbol,
		   .is_ragged = true),
	BRANCH_KEY("symbol_to", "Target Symbol", target_symbol, key_value__print_symbol,
		   .is_ragged = true),
	BRANCH_KEY("addr_from", "Source Address", source_offset, key_value__print_symbol,
		   .is_ragged = true),
	BRANCH_KEY("addr_to", "Target Address", target_offset, key_value__print_symbol,
		   .is_ragged = true),
	BRANCH_KEY("srcline_from", "From Source:Line", source_line),
	BRANCH_KEY("srcline_to", "To Source:Line", target_line),
	BRANCH_KEY("mispredict", "Branch Mispredicted", describe_mispredict, .none = "N/A"),
	BRANCH_KEY("in_tx", "Branch in transaction", describe_transaction),
	BRANCH_KEY("abort", "Transaction abort", describe_abort),
	BRANCH_KEY("cycles", "Basic Block Cycles", describe_cycles, print_cycles,
		   .as_number = key_value__nonzero, .is_descending = true),
	{},
};
