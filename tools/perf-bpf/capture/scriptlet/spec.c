// SPDX-License-Identifier: GPL-2.0-only
#include "capture/scriptlet/spec.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/log.h"
#include "capture/event/spec.h"

#define TERM_START "map:"
#define TERM_MIDDLE ".event="

void scriptlet_specs__deinit(struct scriptlet_specs *specs)
{
	array__for_each(spec, &specs->all)
		array__deinit(&spec->wires);
	array__deinit(&specs->all);
	word_list__deinit(&specs->compiler.args);
	arena__deinit(&specs->arena);
}

int scriptlet_specs__check(const struct scriptlet_specs *specs, bool prints_maps)
{
	if (specs->all.nr)
		return 0;
	if (prints_maps)
		return pr_fail(-EINVAL, "--maps is for scriptlets; add -e FILE.c");
	if (specs->compiler.clang || specs->compiler.args.words.nr)
		return pr_fail(-EINVAL,
			       "-D, --clang-opt and --clang-path are for scriptlets; add -e FILE.c");
	return 0;
}

static bool exists(const char *text, size_t len)
{
	char path[PATH_MAX];

	return snprintf(path, sizeof(path), "%.*s", (int)len, text) < (int)sizeof(path) &&
	       !access(path, F_OK);
}

static bool may_follow_path(const char *text)
{
	return !*text || *text == ',' || starts_with(text, "/" TERM_START) || streq(text, "//") ||
	       starts_with(text, "//,");
}

/*
 * The length of the scriptlet's path at the start of @text, or 0. A comma ends the path, unless a
 * file of the longer name exists.
 */
static size_t measure_path(const char *text)
{
	for (const char *dot = text; (dot = strchr(dot, '.')); dot++) {
		size_t len = dot - text + strlen(".c");

		if ((dot[1] == 'c' || dot[1] == 'o') && may_follow_path(text + len) &&
		    (!memchr(text, ',', len) || exists(text, len)))
			return len;
	}
	return 0;
}

static int add_wires(struct scriptlet_spec *spec, char *terms)
{
	for (char *term; terms && *terms && (term = strsep(&terms, ","));) {
		char *middle = strstr(term, TERM_MIDDLE);

		if (!starts_with(term, TERM_START) || !middle)
			return pr_fail(-EINVAL, "bad term '%s' for %s; write map:MAP.event=EVENT",
				       term, spec->path);
		*middle = '\0';
		if (array__push(&spec->wires, (struct wire){ term + strlen(TERM_START),
							     middle + strlen(TERM_MIDDLE) }))
			return -ENOMEM;
	}
	return 0;
}

/* @terms is what follows the path: nothing, or a list between slashes. */
static int add_scriptlet(struct scriptlet_specs *specs, const char *path, char *terms)
{
	size_t len = strlen(terms);
	struct scriptlet_spec bare = { .path = path };

	if (!path || array__push(&specs->all, bare))
		return -ENOMEM;
	if (!len)
		return 0;
	if (len < 2 || terms[len - 1] != '/')
		return pr_fail(-EINVAL, "the terms of %s do not end with '/'; add one", path);
	terms[len - 1] = '\0';
	return add_wires(&specs->all.items[specs->all.nr - 1], terms + 1);
}

int scriptlet_specs__parse(struct scriptlet_specs *specs, const char *list, other_event_fn other,
			   void *ctx)
{
	for (;;) {
		size_t path_len = measure_path(list);
		size_t len = event_text__item_length(list + path_len);
		char *rest = arena__strndup(&specs->arena, list + path_len, len);
		int err;

		if (!rest)
			return -ENOMEM;
		if (path_len)
			err = add_scriptlet(specs, arena__strndup(&specs->arena, list, path_len),
					    rest);
		else
			err = other(ctx, rest);

		list += path_len + len;
		if (err || !*list++)
			return err;
		list += strspn(list, " ");
	}
}
