// SPDX-License-Identifier: GPL-2.0-only
/* One recording of the page: where it is from, its graphs and its maps. */
#include "output/maps/maps.h"
#include "output/page/tree.h"
#include "output/page/writer.h"

static void page_writer__deinit(struct page_writer *writer)
{
	buf__deinit(&writer->text);
	prog_table__deinit(&writer->table);
	rows_over_time__deinit(&writer->times);
	annotator__deinit(&writer->annotator);
	array__deinit(&writer->functions);
	hash_index__deinit(&writer->numbers);
}

void page_writer__text(struct page_writer *writer, const char *key)
{
	json__string(writer->json, key, buf__string(&writer->text));
	writer->text.len = 0;
}

static void write_origin(const struct page_input *input, struct json *json)
{
	const struct perf_env *env = profile__env(input->chosen.profile);

	json__string(json, "name", event_choice__input(&input->chosen));
	json__string(json, "side", input->side);
	json__string(json, "host", env->hostname);
	json__string(json, "kernel", env->os_release);
	json__string(json, "arch", env->arch);
	json__string(json, "event", input->chosen.event->name);
	json__u64(json, "started_at", profile__start_time(input->chosen.profile) / NSEC_PER_SEC);
}

/* What the weights in the graphs and the code are a part of. If it can be, that is the table's base. */
static void write_scale(struct page_writer *writer)
{
	const struct cost_scale *scale = &writer->table.scale;
	const struct time_axis *axis = &writer->times.axis;
	bool is_of_table = cost_scale__counts(scale, writer->chosen->event);
	bool is_by_period = writer->page->flames.is_by_period;
	struct json *json = writer->json;

	json__bool(json, "is_of_table", is_of_table);
	json__bool(json, "is_by_period", is_by_period);
	if (is_of_table && is_by_period && scale->is_time)
		json__double(json, "one_cpu", 1 / scale->share_per_period, 0);
	else
		json__null(json, "one_cpu");
	page_writer__weight(writer, "whole", writer->chosen->whole);

	json__begin_array(json, "edges");
	for (u32 i = 0; axis->nr && i <= axis->nr; i++)
		json__double(json, NULL, (double)time_axis__edge(axis, i) / NSEC_PER_SEC, 9);
	json__end_array(json);
}

static int write_graph(struct page_writer *writer, const char *key, bool is_bpf_only,
		       const struct unsampled_progs *unsampled, bool is_compared)
{
	struct flames flames __cleanup(flames__deinit) = { {
		.is_bpf_only = is_bpf_only,
		.has_lines = true, /* the script hides them unless they are asked for */
		.is_drawn = true,
		.is_portable = is_compared,
		.is_by_period = writer->page->flames.is_by_period,
		.keeps_ends = writer->times.axis.nr,
	} };

	if (flames__add(&flames, writer->chosen, SIDE_SHOWN) ||
	    flames__add_unsampled(&flames, unsampled) || flames__finish(&flames))
		return -ENOMEM;
	flames__json(&flames, &writer->times.axis, key, writer->json);
	return 0;
}

static int write_maps(struct page_writer *writer)
{
	struct map_table maps __cleanup(map_table__deinit);

	if (map_table__init(&maps, writer->chosen->profile,
			    writer->page->progs ?: &(struct word_list){}))
		return -ENOMEM;
	maps__print(&maps, FORMAT_JSON, &writer->text);
	json__literal(writer->json, "maps", buf__string(&writer->text));
	writer->text.len = 0;
	return 0;
}

static bool has_bpf(const struct stack *stack, const bool *is_bpf)
{
	for (u32 i = 0; i < stack->key.depth; i++) {
		if (is_bpf[stack->frames[i]])
			return true;
	}
	return stack__bill(stack);
}

static int list_bpf_stacks(const struct profile *profile, stack_list *stacks)
{
	bool *is_bpf __autofree = calloc(profile__nr_frames(profile) + 1, sizeof(bool));

	if (!is_bpf)
		return -ENOMEM;
	for (size_t id = 0; id < profile__nr_frames(profile); id++) {
		enum frame_role role = frame__role(profile__frame(profile, id));

		is_bpf[id] = role == ROLE_PROG || role == ROLE_TRAMPOLINE ||
			     role == ROLE_INTERPRETER;
	}
	array__for_each(stack, &profile->stacks) {
		if (has_bpf(*stack, is_bpf) && array__push(stacks, *stack))
			return -ENOMEM;
	}
	return 0;
}

static void swap_stacks(struct profile *profile, stack_list *stacks)
{
	stack_list others = profile->stacks;

	profile->stacks = *stacks;
	*stacks = others;
}

/*
 * Most of the page is about BPF, and goes through the stacks again for each table and each program. On
 * most machines few stacks have BPF in them, so for that work the profile has only those.
 */
static int write_figures(struct page_writer *writer, stack_list *aside, bool is_compared)
{
	struct unsampled_progs unsampled __cleanup(unsampled_progs__deinit) = {};
	struct progs_opts opts = { .selectors = writer->page->progs,
				   .observer = rows_over_time__observer(&writer->times) };
	struct profile *profile = writer->chosen->profile;
	bool is_bpf_only = writer->page->flames.is_bpf_only;
	int err;

	swap_stacks(profile, aside);
	err = prog_table__init(&writer->table, profile, &opts);
	err = err ?: annotator__init(&writer->annotator, writer->chosen, writer->page->source_dir);
	err = err ?: unsampled_progs__init(&unsampled, writer->chosen, writer->page->progs);
	err = err ?: write_graph(writer, "bpf_tree", true, &unsampled, is_compared);
	err = err ?: write_maps(writer);

	if (!is_bpf_only) {
		swap_stacks(profile, aside);
		err = err ?: write_graph(writer, "whole_tree", false, &unsampled, is_compared);
	}
	err = err ?: page_writer__choose_functions(writer);
	if (!is_bpf_only)
		swap_stacks(profile, aside);

	err = err ?: page_writer__write_programs(writer);
	swap_stacks(profile, aside);
	return err ?: page_writer__write_code(writer);
}

int page__write_recording(const struct page *page, const struct page_input *input,
			  struct json *json)
{
	struct page_writer writer __cleanup(page_writer__deinit) = {
		.page = page,
		.chosen = &input->chosen,
		.json = json,
		.times.axis = profile__time_axis(input->chosen.profile),
	};
	stack_list bpf_stacks = {};
	int err = list_bpf_stacks(input->chosen.profile, &bpf_stacks);

	json__begin_object(json, NULL);
	write_origin(input, json);
	err = err ?: write_figures(&writer, &bpf_stacks, input->side);
	if (!err)
		write_scale(&writer);
	json__end_object(json);

	array__deinit(&bpf_stacks);
	return err ?: writer.text.err;
}
