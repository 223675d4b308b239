// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/recording.h"

int recording__open(struct recording *recording, struct source source,
		    const struct reading_opts *opts)
{
	struct symbolizer_opts symbols = opts->symbols;
	int err;

	/* A live view is read from memory, or from a pipe of our own. */
	symbols.no_downloads |= source.memory || (!source.path && source.fd != STDIN_FILENO);

	memset(recording, 0, sizeof(*recording));
	recording->kernel_only = opts->symbols.kernel_only;
	err = session__open(&recording->session, source, opts->jobs);
	err = err ?: symbolizer__new(&recording->symbolizer, &recording->session.env, &symbols);
	recording->frames = (struct frame_table){ recording->symbolizer };
	return err;
}

void recording__close(struct recording *recording)
{
	if (recording->tracing)
		tracing__delete(recording->tracing);
	frame_table__deinit(&recording->frames);
	symbolizer__delete(recording->symbolizer);
	session__close(&recording->session);
}

void recording__prefetch(struct recording *recording)
{
	const struct dso *kernel = recording->session.timeline.kernel_dso;

	if (!kernel || recording->is_prefetching)
		return;
	recording->is_prefetching = true;
	symbolizer__prefetch(recording->symbolizer, kernel);
}

static bool name_kernel_address(void *ctx, u64 addr, struct kernel_symbol *symbol)
{
	struct recording *recording = ctx;
	const struct timeline *timeline = &recording->session.timeline;
	struct span unused = ALL_TIME;
	const struct mapping *mapping = address_space__find(&timeline->kernel, addr, timeline->now,
							    &unused);
	struct place place;

	if (symbolizer__name(recording->symbolizer, mapping__locate(mapping, addr), &place) ||
	    !place.symbol)
		return false;
	*symbol = (struct kernel_symbol){ place.symbol, addr - place.offset };
	return true;
}

int recording__load_formats(struct recording *recording)
{
	const struct perf_env *env = &recording->session.env;
	int err;

	if (recording->tracing || !(env->features & BIT(FEATURE_TRACING_DATA)))
		return 0;

	err = tracing__new(&recording->tracing, env);
	if (!err)
		tracing__set_resolver(recording->tracing, name_kernel_address, recording);
	return err;
}
