// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/resolver.h"

#define FRAMES_PER_TASK 512

struct counting_thread {
	struct resolver *resolver;
	struct stack_counter counter;
	struct chain chain;
	struct buf payload;
	u64 first_time, last_time;
	struct clock_rate clock_rate;
};

struct loader {
	struct profile *profile;
	const struct profile_opts *opts;
	unsigned int details;
	bool has_samples;
	struct counting_thread *threads[MAX_WORKERS];
};

void profile_opts__deinit(struct profile_opts *opts)
{
	word_list__deinit(&opts->inputs);
	filter__deinit(&opts->filter);
}

const char *profile_opts__input(const struct profile_opts *opts, size_t index)
{
	struct stat st;

	if (index < opts->inputs.words.nr)
		return opts->inputs.words.items[index];
	return !fstat(STDIN_FILENO, &st) && S_ISFIFO(st.st_mode) ? "-" : "perf.data";
}

static unsigned int details_for(const struct profile_opts *opts)
{
	const struct filter *filter = &opts->filter;

	return opts->details | (filter->comms.words.nr ? BY_COMM : 0) |
	       (filter->pids.ids.nr ? BY_PID : 0) | (filter->tids.ids.nr ? BY_TID : 0) |
	       (filter->progs.words.nr ? BY_CHAIN : 0);
}

static struct stack_key key_for(unsigned int details, const struct sample *sample, const char *comm)
{
	/* A thread that has no name yet may get one later. */
	bool needs_tid = (details & BY_TID) || ((details & BY_COMM) && !comm);

	return (struct stack_key){
		.comm = details & BY_COMM ? comm : NULL,
		.pid = details & BY_PID ? sample->pid : NO_PID,
		.tid = needs_tid ? sample->tid : NO_PID,
		.cpu = details & BY_CPU ? sample->cpu : NO_CPU,
		.depth = 1,
		.chain_start = 1,
	};
}

static int describe_access(struct resolver *resolver, const struct sample *sample,
			   struct memory_access *access)
{
	const struct frame *data = resolver__data(resolver);

	if (!data)
		return -ENOMEM;

	*access = (struct memory_access){ .addr = sample->addr, .frame = data->id };
	if (sample__has_extras(sample)) {
		access->data_src = sample->extras.data_src;
		access->weight = sample->extras.weight;
		access->phys_addr = sample->extras.phys_addr;
		access->insn_latency = sample->extras.insn_latency;
		access->pipeline_latency = sample->extras.pipeline_latency;
	}
	return 0;
}

static int copy_payload(const struct sample *sample, struct buf *payload)
{
	u32 size = event__has(sample->event, PERF_SAMPLE_RAW) ? sample->extras.raw_size : 0;

	payload->len = 0;
	buf__u32(payload, size);
	if (size)
		buf__add(payload, sample->extras.raw, size);
	return payload->err;
}

static void attach_chain(struct stack_sample *entry, const struct frame *leaf,
			 const struct chain *chain)
{
	bool starts_at_leaf;

	if (!chain->depth)
		return;

	/* The unwinder's first frame is of another kind, which is worth keeping: it has inlines. */
	starts_at_leaf = chain->ids[0] == entry->leaf ||
			 (chain->frames[0]->at.dso == leaf->at.dso &&
			  chain->frames[0]->at.addr == leaf->at.addr);
	if (starts_at_leaf)
		entry->leaf = chain->ids[0];
	entry->callers = chain->ids + starts_at_leaf;
	entry->key.depth = chain->depth + !starts_at_leaf;
	entry->key.chain_start = !starts_at_leaf;
}

static int count_sample(const struct loader *loader, struct counting_thread *thread,
			const struct record_ref *ref, const struct sample *sample)
{
	struct task task = resolver__begin(thread->resolver, sample, ref->when);
	const struct frame *leaf = resolver__leaf(thread->resolver);
	struct memory_access access;
	struct stack_sample entry = {
		.key = key_for(loader->details, sample, task.comm),
		.callers = thread->chain.ids,
		.period = sample->period,
		.when = ref->when,
	};

	if (!leaf)
		return -ENOMEM;
	entry.leaf = leaf->id;
	entry.key.event = ref->member;

	if (loader->details & BY_CHAIN) {
		if (resolver__chain(thread->resolver, loader->opts->max_depth ?: MAX_CHAIN,
				    &thread->chain))
			return -ENOMEM;
		attach_chain(&entry, leaf, &thread->chain);
	}
	if (loader->details & BY_ACCESS) {
		if (describe_access(thread->resolver, sample, &access))
			return -ENOMEM;
		if (loader->opts->counts_weight)
			entry.period = access.weight ?: 1;
		entry.extra = &access;
		entry.extra_size = sizeof(access);
	} else if (loader->details & BY_PAYLOAD) {
		if (copy_payload(sample, &thread->payload))
			return -ENOMEM;
		entry.extra = thread->payload.data;
		entry.extra_size = thread->payload.len;
	}

	thread->first_time = min(thread->first_time, sample->time);
	thread->last_time = max(thread->last_time, sample->time);
	clock_rate__add(&thread->clock_rate, sample);
	return stack_counter__add(&thread->counter, &loader->profile->table, &entry);
}

