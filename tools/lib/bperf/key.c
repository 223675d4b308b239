// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Users share a leader only if their keys are the same to the last bit, so ours are perf's. */
#include "internal.h"

static bool is_zero_from(const union bperf_key *key, size_t offset)
{
	while (offset < sizeof(*key) && !key->bytes[offset])
		offset++;
	return offset == sizeof(*key);
}

int bperf_key__init(union bperf_key *key, const struct perf_event_attr *attr,
		    struct bperf_error *error)
{
	__u32 size = attr->size ?: PERF_ATTR_SIZE_VER0;

	if (size < PERF_ATTR_SIZE_VER0 || size > sizeof(*key))
		return bperf_fail(error, BPERF_STEP_ARGUMENTS, -EINVAL,
				  "attr.size is %u; set it to sizeof(attr)", size);

	memset(key, 0, sizeof(*key));
	memcpy(key, attr, size);
	if (key->attr.sample_period)
		return bperf_fail(error, BPERF_STEP_ARGUMENTS, -EINVAL,
				  "a shared counter cannot sample; clear attr.sample_period");

	key->attr.size = sizeof(*key);
	key->attr.sample_type = key->attr.read_format = 0;
	key->attr.disabled = key->attr.enable_on_exec = false;
	key->attr.inherit = key->attr.inherit_stat = false;
	return 0;
}

int bperf_key__spellings(const union bperf_key *event, __u32 size, union bperf_key keys[2])
{
	struct perf_event_attr *attr = &keys[0].attr;

	if (!is_zero_from(event, size))
		return 0;
	keys[0] = *event;
	attr->size = size;

	/* perf's parser sets these, and they stay in its key although it only counts. */
	if (attr->type == PERF_TYPE_TRACEPOINT) {
		attr->sample_period = 1;
		attr->sample_type = PERF_SAMPLE_RAW | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
				    PERF_SAMPLE_PERIOD;
	} else if (attr->type != PERF_TYPE_SOFTWARE) {
		return 1;
	}

	/* It means nothing to these events, but perf sets it for "cs" and not for "cs:b". */
	keys[1] = keys[0];
	keys[0].attr.exclude_guest = true;
	keys[1].attr.exclude_guest = false;
	return 2;
}
