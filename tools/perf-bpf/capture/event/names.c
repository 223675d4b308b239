// SPDX-License-Identifier: GPL-2.0-only
/* The events that have the same name on every machine. */
#include <strings.h>

#include "capture/event/parser.h"
#include "format/attr.h"
#include "format/time-event.h"

static bool resolve_generic(const char *name, struct perf_event_attr *attr)
{
	static const char *const synonyms[][2] = {
		{ "cpu-cycles", "cycles" },
		{ "branch-instructions", "branches" },
		{ "idle-cycles-frontend", "stalled-cycles-frontend" },
		{ "idle-cycles-backend", "stalled-cycles-backend" },
		{ "faults", "page-faults" },
		{ "cs", "context-switches" },
		{ "migrations", "cpu-migrations" },
	};
	const char *known;

	for (size_t i = 0; i < ARRAY_SIZE(synonyms); i++) {
		if (streq(name, synonyms[i][0]))
			name = synonyms[i][1];
	}

	for (u32 type = PERF_TYPE_HARDWARE; type <= PERF_TYPE_SOFTWARE; type++) {
		for (u64 config = 0; (known = attr__generic_name(type, config)); config++) {
			if (!streq(name, known))
				continue;
			attr->type = type;
			attr->config = config;
			return true;
		}
	}
	return false;
}

static bool resolve_time(const char *name, struct perf_event_attr *attr)
{
	static const char *const names[] = {
		[TIME_EVENT_DURATION] = "duration_time",
		[TIME_EVENT_USER] = "user_time",
		[TIME_EVENT_SYSTEM] = "system_time",
	};

	for (int kind = TIME_EVENT_DURATION; kind < NR_TIME_EVENTS; kind++) {
		if (!streq(name, names[kind]))
			continue;
		attr->type = PERF_TYPE_SOFTWARE;
		attr->config = PERF_COUNT_SW_DUMMY;
		attr->config1 = kind;
		return true;
	}
	return false;
}

/* Each of @choices has its spellings, the longest first. Returns which starts @text, or -1. */
static int take_choice(const char **text, const char *const *choices)
{
	for (int i = 0; choices[i]; i++) {
		for (const char *word = choices[i]; *word; word += strspn(word, " ")) {
			size_t len = strcspn(word, " ");

			if (!strncasecmp(*text, word, len) && strchr("-", (*text)[len])) {
				*text += len + ((*text)[len] && (*text)[len + 1]);
				return i;
			}
			word += len;
		}
	}
	return -1;
}

/* "L1-dcache-load-misses". The last two parts are optional, and come in either order. */
static bool resolve_cache(const char *name, struct perf_event_attr *attr)
{
	static const char *const caches[] = {
		"L1-dcache L1-data l1-d l1d",
		"L1-icache L1-instruction l1-i l1i",
		"LLC L2",
		"dTLB d-tlb Data-TLB",
		"iTLB i-tlb Instruction-TLB",
		"branch bpu btb bpc",
		"node",
		NULL,
	};
	static const char *const ops[] = { "loads load read", "stores store write",
					   "prefetches prefetch", NULL };
	static const char *const results[] = { "refs ops access", "misses miss", NULL };
	int cache = take_choice(&name, caches), op, result;

	if (cache < 0)
		return false;
	op = take_choice(&name, ops);
	result = take_choice(&name, results);
	if (op < 0)
		op = take_choice(&name, ops);
	if (*name)
		return false;

	attr->type = PERF_TYPE_HW_CACHE;
	attr->config = cache | max(op, 0) << 8 | max(result, 0) << 16;
	return true;
}

/* "r1a8" or "r0x1a8". */
static bool resolve_raw(const char *name, struct perf_event_attr *attr)
{
	const char *end = name + strlen(name);
	u64 config;

	if (*name++ != 'r')
		return false;
	name += starts_with(name, "0x") ? 2 : 0;
	if (name == end || end - name > 16 || scan_hex(name, end, &config) != end)
		return false;

	attr->type = PERF_TYPE_RAW;
	attr->config = config;
	return true;
}

bool event_name__resolve(const char *name, struct perf_event_attr *attr)
{
	return resolve_generic(name, attr) || resolve_time(name, attr) ||
	       resolve_cache(name, attr) || resolve_raw(name, attr);
}
