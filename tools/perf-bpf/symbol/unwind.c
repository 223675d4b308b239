// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/unwind.h"

#include <sys/utsname.h>

#include "symbol/object.h"

#define NO_REG 0xff

/* Registers go by their DWARF numbers, except where it says otherwise. */
struct abi {
	const char *arch; /* as uname has it */
	u8 word_size;
	u8 sampled_pc; /* in perf's numbering */
	u8 sp, fp;
	bool has_frame_records; /* @fp points at the caller's, and the return address follows */
	u8 address_bits; /* the rest of a return address may be a signature */
	u8 nr_sampled;
	const u8 *from_sampled; /* NULL if perf's numbering is DWARF's */
};

/* ax, bx, cx, dx, si, di, bp, sp, ip, flags, six segments, r8 to r15 */
static const u8 x86_64_regs[] = { 0, 3, 2,  1,	4,  5,	6,  7, 16, [9 ... 15] = NO_REG,
				  8, 9, 10, 11, 12, 13, 14, 15 };
static const u8 i386_regs[] = { 0, 3, 1, 2, 6, 7, 5, 4, 8 };

static const struct abi abis[] = {
	{ "x86_64", 8, 8, 7, 6, true, 64, ARRAY_SIZE(x86_64_regs), x86_64_regs },
	{ "x86_64", 4, 8, 4, 5, true, 32, ARRAY_SIZE(i386_regs), i386_regs },
	{ "i686", 4, 8, 4, 5, true, 32, ARRAY_SIZE(i386_regs), i386_regs },
	{ "aarch64", 8, 32, 31, 29, true, 48, 32 },
	{ "riscv64", 8, 0, 2, 8, false, 64, 32 },
};

struct cached_rules {
	struct code_addr at;
	struct frame_rules *rules; /* NULL if there are none */
};

struct unwinder {
	struct symbolizer *symbolizer;
	struct hash_index cache;
	struct arena arena;
	struct utsname host;
};

struct walk {
	const struct abi *abi;
	struct cfi_frame frame;
	u64 pc;
	bool is_exact; /* @pc is where it stopped, not where it will return to */
};

struct unwinder *unwinder__new(struct symbolizer *symbolizer)
{
	struct unwinder *unwinder = calloc(1, sizeof(*unwinder));

	if (!unwinder)
		return NULL;
	unwinder->symbolizer = symbolizer;
	uname(&unwinder->host);
	return unwinder;
}

void unwinder__delete(struct unwinder *unwinder)
{
	if (!unwinder)
		return;
	hash_index__deinit(&unwinder->cache);
	arena__deinit(&unwinder->arena);
	free(unwinder);
}

static const struct abi *abi_of(const struct unwinder *unwinder, const struct sample *sample)
{
	const char *arch = symbolizer__env(unwinder->symbolizer)->arch ?: unwinder->host.machine;
	u8 word_size = sample->extras.regs_abi == PERF_SAMPLE_REGS_ABI_32 ? 4 : 8;

	for (size_t i = 0; i < ARRAY_SIZE(abis); i++) {
		if (abis[i].word_size == word_size && streq(arch, abis[i].arch))
			return &abis[i];
	}
	return NULL;
}

static bool begin(struct walk *walk, const struct sample *sample)
{
	const struct sample_extras *extras = &sample->extras;
	u64 mask = sample->event->attr.sample_regs_user;
	const struct abi *abi = walk->abi;
	struct cfi_frame *frame = &walk->frame;

	frame->known = 0;
	walk->pc = 0;
	walk->is_exact = true;

	for (u32 i = 0; mask && i < extras->regs.nr; i++, mask &= mask - 1) {
		u64 value = words__at(extras->regs, i);
		u8 reg = __builtin_ctzll(mask);

		if (reg == abi->sampled_pc)
			walk->pc = value;
		if (reg >= abi->nr_sampled)
			continue;
		reg = abi->from_sampled ? abi->from_sampled[reg] : reg;
		if (reg != NO_REG)
			cfi_frame__set(frame, reg, value);
	}

	frame->stack = cursor__over(extras->stack, extras->stack_size, extras->regs.swap);
	frame->word_size = abi->word_size;
	return walk->pc && cfi_frame__reg(frame, abi->sp, &frame->stack_addr);
}

