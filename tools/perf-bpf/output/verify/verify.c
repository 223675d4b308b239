// SPDX-License-Identifier: GPL-2.0-only
#include "output/verify/verify.h"

#include "env/hook.h"
#include "output/progs/progs.h"

static const struct column prog_columns[] = {
	{ "VERIFIED", "verified_insns" },
	{ "OF LIMIT", "limit_percent" },
	{ "STATES", "states" },
	{ NULL, "peak_states" },
	{ "TIME ms", "time_ms" },
	{ "STACK", "stack_depth" },
	{ "BYTECODE", "bytecode_bytes" },
	{ "JIT", "jit_bytes" },
	{ "PROGRAM", "name", true },
	{ "TYPE", "type", true },
	{ "HOTTEST LINE", "hottest_line", true },
	{ NULL, "is_partial" },
	{ NULL, "refusal" },
	{ NULL, "refusal_file" },
	{ NULL, "refusal_line" },
};

static const struct column change_columns[] = {
	{ "VERDICT", "verdict", true },	 { "CHANGE", "change_percent" },
	{ "OLD", "old_verified_insns" }, { "NEW", "new_verified_insns" },
	{ "PROGRAM", "prog", true },
};

const struct verified_prog *verification__find(const struct verification *verification,
					       const char *name)
{
	for (size_t i = 0; verification && i < verification->progs.nr; i++) {
		if (streq(verification->progs.items[i].name, name))
			return &verification->progs.items[i];
	}
	return NULL;
}

double verified_prog__growth(const struct verified_prog *old, const struct verified_prog *new)
{
	if (!old || !new || old->reason || new->reason || !old->insns)
		return NAN;
	return (double)new->insns / (double)old->insns - 1;
}

static void add_figure(struct table *table, bool is_known, u64 value)
{
	if (is_known)
		table__u64(table, value);
	else
		table__unknown(table);
}

static void add_hottest(struct table *table, const struct verified_prog *prog,
			const struct prog_row *row)
{
	struct buf line __autobuf = {};

	if (row && row->hottest.source.line)
		source_line__print(&row->hottest.source, &line);
	table__string(table, line.len ? buf__string(&line) : NULL);
	if (line.len)
		table__shown_as(table, "%s%s%s%s", row->hottest_stage ?: "",
				row->hottest_stage ? ", " : "", buf__string(&line),
				prog->reason ? " (refused)" : "");
	else if (prog->reason)
		table__shown_as(table, "(refused)");
	table->err = table->err ?: line.err;
}

static void add_prog(struct table *table, const struct verified_prog *prog,
		     const struct prog_row *row)
{
	double share = (double)prog->insns / (double)prog->limit;
	struct buf text __autobuf = {};
	bool was_seen = prog->insns;

	add_figure(table, was_seen, prog->insns);
	table__double(table, was_seen ? 100 * share : NAN, 4);
	share__print(was_seen ? share : NAN, 0, &text);
	table__shown_as(table, "%s", buf__string(&text));
	add_figure(table, was_seen, prog->states);
	add_figure(table, was_seen, prog->peak_states);
	table__double(table, was_seen ? (double)prog->usec / 1000 : NAN, 3);
	add_figure(table, was_seen, prog->stack_depth);
	add_figure(table, prog->bytecode_size, prog->bytecode_size);
	add_figure(table, prog->jit_size, prog->jit_size);
	table__string(table, prog->name);
	table__string(table, prog_type__name(prog->type).text);
	add_hottest(table, prog, row);
	table__bool(table, prog->is_partial);
	table__string(table, prog->reason);
	table__string(table, prog->file ? plain_path(prog->file) : NULL);
	add_figure(table, prog->file, prog->line);
}

static const char *verdict_on(const struct verified_prog *old, const struct verified_prog *new)
{
	if (!old || !new)
		return old ? "removed" : "added";
	if (old->reason || new->reason)
		return !old->reason ? "worse" : !new->reason ? "better" : "same";
	return new->insns > old->insns ? "worse" : new->insns < old->insns ? "better" : "same";
}

static void add_count(struct table *table, const struct verified_prog *prog)
{
	add_figure(table, prog && prog->insns, prog ? prog->insns : 0);
	if (prog && prog->reason)
		table__shown_as(table, "refused");
}

