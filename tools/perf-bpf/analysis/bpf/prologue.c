// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/bpf/prologue.h"

/* Every JIT sets the frame pointer within this many bytes of a function's start. */
#define LONGEST_PROLOGUE 64

static const struct {
	const char *arch;
	u8 size;
	u8 bytes[4];
} frame_setters[] = {
	{ "x86_64", 3, { 0x48, 0x89, 0xe5 } }, /* mov %rsp,%rbp */
	{ "aarch64", 4, { 0xfd, 0x03, 0x00, 0x91 } }, /* mov x29, sp */
};

static bool has_no_frame_yet(const struct place *place, const char *arch)
{
	struct prog_func func = prog__func(place->prog, place->func);

	for (size_t i = 0; func.code && arch && i < ARRAY_SIZE(frame_setters); i++) {
		const u8 *setter;

		if (!streq(arch, frame_setters[i].arch))
			continue;
		setter = memmem(func.code, min(func.len, LONGEST_PROLOGUE), frame_setters[i].bytes,
				frame_setters[i].size);
		return setter && place->offset <= (u64)(setter - func.code);
	}
	return false;
}

static bool is_near_start_of_prog(const struct frame *frame)
{
	return frame->cpumode == PERF_RECORD_MISC_KERNEL &&
	       frame->place.offset < LONGEST_PROLOGUE && frame__is_in_prog(frame);
}

bool stack__is_cut_in_prologue(const struct stack *stack, const struct profile *profile)
{
	const struct frame *leaf = profile__frame(profile, stack->frames[0]);

	if (stack->key.chain_start || !is_near_start_of_prog(leaf))
		return false;
	if (leaf->place.prog && has_no_frame_yet(&leaf->place, profile__env(profile)->arch))
		return true;

	/* Only the kernel calls programs. So if the next frame is user code, a caller is missing. */
	return stack->key.depth > 1 &&
	       profile__frame(profile, stack->frames[1])->cpumode != PERF_RECORD_MISC_KERNEL;
}

int profile__count_cut_chains(const struct profile *profile, u64 *count)
{
	size_t nr_frames = profile__nr_frames(profile);
	bool *is_near __autofree = calloc(nr_frames + 1, sizeof(*is_near));

	if (!is_near || !profile__env(profile)->nr_progs)
		return is_near ? 0 : -ENOMEM;

	/* By frame id, so that the walk over the stacks need not touch the frames. */
	for (size_t id = 0; id < nr_frames; id++)
		is_near[id] = is_near_start_of_prog(profile__frame(profile, id));
	array__for_each(stack, &profile->stacks) {
		if (is_near[(*stack)->frames[0]] && stack__is_cut_in_prologue(*stack, profile))
			*count += (*stack)->cost.samples;
	}
	return 0;
}
