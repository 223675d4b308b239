// SPDX-License-Identifier: GPL-2.0-only
#include "output/progs/outline.h"

#include <math.h>

#include "analysis/annotate/source-file.h"
#include "env/hook.h"
#include "output/progs/progs.h"

#define FIGURE_WIDTH 7
#define MAX_NAME_WIDTH 40
#define MAX_LISTED 10
#define MAX_STAGE_WIDTH 60
#define LABEL "  %-12s"

/* Its text is what has been added to @outline->text since the last. */
static void end_row(struct outline *outline, struct outline_row row)
{
	row.text = arena__strdup(&outline->arena, buf__string(&outline->text));
	if (!row.text || array__push(&outline->rows, row))
		buf__fail(&outline->text, -ENOMEM);
	outline->text.len = 0;
}

static void end_fact(struct outline *outline)
{
	end_row(outline, (struct outline_row){ OUTLINE_FACT });
}

static void add_title(struct outline *outline)
{
	const struct prog_row *prog = outline->prog;
	struct buf *text = &outline->text;

	buf__printf(text, "%s  (%s", prog->name ?: "(no name)", prog->type ?: "program");
	if (prog->id)
		buf__printf(text, ", id %u", prog->id);
	if (prog->tag)
		buf__printf(text, ", tag %s", prog->tag);
	buf__putc(text, ')');
	end_row(outline, (struct outline_row){ OUTLINE_TITLE });
}

static void add_owner(struct outline *outline, const struct owner *owner)
{
	struct buf *text = &outline->text;

	buf__printf(text, LABEL "%s%s(pid %u", owner->is_loader ? "loaded by" : "held by",
		    owner->comm, *owner->comm ? " " : "", owner->pid);
	if (owner->uid != U32_MAX)
		buf__printf(text, ", uid %u", owner->uid);
	if (*owner->cgroup)
		buf__printf(text, ", cgroup %s", owner->cgroup);
	buf__putc(text, ')');
	end_fact(outline);
}

static void add_runs(struct outline *outline, const struct prog_row *prog)
{
	const struct run_count *count = &prog->runs;
	const struct cost_scale *scale = outline->scale;

	buf__printf(&outline->text, LABEL "%llu times in %.*f s%s, for %.3f ms", "ran", count->runs,
		    scale->counted_seconds < 1 ? 2 : 1, scale->counted_seconds,
		    scale->counted_seconds < scale->timed_seconds ? " of run statistics" : "",
		    prog->timed.chain_nsec / prog->timed.runs * (double)count->runs /
			    NSEC_PER_MSEC);
	if (prog->is_out_of_scope)
		buf__puts(&outline->text, ", on the whole machine");
	end_fact(outline);
	if (!count->misses)
		return;
	buf__printf(&outline->text, LABEL "%llu runs, because it was running already", "skipped",
		    count->misses);
	end_fact(outline);
}

static void add_troubled_maps(struct outline *outline)
{
	const troubled_maps *maps = &outline->prog->troubled_maps;

	for (size_t i = 0; i < min(maps->nr, MAX_LISTED); i++) {
		buf__printf(&outline->text, LABEL "map %s: ", "in trouble", maps->items[i]->name);
		map_health__print(&maps->items[i]->health, &outline->text);
		end_fact(outline);
		buf__printf(&outline->text, LABEL, "to do");
		map_health__print_advice(&maps->items[i]->health, &outline->text);
		end_fact(outline);
	}
}

static void add_facts(struct outline *outline)
{
	const struct prog_row *prog = outline->prog;
	const struct prog_facts *facts = prog->facts ?: &(struct prog_facts){};

	array__for_each(point, &prog->attached) {
		buf__printf(&outline->text, LABEL "%s", "attached to", *point);
		end_fact(outline);
	}
	if (prog->prog && !(prog->owner && prog->owner->is_loader)) {
		buf__printf(&outline->text, LABEL "uid %u", "loaded by",
			    prog->prog->info.created_by_uid);
		end_fact(outline);
	}
	if (prog->owner)
		add_owner(outline, prog->owner);
	array__for_each(owner, &facts->owners) {
		if (prog->owner && owner->pid != prog->owner->pid)
			add_owner(outline, owner);
	}
	array__for_each(path, &facts->pins) {
		buf__printf(&outline->text, LABEL "%s", "pinned at", *path);
		end_fact(outline);
	}
	if (prog->prog && prog->prog->info.verified_insns) {
		buf__printf(&outline->text, LABEL "%u instructions", "verified",
			    prog->prog->info.verified_insns);
		end_fact(outline);
	}
	if (prog->runs.runs)
		add_runs(outline, prog);
	add_troubled_maps(outline);
	if (prog_row__advice(prog)) {
		buf__printf(&outline->text, LABEL "%s", "cheaper", prog_row__advice(prog));
		end_fact(outline);
	}
}

/* The tables of the bill have nothing to open, so their rows are plain text. */
static void begin_bill_table(struct outline *outline, const char *titles)
{
	end_fact(outline);
	buf__puts(&outline->text, titles);
	end_row(outline, (struct outline_row){ OUTLINE_BILL_HEADING });
}