static void add_change(struct table *table, const struct verified_prog *old,
		       const struct verified_prog *new)
{
	double growth = verified_prog__growth(old, new);

	table__string(table, verdict_on(old, new));
	table__double(table, 100 * growth, 3);
	if (!isnan(growth))
		table__shown_as(table, "%+.1f%%", 100 * growth);
	add_count(table, old);
	add_count(table, new);
	table__string(table, new ? new->name : old->name);
}

static void add_changes(struct table *table, const struct verify_report *report)
{
	array__for_each(new, &report->new->progs)
		add_change(table, verification__find(report->old, new->name), new);
	array__for_each(old, &report->old->progs) {
		if (!verification__find(report->new, old->name))
			add_change(table, old, NULL);
	}
}

static void json_line(struct json *json, const struct source_line *line, u64 insns)
{
	json__begin_object(json, NULL);
	json__string(json, "function", line->function);
	json__string(json, "file", line->file ? plain_path(line->file) : NULL);
	json__double(json, "line", line->file ? (double)line->line : NAN, 0);
	json__string(json, "text", line->text ? skip_indent(line->text) : NULL);
	json__u64(json, VERIFIED_INSNS, insns);
	json__end_object(json);
}

static void json_detail(struct json *json, const struct verified_prog *prog,
			const struct prog_detail *detail)
{
	json__begin_array(json, "lines");
	array__for_each(entry, &detail->lines.all)
		json_line(json, &(*entry)->line.source, (*entry)->line.total.period);
	if (prog->insns_not_in_log)
		json_line(json, &(struct source_line){}, prog->insns_not_in_log);
	json__end_array(json);

	json__begin_array(json, "functions");
	array__for_each(func, &detail->funcs) {
		json__begin_object(json, NULL);
		json__string(json, "name", func->name);
		json__u64(json, VERIFIED_INSNS, func->total.period);
		json__end_object(json);
	}
	json__end_array(json);

	json__begin_array(json, "inlined");
	array__for_each(sum, &detail->inlined) {
		json__begin_object(json, NULL);
		json__string(json, "name", sum->name);
		json__u64(json, "self", sum->self.period);
		json__u64(json, VERIFIED_INSNS, sum->total.period);
		json__end_object(json);
	}
	json__end_array(json);
}

static void print_json(const struct verify_report *report, const struct table *progs,
		       const struct table *changes, struct buf *out)
{
	struct json json = json__for(out);

	json__begin_object(&json, NULL);
	json__begin_array(&json, "programs");
	array__for_each(prog, &report->new->progs) {
		struct prog_row *row = prog_table__find(report->table, prog->id);
		struct prog_detail detail __cleanup(prog_detail__deinit) = {};

		if (row && prog_detail__init(&detail, report->table, row))
			buf__fail(out, -ENOMEM);
		json__begin_object(&json, NULL);
		table__json_members(progs, prog - report->new->progs.items, &json);
		json_detail(&json, prog, &detail);
		json__end_object(&json);
	}
	json__end_array(&json);
	if (report->old)
		table__json(changes, &json, "changes");
	json__end_object(&json);
}

static void print_source(const struct verify_report *report, const struct verified_prog *prog,
			 struct buf *out)
{
	array__for_each(function, &report->annotator->functions) {
		struct annotation annotation __autoannotation = {};

		if ((*function)->prog_id != prog->id || !(*function)->heat.total.samples)
			continue;
		buf__putc(out, '\n');
		if (annotation__init(&annotation, report->annotator, *function))
			buf__fail(out, -ENOMEM);
		else
			annotation__print_text(&annotation, report->annotator, &report->style, out);
	}
}

void verify_report__print(const struct verify_report *report, struct buf *out)
{
	struct table progs __autotable = TABLE(prog_columns);
	struct table changes __autotable = TABLE(change_columns);
	enum output_format format = report->style.format;

	array__for_each(prog, &report->new->progs)
		add_prog(&progs, prog, prog_table__find(report->table, prog->id));
	if (report->old)
		add_changes(&changes, report);

	if (format == FORMAT_JSON)
		return print_json(report, &progs, &changes, out);
	if (format == FORMAT_CSV)
		return table__print(report->old ? &changes : &progs, format, NULL, out);

	table__print(&progs, format, NULL, out);
	if (report->old) {
		buf__putc(out, '\n');
		table__print(&changes, format, NULL, out);
	}
	array__for_each(prog, &report->new->progs) {
		if (report->is_verbose || prog->reason)
			print_source(report, prog, out);
	}
}
