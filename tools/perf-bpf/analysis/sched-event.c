// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/sched-event.h"

#define MAX_COMM 64

void sched_decoder__deinit(struct sched_decoder *decoder)
{
	sched_formats__deinit(&decoder->formats);
	array__deinit(&decoder->events);
	array__deinit(&decoder->tasks);
	hash_index__deinit(&decoder->by_tid);
	strpool__deinit(&decoder->names);
}

static inline u64 key_of(u32 tid, u32 cpu)
{
	return tid ?: (cpu + 1ULL) << 32;
}

static struct sched_task *new_task(struct sched_decoder *decoder, u32 tid, u32 cpu)
{
	struct sched_task *task = arena__alloc(&decoder->names.arena, decoder->task_size);

	if (!task || array__push(&decoder->tasks, task) ||
	    hash_index__add_u64(&decoder->by_tid, key_of(tid, cpu), task))
		return NULL;

	*task = (struct sched_task){ .tid = tid, .pid = NO_PID, .parent = NO_PID, .cpu = NO_CPU };
	if (!tid) {
		task->comm = task->newest_comm = "swapper";
		task->pid = 0;
		task->cpu = cpu;
	}
	return task;
}

static inline struct sched_task *task_of(struct sched_decoder *decoder, u32 tid, u32 cpu)
{
	return hash_index__find_u64(&decoder->by_tid, key_of(tid, cpu)) ?:
		       new_task(decoder, tid, cpu);
}

/* Earlier events may still be waiting, and must keep the old name. */
static int rename_task(struct sched_decoder *decoder, struct sched_task *task, const char *comm)
{
	if (comm == task->newest_comm || !task->tid)
		return 0;

	task->newest_comm = comm;
	return array__push(&decoder->events,
			   (struct sched_event){ .kind = SCHED_RENAME, .target = task, .comm = comm });
}

static const char *payload_comm(struct sched_decoder *decoder, const struct trace_field *field,
				const struct sample_extras *payload)
{
	char comm[MAX_COMM] = "";
	const void *bytes;
	u32 len;

	bytes = trace_field__bytes(field, payload->raw, payload->raw_size, &len);
	if (bytes)
		memcpy(comm, bytes, min(len, sizeof(comm) - 1));
	return strpool__intern(&decoder->names, comm);
}

static int name_from_payload(struct sched_decoder *decoder, struct sched_task *task,
			     const struct trace_field *field, const struct sample_extras *payload)
{
	const char *comm = payload_comm(decoder, field, payload);

	return comm ? rename_task(decoder, task, comm) : -ENOMEM;
}

static inline u64 number_in(const struct sample *sample, const struct trace_field *field)
{
	return trace_field__number(field, sample->extras.raw, sample->extras.raw_size);
}

static inline int identify(struct sched_decoder *decoder, const struct task_fields *fields,
			   const struct sample *sample, struct sched_task **task)
{
	if (!fields->tid.size)
		return 0;

	*task = task_of(decoder, number_in(sample, &fields->tid), sample->cpu);
	if (!*task)
		return -ENOMEM;
	if (likely((*task)->newest_comm && !decoder->in_pid_namespace) || !fields->comm.size)
		return 0;
	return name_from_payload(decoder, *task, &fields->comm, &sample->extras);
}

/*
 * Payloads have the machine's own tids, and all else has those of the recorder's pid namespace.
 * Where they differ, the side-band records are about other tasks than they seem to be.
 */
static void notice_namespace(struct sched_decoder *decoder)
{
	decoder->in_pid_namespace = true;
	array__for_each(task, &decoder->tasks) {
		if ((*task)->tid)
			(*task)->pid = (*task)->parent = NO_PID;
	}
}

static int decode_switch(struct sched_decoder *decoder, const struct sched_layout *layout,
			 const struct sample *sample, struct sched_event *event)
{
	event->state = sched_formats__state(&decoder->formats, number_in(sample, &layout->value));
	if (!decoder->wants_next_comm)
		return 0;

	event->comm = payload_comm(decoder, &layout->target.comm, &sample->extras);
	return event->comm ? 0 : -ENOMEM;
}

