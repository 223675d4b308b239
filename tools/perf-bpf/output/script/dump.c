// SPDX-License-Identifier: GPL-2.0-only
#include "output/script/dump.h"

#include <sys/mman.h>

#include "symbol/elf/build-id.h"

#define BYTES_PER_LINE 16
#define NAMESPACES_PER_LINE 4

static void dump_mmap(const struct sideband *record, struct buf *out)
{
	const struct mmap_record *mmap = &record->mmap;

	buf__printf(out, " %d/%d: [%#llx(%#llx) @ %#llx", (int)mmap->pid, (int)mmap->tid,
		    mmap->start, mmap->len, mmap->pgoff);
	if (record->type == PERF_RECORD_MMAP) {
		buf__textf(out, "]: %c %s", record->misc & PERF_RECORD_MISC_MMAP_DATA ? 'r' : 'x',
			   mmap->path);
		return;
	}

	if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		buf__printf(out, " <%s>", build_id__text(&mmap->build_id).hex);
	else
		buf__printf(out, " %02x:%02x %llu %llu", mmap->major, mmap->minor, mmap->inode,
			    mmap->inode_generation);
	buf__textf(out, "]: %c%c%c%c %s", mmap->prot & PROT_READ ? 'r' : '-',
		   mmap->prot & PROT_WRITE ? 'w' : '-', mmap->prot & PROT_EXEC ? 'x' : '-',
		   mmap->flags & MAP_SHARED ? 's' : 'p', mmap->path);
}

static void dump_switch(const struct sideband *record, struct buf *out)
{
	bool is_out = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
	bool is_preempted = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;

	buf__printf(out, " %-11s", !is_out ? "IN" : is_preempted ? "OUT preempt" : "OUT");
	if (record->type == PERF_RECORD_SWITCH_CPU_WIDE)
		buf__printf(out, "  %s pid/tid: %5d/%-5d", is_out ? "next" : "prev",
			    (int)record->context_switch.pid, (int)record->context_switch.tid);
}

static void dump_namespaces(const struct namespaces_record *record, struct buf *out)
{
	static const char *const names[] = { "net", "uts", "ipc", "pid", "user", "mnt", "cgroup" };
	u32 nr = record->links.nr / 2;

	buf__printf(out, " %d/%d - nr_namespaces: %u\n\t\t[", (int)record->pid, (int)record->tid,
		    nr);
	for (u32 i = 0; i < nr; i++) {
		if (i)
			buf__puts(out, i % NAMESPACES_PER_LINE ? ", " : ", \n\t\t ");
		buf__printf(out, "%u/%s: %llu/%#llx", i,
			    i < ARRAY_SIZE(names) ? names[i] : "UNKNOWN",
			    words__at(record->links, 2 * i), words__at(record->links, 2 * i + 1));
	}
	buf__putc(out, ']');
}

static void dump_code(const char *age, const u8 *bytes, size_t size, struct buf *out)
{
	for (size_t i = 0; i < size; i++) {
		if (!(i % BYTES_PER_LINE))
			buf__printf(out, "\n%15s bytes:", age);
		buf__printf(out, " %02x", bytes[i]);
	}
}

void dump__text_poke(const struct text_poke_record *poke, const char *symbol, u64 offset,
		     struct buf *out)
{
	buf__printf(out, "PERF_RECORD_TEXT_POKE %llx ", poke->addr);
	if (symbol)
		buf__textf(out, "%s+0x%llx", symbol, offset);
	buf__printf(out, " old len %u new len %u", poke->old_len, poke->new_len);
	dump_code("Old", poke->bytes, poke->old_len, out);
	dump_code("New", (const u8 *)poke->bytes + poke->old_len, poke->new_len, out);
	buf__putc(out, '\n');
}

static void dump_details(const struct sideband *record, struct buf *out)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		dump_mmap(record, out);
		break;
	case PERF_RECORD_COMM:
		buf__textf(out, "%s: %s:%d/%d",
			   record->misc & PERF_RECORD_MISC_COMM_EXEC ? " exec" : "",
			   record->comm.name, (int)record->comm.pid, (int)record->comm.tid);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		buf__printf(out, "(%d:%d):(%d:%d)", (int)record->task.pid, (int)record->task.tid,
			    (int)record->task.ppid, (int)record->task.ptid);
		break;
	case PERF_RECORD_KSYMBOL:
		buf__textf(out, " addr %llx len %u type %u flags 0x%x name %s",
			   record->ksymbol.addr, record->ksymbol.len, record->ksymbol.type,
			   record->ksymbol.flags, record->ksymbol.name);
		break;
	case PERF_RECORD_BPF_EVENT:
		buf__printf(out, " type %u, flags %u, id %u", record->bpf.type, record->bpf.flags,
			    record->bpf.id);
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		dump_switch(record, out);
		break;
	case PERF_RECORD_NAMESPACES:
		dump_namespaces(&record->namespaces, out);
		break;
	case PERF_RECORD_CGROUP:
		buf__textf(out, " cgroup: %llu %s", record->cgroup.id, record->cgroup.path);
		break;
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		buf__printf(out, " %s %llu",
			    sideband__counts_filtered(record) ? "filtered" : "lost",
			    record->lost.count);
		break;
	}
	buf__putc(out, '\n');
}

