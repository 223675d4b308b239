// SPDX-License-Identifier: GPL-2.0-only
#include "output/script/line.h"

#include <stdio.h>
#include <time.h>

#include "format/data-src.h"
#include "output/common/message.h"
#include "output/script/blocks.h"
#include "output/script/branches.h"
#include "output/script/dump.h"

#define COMM_WIDTH 16
#define NARROW_COMM_WIDTH 8
#define BPF_BYTES_PER_LINE 8

#define END_FIELDS                                                                                \
	(SHOW_IREGS | SHOW_UREGS | BRANCH_FIELDS | SHOW_BPF_OUTPUT | INSN_FIELDS | BLOCK_FIELDS | \
	 SHOW_PHYS_ADDR | SHOW_DATA_PAGE_SIZE | SHOW_CODE_PAGE_SIZE | SHOW_SRCCODE)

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
					   const struct script_opts *opts,
					   struct frame_cache *cache)
{
	struct script_printer *printer = calloc(1, sizeof(*printer));

	if (!printer)
		return NULL;
	printer->opts = opts;
	printer->recording = recording;
	printer->texts = (struct frame_texts){ recording, opts, cache };
	printer->is_off = opts->switch_on;
	printer->resolver = resolver__new(recording);
	printer->code =
		(struct sampled_code){ recording, printer->resolver, { recording->symbolizer } };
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
	sampled_code__deinit(&printer->code);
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
	bool is_switch = start->type == PERF_RECORD_SWITCH ||
			 start->type == PERF_RECORD_SWITCH_CPU_WIDE;
	const char *flag = "";
	char text[4];

	if (is_mmap && (start->misc & PERF_RECORD_MISC_MMAP_DATA))
		flag = "M";
	if (start->type == PERF_RECORD_COMM && (start->misc & PERF_RECORD_MISC_COMM_EXEC))
		flag = "E";
	if (is_switch && (start->misc & PERF_RECORD_MISC_SWITCH_OUT))
		flag = start->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? "Sp" : "S";
	snprintf(text, sizeof(text), "%s%s", modes[start->misc & PERF_RECORD_MISC_CPUMODE_MASK],
		 flag);
	buf__printf(out, "%-6s", text);
}

static inline void print_fraction(u64 time, bool in_nsec, struct buf *out)
{
	u64 nsec = time % NSEC_PER_SEC;

	buf__putc(out, '.');
	buf__decimal(out, in_nsec ? nsec : nsec / NSEC_PER_USEC, in_nsec ? 9 : 6, '0');
}

static void print_time_of_day(u64 time, bool in_nsec, struct buf *out)
{
	time_t seconds = time / NSEC_PER_SEC;
	char date[64] = "";
	struct tm tm;

	if (localtime_r(&seconds, &tm))
		strftime(date, sizeof(date), "%F %T", &tm);
	buf__puts(out, date);
	print_fraction(time, in_nsec, out);
	buf__putc(out, ' ');
}

/* A record that has no time, or comes too late for its own, is shown at 0. */
static u64 relative_time(struct script_printer *printer, u64 time)
{
	u64 base = printer->time_base ?: time;

	printer->time_base = printer->opts->since_previous && time ? time : base;
	return time - min(base, time);
}