int sched_decoder__sample(struct sched_decoder *decoder, const struct sched_layout *layout,
			  const struct sample *sample)
{
	struct sched_event event = { .time = sample->time, .cpu = sample->cpu, .kind = layout->kind };
	/* A task that is all but gone has no tid to give. */
	bool has_own_ids = sample->tid != NO_PID && layout->current.tid.size &&
			   !decoder->in_pid_namespace;
	int err;

	if (has_own_ids && unlikely(sample->tid != number_in(sample, &layout->current.tid))) {
		notice_namespace(decoder);
		has_own_ids = false;
	}

	err = identify(decoder, &layout->current, sample, &event.current) ?:
		      identify(decoder, &layout->target, sample, &event.target);
	if (err)
		return err;
	if (has_own_ids && event.current->pid == NO_PID)
		event.current->pid = sample->pid;

	if (event.kind == SCHED_SWITCH) {
		err = decode_switch(decoder, layout, sample, &event);
	} else if (event.kind == SCHED_MIGRATION) {
		event.from_cpu = number_in(sample, &layout->value);
		event.to_cpu = number_in(sample, &layout->dest_cpu);
	} else {
		event.runtime = number_in(sample, &layout->value);
	}
	return err ?: array__push(&decoder->events, event);
}

static int decode_comm(struct sched_decoder *decoder, const struct comm_record *record)
{
	const char *comm = strpool__intern(&decoder->names, record->name);
	struct sched_task *task = task_of(decoder, record->tid, 0);

	if (!comm || !task)
		return -ENOMEM;
	task->pid = record->pid;
	return rename_task(decoder, task, comm);
}

static int decode_fork(struct sched_decoder *decoder, const struct sideband *record)
{
	const struct task_record *fork = &record->task;
	const struct sched_task *parent = hash_index__find_u64(&decoder->by_tid, fork->ptid);
	struct sched_task *child = hash_index__find_u64(&decoder->by_tid, fork->tid);

	/* FORK_EXEC marks a task that was there all along. */
	if (child && !(record->misc & PERF_RECORD_MISC_FORK_EXEC))
		hash_index__remove(&decoder->by_tid, hash_u64(fork->tid), child);
	child = task_of(decoder, fork->tid, 0);
	if (!child)
		return -ENOMEM;

	child->pid = fork->pid;
	child->parent = fork->ptid;
	return parent && !child->newest_comm ? rename_task(decoder, child, parent->newest_comm) : 0;
}

static int decode_arrival(struct sched_decoder *decoder, const struct sample_id *id)
{
	struct sched_event event = { .time = id->time, .cpu = id->cpu, .kind = SCHED_ARRIVAL };

	event.target = task_of(decoder, id->tid, id->cpu);
	return event.target ? array__push(&decoder->events, event) : -ENOMEM;
}

int sched_decoder__sideband(struct sched_decoder *decoder, const struct sideband *record, u64 when)
{
	const struct sample_id *id = &record->id;

	if (record->type == PERF_RECORD_LOST)
		return array__push(&decoder->events, (struct sched_event){
							     .time = when,
							     .cpu = id->cpu,
							     .kind = SCHED_LOSS,
							     .nr_lost = record->lost.count,
						     });
	if (decoder->in_pid_namespace)
		return 0;

	if (record->type == PERF_RECORD_COMM && record->comm.tid)
		return decode_comm(decoder, &record->comm);
	if (record->type == PERF_RECORD_FORK && record->task.tid)
		return decode_fork(decoder, record);
	if (record->type == PERF_RECORD_SWITCH && !(record->misc & PERF_RECORD_MISC_SWITCH_OUT) &&
	    id->tid != NO_PID && id->cpu < SCHED_MAX_CPUS)
		return decode_arrival(decoder, id);
	return 0;
}