static const struct cached_rules *rules_at(struct unwinder *unwinder, struct code_addr at)
{
	u64 hash = hash_mix(hash_mix(at.dso->index, 0), at.addr);
	struct cached_rules *cached;
	struct object *object;

	hash_index__for_each(cached, &unwinder->cache, hash) {
		if (cached->at.dso == at.dso && cached->at.addr == at.addr)
			return cached;
	}

	object = symbolizer__object(unwinder->symbolizer, at.dso);
	cached = arena__alloc(&unwinder->arena, sizeof(*cached));
	if (!object || !cached ||
	    object__frame_rules(object, at.addr, &unwinder->arena, &cached->rules))
		return NULL;
	cached->at = at;
	return hash_index__add(&unwinder->cache, hash, cached) ? NULL : cached;
}

static bool follow(const struct cfi_frame *frame, const struct frame_rule *rule, u64 cfa,
		   u64 *value)
{
	switch (rule->kind) {
	case RULE_SAVED:
		return cfi_frame__load(frame, cfa + rule->offset, value);
	case RULE_OFFSET:
		*value = cfa + rule->offset;
		return true;
	case RULE_REGISTER:
		if (!cfi_frame__reg(frame, rule->from, value))
			return false;
		*value += rule->offset;
		return true;
	case RULE_UNDEFINED:
		return false;
	default:
		return cfi_frame__evaluate(frame, rule, cfa, value);
	}
}

static bool step_by_rules(struct walk *walk, const struct frame_rules *rules)
{
	struct cfi_frame *frame = &walk->frame;
	u64 cfa, values[NR_FRAME_REGS];
	u32 restored = 0;

	if (!follow(frame, &rules->cfa, 0, &cfa))
		return false;

	/* Every rule speaks of the registers as they were before any was restored. */
	for (int i = 0; i < rules->nr; i++) {
		if (follow(frame, &rules->regs[i], cfa, &values[i]))
			restored |= BIT(i);
	}

	cfi_frame__set(frame, walk->abi->sp, cfa);
	for (int i = 0; i < rules->nr; i++) {
		const struct frame_rule *rule = &rules->regs[i];

		/* A slot below the stack pointer is one that an epilogue has popped already. */
		if (restored & BIT(i))
			cfi_frame__set(frame, rule->reg, values[i]);
		else if (rule->kind != RULE_SAVED || cfa + rule->offset >= frame->stack_addr)
			frame->known &= ~BIT(rule->reg);
	}

	walk->is_exact = rules->is_signal;
	return cfi_frame__reg(frame, rules->return_reg, &walk->pc);
}

/* For code that has no rules, such as a JIT's. */
static bool step_by_frame_pointer(struct walk *walk)
{
	const struct abi *abi = walk->abi;
	struct cfi_frame *frame = &walk->frame;
	u64 record, caller_record;

	if (!abi->has_frame_records || !cfi_frame__reg(frame, abi->fp, &record) ||
	    record < frame->regs[abi->sp] || !cfi_frame__load(frame, record, &caller_record) ||
	    !cfi_frame__load(frame, record + abi->word_size, &walk->pc))
		return false;

	cfi_frame__set(frame, abi->fp, caller_record);
	cfi_frame__set(frame, abi->sp, record + 2 * abi->word_size);
	walk->is_exact = false;
	return true;
}

static bool step(struct walk *walk, const struct frame_rules *rules)
{
	u64 old_pc = walk->pc, old_sp = walk->frame.regs[walk->abi->sp];

	if (!(rules ? step_by_rules(walk, rules) : step_by_frame_pointer(walk)))
		return false;

	walk->pc &= U64_MAX >> (64 - walk->abi->address_bits);
	return walk->pc && (walk->pc != old_pc || walk->frame.regs[walk->abi->sp] != old_sp);
}

int unwinder__walk(struct unwinder *unwinder, const struct sample *sample,
		   const struct address_space *space, u64 time, u64 *ips, int room)
{
	struct walk walk;
	int nr = 0;

	walk.abi = abi_of(unwinder, sample);
	if (!walk.abi || !begin(&walk, sample))
		return 0;

	while (nr < room) {
		const struct cached_rules *cached = NULL;
		u64 ip = walk.pc - !walk.is_exact;
		struct span unused = ALL_TIME;
		struct code_addr at;

		ips[nr++] = ip;
		at = mapping__locate(space ? address_space__find(space, ip, time, &unused) : NULL,
				     ip);
		if (at.dso)
			cached = rules_at(unwinder, at);
		if (at.dso && !cached)
			return -ENOMEM;
		if (!step(&walk, cached ? cached->rules : NULL))
			break;
	}
	return nr;
}
