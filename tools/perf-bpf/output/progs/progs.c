// SPDX-License-Identifier: GPL-2.0-only
/* The table of programs as text. */
#include "output/progs/progs.h"

#include "base/id-set.h"
#include "output/progs/outline.h"

#define MAX_CELL 60
#define MAX_MAP_NOTES 3

static bool any_row_has(const struct prog_table *table, enum cost_source source)
{
	array__for_each(row, &table->rows) {
		if ((*row)->source == source)
			return true;
	}
	return false;
}

static bool any_hook_is_estimate(const struct prog_table *table)
{
	array__for_each(row, &table->rows) {
		if ((*row)->hook_is_estimate)
			return true;
	}
	return false;
}

void map_trouble__print_note(const struct map_health *health, const char *name, struct buf *out)
{
	buf__textf(out, "! map %s (id %u): ", name, health->map->id);
	map_health__print(health, out);
	buf__puts(out, "\n  To do: ");
	map_health__print_advice(health, out);
	buf__putc(out, '\n');
}

static void print_maps_of(const prog_rows *rows, struct id_set *seen, struct buf *out)
{
	array__for_each(row, rows) {
		array__for_each(map, &(*row)->troubled_maps) {
			if (!(*row)->is_ours && id_set__add(seen, (*map)->health.map->id) > 0 &&
			    seen->nr <= MAX_MAP_NOTES)
				map_trouble__print_note(&(*map)->health, (*map)->name, out);
		}
	}
}

/* A program may run too seldom to be shown, and still have a map in trouble. */
static void print_troubled_maps(const struct prog_table *table, struct buf *out)
{
	struct id_set seen __cleanup(id_set__deinit) = {};

	print_maps_of(&table->rows, &seen, out);
	if (!table->has_selectors)
		print_maps_of(&table->all, &seen, out);
	if (seen.nr > MAX_MAP_NOTES)
		buf__printf(out, "! and %u more, which 'perf bpf maps' lists\n",
			    seen.nr - MAX_MAP_NOTES);
}

void progs__print_notes(const struct prog_table *table, const char *stats_fix, struct buf *out)
{
	const struct cost_scale *scale = &table->scale;

	if (any_row_has(table, COST_UNSEEN))
		buf__puts(out, "* " UNSEEN_NOTE "\n");
	if (any_row_has(table, COST_UNMEASURABLE))
		buf__printf(out, "? " UNMEASURABLE_NOTE "; %s\n",
			    unmeasurable__advice(table, stats_fix));
	if (any_hook_is_estimate(table))
		buf__puts(out, "~ " ESTIMATE_NOTE "\n");
	if (!scale->is_time && scale->samples)
		buf__puts(out,
			  "The shares are of the event's count; for a CPU's time, record cycles or cpu-clock\n");
	if (scale->event && scale->event->attr.exclude_kernel)
		buf__puts(out,
			  "The kernel was not sampled, and so no BPF program; record as root\n");
	else if (scale->event && !scale->has_chains && table->rows.nr)
		buf__puts(out,
			  "BILL, HOOK and TOTAL need call chains, which this recording lacks; record with -g\n");
	else if (scale->samples && !scale->is_billed && table->rows.nr)
		buf__puts(out,
			  "HOOK needs the kernel's symbols, which this recording lacks; give --kallsyms\n");
	print_troubled_maps(table, out);
}

static void print_basis(const struct prog_table *table, struct buf *out)
{
	const struct cost_scale *scale = &table->scale;

	buf__printf(out, " (%.1f s, %llu samples", scale->seconds, scale->samples);
	if (scale->ghz)
		buf__printf(out, " at about %.1f GHz", scale->ghz);
	buf__puts(out, ")");
}

void progs__print_sum(const struct prog_table *table, struct buf *out)
{
	const struct cost_scale *scale = &table->scale;
	bool is_partial = !scale->has_chains || scale->event->attr.exclude_kernel ||
			  table->lacks_stats;

	buf__printf(out, "All BPF: %s", is_partial && table->rows.nr ? "at least " : "");
	if (scale->is_time && scale->nr_cpus) {
		share__print(table->all_share / scale->nr_cpus, 0, out);
		buf__printf(out, " of the machine's %u CPU%s", scale->nr_cpus,
			    scale->nr_cpus == 1 ? "" : "s");
	} else {
		share__print(table->all_share, 0, out);
		buf__puts(out, " of ");
		cost_scale__print_base(scale, out);
	}
	print_basis(table, out);
	buf__putc(out, '\n');
}

static void print_overhead_part(const struct cost_scale *scale, const char *label, double nsec,
				struct buf *out)
{
	buf__puts(out, label);
	share__print(nsec / NSEC_PER_SEC / scale->seconds, 0, out);
}

