// SPDX-License-Identifier: GPL-2.0-only
#include "output/page/page.h"

#include <strings.h>
#include <time.h>

#include "base/outfile.h"
#include "output/common/markup.h"
#include "output/page/writer.h"

EMBED_TEXT(page_css, "output/page/web/page.css");
EMBED_TEXT(page_tree_js, "output/page/web/tree.js");
EMBED_TEXT(page_dom_js, "output/page/web/dom.js");
EMBED_TEXT(page_format_js, "output/page/web/format.js");
EMBED_TEXT(page_model_js, "output/page/web/model.js");
EMBED_TEXT(page_state_js, "output/page/web/state.js");
EMBED_TEXT(page_links_js, "output/page/web/links.js");
EMBED_TEXT(page_table_js, "output/page/web/table.js");
EMBED_TEXT(page_timeline_js, "output/page/web/timeline.js");
EMBED_TEXT(page_code_js, "output/page/web/code.js");
EMBED_TEXT(page_answer_js, "output/page/web/answer.js");
EMBED_TEXT(page_maps_js, "output/page/web/maps.js");
EMBED_TEXT(page_changes_js, "output/page/web/changes.js");
EMBED_TEXT(page_bench_js, "output/page/web/bench.js");
EMBED_TEXT(page_verify_js, "output/page/web/verify.js");
EMBED_TEXT(page_summary_js, "output/page/web/summary.js");
EMBED_TEXT(page_parts_js, "output/page/web/parts.js");
EMBED_TEXT(page_program_js, "output/page/web/program.js");
EMBED_TEXT(page_natives_js, "output/page/web/natives.js");
EMBED_TEXT(page_flames_js, "output/page/web/flames.js");
EMBED_TEXT(page_frames_js, "output/page/web/frames.js");
EMBED_TEXT(page_graph_js, "output/page/web/graph.js");
EMBED_TEXT(page_about_js, "output/page/web/about.js");
EMBED_TEXT(page_main_js, "output/page/web/main.js");

/* Each comes after those that it imports. */
static const char *const modules[] = {
	page_tree_js,  page_dom_js,	page_format_js,	  page_model_js,  page_state_js,
	page_links_js, page_table_js,	page_timeline_js, page_code_js,	  page_answer_js,
	page_maps_js,  page_changes_js, page_bench_js,	  page_verify_js, page_summary_js,
	page_parts_js, page_program_js, page_natives_js,  page_flames_js, page_frames_js,
	page_graph_js, page_about_js,	page_main_js,
};

void page__deinit(struct page *page)
{
	buf__deinit(&page->title);
	for (int i = 0; i < NR_PAGE_REPORTS; i++)
		buf__deinit(&page->reports[i]);
	array__deinit(&page->inputs);
}

bool page__is_named(const char *path)
{
	const char *ending = path ? strrchr(path, '.') : NULL;

	return ending && (!strcasecmp(ending, ".html") || !strcasecmp(ending, ".htm"));
}

void page__add_recording(struct page *page, const struct event_choice *chosen, const char *side)
{
	if (array__push(&page->inputs, ((struct page_input){ *chosen, side })))
		page->err = -ENOMEM;
}

/* In seconds. With SOURCE_DATE_EPOCH, the same recordings give the same bytes. */
static u64 time_of_making(void)
{
	const char *fixed = getenv("SOURCE_DATE_EPOCH");

	return fixed ? strtoull(fixed, NULL, 10) : (u64)time(NULL);
}

static int write_data(struct page *page, struct json *json)
{
	static const char *const keys[NR_PAGE_REPORTS] = {
		[PAGE_PROGRAM_CHANGES] = "program_changes",
		[PAGE_FUNCTION_CHANGES] = "function_changes",
		[PAGE_LINE_CHANGES] = "line_changes",
		[PAGE_BENCH] = "bench",
		[PAGE_VERIFY] = "verify",
	};
	int err = page->err;

	json__begin_object(json, NULL);
	json__string(json, "command", page->command);
	json__string(json, "version", PERF_BPF_VERSION);
	json__u64(json, "made_at", time_of_making());
	json__bool(json, "shows_lines", page->flames.has_lines);
	json__bool(json, "is_by_share", page->is_by_share);

	for (int i = 0; i < NR_PAGE_REPORTS; i++) {
		if (page->reports[i].len)
			json__literal(json, keys[i], buf__string(&page->reports[i]));
		err = err ?: page->reports[i].err;
	}

	json__begin_array(json, "recordings");
	array__for_each(input, &page->inputs)
		err = err ?: page__write_recording(page, input, json);
	json__end_array(json);
	json__end_object(json);
	return err;
}

void page__print(struct page *page, struct buf *out)
{
	struct json json = json__for(out);
	int err;

	buf__puts(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		       "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		       "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		       "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n<title>");
	markup__text(out, buf__string(&page->title));
	buf__printf(out, "</title>\n<style>\n%s</style>\n", page_css);
	buf__puts(out,
		  "<body>\n<noscript>This report needs JavaScript, so save it and open it in a "
		  "browser. It loads nothing from anywhere.</noscript>\n"
		  "<script id=\"data\" type=\"application/json\">");
	err = write_data(page, &json) ?: page->title.err;
	if (err)
		buf__fail(out, err);

	buf__puts(out, "</script>\n<script type=\"module\">\n");
	for (size_t i = 0; i < ARRAY_SIZE(modules); i++)
		markup__module(out, modules[i]);
	buf__puts(out, "</script>\n</html>\n");
}

int page__save(struct page *page, const char *path)
{
	struct buf out __autobuf = {};

	page__print(page, &out);
	return outfile__save(path, &out);
}
