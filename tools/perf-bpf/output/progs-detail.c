// SPDX-License-Identifier: GPL-2.0-only
/* One program opened up, as text. */
#include <math.h>

#include "output/progs.h"

#define SHARE_WIDTH 7
#define MAX_NAME_WIDTH 40

static void print_share(const struct cost_scale *scale, struct cost cost, struct buf *out)
{
	struct buf text __autobuf = {};

	share__print(cost.samples ? cost_scale__share(scale, cost) : NAN, &text);
	buf__printf(out, "%*s", SHARE_WIDTH, buf__string(&text));
}

static void print_title(const char *title, bool has_self, struct buf *out)
{
	buf__printf(out, "\n%*s%*s  %s\n", SHARE_WIDTH, "TOTAL", SHARE_WIDTH,
		    has_self ? "SELF" : "", title);
}

static void print_parts(const char *title, const prog_parts *parts, const struct cost_scale *scale,
			struct buf *out)
{
	if (parts->nr)
		print_title(title, true, out);
	array__for_each(part, parts) {
		print_share(scale, part->total, out);
		print_share(scale, part->self, out);
		buf__textf(out, "  %s", part->name);
		buf__putc(out, '\n');
	}
}

static void print_maps(const prog_parts *maps, const struct cost_scale *scale, struct buf *out)
{
	size_t width = 0;

	array__for_each(map, maps)
		width = max(width, strnlen(map->name, MAX_NAME_WIDTH));
	if (maps->nr)
		print_title("MAP", false, out);

	array__for_each(map, maps) {
		print_share(scale, map->total, out);
		buf__textf(out, "%*s  %-*s  id %u", SHARE_WIDTH, "", (int)width, map->name,
			   map->number);
		if (map->map) {
			buf__puts(out, ", ");
			map_facts__print(map->map, out);
		}
		buf__putc(out, '\n');
	}
}

static void print_lines(const struct prog_lines *lines, const struct cost_scale *scale,
			struct buf *out)
{
	struct buf place __autobuf = {};
	size_t width = 0;

	array__for_each(entry, &lines->all) {
		source_line__print(&(*entry)->line.source, &place);
		width = max(width, min(place.len, MAX_NAME_WIDTH));
		place.len = 0;
	}
	if (lines->all.nr)
		print_title("LINE", true, out);

	array__for_each(entry, &lines->all) {
		const struct prog_line *line = &(*entry)->line;
		const char *text = line->source.text ?: "";

		text += strspn(text, " \t");
		source_line__print(&line->source, &place);
		print_share(scale, line->total, out);
		print_share(scale, line->self, out);
		buf__textf(out, "  %-*s%s", *text ? (int)width + 2 : 0, buf__string(&place), text);
		buf__putc(out, '\n');
		place.len = 0;
	}
	if (place.err)
		buf__fail(out, place.err);
}

void prog_detail__print(const struct prog_detail *detail, const struct cost_scale *scale,
			struct buf *out)
{
	const struct prog_row *row = detail->row;

	buf__textf(out, "%s  (%s", row->name ?: "(no name)", row->type ?: "program");
	if (row->id)
		buf__printf(out, ", id %u", row->id);
	if (row->tag)
		buf__textf(out, ", tag %s", row->tag);
	buf__puts(out, ")\n");
	prog_row__print_facts(row, scale, out);

	if (row->total.samples) {
		print_parts("FUNCTION", &detail->funcs, scale, out);
		print_parts("HELPER", &detail->helpers, scale, out);
	}
	print_maps(&detail->maps, scale, out);
	print_lines(&detail->lines, scale, out);
}
