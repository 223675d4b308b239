// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/kernel/kernel.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/log.h"
#include "symbol/elf/build-id.h"

#define KERNEL_PATH "[kernel.kallsyms]"

enum source {
	GIVEN_KALLSYMS,
	GIVEN_VMLINUX,
	RECORDED,
	CACHED,
	RUNNING,
	FOUND_VMLINUX,
	NR_SOURCES,
};

/* The cache is 20 times quicker to read than /proc, but its modules may be from another boot. */
static const enum source image_sources[] = { GIVEN_KALLSYMS, GIVEN_VMLINUX, RECORDED,
					     CACHED,	     RUNNING,	    FOUND_VMLINUX };
static const enum source module_sources[] = { GIVEN_KALLSYMS, RECORDED, RUNNING, CACHED };

/* All that a look-up needs of the perf_env, so that the prefetch can do without. */
struct query {
	struct search image;
	const struct buf *frames;
	bool is_prefetch;
};

struct kernel_names {
	const struct perf_env *env;
	const struct search_roots *roots;
	const char *given_vmlinux;

	pthread_mutex_t lock; /* of all below */
	const struct kernel_table *tables[NR_SOURCES];
	bool was_tried[NR_SOURCES];
	ARRAY(struct kernel_table *) owned;
	size_t frames_size; /* that tables[RECORDED] was made from */
	const char *unchecked_kallsyms;
	bool has_warned;

	bool is_prefetching;
	pthread_t prefetcher;
	struct query prefetch;
	struct buf prefetch_frames;
};

static int read_kallsyms(struct kernel_table *table, int opened)
{
	int fd __autoclose = opened;

	return fd < 0 ? fd : kernel_table__read_kallsyms(table, fd);
}

static int read_cached(struct kernel_table *table, const struct search *image)
{
	static const char *const leaves[] = { "/kallsyms", "" };
	char path[PATH_MAX + 128];
	int fd = -ENOENT;

	for (size_t i = 0; fd < 0 && *image->roots->cache && i < ARRAY_SIZE(leaves); i++) {
		snprintf(path, sizeof(path), "%s/" KERNEL_PATH "/%s%s", image->roots->cache,
			 build_id__text(&image->build_id).hex, leaves[i]);
		fd = file__open_regular(path);
	}
	return read_kallsyms(table, fd);
}

static bool may_be_running(const struct search *image)
{
	struct build_id running;

	if (*image->roots->symfs)
		return false;
	if (image->build_id.size && !build_id__of_kernel(&running))
		return build_id__equal(&image->build_id, &running);
	return origin__may_be_here(&image->origin);
}

/*
 * The file of a killed perf has no build id. All that identifies its kernel is the start and end of
 * the image.
 */
static bool has_extent_of(const struct kernel_table *table, const struct dso *image)
{
	u64 end = image->start + image->len;

	return end == kernel_table__address(table, "_etext") ||
	       end == kernel_table__address(table, "_edata");
}

static int read_source(struct kernel_table *table, enum source source, const struct query *query)
{
	const struct search *image = &query->image;

	switch (source) {
	case RECORDED:
		if (!query->frames->len)
			return -ENOENT;
		return kernel_table__read_zstd(table, query->frames->data, query->frames->len);
	case CACHED:
		return image->build_id.size ? read_cached(table, image) : -ENOENT;
	case RUNNING:
		return may_be_running(image) ? kernel_table__read_running(table) : -ENOENT;
	case FOUND_VMLINUX:
		return search__open_debug(image, &(struct elf_file){}, ".symtab", &table->vmlinux) ?:
			       kernel_table__read_vmlinux(table);
	default:
		return -ENOENT;
	}
}

static struct kernel_table *new_table(struct kernel_names *kernel)
{
	struct kernel_table *table __autofree = calloc(1, sizeof(*table));

	return table && !array__push(&kernel->owned, table) ? take_pointer(table) : NULL;
}

