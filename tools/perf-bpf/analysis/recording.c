// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/recording.h"

int recording__open(struct recording *recording, const char *path,
		    const struct recording_opts *opts)
{
	int err = session__open(&recording->session, path, opts->jobs);

	if (err)
		return err;

	err = symbolizer__new(&recording->symbolizer, &recording->session.env, &opts->symbols);
	if (err) {
		session__close(&recording->session);
		return err;
	}
	frame_table__init(&recording->frames);
	recording->is_prefetching = false;
	return 0;
}

void recording__close(struct recording *recording)
{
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
