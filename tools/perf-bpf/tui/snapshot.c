// SPDX-License-Identifier: GPL-2.0-only
#include "tui/snapshot.h"

int snapshot__new(struct snapshot **result, struct profile *profile, bool owns_profile,
		  const struct progs_opts *opts)
{
	struct snapshot *snapshot = malloc(sizeof(*snapshot));
	int err;

	if (!snapshot) {
		profile__delete(owns_profile ? profile : NULL);
		return -ENOMEM;
	}
	*snapshot = (struct snapshot){ 1, profile, owns_profile };

	err = prog_table__init(&snapshot->table, profile, opts);
	if (err)
		snapshot__release(&snapshot);
	*result = snapshot;
	return err;
}

void snapshot__hold(struct snapshot **holder, struct snapshot *snapshot)
{
	struct snapshot *old = *holder;

	*holder = snapshot;
	if (snapshot)
		snapshot->nr_holders++;
	if (!old || --old->nr_holders)
		return;

	if (old->has_annotator)
		annotator__deinit(&old->annotator);
	prog_table__deinit(&old->table);
	profile__delete(old->owns_profile ? old->profile : NULL);
	free(old);
}

struct annotator *snapshot__annotator(struct snapshot *snapshot)
{
	struct event_choice chosen;

	if (snapshot->has_annotator)
		return &snapshot->annotator;
	if (event_choice__init(&chosen, snapshot->profile, snapshot->event))
		return NULL;

	snapshot->has_annotator = !annotator__init(&snapshot->annotator, &chosen,
						   snapshot->source_dir);
	if (snapshot->has_annotator)
		return &snapshot->annotator;
	annotator__deinit(&snapshot->annotator);
	return NULL;
}
