// SPDX-License-Identifier: GPL-2.0-only
/* What the verifier's log says, cut down to the line of source and the reason. */
#include "base/cursor.h"
#include "base/log.h"
#include "capture/scriptlet/scriptlet.h"

#define LAST_LINES 8
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct text {
	const char *start, *end;
};

static int text__len(struct text text)
{
	return text.end - text.start;
}

static struct text trim(struct text text)
{
	if (text__len(text) >= 3 && starts_with(text.start, BYTE_ORDER_MARK))
		text.start += strlen(BYTE_ORDER_MARK);
	while (text.start < text.end && strchr(" \t", *text.start))
		text.start++;
	while (text.start < text.end && strchr(" \t\r", text.end[-1]))
		text.end--;
	return text;
}

/* "; *p = 1; @ x.c:12", or before Linux 6.9 the same without the place. */
struct quote {
	struct text code, file;
	u32 number; /* 0 if unknown */
};

static struct quote parse_quote(struct text line)
{
	struct quote quote = { .code = { line.start + strlen("; "), line.end } };
	const char *colon = memrchr(line.start, ':', text__len(line));
	const char *at = memrchr(line.start, '@', text__len(line));

	if (at && colon > at + 1 && at[1] == ' ' && at > quote.code.start) {
		quote.code.end = at;
		quote.file = (struct text){ at + strlen("@ "), colon };
		quote.number = strtoul(colon + 1, NULL, 10);
	}
	quote.code = trim(quote.code);
	return quote;
}

/*
 * Whether the quoted line is in the scriptlet's own source. If it is there only once, this fills in
 * its number.
 */
static bool find_in_source(const struct scriptlet *scriptlet, struct quote *quote)
{
	const struct buf *source = &scriptlet->source;
	struct cursor in = cursor__over(source->data ?: "", source->len, false);
	u32 nr_found = 0, found = 0;
	struct text line;

	for (u32 number = 1; cursor__line(&in, &line.start, &line.end); number++) {
		line = trim(line);
		if (text__len(line) != text__len(quote->code) || !text__len(line) ||
		    memcmp(line.start, quote->code.start, text__len(line)) ||
		    (quote->number && quote->number != number))
			continue;
		found = number;
		nr_found++;
	}
	if (!nr_found)
		return false;
	quote->file = (struct text){ scriptlet->name, strchr(scriptlet->name, '\0') };
	quote->number = nr_found == 1 ? found : 0;
	return true;
}

static bool is_from_our_header(const struct quote *quote)
{
	return text__len(quote->file) == strlen("output.h") &&
	       starts_with(quote->file.start, "output.h");
}

/*
 * The last of the user's own lines that the verifier quotes. A line inside our puts() or printf()
 * would not help them.
 */
static struct quote find_culprit(const struct scriptlet *scriptlet, const struct text *lines,
				 size_t nr)
{
	struct quote last = {};

	while (nr--) {
		struct quote quote;

		if (text__len(lines[nr]) <= 2 || !starts_with(lines[nr].start, "; "))
			continue;
		quote = parse_quote(lines[nr]);
		if (find_in_source(scriptlet, &quote) ||
		    (quote.number && !is_from_our_header(&quote)))
			return quote;
		if (!last.code.start)
			last = quote;
		if (!scriptlet->source.len)
			break;
	}
	return last;
}

int scriptlet__explain_refusal(const struct scriptlet *scriptlet, const struct bpf_program *prog,
			       const char *log, int err)
{
	ARRAY(struct text) lines __autofree_array = {};
	struct cursor in = cursor__over(log, strlen(log), false);
	struct quote culprit;
	struct text line;

	while (cursor__line(&in, &line.start, &line.end)) {
		if (array__push(&lines, line))
			return -ENOMEM;
	}
	for (size_t i = 0; i < lines.nr; i++)
		log__print(i + LAST_LINES < lines.nr ? LOG_DEBUG : LOG_ERROR, "| %.*s",
			   text__len(lines.items[i]), lines.items[i].start);

	culprit = find_culprit(scriptlet, lines.items, lines.nr);
	if (culprit.number)
		pr_err("%.*s:%u: %.*s", text__len(culprit.file), culprit.file.start, culprit.number,
		       text__len(culprit.code), culprit.code.start);
	else if (culprit.code.start)
		pr_err("%s: %.*s", scriptlet->name, text__len(culprit.code), culprit.code.start);

	return pr_fail(err, "the verifier refuses %s() in %s; its reason is above%s",
		       bpf_program__name(prog), scriptlet->name,
		       lines.nr > LAST_LINES ? ", and -v shows its whole log" : "");
}