void dump__sideband(const struct sideband *record, struct buf *out)
{
	if (record->type == PERF_RECORD_TEXT_POKE) {
		dump__text_poke(&record->text_poke, NULL, 0, out);
		return;
	}
	buf__printf(out, "PERF_RECORD_%s", record__type_name(record->type) ?: "UNKNOWN");
	dump_details(record, out);
}

void dump__bytes(const u8 *bytes, size_t size, size_t width, struct buf *out)
{
	size = min(size, width);
	for (size_t i = 0; i < size; i++) {
		buf__putc(out, ' ');
		buf__hex(out, bytes[i], 2, '0');
	}
	buf__fill(out, ' ', (width - size) * strlen(" 00") + 2);
	for (size_t i = 0; i < size; i++)
		buf__putc(out, bytes[i] >= ' ' && bytes[i] <= '~' ? bytes[i] : '.');
	buf__fill(out, ' ', width - size);
	buf__putc(out, '\n');
}

static void dump_sample(const struct sample *sample, struct buf *out)
{
	const struct event *event = sample->event;
	struct counter counter;

	buf__printf(out, "PERF_RECORD_SAMPLE(IP, 0x%x): %d/%d: %#llx period: %llu addr: %#llx\n",
		    sample->misc, (int)sample->pid, (int)sample->tid, sample->ip, sample->period,
		    sample->addr);

	if (event__has(event, PERF_SAMPLE_CALLCHAIN))
		buf__printf(out, "... FP chain: nr:%u\n", sample->chain.nr);
	for (u32 i = 0; i < sample->chain.nr; i++)
		buf__printf(out, "..... %2u: %016llx\n", i, words__at(sample->chain, i));

	if (event__has(event, PERF_SAMPLE_STACK_USER))
		buf__printf(out, "... ustack: size %llu\n", sample->extras.stack_size);
	if (event__has(event, PERF_SAMPLE_WEIGHT_TYPE))
		buf__printf(out, "... weight: %llu\n", sample->extras.weight);
	if (event__has(event, PERF_SAMPLE_DATA_SRC))
		buf__printf(out, " . data_src: 0x%llx\n", sample->extras.data_src);
	if (event__has(event, PERF_SAMPLE_PHYS_ADDR))
		buf__printf(out, " .. phys_addr: 0x%llx\n", sample->extras.phys_addr);
	for (u32 i = 0; sample__counter(sample, i, &counter); i++)
		buf__printf(out, "..... id %016llx, value %016llx\n", counter.id, counter.value);
}

static void dump_place(const struct event *event, u32 cpu, u64 time, u64 offset, u16 size,
		       struct buf *out)
{
	if (event && event__has(event, PERF_SAMPLE_CPU))
		buf__printf(out, "%u ", cpu);
	if (event && event__has(event, PERF_SAMPLE_TIME))
		buf__printf(out, "%llu ", time);
	buf__printf(out, "%#llx [%#x]: ", offset, size);
}

static void dump_record(const struct input *input, const struct event_list *events,
			const struct raw_record *record, u64 offset, struct buf *out)
{
	struct sideband sideband = { .type = record->header.type };
	u16 size = record->header.size;
	struct sample sample;

	buf__printf(out, "\n%#llx@", offset);
	buf__text(out, input->source.name);
	buf__printf(out, " [%#x]: event: %u\n.\n. ... raw event: size %u bytes\n", size,
		    sideband.type, size);
	for (size_t at = 0; at < size; at += BYTES_PER_LINE) {
		buf__printf(out, ".  %04zx: ", at);
		dump__bytes(record->data + at, size - at, BYTES_PER_LINE, out);
	}
	buf__putc(out, '\n');

	if (sideband.type == PERF_RECORD_SAMPLE) {
		const struct event *event = event_list__of_sample(events, record->data, size);

		if (event && sample__parse(&sample, event, record->data, size)) {
			dump_place(event, sample.cpu, sample.time, offset, size, out);
			dump_sample(&sample, out);
			return;
		}
	} else if (sideband.type < RECORD_FIRST_USER_TYPE &&
		   sideband__parse(&sideband, events, record->data, size)) {
		dump_place(sideband.event, sideband.id.cpu, sideband.id.time, offset, size, out);
		dump__sideband(&sideband, out);
		return;
	}

	dump_place(NULL, 0, 0, offset, size, out);
	buf__printf(out, "PERF_RECORD_%s\n", record__type_name(record->header.type) ?: "UNKNOWN");
}

struct dumper {
	const struct session *session;
	struct buf *out;
};

static int dump_next(void *ctx, const struct raw_record *record, u64 offset)
{
	const struct dumper *dumper = ctx;
	const struct session *session = dumper->session;

	dump_record(&session->reader.input, &session->env.events, record, offset, dumper->out);
	return dumper->out->err;
}

int dump__recording(struct session *session, struct buf *out)
{
	struct dumper dumper = { session, out };
	struct visitor visitor = {
		.reading = { .only_counts = true, .watch = dump_next, .ctx = &dumper }
	};

	return session__run(session, &visitor);
}
