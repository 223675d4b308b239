// SPDX-License-Identifier: GPL-2.0-only
#include "output/script/line.h"

#include <stdio.h>

#include "format/data-src.h"
#include "output/common/message.h"
#include "output/script/dump.h"

#define COMM_WIDTH 16
#define BPF_BYTES_PER_LINE 8

/* What samples and other records both start with. */
struct line_start {
	const char *comm;
	u32 pid, tid, cpu;
	u64 time;
	u32 type;
	u16 misc;
	char unnamed[16];
};

struct script_printer *script_printer__new(struct recording *recording,
					   const struct script_opts *opts)
{
	struct script_printer *printer = calloc(1, sizeof(*printer));

	if (!printer)
		return NULL;
	printer->opts = opts;
	printer->recording = recording;
	printer->texts = (struct frame_texts){ recording, opts->filter };
	printer->resolver = resolver__new(recording);
	if (printer->resolver)
		return printer;
	free(printer);
	return NULL;
}

void script_printer__delete(struct script_printer *printer)
{
	if (!printer)
		return;
	buf__deinit(&printer->out);
	array__deinit(&printer->chain);
	frame_texts__deinit(&printer->texts);
	resolver__delete(printer->resolver);
	free(printer);
}

static void name_thread(struct line_start *start, const char *comm, u32 tid)
{
	if (!comm)
		snprintf(start->unnamed, sizeof(start->unnamed), ":%d", (int)tid);
	start->comm = comm ?: start->unnamed;
}

static inline void print_id(u32 id, int width, char pad, struct buf *out)
{
	if (likely((s32)id >= 0))
		buf__decimal(out, id, width, pad);
	else
		buf__printf(out, pad == '0' ? "%0*d" : "%*d", width, (int)id);
}

static void print_misc(const struct line_start *start, struct buf *out)
{
	static const char *const modes[] = { "", "K", "U", "H", "G", "g", "", "" };
	bool is_mmap = start->type == PERF_RECORD_MMAP || start->type == PERF_RECORD_MMAP2;
	const char *flag = "";
	char text[3];

	if (is_mmap && (start->misc & PERF_RECORD_MISC_MMAP_DATA))
		flag = "M";
	if (start->type == PERF_RECORD_COMM && (start->misc & PERF_RECORD_MISC_COMM_EXEC))
		flag = "E";
	snprintf(text, sizeof(text), "%s%s", modes[start->misc & PERF_RECORD_MISC_CPUMODE_MASK],
		 flag);
	buf__printf(out, "%-6s", text);
}

static void print_start(const struct script_printer *printer, const struct event_format *format,
			const struct line_start *start, struct buf *out)
{
	u32 fields = format->fields;

	if (fields & SHOW_COMM) {
		buf__fill(out, ' ',
			  format->shows_chain ? 0 : COMM_WIDTH - (s64)strlen(start->comm));
		buf__text(out, start->comm);
		buf__putc(out, ' ');
	}
	if (fields & (SHOW_PID | SHOW_TID)) {
		int width = format->is_newer ? 7 : 5;

		print_id(fields & SHOW_PID ? start->pid : start->tid, width, ' ', out);
		if ((fields & SHOW_PID) && (fields & SHOW_TID))
			buf__printf(out, "/%-*d", width, (int)start->tid);
		buf__putc(out, ' ');
	}
	if (fields & SHOW_CPU) {
		buf__putc(out, '[');
		print_id(start->cpu, 3, '0', out);
		buf__puts(out, "] ");
	}
	if (fields & SHOW_MISC)
		print_misc(start, out);
	if (fields & SHOW_TIME) {
		u64 nsec = start->time % NSEC_PER_SEC;

		buf__decimal(out, start->time / NSEC_PER_SEC, 5, ' ');
		buf__putc(out, '.');
		buf__decimal(out, printer->opts->in_nsec ? nsec : nsec / NSEC_PER_USEC,
			     printer->opts->in_nsec ? 9 : 6, '0');
		buf__puts(out, ": ");
	}
}

/* Without its newline. */
static int print_place(struct script_printer *printer, struct address address, u32 fields)
{
	const struct frame_text *text = frame_texts__get(&printer->texts, &address,
							 fields | FRAME_IS_ALONE);

	if (!text)
		return -ENOMEM;
	buf__add(&printer->out, text->text, text->len - 1);
	if (text->is_unnamed && address.kind != FRAME_DATA)
		return unnamed__add_frame(&printer->texts.unnamed, address.at.dso);
	return 0;
}

