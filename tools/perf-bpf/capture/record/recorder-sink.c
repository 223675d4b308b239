// SPDX-License-Identifier: GPL-2.0-only
/* The recorder's sink: the way of each record from the engine into the file. */
#include "capture/record/recorder-state.h"
#include "capture/synth/cgroups.h"
#include "capture/synth/synth.h"
#include "capture/system/clock.h"
#include "format/record.h"

#define HURRY_NSEC (2 * NSEC_PER_SEC)

bool recorder__is_full(const struct recorder *recorder)
{
	u64 limit = recorder->opts->max_size;

	return limit && recorder->result.counts.bytes + record_file__size(recorder->file) >= limit;
}

static int add_to_file(struct record_file *file, const void *records, size_t size)
{
	return jit_saver__add_records(&file->jit, records, size) ?:
		       writer__add(&file->writer, records, size);
}

static int add_to_files(struct recorder *recorder, const void *records, size_t size)
{
	int err = add_to_file(recorder->file, records, size);

	recorder->has_records |= size;
	if (unlikely(recorder->next_file) && !err)
		err = add_to_file(recorder->next_file, records, size);
	return err;
}

const struct event *recorder__event_of_wanted(const struct recorder *recorder,
					      const struct perf_event_header *record)
{
	const u8 *bytes = (const u8 *)record;
	const struct event *event = event_list__of_sample(&recorder->engine.env.events, bytes,
							  record->size);
	const struct event_spec *spec;
	struct sample sample;

	if (unlikely(!event || record->size < event->layout.fixed_size))
		return NULL;
	spec = &recorder->opts->engine.events.all.items[event->index];
	if (likely(!spec->excludes_self && !spec->sample_filter.terms.nr))
		return event;

	if (!sample__parse(&sample, event, bytes, record->size) ||
	    (spec->excludes_self && sample.pid == recorder->own_pid))
		return NULL;
	return sample_filter__keeps(&spec->sample_filter, &sample) ? event : NULL;
}

int recorder__save_for(struct recorder *recorder, const struct event *event,
		       const struct perf_event_header *sample)
{
	u32 pid = load_u32((const u8 *)sample + event->layout.tid, false);
	struct record_file *file = recorder->file;

	if (recorder->saver && sample__has_user_code(event, sample) &&
	    file_saver__add_sample(recorder->saver, pid))
		return -ENOMEM;
	return jit_saver__add_sample(&file->jit, pid) ?:
		       code_saver__add(&file->kernel_code, event, sample);
}

static int add_sample(struct recorder *recorder, const struct perf_event_header *record)
{
	const struct event *event = recorder__event_of_wanted(recorder, record);
	const u8 *bytes = (const u8 *)record;
	struct sample sample;

	if (!event || scriptlets__hide(&recorder->scriptlets, event->index,
				       load_u32(bytes + event->layout.tid + sizeof(u32), false)))
		return 0;
	if (prog_filter__is_on(&recorder->filter) && !attr__is_bpf_output(&event->attr) &&
	    !(sample__parse(&sample, event, bytes, record->size) &&
	      prog_filter__keeps(&recorder->filter, &sample)))
		return 0;

	recorder->has_records = true;
	return recorder__save_for(recorder, event, record) ?:
		       record_file__add_sample(recorder->file, event, record);
}

static int add_mapping(struct recorder *recorder, const struct perf_event_header *raw)
{
	struct buf copied __autobuf = {}, out __autobuf = {};
	struct sideband record;
	int err;

	/* We ask for no build ids, so this mark is left over from a listener that does. */
	buf__add(&copied, raw, raw->size);
	if (copied.err)
		return copied.err;
	((struct perf_event_header *)copied.data)->misc &= ~PERF_RECORD_MISC_MMAP_BUILD_ID;

	if (!sideband__parse(&record, &recorder->engine.env.events, (u8 *)copied.data, copied.len))
		return 0;
	err = build_ids__identify(&recorder->build_ids, &record);
	if (!recorder->opts->writer.no_notes)
		jit_users__note(&recorder->jit_users, recorder->build_ids.proc, &record.mmap, &out);
	sideband__write(&record, &out);
	return err ?: out.err ?: add_to_files(recorder, out.data, out.len);
}

/*
 * Mappings wait for the end of the round. The rings are free again by then, so opening files costs no
 * samples, and we know each process's parent, whichever CPU it was forked on.
 */
static int add_mappings(struct recorder *recorder)
{
	struct build_ids *ids = &recorder->build_ids;
	struct buf *records = &recorder->mappings;
	const struct perf_event_header *record;
	u64 nr_missed = ids->nr_missed;
	int err = records->err;

	build_ids__begin_round(ids, max(recorder->file->last_time, recorder->last_task_time));
	for (size_t at = 0; !err && at < records->len; at += record->size) {
		record = (const void *)(records->data + at);
		err = add_mapping(recorder, record);
	}
	records->len = 0;

	if (recorder->saver && ids->nr_missed != nr_missed)
		recorder->hurries_until = now_nsec() + HURRY_NSEC;
	return err || !recorder->saver ? err : file_saver__end_round(recorder->saver);
}

static int add_task(struct recorder *recorder, const struct perf_event_header *raw)
{
	int err = add_to_files(recorder, raw, raw->size);
	struct sideband record;

	if (err ||
	    !sideband__parse(&record, &recorder->engine.env.events, (const u8 *)raw, raw->size))
		return err;
	recorder->last_task_time = max(recorder->last_task_time, record.id.time);
	if (record.type == PERF_RECORD_FORK)
		file_finder__add_fork(&recorder->build_ids.finder, &record.task);
	return recorder->saver ? file_saver__add_task(recorder->saver, &record) : 0;
}

