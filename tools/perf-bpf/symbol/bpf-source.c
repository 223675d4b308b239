// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/bpf-source.h"

#include <pthread.h>

#include "base/log.h"
#include "symbol/bpf/bpf-inlines.h"
#include "symbol/common/demangle.h"

struct func_source {
	struct bpf_lines lines;
	const char *name;
};

/* What the objects that the user named say about one program. */
struct named_inlines {
	struct inlines *inlines; /* NULL if they do not have it */
};

struct bpf_sources {
	const struct perf_env *env;
	bool no_inline, is_quiet, keep_mangled;

	pthread_mutex_t lock; /* for the rest */
	struct hash_index func_index, named_index;
	struct hash_index shown_symbols; /* by the address of the kernel's name */
	ARRAY(struct func_source *) funcs;
	ARRAY(struct named_inlines *) named;
	struct named_objects objects;
	struct arena arena;
};

int bpf_sources__new(struct bpf_sources **result, const struct perf_env *env,
		     const struct symbolizer_opts *opts)
{
	struct bpf_sources *sources = *result = malloc(sizeof(*sources));

	if (!sources)
		return -ENOMEM;
	*sources = (struct bpf_sources){ env, opts->no_inline, opts->is_quiet, opts->keep_mangled,
					 PTHREAD_MUTEX_INITIALIZER };
	return named_objects__open(&sources->objects, &opts->bpf_objects);
}

void bpf_sources__delete(struct bpf_sources *sources)
{
	if (!sources)
		return;
	array__for_each(func, &sources->funcs)
		bpf_lines__deinit(&(*func)->lines);
	array__for_each(named, &sources->named)
		inlines__delete((*named)->inlines);
	array__deinit(&sources->funcs);
	array__deinit(&sources->named);
	hash_index__deinit(&sources->func_index);
	hash_index__deinit(&sources->named_index);
	hash_index__deinit(&sources->shown_symbols);
	named_objects__close(&sources->objects);
	arena__deinit(&sources->arena);
	free(sources);
}

static bool has_any_prog(const struct perf_env *env, const struct bpf_object_file *file)
{
	struct prog_tree progs = env->progs;
	struct prog *prog;

	RB_FOREACH(prog, prog_tree, &progs) {
		for (u32 i = 0; i < prog__nr_funcs(prog); i++) {
			struct buf name __autobuf = {};

			prog__func_name(prog, perf_env__prog_btf(env, prog), i, &name);
			if (bpf_object_file__find(file, buf__string(&name)))
				return true;
		}
	}
	return false;
}

/* Otherwise the wrong file would look like a right one with nothing inlined. */
static void warn_of_unrelated_objects(const struct bpf_sources *sources)
{
	const struct bpf_object_file *unrelated = NULL;

	for (size_t i = 0; i < sources->objects.nr; i++) {
		const struct bpf_object_file *file = &sources->objects.files[i];

		if (has_any_prog(sources->env, file))
			return;
		unrelated = file->funcs.nr ? file : unrelated;
	}
	if (unrelated)
		object_problem__warn(OBJECT_IS_REBUILT, unrelated->path,
				     "it has none of the recording's programs");
}

static struct named_inlines *search_named(struct bpf_sources *sources, const struct prog *prog)
{
	struct named_inlines *named = arena__alloc(&sources->arena, sizeof(*named));
	struct inlines_search search __cleanup(inlines_search__deinit);
	int err = inlines_search__init(&search, sources->env, prog);

	if (!sources->named.nr)
		warn_of_unrelated_objects(sources);
	if (err || !named || array__push(&sources->named, named))
		return NULL;

	err = named_objects__offer(&sources->objects, &search);
	err = err ?: inlines_search__take(&search, &named->inlines);
	return err || hash_index__add_u64(&sources->named_index, prog->info.id, named) ? NULL :
											 named;
}

