// SPDX-License-Identifier: GPL-2.0-only
#include "base/parse.h"

#include <ctype.h>
#include <math.h>

/* Far more than any machine has CPUs, and small enough to expand. */
#define LONGEST_RANGE (1U << 20)

static bool take_u64(const char **text, int base, u64 *value)
{
	char *end;

	if (!isdigit((u8)(*text)[0]))
		return false;
	errno = 0;
	*value = strtoull(*text, &end, base);
	*text = end;
	return !errno;
}

bool parse_u64(const char *text, u64 *value)
{
	return take_u64(&text, starts_with(text, "0x") ? 16 : 10, value) && !*text;
}

bool parse_double(const char *text, double *value)
{
	char *end;

	*value = strtod(text, &end);
	return end != text && !*end && isfinite(*value);
}

bool parse_seconds(const char *text, u64 *nsec)
{
	u64 seconds;

	if (!take_u64(&text, 10, &seconds) || seconds >= U64_MAX / NSEC_PER_SEC)
		return false;

	*nsec = seconds * NSEC_PER_SEC;
	if (*text == '.') {
		text++;
		for (u64 unit = NSEC_PER_SEC / 10; unit && isdigit((u8)*text); unit /= 10)
			*nsec += (*text++ - '0') * unit;
	}
	return !*text;
}

void id_list__deinit(struct id_list *list)
{
	array__deinit(&list->ids);
}

static int compare_ids(const void *a, const void *b)
{
	return compare(*(const u32 *)a, *(const u32 *)b);
}

static int add_range(struct id_list *list, const char **text)
{
	u64 first, last;

	if (!take_u64(text, 10, &first))
		return -EINVAL;
	last = first;
	if (**text == '-') {
		++*text;
		if (!take_u64(text, 10, &last))
			return -EINVAL;
	}
	if (last < first || last > INT32_MAX || last - first + list->ids.nr >= LONGEST_RANGE)
		return -EINVAL;

	for (u64 id = first; id <= last; id++) {
		if (array__push(&list->ids, id))
			return -ENOMEM;
	}
	return 0;
}

int id_list__parse(struct id_list *list, const char *text)
{
	size_t kept = 0;

	for (;; text++) {
		int err = add_range(list, &text);

		if (err)
			return err;
		if (*text != ',')
			break;
	}

	array__sort(&list->ids, compare_ids);
	array__for_each(id, &list->ids) {
		if (!kept || *id != list->ids.items[kept - 1])
			list->ids.items[kept++] = *id;
	}
	list->ids.nr = kept;
	return *text ? -EINVAL : 0;
}

bool id_list__has(const struct id_list *list, u32 id)
{
	return list->ids.nr && bsearch(&id, list->ids.items, list->ids.nr, sizeof(id), compare_ids);
}

void word_list__deinit(struct word_list *list)
{
	array__for_each(word, &list->words)
		free(*word);
	array__deinit(&list->words);
}

int word_list__add(struct word_list *list, const char *word, size_t len)
{
	char *copy = strndup(word, len);

	if (copy && !array__push(&list->words, copy))
		return 0;
	free(copy);
	return -ENOMEM;
}

int word_list__split(struct word_list *list, const char *text)
{
	while (*(text += strspn(text, ", "))) {
		size_t len = strcspn(text, ",");

		if (word_list__add(list, text, len))
			return -ENOMEM;
		text += len;
	}
	return 0;
}

bool word_list__has(const struct word_list *list, const char *word)
{
	array__for_each(known, &list->words) {
		if (streq(*known, word))
			return true;
	}
	return false;
}
