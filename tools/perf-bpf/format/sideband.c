// SPDX-License-Identifier: GPL-2.0-only
#include "format/sideband.h"

#include <sys/mman.h>

#include "format/record.h"

static bool parse_padded_string(struct cursor *in, const char **text)
{
	if (!cursor__string(in, text))
		return false;
	in->at = min(round_up(in->at, sizeof(u64)), in->size);
	return true;
}

static bool parse_file_identity(struct mmap_record *mmap, u16 misc, struct cursor *in)
{
	if (!(misc & PERF_RECORD_MISC_MMAP_BUILD_ID))
		return cursor__u32(in, &mmap->major) && cursor__u32(in, &mmap->minor) &&
		       cursor__u64(in, &mmap->inode) && cursor__u64(in, &mmap->inode_generation);

	return cursor__copy(in, 1, &mmap->build_id.size) && mmap->build_id.size <= BUILD_ID_MAX &&
	       cursor__skip(in, 3) && cursor__copy(in, BUILD_ID_MAX, mmap->build_id.bytes);
}

static bool parse_mmap(struct sideband *record, struct cursor *in)
{
	struct mmap_record *mmap = &record->mmap;

	if (!cursor__u32(in, &mmap->pid) || !cursor__u32(in, &mmap->tid) ||
	    !cursor__u64(in, &mmap->start) || !cursor__u64(in, &mmap->len) ||
	    !cursor__u64(in, &mmap->pgoff))
		return false;

	if (record->type == PERF_RECORD_MMAP)
		mmap->prot = record->misc & PERF_RECORD_MISC_MMAP_DATA ? 0 : PROT_EXEC;
	else if (!parse_file_identity(mmap, record->misc, in) || !cursor__u32(in, &mmap->prot) ||
		 !cursor__u32(in, &mmap->flags))
		return false;
	return parse_padded_string(in, &mmap->path);
}

static bool parse_text_poke(struct text_poke_record *poke, struct cursor *in)
{
	return cursor__u64(in, &poke->addr) && cursor__u16(in, &poke->old_len) &&
	       cursor__u16(in, &poke->new_len) &&
	       cursor__bytes(in, poke->old_len + poke->new_len, &poke->bytes) &&
	       cursor__skip(in, -in->at % sizeof(u64));
}

static bool parse_namespaces(struct namespaces_record *record, struct cursor *in)
{
	u64 nr;

	if (!cursor__u32(in, &record->pid) || !cursor__u32(in, &record->tid) ||
	    !cursor__u64(in, &nr))
		return false;
	record->links = (struct words){ .nr = 2 * nr, .swap = in->swap };
	return cursor__array(in, nr, 2 * sizeof(u64), &record->links.data);
}

static bool parse_payload(struct sideband *r, struct cursor *in)
{
	u64 nr;

	switch (r->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return parse_mmap(r, in);
	case PERF_RECORD_COMM:
		return cursor__u32(in, &r->comm.pid) && cursor__u32(in, &r->comm.tid) &&
		       parse_padded_string(in, &r->comm.name);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return cursor__u32(in, &r->task.pid) && cursor__u32(in, &r->task.ppid) &&
		       cursor__u32(in, &r->task.tid) && cursor__u32(in, &r->task.ptid) &&
		       cursor__u64(in, &r->task.time);
	case PERF_RECORD_KSYMBOL:
		return cursor__u64(in, &r->ksymbol.addr) && cursor__u32(in, &r->ksymbol.len) &&
		       cursor__u16(in, &r->ksymbol.type) && cursor__u16(in, &r->ksymbol.flags) &&
		       parse_padded_string(in, &r->ksymbol.name);
	case PERF_RECORD_BPF_EVENT:
		return cursor__u16(in, &r->bpf.type) && cursor__u16(in, &r->bpf.flags) &&
		       cursor__u32(in, &r->bpf.id) && cursor__copy(in, BPF_TAG_SIZE, r->bpf.tag);
	case PERF_RECORD_CGROUP:
		return cursor__u64(in, &r->cgroup.id) && parse_padded_string(in, &r->cgroup.path);
	case PERF_RECORD_TEXT_POKE:
		return parse_text_poke(&r->text_poke, in);
	case PERF_RECORD_NAMESPACES:
		return parse_namespaces(&r->namespaces, in);
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return cursor__u32(in, &r->context_switch.pid) &&
		       cursor__u32(in, &r->context_switch.tid);
	case PERF_RECORD_LOST:
		return cursor__u64(in, &r->lost.id) && cursor__u64(in, &r->lost.count);
	case PERF_RECORD_LOST_SAMPLES:
		return cursor__u64(in, &r->lost.count);
	case RECORD_CALLCHAIN_DEFERRED:
		if (!cursor__u64(in, &r->deferred.cookie) || !cursor__u64(in, &nr))
			return false;
		r->deferred.chain = (struct words){ .nr = nr, .swap = in->swap };
		return cursor__array(in, nr, sizeof(u64), &r->deferred.chain.data);
	default:
		return true;
	}
}