static int find_inlines(struct bpf_sources *sources, const struct prog *prog,
			const struct inlines **result)
{
	const struct inlines *recorded = perf_env__find_inlines(sources->env, prog->info.id);
	const struct inlines *preferred = recorded;

	if (sources->objects.nr) {
		const struct named_inlines *named =
			hash_index__find_u64(&sources->named_index, prog->info.id) ?:
				search_named(sources, prog);

		if (!named)
			return -ENOMEM;
		preferred = named->inlines ?: recorded;
	}
	if (preferred && !sources->is_quiet)
		object_problem__warn(preferred->problem, preferred->object, preferred->reason);

	/* A wrong object takes nothing away from the recording. */
	*result = recorded && !recorded->problem && preferred->problem ? recorded : preferred;
	return 0;
}

int bpf_sources__inlines(struct bpf_sources *sources, const struct prog *prog,
			 const struct inlines **inlines)
{
	int err;

	*inlines = NULL;
	if (sources->no_inline)
		return 0;
	pthread_mutex_lock(&sources->lock);
	err = find_inlines(sources, prog, inlines);
	pthread_mutex_unlock(&sources->lock);
	return err;
}

/* A copy of @text, which ends with @name, with that name demangled. NULL when out of memory. */
static char *shown_copy(struct bpf_sources *sources, const char *text, const char *name)
{
	char *plain __autofree = sources->keep_mangled ? NULL : demangle_bpf(name);

	return arena__printf(&sources->arena, "%.*s%s", (int)(name - text), text, plain ?: name);
}

const char *bpf_sources__shown_symbol(struct bpf_sources *sources, const char *symbol)
{
	const char *name = may_have_rust_name(symbol) ? bpf_symbol__name(symbol) : NULL;
	char *shown;

	if (!name)
		return symbol;

	pthread_mutex_lock(&sources->lock);
	shown = hash_index__find_u64(&sources->shown_symbols, (uintptr_t)symbol);
	if (!shown) {
		shown = shown_copy(sources, symbol, name);
		if (shown && hash_index__add_u64(&sources->shown_symbols, (uintptr_t)symbol, shown))
			shown = NULL;
	}
	pthread_mutex_unlock(&sources->lock);
	return shown;
}

static struct func_source *read_func(struct bpf_sources *sources, struct prog_func func, u64 key)
{
	const struct btf *btf = perf_env__prog_btf(sources->env, func.prog);
	struct func_source *source = arena__alloc(&sources->arena, sizeof(*source));
	struct buf name __autobuf = {};

	if (!source || array__push(&sources->funcs, source) ||
	    bpf_lines__init(&source->lines, &func, btf))
		return NULL;

	prog__func_name(func.prog, btf, func.index, &name);
	source->name = shown_copy(sources, buf__string(&name), buf__string(&name));
	if (name.err || !source->name)
		return NULL;
	return hash_index__add_u64(&sources->func_index, key, source) ? NULL : source;
}

int bpf_sources__lines(struct bpf_sources *sources, struct prog_func func, u64 addr,
		       struct source_line *lines, int room)
{
	u64 key = (u64)func.prog->info.id << 32 | func.index;
	const struct inlined_call *call = NULL;
	const struct inlines *inlines = NULL;
	const struct func_source *source;
	const struct bpf_line *line;
	int nr = 0;

	pthread_mutex_lock(&sources->lock);
	source = hash_index__find_u64(&sources->func_index, key) ?: read_func(sources, func, key);
	pthread_mutex_unlock(&sources->lock);
	if (!source)
		return -ENOMEM;

	line = bpf_lines__at_offset(&source->lines, addr - func.addr);
	if (!line)
		return 0;
	if (room > 1 && bpf_sources__inlines(sources, func.prog, &inlines))
		return -ENOMEM;
	if (inlines)
		call = inlines__call_at(inlines, line->index);

	lines[0] = (struct source_line){ NULL, line->file, line->line, line->text };
	for (; call && nr + 1 < room; call = inlines__outer(inlines, call)) {
		lines[nr].function = call->function;
		lines[nr++].is_inlined = true;
		lines[nr] = (struct source_line){ NULL, call->file, call->line };
	}
	lines[nr].function = source->name;
	return nr + 1;
}