static void print_thread(const struct script_opts *opts, const struct event_format *format,
			 const struct line_start *start, struct buf *out)
{
	u64 fields = format->fields;

	if (unlikely(opts->is_narrow) && (fields & SHOW_COMM)) {
		buf__textf(out, "%*.*s ", NARROW_COMM_WIDTH, NARROW_COMM_WIDTH, start->comm);
	} else if (fields & SHOW_COMM) {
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
	if (unlikely(opts->is_narrow) && (fields & SHOW_CPU)) {
		buf__printf(out, "%3d ", (int)start->cpu);
	} else if (fields & SHOW_CPU) {
		buf__putc(out, '[');
		print_id(start->cpu, 3, '0', out);
		buf__puts(out, "] ");
	}
}

/* For a sample: its thread's name, if it has one, is interned. */
static void print_known_thread(struct script_printer *printer, const struct event_format *format,
			       const struct line_start *start, struct buf *out)
{
	struct known_start *known = &printer->starts[start->tid % ARRAY_SIZE(printer->starts)];
	size_t at = out->len;

	if (known->comm == start->comm && known->pid == start->pid && known->tid == start->tid &&
	    known->cpu == start->cpu && known->fields == format->fields &&
	    known->shows_chain == format->shows_chain && known->is_newer == format->is_newer) {
		buf__add(out, known->text, sizeof(known->text));
		out->len = out->err ? 0 : at + known->len;
		return;
	}

	print_thread(printer->opts, format, start, out);
	if (out->err || !out->len || start->comm == start->unnamed ||
	    out->len - at > sizeof(known->text))
		return;
	*known = (struct known_start){ start->comm,	    start->pid,	     start->tid,
				       start->cpu,	    out->len - at,   format->fields,
				       format->shows_chain, format->is_newer };
	memcpy(known->text, out->data + at, known->len);
}

static void print_start(struct script_printer *printer, const struct event_format *format,
			const struct line_start *start, struct buf *out)
{
	const struct script_opts *opts = printer->opts;
	u64 fields = format->fields;

	if (start->type == PERF_RECORD_SAMPLE)
		print_known_thread(printer, format, start, out);
	else
		print_thread(opts, format, start, out);
	if (fields & SHOW_MISC)
		print_misc(start, out);
	if (fields & SHOW_TOD)
		print_time_of_day(start->time + format->wall_clock_offset, opts->in_nsec, out);
	if (fields & SHOW_TIME) {
		bool is_relative = opts->since_start || opts->since_previous;
		u64 time = unlikely(is_relative) ? relative_time(printer, start->time) :
						   start->time;

		buf__decimal(out, time / NSEC_PER_SEC, 5, ' ');
		print_fraction(time, opts->in_nsec, out);
		buf__puts(out, ": ");
	}
}

/* Without its newline. */
static int print_place(struct script_printer *printer, struct address address, u64 fields)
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

static const struct sample_extras *extras_of(const struct sample *sample)
{
	static const struct sample_extras none;

	return sample__has_extras(sample) ? &sample->extras : &none;
}

static int print_access(struct script_printer *printer, u64 fields, const struct event *event,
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
	if (fields & SHOW_CGROUP) {
		const struct timeline *timeline = &printer->recording->session.timeline;

		buf__putc(out, ' ');
		buf__text(out, timeline__cgroup(timeline, extras_of(sample)->cgroup) ?: "unknown");
	}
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

static bool has_bpf_output(u64 fields, const struct event *event, const struct sample *sample)
{
	return (fields & SHOW_BPF_OUTPUT) && attr__is_bpf_output(&event->attr) &&
	       event__has(sample->event, PERF_SAMPLE_RAW);
}

static void print_registers(const char *const *names, u64 mask, u64 abi, struct words values,
			    struct buf *out)
{
	if (values.nr)
		buf__printf(out, " ABI:%llu ", abi);
	for (u32 i = 0; i < values.nr; i++, mask &= mask - 1) {
		buf__printf(out, "%5s:0x", names[__builtin_ctzll(mask)] ?: "unknown");
		buf__hex(out, words__at(values, i), 0, ' ');
		buf__putc(out, ' ');
	}
}

/* All that follows the sampled address, with the newline. */
static int print_end(struct script_printer *printer, const struct event_format *format, u64 fields,
		     const struct event *event, const struct sample *sample)
{
	const struct sample_extras *extras = extras_of(sample);
	const struct perf_event_attr *layout = &sample->event->attr;
	struct address leaf = resolver__leaf(printer->resolver);
	struct buf *out = &printer->out;

	if (fields & SHOW_IREGS)
		print_registers(format->registers, layout->sample_regs_intr, extras->intr_regs_abi,
				extras->intr_regs, out);
	if (fields & SHOW_UREGS)
		print_registers(format->registers, layout->sample_regs_user, extras->regs_abi,
				extras->regs, out);
	if ((fields & BRANCH_FIELDS) && script_printer__branches(printer, format, extras->branches))
		return -ENOMEM;
	if (has_bpf_output(fields, event, sample))
		print_bpf_output(extras->raw, extras->raw_size, out);
	if ((fields & INSN_FIELDS) && sampled_code__print_insn(&printer->code, &leaf, fields, out))
		return -ENOMEM;
	if ((fields & BLOCK_FIELDS) && extras->branches.nr &&
	    script_printer__blocks(printer, fields, sample, extras->branches))
		return -ENOMEM;
	if (fields & SHOW_PHYS_ADDR)
		buf__hex(out, extras->phys_addr, 16, ' ');
	if (fields & SHOW_DATA_PAGE_SIZE)
		print_page_size(extras->data_page_size, out);
	if (fields & SHOW_CODE_PAGE_SIZE)
		print_page_size(extras->code_page_size, out);
	buf__putc(out, '\n');
	if (fields & SHOW_SRCCODE)
		return sampled_code__print_source(&printer->code, &leaf, sample->tid, out);
	return 0;
}

/* Applies --switch-on and --switch-off. */
static bool is_switched_on(struct script_printer *printer, const struct event_format *format)
{
	if (likely(!(printer->is_off ? format->turns_on : format->turns_off)))
		return !printer->is_off;
	printer->is_off = !printer->is_off;
	return printer->opts->shows_switching_samples;
}

/* Returns 1 if the filters on code let the sample through, 0 if not, or -ENOMEM. */
static int is_wanted_code(struct script_printer *printer, u64 fields)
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
	if (format->shows_chain) {
		if (unlikely(printer->opts->last_frames.words.nr) &&
		    frame_texts__cut_chain(&printer->texts, &printer->chain, format->fields))
			return -ENOMEM;
		buf__putc(&printer->out, '\n');
		return frame_texts__queue_chain(&printer->texts, &printer->chain, format->fields,
						!format->is_newer, &printer->out);
	}

	unnamed__add_samples(&printer->texts.unnamed, 1);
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
	u64 fields = format->fields;
	struct task task;
	int err = 0;

	if (!filter__has_sample(filter, sample))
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

	if (!is_switched_on(printer, format) || !fields)
		return err;

	print_start(printer, format, &start, out);
	if (fields & SHOW_PERIOD) {
		buf__decimal(out, sample->period, 10, ' ');
		buf__putc(out, ' ');
	}
	if (fields & SHOW_EVENT)
		buf__add(out, format->label, format->label_len);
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
	if (likely(!(fields & END_FIELDS)))
		buf__putc(out, '\n');
	else
		err = err ?: print_end(printer, format, fields, event, sample);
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
	case PERF_RECORD_NAMESPACES:
		return record->namespaces.tid;
	case PERF_RECORD_FORK:
		return record->task.ptid; /* whose name the child has at first */
	case PERF_RECORD_EXIT:
		return record->task.tid;
	default:
		return record->id.tid;
	}
}

