// SPDX-License-Identifier: GPL-2.0-only
#include "output/export/export.h"

#include <strings.h>

#include "output/page/page.h"

#define MAX_NAMED_INPUTS 3

static const struct export_format formats[] = {
	{ "folded", { ".folded", ".collapsed", ".txt" }, false, export__print_folded },
	{ "svg", { ".svg" }, false, export__print_svg },
	{ "html", { ".html", ".htm" }, false, export__print_html },
	{ "pprof", { ".pb.gz", ".pprof", ".pprof.gz", ".pb" }, true, export__print_pprof },
};

const struct export_format *export_format__named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (streq(formats[i].name, name))
			return &formats[i];
	}
	return NULL;
}

static bool has_ending(const char *path, const char *ending)
{
	return ending && strlen(path) >= strlen(ending) &&
	       !strcasecmp(path + strlen(path) - strlen(ending), ending);
}

const struct export_format *export_format__of_path(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		for (size_t n = 0; n < ARRAY_SIZE(formats[i].endings); n++) {
			if (has_ending(path, formats[i].endings[n]))
				return &formats[i];
		}
	}
	return NULL;
}

int export__build_flames(const struct export_job *export, struct flames *flames)
{
	array__for_each(input, &export->inputs) {
		struct unsampled_progs unsampled __cleanup(unsampled_progs__deinit);

		if (unsampled_progs__init(&unsampled, input, export->progs) ||
		    flames__add(flames, input, SIDE_SHOWN) ||
		    flames__add_unsampled(flames, &unsampled))
			return -ENOMEM;
	}
	return flames__finish(flames);
}

void export__print_title(const struct export_job *export, struct buf *out)
{
	if (export->title) {
		buf__puts(out, export->title);
		return;
	}

	for (size_t i = 0; i < min(export->inputs.nr, MAX_NAMED_INPUTS); i++)
		buf__printf(out, "%s%s", i ? ", " : "",
			    event_choice__input(&export->inputs.items[i]));
	if (export->inputs.nr > MAX_NAMED_INPUTS)
		buf__printf(out, " and %zu more", export->inputs.nr - MAX_NAMED_INPUTS);
}

const char *export__unit(const struct export_job *export)
{
	return export->flames.is_by_period ? export->inputs.items[0].event->name : "samples";
}

bool export__has_one_event(const struct export_job *export)
{
	array__for_each(input, &export->inputs) {
		if (!event__is_like(input->event, export->inputs.items[0].event))
			return false;
	}
	return true;
}

void export__print_html(const struct export_job *export, struct buf *out)
{
	struct page page __cleanup(page__deinit) = {
		.command = "export",
		.flames = export->flames,
		.source_dir = export->source_dir,
		.progs = export->progs,
		.has_natives = true,
	};

	export__print_title(export, &page.title);
	array__for_each(input, &export->inputs)
		page__add_recording(&page, input, NULL);
	page__print(&page, out);
}