static struct counting_thread *thread_for(struct loader *loader, unsigned int worker)
{
	struct counting_thread *thread = loader->threads[worker];

	if (!thread) {
		thread = loader->threads[worker] = calloc(1, sizeof(*thread));
		if (!thread)
			return NULL;
		thread->first_time = U64_MAX;
		thread->resolver = resolver__new(&loader->profile->recording,
						 loader->details & BY_IP);
	}
	return thread->resolver ? thread : NULL;
}

static int count_slice(void *ctx, struct slice slice)
{
	struct loader *loader = ctx;
	struct counting_thread *thread = thread_for(loader, slice.worker);
	int err = thread ? 0 : -ENOMEM;

	if (thread)
		clock_rate__restart(&thread->clock_rate);
	for (size_t i = 0; !err && i < slice.nr; i++) {
		struct sample sample;

		if (session__sample(&loader->profile->recording.session, &slice.refs[i], &sample) &&
		    filter__has_sample(&loader->opts->filter, &sample))
			err = count_sample(loader, thread, &slice.refs[i], &sample);
	}
	return err;
}

static int prepare_batch(void *ctx)
{
	struct loader *loader = ctx;

	/* A pipe tells of all its events before any sample. */
	if ((loader->details & BY_LONE_PAYLOAD) && !loader->has_samples) {
		const struct session *session = &loader->profile->recording.session;

		loader->has_samples = session->reader.stats.by_type[PERF_RECORD_SAMPLE];
		if (loader->has_samples && event_list__has_only_tracepoints(&session->env.events))
			loader->details |= BY_PAYLOAD;
	}
	recording__prefetch(&loader->profile->recording);
	return 0;
}

static int count_stacks(struct loader *loader)
{
	struct profile *profile = loader->profile;
	struct visitor visitor = {
		.ctx = loader,
		.prepare = prepare_batch,
		.visit = count_slice,
		.shows_progress = !loader->opts->is_quiet,
	};
	int err = session__run(&profile->recording.session, &visitor);
	u64 first_time = U64_MAX;

	for (size_t i = 0; i < MAX_WORKERS; i++) {
		struct counting_thread *thread = loader->threads[i];

		if (!thread)
			continue;
		stack_counter__flush(&thread->counter);
		first_time = min(first_time, thread->first_time);
		profile->last_time = max(profile->last_time, thread->last_time);
		clock_rate__merge(&profile->clock_rate, &thread->clock_rate);
		resolver__delete(thread->resolver);
		buf__deinit(&thread->payload);
		free(thread);
	}
	profile->first_time = min(first_time, profile->last_time);
	return err ?: stack_table__finish(&profile->table, &profile->stacks);
}

static int name_some_frames(void *ctx, size_t task, __unused_arg unsigned int worker)
{
	struct recording *recording = ctx;
	size_t end = min((task + 1) * FRAMES_PER_TASK, recording->frames.all.nr);
	int err = 0;

	for (size_t i = task * FRAMES_PER_TASK; !err && i < end; i++) {
		struct frame *frame = recording->frames.all.items[i];

		err = symbolizer__name(recording->symbolizer, frame->at, &frame->place);
	}
	return err;
}

static int name_frames(struct recording *recording)
{
	size_t nr_tasks = round_up(recording->frames.all.nr, FRAMES_PER_TASK) / FRAMES_PER_TASK;

	return workers__run(recording->session.workers, nr_tasks, name_some_frames, recording);
}

static const char *name_thread(struct timeline *timeline, u32 tid)
{
	char name[16];

	snprintf(name, sizeof(name), ":%d", (int)tid);
	return timeline__late_comm(timeline, tid) ?: strpool__intern(&timeline->strings, name);
}

enum frame_verdict {
	IS_WANTED_PLACE = 1 << 0,
	IS_WANTED_PROG = 1 << 1,
};

