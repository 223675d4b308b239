// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/pattern.h"

#include "base/log.h"

int symbol_pattern__set(struct symbol_pattern *pattern, const char *text)
{
	char cause[128];
	int status;

	symbol_pattern__deinit(pattern);
	status = regcomp(&pattern->regex, text, REG_EXTENDED | REG_NOSUB);
	pattern->is_set = !status;
	if (!status)
		return 0;
	regerror(status, &pattern->regex, cause, sizeof(cause));
	return pr_fail(-EINVAL, "'%s' is malformed: %s; write it as for grep -E", text, cause);
}

void symbol_pattern__deinit(struct symbol_pattern *pattern)
{
	if (pattern->is_set)
		regfree(&pattern->regex);
	hash_index__deinit(&pattern->matches);
	pattern->is_set = false;
}

int symbol_pattern__try(struct symbol_pattern *pattern, const struct frame_table *frames)
{
	struct hash_index tried __cleanup(hash_index__deinit) = {};

	for (size_t id = 0; pattern->is_set && id < frames->all.nr; id++) {
		struct frame *frame = frames->all.items[id];
		uintptr_t key = (uintptr_t)frame->place.symbol;

		if (!frame->place.symbol || hash_index__find_u64(&tried, key))
			continue;
		if (hash_index__add_u64(&tried, key, frame))
			return -ENOMEM;
		if (!regexec(&pattern->regex, frame->place.symbol, 0, NULL, 0) &&
		    hash_index__add_u64(&pattern->matches, key, frame))
			return -ENOMEM;
	}
	return 0;
}