int recorder__add_loss(struct recorder *recorder, const void *record, size_t size)
{
	struct sideband loss;

	if (sideband__parse(&loss, &recorder->engine.env.events, record, size)) {
		/* --off-cpu tells of its own losses, which larger rings would not prevent. */
		if (loss.type == PERF_RECORD_LOST || !loss.event ||
		    !streq(loss.event->name, OFF_CPU_EVENT))
			recorder->file->counts.lost += loss.lost.count;
		recorder->nr_lost += loss.type == PERF_RECORD_LOST ? loss.lost.count : 0;
	}
	recorder->has_records = true;
	return writer__add(&recorder->file->writer, record, size);
}

static int add_cgroup(struct recorder *recorder, const struct perf_event_header *raw)
{
	struct buf facts __autobuf = {};
	struct sideband record;
	int err = add_to_files(recorder, raw, raw->size);

	if (sideband__parse(&record, &recorder->engine.env.events, (const u8 *)raw, raw->size))
		containers__name("", record.cgroup.path, &facts);
	if (err || facts.err || !facts.len)
		return err ?: facts.err;
	return writer__add_note(&recorder->file->writer, NOTE_FACTS, facts.data, facts.len);
}

static int add_record(void *ctx, const struct perf_event_header *record)
{
	struct recorder *recorder = ctx;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return unlikely(recorder__is_full(recorder)) ? 0 : add_sample(recorder, record);
	case PERF_RECORD_MMAP2:
		buf__add(&recorder->mappings, record, record->size);
		return recorder->mappings.err;
	case PERF_RECORD_FORK:
	case PERF_RECORD_COMM:
	case PERF_RECORD_EXIT:
		return add_task(recorder, record);
	case PERF_RECORD_CGROUP:
		return add_cgroup(recorder, record);
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		return recorder__add_loss(recorder, record, record->size);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
	case PERF_RECORD_READ:
		/* Like samples, these are measurements, and must not be counted in two files. */
		recorder->has_records = true;
		return recorder__is_full(recorder) ?
			       0 :
			       writer__add(&recorder->file->writer, record, record->size);
	default:
		return add_to_files(recorder, record, record->size);
	}
}

/* The kernel reports a loss with the next record that fits, so it never reports the last one. */
int recorder__add_untold_losses(struct recorder *recorder)
{
	u64 nr = engine__count_lost(&recorder->engine);
	const struct event *event = engine__first_event(&recorder->engine);
	struct sideband loss = { PERF_RECORD_LOST, .id.time = recorder->file->last_time };
	struct buf record __autobuf = {};

	if (nr <= recorder->nr_lost)
		return 0;
	loss.lost = (struct lost_record){ event->ids.nr ? event->ids.items[0] : 0,
					  nr - recorder->nr_lost };
	synthesize(&loss, event, &record);
	return record.err ?: recorder__add_loss(recorder, record.data, record.len);
}

int recorder__add_progs(struct recorder *recorder, struct record_file *file,
			const struct bpf_updates *updates)
{
	int err = writer__add_progs(&file->writer, &updates->env);

	recorder->has_records |= updates->records.len;
	err = err ?: writer__add(&file->writer, updates->records.data, updates->records.len);
	return err ?: record_file__add_missed(file, updates->nr_missed);
}

static int add_progs(void *ctx, struct bpf_updates *updates)
{
	struct recorder *recorder = ctx;
	int err = prog_filter__learn(&recorder->filter, updates, &recorder->engine.env.events);

	err = err ?: recorder__add_progs(recorder, recorder->file, updates);

	/* A missed program is counted in one file only. */
	updates->nr_missed = 0;
	if (!err && recorder->next_file)
		err = recorder__add_progs(recorder, recorder->next_file, updates);
	return err;
}

static int add_facts(void *ctx, const struct buf *entries)
{
	struct recorder *recorder = ctx;

	return writer__add_note(&recorder->file->writer, NOTE_FACTS, entries->data, entries->len);
}

struct engine_sink recorder__sink(struct recorder *recorder)
{
	return (struct engine_sink){ recorder, add_progs, .add_record = add_record,
				     .add_facts = add_facts };
}

/* Whether the file has had all the samples up to now, as the end of a round would promise. */
static bool is_in_order(const struct recorder *recorder)
{
	return !engine__overwrites(&recorder->engine) && !recorder->opts->threads;
}

int recorder__end_round(struct recorder *recorder)
{
	struct writer *writer = &recorder->file->writer;
	int err = recorder->parts ? parts__collect(recorder->parts) : 0;

	err = err ?: add_mappings(recorder) ?: writer__add_build_ids(writer);
	err = err ?: jit_saver__end_round(&recorder->file->jit);
	err = err ?: code_saver__write_some(&recorder->file->kernel_code, writer);
	prog_filter__end_round(&recorder->filter);

	/* Readers are a round behind, so a live one needs the empty rounds too. */
	if (is_in_order(recorder) && (recorder->has_records || writer->is_pipe))
		record__end(&writer->records,
			    record__begin(&writer->records, RECORD_FINISHED_ROUND, 0));
	recorder->has_records = false;
	return err ?: writer__flush(writer);
}