static u8 *judge_frames(const struct profile *profile, const struct profile_opts *opts)
{
	u8 *verdicts = calloc(profile__nr_frames(profile) + 1, 1);

	for (size_t id = 0; verdicts && id < profile__nr_frames(profile); id++) {
		const struct frame *frame = profile__frame(profile, id);

		if (opts->keeps_all_places || filter__has_place(&opts->filter, &frame->place))
			verdicts[id] |= IS_WANTED_PLACE;
		if (filter__has_prog(&opts->filter, profile__env(profile), frame, &frame->place))
			verdicts[id] |= IS_WANTED_PROG;
	}
	return verdicts;
}

static bool is_wanted(const struct stack *stack, const struct filter *filter, const u8 *verdicts)
{
	if (!filter__has_thread(filter, stack->key.pid, stack->key.tid, stack->key.comm) ||
	    !(verdicts[stack->frames[0]] & IS_WANTED_PLACE))
		return false;

	for (u32 i = 0; i < stack->key.depth; i++) {
		if (verdicts[stack->frames[i]] & IS_WANTED_PROG)
			return true;
	}
	return false;
}

static int sift_stacks(const struct loader *loader)
{
	struct profile *profile = loader->profile;
	u8 *verdicts __autofree = judge_frames(profile, loader->opts);
	size_t kept = 0;

	if (!verdicts)
		return -ENOMEM;
	while (profile->totals.nr < profile__env(profile)->events.all.nr) {
		if (array__push(&profile->totals, (struct event_total){}))
			return -ENOMEM;
	}

	array__for_each(entry, &profile->stacks) {
		struct stack *stack = *entry;
		struct event_total *total = &profile->totals.items[stack->key.event];

		if ((loader->details & BY_COMM) && !stack->key.comm) {
			stack->key.comm = name_thread(&profile->recording.session.timeline,
						      stack->key.tid);
			if (!stack->key.comm)
				return -ENOMEM;
		}

		cost__add(&total->all, stack->cost);
		if (is_wanted(stack, &loader->opts->filter, verdicts)) {
			cost__add(&total->kept, stack->cost);
			profile->stacks.items[kept++] = stack;
		}
	}
	profile->stacks.nr = kept;
	return 0;
}

int profile__load(struct profile **result, const char *path, struct profile_opts *opts)
{
	struct profile *profile = calloc(1, sizeof(*profile));
	struct loader loader = { profile, opts, details_for(opts) };
	int err = profile ? recording__open(&profile->recording, path, &opts->recording) : -ENOMEM;

	if (err) {
		free(profile);
		return err;
	}

	stack_table__init(&profile->table);
	err = filter__prepare(&opts->filter, profile__env(profile));
	err = err ?: count_stacks(&loader);
	err = err ?: name_frames(&profile->recording);
	err = err ?: sift_stacks(&loader);
	if (err)
		profile__delete(profile);
	else
		*result = profile;
	return err;
}

void profile__delete(struct profile *profile)
{
	if (!profile)
		return;
	array__deinit(&profile->totals);
	array__deinit(&profile->stacks);
	stack_table__deinit(&profile->table);
	recording__close(&profile->recording);
	free(profile);
}

static int compare_stacks(const void *left, const void *right, void *profile)
{
	const struct stack *a = *(struct stack *const *)left, *b = *(struct stack *const *)right;
	int order = compare(a->first, b->first);

	order = order ?:
			memcmp(&a->key.pid, &b->key.pid,
			       sizeof(a->key) - offsetof(struct stack_key, pid));
	order = order ?: strcmp(a->key.comm ?: "", b->key.comm ?: "");
	for (u32 i = 0; !order && i < a->key.depth; i++)
		order = frame__compare(profile__frame(profile, a->frames[i]),
				       profile__frame(profile, b->frames[i]));
	return order;
}

void profile__sort(struct profile *profile)
{
	if (profile->stacks.nr)
		qsort_r(profile->stacks.items, profile->stacks.nr, sizeof(struct stack *),
			compare_stacks, profile);
}

int profiles__load(struct profiles *profiles, struct profile_opts *opts)
{
	size_t nr = max(opts->inputs.words.nr, 1);
	int err = array__reserve(&profiles->all, nr);

	for (size_t i = 0; !err && i < nr; i++) {
		err = profile__load(&profiles->all.items[i], profile_opts__input(opts, i), opts);
		profiles->all.nr += !err;
	}
	return err;
}

void profiles__deinit(struct profiles *profiles)
{
	array__for_each(profile, &profiles->all)
		profile__delete(*profile);
	array__deinit(&profiles->all);
}

int profiles__verdict(const struct profiles *profiles)
{
	int err = 0;

	array__for_each(profile, &profiles->all)
		err = err ?: profile__verdict(*profile);
	return err;
}
