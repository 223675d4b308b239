/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files that write one recording of the page share. Their functions return 0 or -ENOMEM. */
#ifndef PERF_BPF_OUTPUT_PAGE_WRITER_H
#define PERF_BPF_OUTPUT_PAGE_WRITER_H

#include "analysis/annotate/annotator.h"
#include "analysis/export/over-time.h"
#include "output/common/json.h"
#include "output/page/page.h"

struct page_writer {
	const struct page *page;
	const struct event_choice *chosen;
	struct json *json;
	struct buf text; /* empty between uses */

	struct prog_table table;
	struct rows_over_time times;
	struct annotator annotator;
	function_list functions; /* those whose code is in the page */
	struct hash_index numbers; /* by function: its index in @functions, plus 1 */
};

/* recording.c */
int page__write_recording(const struct page *page, const struct page_input *input,
			  struct json *json);

/* Writes @writer->text, and empties it. */
void page_writer__text(struct page_writer *writer, const char *key);

static inline void page_writer__weight(struct page_writer *writer, const char *key,
				       struct cost cost)
{
	json__u64(writer->json, key, flame_opts__weigh(&writer->page->flames, cost));
}

/* code.c. Choose the functions first, since all else refers to them by number. */
int page_writer__choose_functions(struct page_writer *writer);
int page_writer__write_code(struct page_writer *writer);

/* The number of @function, or null if it is NULL or its code is not in the page. */
void page_writer__function(struct page_writer *writer, const char *key,
			   const struct function *function);

/* programs.c */
int page_writer__write_programs(struct page_writer *writer);

#endif
