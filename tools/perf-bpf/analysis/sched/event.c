// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/sched/event.h"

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
	struct sched_task *task = hash_index__find_u64(&decoder->by_tid, key_of(tid, cpu));

	return task ?: new_task(decoder, tid, cpu);
}

/* Events that are still queued must keep the old name, so the name is not changed in place. */
static int rename_task(struct sched_decoder *decoder, struct sched_task *task, const char *comm)
{
	struct sched_event event = { .kind = SCHED_RENAME, .target = task, .comm = comm };

	if (comm == task->newest_comm || !task->tid)
		return 0;

	task->newest_comm = comm;
	return array__push(&decoder->events, event);
}

static const char *payload_comm(struct sched_decoder *decoder, const struct trace_field *field,
				const struct sched_sample *sample)
{
	char comm[MAX_COMM] = "";
	const void *bytes;
	u32 len;

	bytes = trace_field__bytes(field, sample->payload, sample->size, &len);
	if (bytes)
		memcpy(comm, bytes, min(len, sizeof(comm) - 1));
	return strpool__intern(&decoder->names, comm);
}

static int name_from_payload(struct sched_decoder *decoder, struct sched_task *task,
			     const struct trace_field *field, const struct sched_sample *sample)
{
	const char *comm = payload_comm(decoder, field, sample);

	return comm ? rename_task(decoder, task, comm) : -ENOMEM;
}

static inline u64 number_in(const struct sched_sample *sample, const struct trace_field *field)
{
	return trace_field__number(field, sample->payload, sample->size);
}

static inline u32 tid_in(const struct sched_sample *sample, const struct task_fields *fields)
{
	return load_u32(sample->payload + fields->tid.offset, fields->tid.swap);
}

static inline struct sched_task *identify(struct sched_decoder *decoder, u32 tid,
					  const struct task_fields *fields,
					  const struct sched_sample *sample)
{
	struct sched_task *task = task_of(decoder, tid, sample->cpu);

	if (!task || likely(task->newest_comm && !decoder->in_pid_namespace) || !fields->comm.size)
		return task;
	return name_from_payload(decoder, task, &fields->comm, sample) ? NULL : task;
}

/*
 * Tracepoint payloads have tids of the initial pid namespace, but samples and side-band records
 * have those of the recorder's. If the two differ, side-band records cannot be matched with
 * payloads.
 */
static void notice_namespace(struct sched_decoder *decoder)
{
	decoder->in_pid_namespace = true;
	array__for_each(task, &decoder->tasks) {
		if ((*task)->tid)
			(*task)->pid = (*task)->parent = NO_PID;
	}
}

static inline struct sched_task *identify_current(struct sched_decoder *decoder,
						  const struct task_fields *fields,
						  const struct sched_sample *sample)
{
	u32 tid = tid_in(sample, fields);
	struct sched_task *task;

	/* A sample from an exiting task may have no tid. */
	if (unlikely(sample->tid != tid) && sample->tid != NO_PID && !decoder->in_pid_namespace)
		notice_namespace(decoder);

	task = identify(decoder, tid, fields, sample);
	if (task && unlikely(task->pid == NO_PID) && !decoder->in_pid_namespace)
		task->pid = sample->pid;
	return task;
}

int sched_decoder__sample(struct sched_decoder *decoder, const struct sched_layout *layout,
			  const struct sched_sample *sample)
{
	struct sched_task *current = NULL, *target;
	struct sched_event *event;
	u64 value;

	if (layout->current.tid.size) {
		current = identify_current(decoder, &layout->current, sample);
		if (!current)
			return -ENOMEM;
	}
	target = identify(decoder, tid_in(sample, &layout->target), &layout->target, sample);
	if (!target || array__reserve(&decoder->events, 1))
		return -ENOMEM;

	event = &decoder->events.items[decoder->events.nr++];
	*event = (struct sched_event){ sample->time, sample->cpu, layout->kind, .current = current,
				       .target = target };
	value = number_in(sample, &layout->value);

	if (layout->kind == SCHED_RUNTIME) {
		event->runtime = value;
	} else if (layout->kind == SCHED_MIGRATION) {
		event->from_cpu = value;
		event->to_cpu = number_in(sample, &layout->dest_cpu);
	} else if (layout->kind == SCHED_SWITCH) {
		event->state = sched_formats__state(&decoder->formats, value);
		if (decoder->wants_next_comm) {
			event->comm = payload_comm(decoder, &layout->target.comm, sample);
			return event->comm ? 0 : -ENOMEM;
		}
	}
	return 0;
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

	/* FORK_EXEC marks a synthesized record, for a task that existed before the recording. */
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

static int decode_loss(struct sched_decoder *decoder, const struct sideband *record, u64 when)
{
	struct sched_event event = { when, record->id.cpu, SCHED_LOSS,
				     .nr_lost = record->lost.count };

	return array__push(&decoder->events, event);
}

int sched_decoder__sideband(struct sched_decoder *decoder, const struct sideband *record, u64 when)
{
	const struct sample_id *id = &record->id;

	if (record->type == PERF_RECORD_LOST)
		return decode_loss(decoder, record, when);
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
