// SPDX-License-Identifier: GPL-2.0-only
#include "tui/live.h"

/* Each table comes from a small recording, so that top and 'progs -i' cannot disagree. */
static int load(struct live *live, const struct excerpt *excerpt, struct snapshot **holder)
{
	struct profile_opts opts = { .is_quiet = true, .recording.jobs = 1 };
	struct snapshot *snapshot __cleanup(snapshot__release) = NULL;
	struct buf bytes __autobuf = {};
	struct profile *profile;
	int err;

	profile_opts__bill(&opts);
	opts.recording.symbols.no_inline = live->no_inline;
	opts.recording.symbols.is_quiet = live->is_quiet;
	opts.recording.symbols.vmlinux = excerpt->is_whole ? live->vmlinux : NULL;
	opts.recording.symbols.kernel_table = window__kernel_table(live->window);

	err = window__excerpt(live->window, excerpt, &bytes);
	err = err ?: profile__load(&profile, source__of_memory(&bytes, "the live view"), &opts);
	err = err ?: snapshot__new(&snapshot, profile, true, &live->progs);
	if (!err) {
		snapshot->source_dir = live->source_dir;
		snapshot__hold(holder, snapshot);
	}
	profile_opts__deinit(&opts);
	return err;
}

int live__reload(struct live *live)
{
	return load(live, &(struct excerpt){ .with_idle = live->shows_idle }, &live->latest);
}

int live__whole(struct live *live, u32 prog_id, struct snapshot **snapshot)
{
	int err = 0;

	if (!live->whole || live->whole_focus != prog_id)
		err = load(live, &(struct excerpt){ .is_whole = true, .focus = prog_id },
			   &live->whole);
	live->whole_focus = prog_id;
	*snapshot = live->whole;
	return err;
}

const struct cost_history *live__history(const struct live *live, const struct prog_row *row)
{
	return hash_index__find_u64(&live->by_key, prog_row__key(row));
}

static void age_histories(struct live *live)
{
	size_t kept = 0;

	array__for_each(entry, &live->histories) {
		struct cost_history *history = *entry;
		bool is_blank = true;

		for (size_t i = 0; i < WINDOW_INTERVALS; i++) {
			history->shares[i] = i + 1 < WINDOW_INTERVALS ? history->shares[i + 1] : 0;
			is_blank &= !history->shares[i];
		}
		if (is_blank) {
			hash_index__remove(&live->by_key, hash_u64(history->key), history);
			free(history);
		} else {
			live->histories.items[kept++] = history;
		}
	}
	live->histories.nr = kept;
}

static int add_to_history(struct live *live, const struct prog_row *row)
{
	u64 key = prog_row__key(row);
	struct cost_history *history = hash_index__find_u64(&live->by_key, key);

	if (!history) {
		history = calloc(1, sizeof(*history));
		if (!history || array__push(&live->histories, history)) {
			free(history);
			return -ENOMEM;
		}
		history->key = key;
		if (hash_index__add_u64(&live->by_key, key, history))
			return -ENOMEM;
	}
	history->shares[WINDOW_INTERVALS - 1] = prog_row__bill(row);
	return 0;
}

int live__serve(struct live *live)
{
	int err = window__serve(live->window, live->is_paused);

	if (err <= 0)
		return err;

	snapshot__release(&live->whole);
	err = live__reload(live);
	if (err)
		return err;

	age_histories(live);
	array__for_each(row, &live->latest->table.rows) {
		if (!(*row)->is_idle && prog_row__bill(*row) > 0 && add_to_history(live, *row))
			return -ENOMEM;
	}
	return 1;
}

void live__deinit(struct live *live)
{
	snapshot__release(&live->latest);
	snapshot__release(&live->whole);
	array__for_each(history, &live->histories)
		free(*history);
	array__deinit(&live->histories);
	hash_index__deinit(&live->by_key);
}
