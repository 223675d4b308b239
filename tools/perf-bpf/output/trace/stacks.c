// SPDX-License-Identifier: GPL-2.0-only
/* The lines that name code: call chains and page faults. */
#include "output/trace/state.h"

#define CHAIN_INDENT 39

int tracer__take_chain(struct tracer *tracer, const struct sample *sample, u64 when)
{
	address_list *chain = &tracer->chain;
	size_t nr_kernel = 0;
	int err;

	chain->nr = 0;
	if (!event__has(sample->event, PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_ADDR))
		return 0;
	tracer->resolver = tracer->resolver ?: resolver__new(tracer->recording);
	if (!tracer->resolver)
		return -ENOMEM;

	resolver__begin(tracer->resolver, sample, when);
	if (!event__has(sample->event, PERF_SAMPLE_CALLCHAIN))
		return 0;
	err = resolver__chain(tracer->resolver, MAX_CHAIN, chain);

	/* The kernel's part of a system call's chain is only the way to our own program. */
	while (sample->event == tracer->syscalls && nr_kernel < chain->nr &&
	       chain->items[nr_kernel].cpumode == PERF_RECORD_MISC_KERNEL)
		nr_kernel++;
	chain->nr -= nr_kernel;
	if (nr_kernel)
		memmove(chain->items, chain->items + nr_kernel, chain->nr * sizeof(*chain->items));
	return err;
}

static bool name_address(struct tracer *tracer, const struct address *address, struct place *place)
{
	return !symbolizer__name(tracer->recording->symbolizer, address->at, place) ||
	       buf__fail(&tracer->line, -ENOMEM);
}

static void print_frame(const char *function, const char *object, struct buf *out)
{
	buf__textf(out, "%*s%s (%s)", CHAIN_INDENT, "", function, object);
	buf__putc(out, '\n');
}

void tracer__print_chain(struct tracer *tracer)
{
	size_t depth = min(tracer->chain.nr, (size_t)tracer->opts->max_stack ?: tracer->chain.nr);
	struct source_line levels[MAX_INLINED];
	struct place place;

	for (size_t i = 0; i < depth && name_address(tracer, &tracer->chain.items[i], &place);
	     i++) {
		struct frame frame = address__frame(&tracer->chain.items[i]);
		int nr = frame__inlines(&frame, &place, tracer->recording->symbolizer, levels);

		for (int k = 0; k + 1 < nr; k++)
			print_frame(levels[k].function ?: "??", "inlined", tracer->out);
		if (place.symbol) {
			print_frame(place.symbol, place.dso_path, tracer->out);
			continue;
		}
		buf__textf(tracer->out, "%*s[%#llx] (%s)", CHAIN_INDENT, "", place.addr,
			   place.dso_path);
		buf__putc(tracer->out, '\n');
	}
}

void tracer__print_fault(struct tracer *tracer, const struct sample *sample, bool is_major)
{
	struct address code = resolver__leaf(tracer->resolver);
	struct address data = resolver__data(tracer->resolver);
	struct buf *out = tracer->out;
	struct place place;

	if (!name_address(tracer, &code, &place))
		return;
	buf__puts(out, is_major ? "majfault [" : "minfault [");
	if (place.symbol)
		buf__textf(out, "%s+0x%llx] => ", place.symbol, place.offset);
	else
		buf__printf(out, "0x%llx] => ", code.at.addr);

	if (data.at.dso)
		buf__textf(out, "%s@", data.at.dso->path);
	buf__printf(out, "0x%llx (%c%c)\n", data.at.addr, data.at.dso ? 'd' : '?',
		    sample__cpumode(sample) == PERF_RECORD_MISC_KERNEL ? 'k' : '.');
}
