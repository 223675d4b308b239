// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/report/refine.h"

static bool has_modes(const struct row *row)
{
	return row->mode_periods;
}

static int make_room_for_modes(struct hists *hists, const struct hist *hist)
{
	array__for_each(row, &hist->rows) {
		(*row)->mode_periods = arena__alloc(&hists->arena,
						    hist->members.nr * NR_MODES * sizeof(u64));
		if (!(*row)->mode_periods)
			return -ENOMEM;
	}
	return 0;
}

static int charge_mode(void *ctx, struct row *row, struct path *path, bool is_self,
		       __unused_arg u32 depth)
{
	const struct hists *hists = ctx;
	u8 cpumode = hists->paths.locations.all.items[path->leaf].frame->cpumode;

	for (size_t mode = 0; is_self && mode < NR_MODES; mode++) {
		if (measures[FIELD_KERNEL + mode].cpumode == cpumode)
			row->mode_periods[path->member * NR_MODES + mode] += path->cost.period;
	}
	return 0;
}

int hists__split_by_mode(struct hists *hists)
{
	int err = 0;

	if (!hists->opts.paths.layout->has_modes)
		return 0;
	array__for_each(hist, &hists->all)
		err = err ?: make_room_for_modes(hists, hist);
	err = err ?: hists__visit_rows(hists, has_modes, charge_mode, hists);
	array__for_each(hist, &hists->all)
		err = err ?: hists__sort(hists, hist);
	return err;
}

void hists__drop_unknown(struct hists *hists, const struct field *field)
{
	array__for_each(hist, &hists->all) {
		size_t kept = 0;

		array__for_each(row, &hist->rows) {
			if (row__value(*row, field)->text)
				hist->rows.items[kept++] = *row;
		}
		hist->rows.nr = kept;
	}
}

void hists__make_relative(struct hists *hists)
{
	array__for_each(hist, &hists->all) {
		for (size_t i = 0; i < hist->members.nr; i++) {
			struct cost total = {};

			array__for_each(row, &hist->rows)
				cost__add(&total, (*row)->costs[i].self);
			hist->members.items[i].total = total;
		}
	}
}