static int load(struct kernel_names *kernel, enum source source, const struct query *query)
{
	struct kernel_table *table;
	int err;

	/*
	 * A pipe may bring more symbols later. Keep the earlier table, since names from it have
	 * been handed out.
	 */
	if (source == RECORDED && query->frames->len > kernel->frames_size) {
		kernel->frames_size = query->frames->len;
		kernel->was_tried[source] = false;
	}

	/* A vmlinux may have to be downloaded, which must wait until a sample needs it. */
	if (kernel->was_tried[source] || (source == FOUND_VMLINUX && query->is_prefetch))
		return 0;

	table = new_table(kernel);
	if (!table)
		return -ENOMEM;
	kernel->was_tried[source] = true;

	err = read_source(table, source, query);
	if (source == RECORDED && (err == -EBADMSG || err == -EFBIG) &&
	    !kernel->tables[GIVEN_KALLSYMS])
		pr_warn("the recording's kernel symbols are damaged; pass a copy of its /proc/kallsyms with --kallsyms");
	if (err)
		kernel_table__deinit(table);
	else
		kernel->tables[source] = table;
	return err == -ENOMEM ? err : 0;
}

static bool fits_image(struct kernel_names *kernel, enum source source, const struct search *image,
		       u64 *shift)
{
	const struct kernel_table *table = kernel->tables[source];

	if (source == GIVEN_VMLINUX && image->build_id.size &&
	    !build_id__equal(&image->build_id, &table->vmlinux.build_id)) {
		if (!kernel->has_warned)
			pr_warn("%s is not the kernel that was recorded, %s, so it is not used",
				kernel->given_vmlinux, build_id__text(&image->build_id).hex);
		kernel->has_warned = true;
		return false;
	}
	if (source == RUNNING && !image->build_id.size && !*image->origin.release &&
	    !has_extent_of(table, image->dso))
		return false;

	/* What the user gave, or the recording holds, need not have every symbol. */
	return kernel_table__kaslr(table, image->dso, shift) || source <= RECORDED;
}

/* One --kallsyms goes to every input, and would give wrong names to those of other kernels. */
static int drop_foreign_kallsyms(struct kernel_names *kernel, const struct query *query)
{
	const struct kernel_table *given = kernel->tables[GIVEN_KALLSYMS];
	int err;

	if (!kernel->unchecked_kallsyms)
		return 0;
	err = load(kernel, RECORDED, query);
	if (err || !kernel->tables[RECORDED])
		return err;

	if (kernel_table__differs(given, kernel->tables[RECORDED])) {
		pr_warn("%s is of another kernel than a recording that has its own symbols, so that one keeps them",
			kernel->unchecked_kallsyms);
		kernel->tables[GIVEN_KALLSYMS] = NULL;
	}
	kernel->unchecked_kallsyms = NULL;
	return 0;
}

static int find_view(struct kernel_names *kernel, const struct query *query, const struct dso *dso,
		     struct kernel_view *view)
{
	bool is_module = dso->kind == DSO_MODULE;
	size_t nr = is_module ? ARRAY_SIZE(module_sources) : ARRAY_SIZE(image_sources);

	for (size_t i = 0; i < nr; i++) {
		enum source source = is_module ? module_sources[i] : image_sources[i];
		int err = load(kernel, source, query);

		*view = (struct kernel_view){ kernel->tables[source] };
		if (err)
			return err;
		if (!view->table)
			continue;

		if (is_module)
			view->module = kernel_table__module(view->table, dso, &view->shift);
		if (is_module ? view->module :
				fits_image(kernel, source, &query->image, &view->shift))
			return 0;

		/*
		 * As in perf, --kallsyms has no fallback: --kallsyms=/dev/null is how one asks for
		 * no names.
		 */
		if (source == GIVEN_KALLSYMS)
			break;
	}
	*view = (struct kernel_view){};
	return 0;
}

static int find_view_locked(struct kernel_names *kernel, const struct query *query,
			    const struct dso *dso, struct kernel_view *view)
{
	int err;

	pthread_mutex_lock(&kernel->lock);
	err = drop_foreign_kallsyms(kernel, query) ?: find_view(kernel, query, dso, view);
	pthread_mutex_unlock(&kernel->lock);
	return err;
}

int kernel_names__view(struct kernel_names *kernel, const struct dso *dso, struct kernel_view *view)
{
	struct dso unseen = { .kind = DSO_KERNEL, .path = KERNEL_PATH };
	const struct dso *image = dso->kind == DSO_KERNEL ? dso : dso->kernel ?: &unseen;
	struct query query = { search__for(kernel->roots, kernel->env, image),
			       &kernel->env->kallsyms };

	return find_view_locked(kernel, &query, dso, view);
}

static void *load_ahead(void *arg)
{
	struct kernel_names *kernel = arg;
	struct kernel_view unused;

	find_view_locked(kernel, &kernel->prefetch, kernel->prefetch.image.dso, &unused);
	return NULL;
}