/* Takes the sample_id as the last thing before @end, if it fits after the payload. */
static bool parse_sample_id(struct sideband *record, const struct event_list *events,
			    struct cursor in, size_t end)
{
	const struct event *event = end <= in.size ? event_list__of_sideband(events, in.data, end) :
						     NULL;
	struct sample_id *id = &record->id;

	if (!event || end < in.at + event->layout.trailer_size)
		return false;

	record->event = event;
	if (!event->layout.trailer_size)
		return true;

	in.at = end - event->layout.trailer_size;
	if (event__has(event, PERF_SAMPLE_TID) && cursor__u32(&in, &id->pid))
		cursor__u32(&in, &id->tid);
	if (event__has(event, PERF_SAMPLE_TIME))
		cursor__u64(&in, &id->time);
	if (event__has(event, PERF_SAMPLE_ID))
		cursor__u64(&in, &id->id);
	if (event__has(event, PERF_SAMPLE_STREAM_ID))
		cursor__skip(&in, sizeof(u64));
	if (event__has(event, PERF_SAMPLE_CPU) && cursor__u32(&in, &id->cpu))
		cursor__skip(&in, sizeof(u32));
	if (event__has(event, PERF_SAMPLE_IDENTIFIER))
		cursor__u64(&in, &id->id);
	return true;
}

/*
 * With several listeners, some kernels count the sample_id of each earlier one into the size of
 * these records. Ours then follows the payload, and stale bytes fill the rest.
 */
static bool parse_early_sample_id(struct sideband *record, const struct event_list *events,
				  struct cursor in)
{
	if (record->type != PERF_RECORD_KSYMBOL && record->type != PERF_RECORD_BPF_EVENT &&
	    record->type != PERF_RECORD_TEXT_POKE)
		return false;

	array__for_each(event, &events->all) {
		size_t end = in.at + (*event)->layout.trailer_size;

		if (end <= in.size && event_list__of_sideband(events, in.data, end) == *event)
			return parse_sample_id(record, events, in, end);
	}
	return false;
}

bool sideband__parse(struct sideband *record, const struct event_list *events, const u8 *data,
		     size_t size)
{
	struct cursor in = cursor__over(data, size, events->swap);
	struct perf_event_header header;

	if (!cursor__skip(&in, RECORD_HEADER_SIZE))
		return false;

	header = record__header(data, in.swap);
	memset(record, 0, sizeof(*record));
	record->type = header.type;
	record->misc = header.misc;
	record->id = (struct sample_id){ .pid = NO_PID, .tid = NO_PID, .cpu = NO_CPU };
	if (!parse_payload(record, &in))
		return false;

	/* There may be none: the first perf to synthesize BPF records forgot it. */
	if (!parse_early_sample_id(record, events, in))
		parse_sample_id(record, events, in, size);
	return true;
}

/*
 * A JIT may give its memory a name. Or, so that none is both writable and executable, it maps a
 * temporary file twice. An ELF file is never mapped shared, but 'perf inject' says so of its own.
 */
static bool is_named_jit_memory(const struct mmap_record *mmap)
{
	const char *path = mmap->path;

	if (!(mmap->prot & PROT_EXEC))
		return false;
	if (!(mmap->flags & MAP_SHARED) || strstr(path, "/jitted-"))
		return starts_with(path, "[anon:");
	return starts_with(path, "[anon_shmem:") || starts_with(path, "/memfd:") ||
	       starts_with(path, "/dev/shm/") || strstr(path, " (deleted)");
}

