// SPDX-License-Identifier: GPL-2.0-only
#include "capture/bpf/complaint.h"

#include <bpf/libbpf.h>
#include <stdio.h>

#define MAX_TEXT 512
#define PREFIX "libbpf: "
#define PROG_PREFIX "prog '"

/* libbpf's log callback has no context argument, so its state has to be per thread. */
static __thread struct {
	libbpf_print_fn_t usual;
	char first[MAX_TEXT], last[MAX_TEXT], prog[MAX_TEXT], about_prog[MAX_TEXT];
} heard;

/* As in "prog 'balance': failed to load: -13". */
static void note_prog(const char *text)
{
	const char *name = text + strlen(PROG_PREFIX), *end = strstr(name, "': ");
	int len = end ? (int)(end - name) : 0;

	if (!len || (!strncmp(heard.prog, name, len) && !heard.prog[len]))
		return;
	snprintf(heard.prog, MAX_TEXT, "%.*s", len, name);
	snprintf(heard.about_prog, MAX_TEXT, "%s", end + strlen("': "));
}

static void note(char *text)
{
	text[strcspn(text, "\n")] = '\0';
	text += starts_with(text, PREFIX) ? strlen(PREFIX) : 0;
	if (!*heard.first)
		snprintf(heard.first, MAX_TEXT, "%s", text);
	if (starts_with(text, PROG_PREFIX))
		note_prog(text);

	/* It always ends with that, which says nothing. */
	if (!starts_with(text, "failed to load object"))
		snprintf(heard.last, MAX_TEXT, "%s", text);
}

static __printf(2, 0) int hear(enum libbpf_print_level level, const char *fmt, va_list args)
{
	if (level == LIBBPF_WARN) {
		char text[MAX_TEXT];
		va_list copy;

		va_copy(copy, args);
		vsnprintf(text, sizeof(text), fmt, copy);
		va_end(copy);
		note(text);
	}
	return heard.usual ? heard.usual(level, fmt, args) : 0;
}

void complaint__listen(void)
{
	*heard.first = *heard.last = *heard.prog = *heard.about_prog = '\0';
	heard.usual = libbpf_set_print(hear);
}

struct complaint complaint__take(int err)
{
	libbpf_set_print(heard.usual);
	return (struct complaint){ *heard.first ? heard.first : strerror(-err),
				   *heard.last ? heard.last : strerror(-err), heard.prog,
				   heard.about_prog };
}