static bool is_page_fault(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
						    attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
						    attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

static int print_access(struct script_printer *printer, u32 fields, const struct event *event,
			const struct sample *sample)
{
	struct buf *out = &printer->out;

	if (fields & SHOW_ADDR) {
		buf__hex(out, sample->addr, 16, ' ');
		if (is_page_fault(&event->attr) &&
		    print_place(printer, resolver__data(printer->resolver), fields & ~SHOW_SRCLINE))
			return -ENOMEM;
	}
	if (fields & SHOW_DATA_SRC) {
		size_t start = out->len;

		buf__hex(out, sample->extras.data_src, 16, ' ');
		buf__putc(out, ' ');
		data_src__print_all(sample->extras.data_src, out);
		printer->data_src_width = max(printer->data_src_width, (s64)(out->len - start));
		buf__fill(out, ' ', printer->data_src_width - (s64)(out->len - start));
	}
	if (fields & SHOW_WEIGHT)
		buf__decimal(out, sample->extras.weight, 16, ' ');
	if (fields & SHOW_INS_LAT)
		buf__decimal(out, sample->extras.insn_latency, 16, ' ');
	if (fields & SHOW_RETIRE_LAT)
		buf__decimal(out, sample->extras.pipeline_latency, 16, ' ');
	return 0;
}

static bool is_padded_string(const u8 *bytes, size_t size)
{
	size_t len = 0;

	while (len < size && bytes[len] >= ' ' && bytes[len] <= '~')
		len++;
	for (size_t i = len; i < size; i++) {
		if (bytes[i])
			return false;
	}
	return len < size;
}

static void print_bpf_output(const u8 *bytes, size_t size, struct buf *out)
{
	buf__putc(out, '\n');
	for (size_t at = 0; at < size; at += BPF_BYTES_PER_LINE) {
		buf__printf(out, "%17s %04zx:", at ? "" : "BPF output:", at);
		dump__bytes(bytes + at, size - at, BPF_BYTES_PER_LINE, out);
	}
	if (is_padded_string(bytes, size))
		buf__printf(out, "%17s \"%s\"\n", "BPF string:", bytes);
}

static void print_page_size(u64 size, struct buf *out)
{
	const char *unit = "BKMG";

	for (; size >= KiB && unit[1]; unit++)
		size /= KiB;
	if (size)
		buf__printf(out, " %llu%c", size, *unit);
	else
		buf__puts(out, " N/A");
}

static bool has_bpf_output(u32 fields, const struct event *event, const struct sample *sample)
{
	return (fields & SHOW_BPF_OUTPUT) && attr__is_bpf_output(&event->attr) &&
	       event__has(sample->event, PERF_SAMPLE_RAW);
}

static void print_end(u32 fields, const struct event *event, const struct sample *sample,
		      struct buf *out)
{
	if (has_bpf_output(fields, event, sample))
		print_bpf_output(sample->extras.raw, sample->extras.raw_size, out);
	if (fields & SHOW_PHYS_ADDR)
		buf__hex(out, sample->extras.phys_addr, 16, ' ');
	if (fields & SHOW_DATA_PAGE_SIZE)
		print_page_size(sample->extras.data_page_size, out);
	if (fields & SHOW_CODE_PAGE_SIZE)
		print_page_size(sample->extras.code_page_size, out);
	buf__putc(out, '\n');
}

/* Returns 1 if the filters on code let the sample through, 0 if not, or -ENOMEM. */
static int is_wanted_code(struct script_printer *printer, u32 fields)
{
	struct address leaf = resolver__leaf(printer->resolver);
	const struct frame_text *text = frame_texts__get(&printer->texts, &leaf, fields);

	if (text && !text->is_wanted_place)
		return 0;
	for (size_t i = 0; text && !text->is_wanted_prog && i < printer->chain.nr; i++)
		text = frame_texts__get(&printer->texts, &printer->chain.items[i], fields);
	return text ? text->is_wanted_prog : -ENOMEM;
}

static int print_code(struct script_printer *printer, const struct event_format *format,
		      const struct sample *sample)
{
	unnamed__add_samples(&printer->texts.unnamed, 1);
	if (format->shows_chain) {
		buf__putc(&printer->out, '\n');
		return frame_texts__print_chain(&printer->texts, &printer->chain, format->fields,
						!format->is_newer, &printer->out);
	}

	buf__putc(&printer->out, ' ');
	buf__hex(&printer->out, sample->ip, 16, ' ');
	return print_place(printer, resolver__leaf(printer->resolver), format->fields);
}

static struct task forget_thread(struct script_printer *printer, const struct sample *sample,
				 u64 when)
{
	const struct timeline *timeline = &printer->recording->session.timeline;

	if (timeline__task(timeline, sample->pid, sample->pid, when).has_exited)
		resolver__forget_mappings(printer->resolver);
	return (struct task){};
}

int script_printer__sample(struct script_printer *printer, const struct event_format *format,
			   const struct event *event, const struct sample *sample, u64 when)
{
	struct line_start start = { NULL,	  sample->pid,	      sample->tid, sample->cpu,
				    sample->time, PERF_RECORD_SAMPLE, sample->misc };
	const struct filter *filter = printer->opts->filter;
	const struct perf_env *env = &printer->recording->session.env;
	struct tracing *tracing = printer->recording->tracing;
	struct buf *out = &printer->out;
	u32 fields = format->fields;
	struct task task;
	int err = 0;

	if (!fields || !filter__has_sample(filter, sample))
		return 0;
	task = resolver__begin(printer->resolver, sample, when);
	if (format->is_newer && task.has_exited)
		task = forget_thread(printer, sample, when);
	name_thread(&start, task.comm, sample->tid);
	if (!filter__has_thread(filter, sample->pid, sample->tid, start.comm))
		return 0;

	printer->chain.nr = 0;
	if (format->shows_chain || filter->progs.words.nr)
		err = resolver__chain(printer->resolver, printer->opts->max_depth, &printer->chain);
	if (!err && filter__looks_at_code(filter)) {
		int result = is_wanted_code(printer, fields);

		if (result <= 0)
			return result;
	}

	print_start(printer, format, &start, out);
	if (fields & SHOW_PERIOD) {
		buf__decimal(out, sample->period, 10, ' ');
		buf__putc(out, ' ');
	}
	if (fields & SHOW_EVENT)
		buf__puts(out, format->label);
	if ((fields & SHOW_TRACE) && tracing && event->attr.type == PERF_TYPE_TRACEPOINT &&
	    event__has(sample->event, PERF_SAMPLE_RAW))
		tracing__print(tracing, event->attr.config, sample->extras.raw,
			       sample->extras.raw_size, out);

	/* A scriptlet's line stands where a tracepoint's payload does, with as little after it. */
	if (has_bpf_output(fields, event, sample) && message__is_from_header(env, sample)) {
		message__print(env, sample, COMM_WIDTH, out);
		fields &= ~(SHOW_BPF_OUTPUT | (format->shows_chain ? 0 : SHOW_IP));
	}

	err = err ?: print_access(printer, fields, event, sample);
	if (!err && (fields & SHOW_IP))
		err = print_code(printer, format, sample);
	print_end(fields, event, sample, out);
	return err ?: out->err;
}

/* The thread that a record is about, which need not be the one that made it. */
static u32 subject_of(const struct sideband *record)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return record->mmap.tid;
	case PERF_RECORD_COMM:
		return record->comm.tid;
	case PERF_RECORD_FORK:
		return record->task.ptid; /* whose name the child has at first */
	case PERF_RECORD_EXIT:
		return record->task.tid;
	default:
		return record->id.tid;
	}
}

int script_printer__sideband(struct script_printer *printer, const struct event_format *format,
			     const struct sideband *record, u64 when)
{
	const struct sample_id *id = &record->id;
	const struct id_list *cpus = &printer->opts->filter->cpus;
	struct line_start start = {
		.pid = id->pid, id->tid, id->cpu, id->time, record->type, record->misc
	};
	u32 tid = subject_of(record);
	const char *comm;

	if (cpus->ids.nr && !id_list__has(cpus, id->cpu))
		return 0;

	if (record->type == PERF_RECORD_COMM)
		comm = record->comm.name;
	else
		comm = timeline__task(&printer->recording->session.timeline, tid, tid, when).comm;
	name_thread(&start, comm, tid);
	print_start(printer, format, &start, &printer->out);
	dump__sideband(record, &printer->out);
	return printer->out.err;
}