static void add_share(struct outline *outline, double share)
{
	share__print(share, FIGURE_WIDTH, &outline->text);
}

static void add_hook(struct outline *outline)
{
	const struct prog_row *prog = outline->prog;

	if (prog->hook.samples)
		begin_bill_table(outline, "   HOOK  PART OF THE HOOK");
	for (enum hook_kind kind = 0; kind < NR_HOOK_KINDS; kind++) {
		if (!prog->hook_parts[kind].samples)
			continue;
		add_share(outline, cost_scale__share(outline->scale, prog->hook_parts[kind]));
		buf__printf(&outline->text, "  %s", hook_kind__name(kind));
		end_fact(outline);
	}
}

static void add_rest(struct outline *outline, size_t nr)
{
	if (nr <= MAX_LISTED)
		return;
	buf__printf(&outline->text, "  and %zu more, which --format json has", nr - MAX_LISTED);
	end_fact(outline);
}

static void add_slowed(struct outline *outline, const struct prog_detail *detail)
{
	if (detail->slowed.nr)
		begin_bill_table(outline, "   HOOK  SLOWED ON EVERY SYSTEM CALL, TRACED OR NOT");
	for (size_t i = 0; i < min(detail->slowed.nr, MAX_LISTED); i++) {
		const struct slowed_process *process = detail->slowed.items[i];

		add_share(outline, cost_scale__share(outline->scale, process->cost));
		buf__printf(&outline->text, "  %s", process->name ?: "(unknown)");
		if (process->cgroup)
			buf__printf(&outline->text, " in %s", process->cgroup);
		end_fact(outline);
	}
	add_rest(outline, detail->slowed.nr);
}

static void add_payers(struct outline *outline)
{
	const struct prog_row *prog = outline->prog;

	if (prog->payers.nr)
		begin_bill_table(outline, "   BILL   HOOK  PAYER");
	for (size_t i = 0; i < min(prog->payers.nr, MAX_LISTED); i++) {
		const struct prog_payer *payer = prog->payers.items[i];

		add_share(outline, prog_payer__bill(payer));
		add_share(outline, isnan(prog->hook_share) ? NAN : payer->hook_share);
		buf__puts(&outline->text, "  ");
		payer__print_container(&payer->who, &outline->text);
		if (payer->who.container || payer->who.pod)
			buf__puts(&outline->text, " in ");
		payer__print(&payer->who, &outline->text);
		end_fact(outline);
	}
	add_rest(outline, prog->payers.nr);
}

static void add_base(struct outline *outline)
{
	end_fact(outline);
	buf__puts(&outline->text, "  SHARE is of this program's total. The other figures are of ");
	cost_scale__print_base(outline->scale, &outline->text);
	buf__putc(&outline->text, '.');
	end_fact(outline);
}

static void add_heading(struct outline *outline, const char *title)
{
	end_fact(outline);
	buf__puts(&outline->text, title);
	end_row(outline, (struct outline_row){ OUTLINE_HEADING });
}

static void print_map(const struct prog_part *part, struct buf *out)
{
	const struct map_facts *map = part->health.map;

	buf__printf(out, "  id %u", part->number);
	if (!map)
		return;
	buf__printf(out, ", %s", map_type__name(map->type).text);
	if (map->key_size || map->value_size)
		buf__printf(out, ", %u x (%u + %u) bytes", map->max_entries, map->key_size,
			    map->value_size);
	if (!isnan(part->health.used_part))
		buf__printf(out, ", %s%.0f%% full", map->use.error ? "~" : "",
			    floor(100 * part->health.used_part));
	if (map->memory) {
		buf__puts(out, ", ");
		bytes__print(map->memory, out);
	}
	if (part->health.troubles)
		buf__puts(out, ", in trouble");
}

static void add_parts(struct outline *outline, enum outline_kind kind, const char *title,
		      const prog_parts *parts)
{
	size_t width = 0;

	array__for_each(part, parts)
		width = max(width, kind == OUTLINE_MAP ? strnlen(part->name, MAX_NAME_WIDTH) : 0);
	if (parts->nr)
		add_heading(outline, title);

	array__for_each(part, parts) {
		struct outline_row row = { kind, .total = part->total, .self = part->self };

		if (kind == OUTLINE_FUNCTION) {
			row.func = part->number;
		} else if (part->frame) {
			row.frame = part->frame;
			row.func = part->frame->place.func;
		}
		buf__printf(&outline->text, "%-*s", (int)width, part->name);
		if (kind == OUTLINE_MAP)
			print_map(part, &outline->text);
		end_row(outline, row);
	}
}

static void add_why_no_stages(struct outline *outline, const struct prog_detail *detail,
			      bool has_no_stderr)
{
	const struct inlines *inlines = outline->prog->inlines;

	if (detail->lacks_object) {
		buf__printf(&outline->text, LABEL "%s", "stages",
			    "unknown without its object file; name that with --bpf-object");
		end_fact(outline);
	} else if (inlines && inlines->problem && has_no_stderr) {
		buf__printf(&outline->text, LABEL, "stages");
		object_problem__print(inlines->problem, inlines->object, inlines->reason,
				      &outline->text);
		end_fact(outline);
	}
}