static int print_text_poke(struct script_printer *printer, const struct text_poke_record *poke,
			   u64 when)
{
	const struct address_space *kernel = &printer->recording->session.timeline.kernel;
	struct span valid = ALL_TIME;
	struct code_addr at = mapping__locate(address_space__find(kernel, poke->addr, when, &valid),
					      poke->addr);
	struct place place;

	if (symbolizer__name(printer->recording->symbolizer, at, &place))
		return -ENOMEM;
	dump__text_poke(poke, place.symbol, place.offset, &printer->out);
	return printer->out.err;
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
	struct task task;

	if (record->type == RECORD_FINISHED_ROUND) {
		dump__sideband(record, &printer->out);
		return printer->out.err;
	}
	if (cpus->ids.nr && id->cpu != NO_CPU && !id_list__has(cpus, id->cpu))
		return 0;

	task = timeline__task(&printer->recording->session.timeline, tid, tid, when);
	if (record->type == PERF_RECORD_COMM)
		task.comm = record->comm.name;
	else if (format->is_newer && task.has_exited && record->type == PERF_RECORD_SWITCH_CPU_WIDE)
		task.comm = NULL;
	name_thread(&start, task.comm, tid);
	print_start(printer, format, &start, &printer->out);
	if (record->type == PERF_RECORD_TEXT_POKE)
		return print_text_poke(printer, &record->text_poke, when);
	dump__sideband(record, &printer->out);
	return printer->out.err;
}
