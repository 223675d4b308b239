// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile/unnamed.h"

#include "base/log.h"
#include "symbol/elf/build-id.h"
#include "symbol/locate/identity.h"

/* Every machine runs some stripped program now and then. That is not worth a warning. */
#define MIN_PERCENT 5

#define MAX_LISTED 4

static const struct {
	const char *state, *fix;
} causes[] = {
	[UNNAMED_STRIPPED] = { "stripped", "install debug symbols, or set DEBUGINFOD_URLS" },
	[UNNAMED_NO_FILE] = { "not found", "point --symfs at a copy of the recorded files" },
	[UNNAMED_OTHER_BUILD] = { "not the build that was recorded",
				  "point --symfs at a copy of that build" },
	[UNNAMED_OTHER_FILE] = { "not the file that was mapped",
				 "point --symfs at a copy of that file, or at / if it is the same" },
	[UNNAMED_NEVER_SEEN] = { "out of the recorder's reach",
				 "record as root while it keeps running, or point --symfs at a copy" },
	[UNNAMED_JIT] = { "generated code",
			  "have the runtime write a jitdump, or a perf map if it seldom reuses addresses" },
	[UNNAMED_KERNEL] = { "no kernel symbols",
			     "give --kallsyms or --vmlinux, or record as root" },
};

void unnamed__deinit(struct unnamed *unnamed)
{
	array__deinit(&unnamed->objects);
}

static struct unnamed_object *object_of(struct unnamed *unnamed, const struct dso *dso)
{
	while (unnamed->objects.nr <= dso->index) {
		if (array__push(&unnamed->objects, (struct unnamed_object){}))
			return NULL;
	}
	unnamed->objects.items[dso->index].dso = dso;
	return &unnamed->objects.items[dso->index];
}

int unnamed__add_frame(struct unnamed *unnamed, const struct dso *dso)
{
	struct unnamed_object *object = object_of(unnamed, dso);

	if (!object)
		return -ENOMEM;
	if (object->counted_at != unnamed->total)
		object->samples += unnamed->latest;
	object->counted_at = unnamed->total;
	return 0;
}

int unnamed__merge(struct unnamed *into, const struct unnamed *from)
{
	into->total += from->total;
	array__for_each(each, &from->objects) {
		struct unnamed_object *object;

		if (!each->dso)
			continue;
		object = object_of(into, each->dso);
		if (!object)
			return -ENOMEM;
		object->samples += each->samples;
	}
	return 0;
}

static int most_samples_first(const void *left, const void *right)
{
	const struct unnamed_object *a = left, *b = right;

	return compare(b->samples, a->samples) ?: compare(a->dso->index, b->dso->index);
}

/* Keeps only the objects for which there is a fix, the largest first. Returns their samples. */
static u64 sift(struct unnamed *unnamed, struct symbolizer *symbolizer)
{
	size_t kept = 0;
	u64 samples = 0;

	array__for_each(object, &unnamed->objects) {
		if (object->samples)
			object->cause = symbolizer__why_unnamed(symbolizer, object->dso);
		if (object->cause == UNNAMED_NO_CAUSE)
			continue;
		samples += object->samples;
		unnamed->objects.items[kept++] = *object;
	}
	unnamed->objects.nr = kept;
	array__sort(&unnamed->objects, most_samples_first);
	return samples;
}

/* It is what the user has to go by, to find the right copy. */
static void add_build_id(const struct perf_env *env, const struct dso *dso, struct buf *line)
{
	const struct build_id *id = dso->build_id.size ? &dso->build_id :
							 perf_env__build_id(env, dso->path);

	if (id && build_id__is_real(id))
		buf__printf(line, ", build %s", build_id__text(id).hex);
}

/* "/bin/a (40.0% of samples), /bin/b (2.5%): stripped; install..." */
static void list_cause(const struct unnamed *unnamed, const struct perf_env *env,
		       enum unnamed_cause cause, struct buf *line)
{
	const char *separator = line->len ? ". " : "";

	for (size_t i = 0; i < min(unnamed->objects.nr, MAX_LISTED); i++) {
		const struct unnamed_object *object = &unnamed->objects.items[i];
		const struct dso *dso = object->dso;

		if (object->cause != cause)
			continue;
		buf__printf(line, "%s%.300s (%.1f%%%s", separator,
			    dso->kind == DSO_FILE ? dso->path : dso->name,
			    100.0 * object->samples / unnamed->total, i ? "" : " of samples");
		if (cause == UNNAMED_OTHER_BUILD)
			add_build_id(env, dso, line);
		buf__putc(line, ')');
		separator = ", ";
	}
	buf__printf(line, ": %s; %s", causes[cause].state, causes[cause].fix);
}

void unnamed__tell(struct unnamed *unnamed, struct recording *recording)
{
	u64 samples = sift(unnamed, recording->symbolizer);
	size_t nr = min(unnamed->objects.nr, MAX_LISTED);
	struct buf line __autobuf = {};
	u64 listed = 0;

	if (!samples || 100.0 * samples / unnamed->total < MIN_PERCENT)
		return;

	for (size_t i = 0; i < nr; i++) {
		enum unnamed_cause cause = unnamed->objects.items[i].cause;

		if (!(listed & BIT(cause)))
			list_cause(unnamed, &recording->session.env, cause, &line);
		listed |= BIT(cause);
	}
	if (unnamed->objects.nr > nr)
		buf__printf(&line, ". And in %zu more, with fewer samples",
			    unnamed->objects.nr - nr);
	pr_warn("frames have no names in %s", buf__string(&line));
}