static void print_indented(const struct cost_node *node, u32 depth, struct buf *out)
{
	buf__fill(out, ' ', 2 * (s64)depth);
	cost_node__print(node, out);
}

static void end_node(struct outline *outline, enum outline_kind kind, const struct cost_node *node)
{
	end_row(outline, (struct outline_row){ kind, NULL, node->total, node->self,
					       node->frame->place.func, node->frame });
}

static void add_stages(struct outline *outline)
{
	const struct cost_node *root = &outline->prog->stages;
	u64 least = root->total.period / LEAST_STAGE;
	struct buf *text = &outline->text;
	size_t width = 0;

	/* With nothing inlined, the table of functions says it all. */
	if (!root->child || !outline->prog->inlines->calls.nr)
		return;

	cost_node__for_each(node, root, least) {
		print_indented(node, node->depth - 1, text);
		width = max(width, min(text->len, MAX_STAGE_WIDTH));
		text->len = 0;
	}
	add_heading(outline, "STAGE, AND WHERE IT IS CALLED");

	cost_node__for_each(node, root, least) {
		print_indented(node, node->depth - 1, text);
		if (node->file) {
			buf__fill(text, ' ', max((s64)width - (s64)text->len, 0) + 2);
			source_line__print(&(struct source_line){ NULL, node->file, node->line },
					   text);
		}
		end_node(outline, node->is_inlined ? OUTLINE_STAGE : OUTLINE_FUNCTION, node);
	}
}

static void add_calls(struct outline *outline, const struct cost_node *root)
{
	cost_node__for_each(node, root, outline->prog->total.period / LEAST_CALL) {
		print_indented(node, node->depth, &outline->text);
		end_node(outline, OUTLINE_CALL, node);
	}
}

static void add_lines(struct outline *outline, const struct prog_lines *lines)
{
	struct buf *text = &outline->text;
	size_t width = 0;

	array__for_each(entry, &lines->all) {
		source_line__print(&(*entry)->line.source, text);
		width = max(width, min(text->len, MAX_NAME_WIDTH));
		text->len = 0;
	}
	if (lines->all.nr)
		add_heading(outline, "LINE");

	array__for_each(entry, &lines->all) {
		const struct prog_line *line = &(*entry)->line;
		const char *source = skip_indent(line->source.text ?: "");

		source_line__print(&line->source, text);
		if (*source) {
			buf__fill(text, ' ', (s64)width - (s64)text->len);
			buf__printf(text, "  %s", source);
		}
		end_row(outline, (struct outline_row){ OUTLINE_LINE, NULL, line->total, line->self,
						       line->frame->place.func, line->frame });
		add_calls(outline, &(*entry)->helpers);
	}
}

int outline__init(struct outline *outline, const struct prog_detail *detail,
		  const struct cost_scale *scale, bool has_no_stderr)
{
	*outline = (struct outline){ detail->row, scale };
	add_title(outline);
	add_facts(outline);
	add_why_no_stages(outline, detail, has_no_stderr);
	add_stages(outline);
	add_parts(outline, OUTLINE_FUNCTION, "FUNCTION", &detail->funcs);
	add_parts(outline, OUTLINE_HELPER, "HELPER", &detail->helpers);
	add_parts(outline, OUTLINE_MAP, "MAP", &detail->maps);
	add_lines(outline, &detail->lines);
	add_hook(outline);
	add_slowed(outline, detail);
	add_payers(outline);
	add_base(outline);
	return outline->text.err;
}

void outline__deinit(struct outline *outline)
{
	array__deinit(&outline->rows);
	buf__deinit(&outline->text);
	arena__deinit(&outline->arena);
}

double outline__share(const struct outline *outline, const struct outline_row *row)
{
	if (!row->total.period)
		return NAN;
	return (double)row->total.period / (double)outline->prog->total.period;
}

static void print_cost(const struct outline *outline, struct cost cost, struct buf *out)
{
	share__print(cost.samples ? cost_scale__share(outline->scale, cost) : NAN, FIGURE_WIDTH,
		     out);
}

void outline__print_figures(const struct outline *outline, const struct outline_row *row,
			    struct buf *out)
{
	if (row->kind == OUTLINE_HEADING)
		buf__printf(out, "%*s%*s%*s  ", FIGURE_WIDTH, "SHARE", FIGURE_WIDTH, "TOTAL",
			    FIGURE_WIDTH, "SELF");
	if (row->kind <= OUTLINE_HEADING)
		return;

	share__print(outline__share(outline, row), FIGURE_WIDTH, out);
	print_cost(outline, row->total, out);
	print_cost(outline, row->self, out);
	buf__puts(out, "  ");
}

void prog_detail__print(const struct prog_detail *detail, const struct cost_scale *scale,
			struct buf *out)
{
	struct outline outline __cleanup(outline__deinit);

	if (outline__init(&outline, detail, scale, false))
		buf__fail(out, -ENOMEM);
	array__for_each(row, &outline.rows) {
		outline__print_figures(&outline, row, out);
		buf__text(out, row->text);
		buf__putc(out, '\n');
	}
}