u32 jitdump_path__pid(const char *path)
{
	const char *name = strrchr(path, '/');
	char *end = NULL;
	u64 pid;

	if (!name || !starts_with(name, "/jit-"))
		return 0;
	pid = strtoull(name + strlen("/jit-"), &end, 10);
	return pid <= U32_MAX && streq(end, ".dump") ? pid : 0;
}

bool mmap_record__is_anonymous(const struct mmap_record *mmap)
{
	static const char *const prefixes[] = { "//anon", "/dev/zero", "/anon_hugepage",
						"[stack", "[heap]",    "/SYSV" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (starts_with(mmap->path, prefixes[i]))
			return true;
	}
	return (mmap->flags & MAP_HUGETLB) || is_named_jit_memory(mmap);
}

static void write_padded_string(const char *text, struct buf *out)
{
	size_t len = strlen(text);

	buf__add(out, text, len);
	buf__fill(out, 0, round_up(len + 1, sizeof(u64)) - len);
}

static void write_mmap(const struct sideband *record, struct buf *out)
{
	const struct mmap_record *mmap = &record->mmap;

	buf__u32(out, mmap->pid);
	buf__u32(out, mmap->tid);
	buf__u64(out, mmap->start);
	buf__u64(out, mmap->len);
	buf__u64(out, mmap->pgoff);
	if (record->type == PERF_RECORD_MMAP2) {
		if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
			buf__add(out, (u8[]){ mmap->build_id.size, 0, 0, 0 }, 4);
			buf__add(out, mmap->build_id.bytes, BUILD_ID_MAX);
		} else {
			buf__u32(out, mmap->major);
			buf__u32(out, mmap->minor);
			buf__u64(out, mmap->inode);
			buf__u64(out, mmap->inode_generation);
		}
		buf__u32(out, mmap->prot);
		buf__u32(out, mmap->flags);
	}
	write_padded_string(mmap->path, out);
}

static void write_payload(const struct sideband *r, struct buf *out)
{
	switch (r->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		write_mmap(r, out);
		break;
	case PERF_RECORD_COMM:
		buf__u32(out, r->comm.pid);
		buf__u32(out, r->comm.tid);
		write_padded_string(r->comm.name, out);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		buf__add(out, &r->task, sizeof(r->task));
		break;
	case PERF_RECORD_KSYMBOL:
		buf__add(out, &r->ksymbol, offsetof(struct ksymbol_record, name));
		write_padded_string(r->ksymbol.name, out);
		break;
	case PERF_RECORD_BPF_EVENT:
		buf__add(out, &r->bpf, sizeof(r->bpf));
		break;
	case PERF_RECORD_CGROUP:
		buf__u64(out, r->cgroup.id);
		write_padded_string(r->cgroup.path, out);
		break;
	case PERF_RECORD_NAMESPACES:
		buf__u32(out, r->namespaces.pid);
		buf__u32(out, r->namespaces.tid);
		buf__u64(out, r->namespaces.links.nr / 2);
		for (u32 i = 0; i < r->namespaces.links.nr; i++)
			buf__u64(out, words__at(r->namespaces.links, i));
		break;
	case PERF_RECORD_LOST:
		buf__add(out, &r->lost, sizeof(r->lost));
		break;
	case PERF_RECORD_LOST_SAMPLES:
		buf__u64(out, r->lost.count);
		break;
	default:
		buf__fail(out, -EINVAL);
	}
}

static void write_sample_id(const struct event *event, const struct sample_id *id, struct buf *out)
{
	if (event__has(event, PERF_SAMPLE_TID))
		buf__add(out, (u32[]){ id->pid, id->tid }, sizeof(u64));
	if (event__has(event, PERF_SAMPLE_TIME))
		buf__u64(out, id->time);
	if (event__has(event, PERF_SAMPLE_ID))
		buf__u64(out, id->id);
	if (event__has(event, PERF_SAMPLE_STREAM_ID))
		buf__u64(out, id->id);
	if (event__has(event, PERF_SAMPLE_CPU))
		buf__add(out, (u32[]){ id->cpu, 0 }, sizeof(u64));
	if (event__has(event, PERF_SAMPLE_IDENTIFIER))
		buf__u64(out, id->id);
}

void sideband__write(const struct sideband *record, struct buf *out)
{
	size_t begin = record__begin(out, record->type, record->misc);

	write_payload(record, out);
	if (record->event && record->event->attr.sample_id_all)
		write_sample_id(record->event, &record->id, out);
	record__end(out, begin);
}
