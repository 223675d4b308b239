// SPDX-License-Identifier: GPL-2.0-only
#include "capture/event/sample-fields.h"

#include <strings.h>
#include <time.h>

#include "base/log.h"
#include "base/parse.h"
#include "format/abi.h"
#include "format/registers.h"

#if defined(__x86_64__)
#define ARCH "x86_64"
#define ALL_REGISTERS 0xff0fffULL
#define EXTRA_REGISTERS (~0ULL << 32) /* XMM, for precise events of recent Intel CPUs */
#elif defined(__i386__)
#define ARCH "i386"
#define ALL_REGISTERS 0xffffULL
#elif defined(__aarch64__)
#define ARCH "aarch64"
#define ALL_REGISTERS (BIT(33) - 1)
#define EXTRA_REGISTERS BIT(46) /* VG, with SVE */
#elif defined(__s390x__)
#define ARCH "s390x"
#define ALL_REGISTERS (BIT(34) - 1)
#elif defined(__powerpc64__)
#define ARCH "ppc64"
#define ALL_REGISTERS (BIT(43) - 1)
#define EXTRA_REGISTERS (~0ULL << 43) /* those of the PMU */
#elif defined(__riscv)
#define ARCH "riscv"
#define ALL_REGISTERS (BIT(32) - 1)
#else
#define ARCH ""
#define ALL_REGISTERS 0
#endif

#ifndef EXTRA_REGISTERS
#define EXTRA_REGISTERS 0
#endif

/* The bits that are called @word, in a table of names by bit that may have holes. */
static u64 bits_named(const char *word, const char *const *names, size_t nr)
{
	u64 bits = 0;

	for (size_t i = 0; i < nr; i++) {
		if (names[i] && !strcasecmp(word, names[i]))
			bits |= BIT(i);
	}
	return bits;
}

int branch_filter__parse(u64 *type, const char *list)
{
	static const char *const names[] = {
		"u",	    "k",	 "hv",	      "any",	  "any_call", "any_ret", "ind_call",
		"abort_tx", "in_tx",	 "no_tx",     "cond",	  "stack",    "ind_jmp", "call",
		"no_flags", "no_cycles", "save_type", "hw_index", "priv",     "counter",
	};
	struct word_list words __cleanup(word_list__deinit) = {};
	int err = word_list__split(&words, list);

	*type = 0;
	array__for_each(word, &words.words) {
		u64 bit = bits_named(*word, names, ARRAY_SIZE(names));

		if (!bit)
			return -EINVAL;
		*type |= bit;
	}
	if (!(*type & ~(u64)PERF_SAMPLE_BRANCH_PLM_ALL))
		*type |= PERF_SAMPLE_BRANCH_ANY;
	return err ?: words.words.nr ? 0 : -EINVAL;
}

u64 registers__all(void)
{
	return ALL_REGISTERS;
}

int registers__parse(u64 *mask, const char *list)
{
	struct word_list words __cleanup(word_list__deinit) = {};
	int err = word_list__split(&words, list);

	*mask = words.words.nr ? 0 : ALL_REGISTERS;
	array__for_each(word, &words.words) {
		u64 bits = bits_named(*word, register_names(ARCH), MAX_REGISTERS);

		if (!(bits & (ALL_REGISTERS | EXTRA_REGISTERS)))
			return pr_fail(-EINVAL,
				       "'%s' is no register that can be sampled; '-I?' lists them",
				       *word);
		*mask |= bits;
	}
	if (!err && !*mask)
		return pr_fail(-EOPNOTSUPP, "registers cannot be sampled on this architecture");
	return err;
}

void registers__list(struct buf *out)
{
	const char *const *names = register_names(ARCH);

	for (int bit = 0; bit < MAX_REGISTERS; bit++) {
		if (ALL_REGISTERS & BIT(bit))
			buf__printf(out, "%s ", names[bit]);
	}
}

int sample_clock__parse(struct sample_clock *clock, const char *text)
{
	static const struct {
		const char *name, *short_name;
		s32 id;
	} clocks[] = {
		{ "monotonic", "mono", CLOCK_MONOTONIC },
		{ "monotonic_raw", "raw", CLOCK_MONOTONIC_RAW },
		{ "realtime", "real", CLOCK_REALTIME },
		{ "boottime", "boot", CLOCK_BOOTTIME },
		{ "tai", "tai", CLOCK_TAI },
	};
	u64 number;

	if (!parse_u64(text, &number))
		number = U64_MAX;
	if (!strncasecmp(text, "CLOCK_", strlen("CLOCK_")))
		text += strlen("CLOCK_");

	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		if (number == (u64)clocks[i].id || !strcasecmp(text, clocks[i].name) ||
		    !strcasecmp(text, clocks[i].short_name)) {
			*clock = (struct sample_clock){ true, clocks[i].id };
			return 0;
		}
	}
	return -EINVAL;
}