void kernel_names__prefetch(struct kernel_names *kernel, const struct dso *image)
{
	const struct buf *frames = &kernel->env->kallsyms;

	if (!image || kernel->is_prefetching)
		return;

	buf__add(&kernel->prefetch_frames, frames->data, frames->len);
	kernel->prefetch.is_prefetch = true;
	kernel->prefetch.frames = &kernel->prefetch_frames;
	kernel->prefetch.image = search__for(kernel->roots, kernel->env, image);
	kernel->is_prefetching = !kernel->prefetch_frames.err &&
				 !pthread_create(&kernel->prefetcher, NULL, load_ahead, kernel);
}

static int read_given_kallsyms(struct kernel_table *table, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	int err = read_kallsyms(table, fd < 0 ? last_error() : fd);
	struct stat st;

	switch (err) {
	case 0:
	case -ENOMEM:
		return err;
	case -ENOMSG:
		if (table->text.len)
			return pr_fail(err,
				       "%s has no lines of the form 'ADDRESS TYPE NAME'; --kallsyms takes a copy of /proc/kallsyms, plain or gzipped",
				       path);
		/* /dev/null asks for no names. An empty file is what scp makes of one in /proc. */
		if (!stat(path, &st) && !S_ISCHR(st.st_mode))
			pr_warn("%s is empty, so the kernel gets no names; copy /proc/kallsyms with cat",
				path);
		return 0;
	case -EADDRNOTAVAIL:
		return pr_fail(err,
			       "%s has no symbols with addresses; copy /proc/kallsyms as root, with kernel.kptr_restrict below 2",
			       path);
	case -ENODATA:
		return pr_fail(err, "%s lists no functions; copy all of /proc/kallsyms", path);
	case -EFBIG:
		return pr_fail(err,
			       "%s holds more than 256 MiB; --kallsyms takes a copy of /proc/kallsyms",
			       path);
	case -EBADMSG:
		return pr_fail(err, "%s is a damaged gzip file; copy it afresh", path);
	default:
		return pr_fail(err, "cannot read %s: %s; --kallsyms takes a copy of /proc/kallsyms",
			       path, strerror(-err));
	}
}

static int read_given_vmlinux(struct kernel_table *table, const char *path)
{
	int err = elf_file__open(&table->vmlinux, path) ?: kernel_table__read_vmlinux(table);

	if (err && err != -ENOMEM)
		pr_err("cannot use %s: %s; --vmlinux takes the kernel's uncompressed ELF file, with its symbols",
		       path, err == -ENODATA ? "it is stripped" : strerror(-err));
	return err;
}

static int read_given(struct kernel_names *kernel, enum source source, const char *path)
{
	struct kernel_table *table;

	kernel->was_tried[source] = true;
	if (!path)
		return 0;

	kernel->tables[source] = table = new_table(kernel);
	if (!table)
		return -ENOMEM;
	return source == GIVEN_KALLSYMS ? read_given_kallsyms(table, path) :
					  read_given_vmlinux(table, path);
}

int kernel_names__new(struct kernel_names **result, const struct perf_env *env,
		      const struct search_roots *roots, const struct symbolizer_opts *opts)
{
	struct kernel_names *kernel = malloc(sizeof(*kernel));
	int err;

	if (!kernel)
		return -ENOMEM;
	*kernel = (struct kernel_names){
		.env = env,
		.roots = roots,
		.given_vmlinux = opts->vmlinux,
		.unchecked_kallsyms = opts->kallsyms,
		.tables[GIVEN_KALLSYMS] = opts->kernel_table,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};

	err = read_given(kernel, GIVEN_KALLSYMS, opts->kallsyms);
	err = err ?: read_given(kernel, GIVEN_VMLINUX, opts->vmlinux);
	if (err)
		kernel_names__delete(kernel);
	else
		*result = kernel;
	return err;
}

void kernel_names__delete(struct kernel_names *kernel)
{
	if (!kernel)
		return;
	if (kernel->is_prefetching)
		pthread_join(kernel->prefetcher, NULL);

	array__for_each(table, &kernel->owned) {
		kernel_table__deinit(*table);
		free(*table);
	}
	array__deinit(&kernel->owned);
	buf__deinit(&kernel->prefetch_frames);
	free(kernel);
}