void progs__print_overhead(const struct prog_table *table, struct buf *out)
{
	const struct cost_scale *scale = &table->scale;
	const struct overhead *overhead = &scale->overhead;
	double sampling = (double)overhead->nsec_per_sample * (double)scale->samples;

	if (!overhead->recorder_nsec || !scale->seconds)
		return;
	print_overhead_part(scale, sampling ? "Measuring cost about " : "Measuring cost at least ",
			    overhead__nsec(overhead, scale->samples), out);
	print_overhead_part(scale, " of one CPU: samples ", sampling ?: NAN, out);
	print_overhead_part(scale, ", recorder ", (double)overhead->recorder_nsec, out);
	if (scale->counted_seconds)
		print_overhead_part(scale, ", run statistics ", (double)overhead->stats_nsec, out);
	buf__putc(out, '\n');
}

/*
 * Shortens a long cell from the middle, so that one path does not push the other columns off the
 * screen.
 */
static void abridge(struct buf *text)
{
	size_t from = MAX_CELL / 3, to = text->len - (MAX_CELL - from - strlen("..."));

	/* Not in the middle of a character. */
	while (from && (text->data[from] & 0xc0) == 0x80)
		from--;
	while (to < text->len && (text->data[to] & 0xc0) == 0x80)
		to++;
	memmove(mempcpy(text->data + from, "...", 3), text->data + to, text->len - to);
	text->len -= to - from - 3;
}

static void add_cell(struct table *table, struct buf *text)
{
	if (text->len > MAX_CELL)
		abridge(text);
	table__string(table, buf__string(text));
	table->err = table->err ?: text->err;
	text->len = 0;
}

static void print_rows(const struct prog_table *progs, struct buf *out)
{
	struct table table __autotable = TABLE(prog_fields);
	struct buf text __autobuf = {};

	array__for_each(row, &progs->rows) {
		for (int field = 0; field < NR_PROG_FIELDS; field++) {
			prog_row__print_field(*row, &progs->scale, field, &text);
			add_cell(&table, &text);
		}
	}
	table__print(&table, FORMAT_TEXT, NULL, out);
}

static void print_payers(const struct prog_table *progs, struct buf *out)
{
	static const struct column columns[] = {
		{ "BILL" },
		{ "HOOK" },
		{ "TOTAL" },
		{ "PROGRAMS" },
		{ "PAYER", .is_left_aligned = true },
		{ "CONTAINER", .is_left_aligned = true },
	};
	struct table table __autotable = TABLE(columns);
	struct buf text __autobuf = {};

	array__for_each(row, &progs->rows) {
		for (int field = FIELD_BILL; field <= FIELD_TOTAL; field++) {
			prog_row__print_field(*row, &progs->scale, field, &text);
			add_cell(&table, &text);
		}
		table__u64(&table, (*row)->nr_merged);
		buf__puts(&text, (*row)->name);
		add_cell(&table, &text);
		payer__print_container(&(*row)->payers.items[0]->who, &text);
		buf__fill(&text, '-', !text.len);
		add_cell(&table, &text);
	}
	table__print(&table, FORMAT_TEXT, NULL, out);
}

static void print_table(const struct prog_table *table, struct buf *out)
{
	buf__puts(out, "% of ");
	cost_scale__print_base(&table->scale, out);
	buf__putc(out, '\n');
	if (table->is_by_payer)
		print_payers(table, out);
	else
		print_rows(table, out);
}

static void print_details(struct prog_table *table, struct buf *out)
{
	array__for_each(row, &table->rows) {
		struct prog_detail detail __cleanup(prog_detail__deinit) = {};

		if ((*row)->is_overhead)
			continue;
		if (prog_detail__init(&detail, table, *row))
			buf__fail(out, -ENOMEM);
		buf__putc(out, '\n');
		prog_detail__print(&detail, &table->scale, out);
	}
	buf__putc(out, '\n');
}

static void print_text(struct prog_table *table, const struct progs_style *style, struct buf *out)
{
	if (style->interval > 1)
		buf__putc(out, '\n');
	if (table->rows.nr)
		print_table(table, out);
	else if (table->nr_idle)
		buf__printf(out,
			    "No BPF program was seen to run; --all lists the %u that are idle.\n",
			    table->nr_idle);
	else
		buf__puts(out, "No BPF program was seen.\n");

	progs__print_notes(table, style->stats_fix, out);
	if (style->is_verbose)
		print_details(table, out);
	progs__print_overhead(table, out);
	progs__print_sum(table, out);
}

void progs__print(struct prog_table *table, const struct progs_style *style, struct buf *out)
{
	if (style->format == FORMAT_JSON)
		progs__json(table, style, out);
	else if (style->format == FORMAT_CSV)
		progs__csv(table, style, out);
	else
		print_text(table, style, out);
}
