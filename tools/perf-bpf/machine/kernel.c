// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's side of the timeline: its image, modules, BPF programs and trampolines. */
#include "machine/timeline.h"

#define KERNEL_NAME "[kernel.kallsyms]"
#define MAX_UNCLAIMED (4 * PROG_MAX_FUNCS)

/*
 * Many recordings end the image at _etext, but the idle task's chains go on into start-up code
 * beyond that. Only the symbols can tell which addresses there are the kernel's.
 */
#define IMAGE_TAIL (256 * MiB)

struct ksymbol {
	struct dso dso;
	u32 loader_tid;
	bool is_loaded_prog;
};

static int map_dso(struct timeline *timeline, const struct dso *dso, u64 start, u64 end)
{
	struct mapping mapping = { .start = start, .end = end, .dso = dso };

	return address_space__map(&timeline->kernel, &timeline->arena, &mapping, timeline->now);
}

/* A perf that found the kernel's file lists it by that path, and shows it so. */
static void name_image(const struct perf_env *env, struct dso *dso)
{
	array__for_each(entry, &env->build_ids) {
		const char *path = (*entry)->path;

		if ((*entry)->cpumode == PERF_RECORD_MISC_KERNEL && path[0] == '/' &&
		    strstr(basename(path), "vmlinux")) {
			dso->name = "[kernel.vmlinux]";
			dso->label = path;
			dso->build_id = dso->build_id.size ? dso->build_id : (*entry)->id;
		}
	}
}

static int map_image(struct timeline *timeline, const struct mmap_record *mmap)
{
	struct dso *dso = timeline__new_dso(timeline, sizeof(*dso), DSO_KERNEL, KERNEL_NAME,
					    KERNEL_NAME);
	struct mapping mapping = { mmap->start, mapping__end(mmap->start, mmap->len), .dso = dso };

	if (!dso)
		return -ENOMEM;

	/* When zeroed, it is what a recorder saw who was not allowed to know. */
	if (!mapping.end)
		mapping.end = U64_MAX;

	dso->start = mapping.start;
	dso->len = mapping.end - mapping.start;
	dso->build_id = mmap->build_id;
	if (mmap->pgoff) {
		dso->ref_addr = mmap->pgoff;
		dso->ref_symbol = strpool__intern(&timeline->strings,
						  mmap->path + strlen(KERNEL_NAME));
		if (!dso->ref_symbol)
			return -ENOMEM;
	}

	mapping.end = mapping__end(mapping.end, IMAGE_TAIL);
	name_image(timeline->env, dso);
	timeline->kernel_dso = dso;
	timeline->kernel.version++;
	return address_space__map(&timeline->kernel_image, &timeline->arena, &mapping, 0);
}

/* "/lib/modules/.../nf-nat.ko.xz" is "[nf_nat]", as in kallsyms. */
static void name_module(const char *path, struct buf *name)
{
	const char *slash = strrchr(path, '/'), *base = slash ? slash + 1 : path;
	const char *suffix = strstr(base, ".ko");

	if (base[0] == '[' || !suffix) {
		buf__puts(name, base);
		return;
	}

	buf__putc(name, '[');
	for (; base < suffix; base++)
		buf__putc(name, *base == '-' ? '_' : *base);
	buf__putc(name, ']');
}

static int map_module(struct timeline *timeline, const struct mmap_record *mmap)
{
	struct buf name __autobuf = {};
	struct dso *dso;

	name_module(mmap->path, &name);
	dso = timeline__new_dso(timeline, sizeof(*dso), DSO_MODULE, mmap->path, buf__string(&name));
	if (!dso || name.err)
		return -ENOMEM;

	dso->start = mmap->start;
	dso->len = mmap->len;
	dso->label = perf_env__build_id(timeline->env, dso->path) ? dso->path : dso->name;
	dso->kernel = timeline->kernel_dso;
	dso->build_id = mmap->build_id;
	return map_dso(timeline, dso, dso->start, mapping__end(dso->start, dso->len));
}

int timeline__map_kernel(struct timeline *timeline, const struct mmap_record *mmap)
{
	if (starts_with(mmap->path, KERNEL_NAME))
		return map_image(timeline, mmap);
	if (mmap->path[0] == '/' || mmap->path[0] == '[')
		return map_module(timeline, mmap);
	return 0;
}

/* Casting away const is safe, since the timeline owns it. */
static struct ksymbol *ksymbol_at(const struct timeline *timeline, u64 addr)
{
	struct span unused = ALL_TIME;
	const struct mapping *mapping = address_space__find(&timeline->kernel, addr, timeline->now,
							    &unused);

	return mapping && mapping->dso->kind == DSO_KSYMBOL ? (struct ksymbol *)mapping->dso : NULL;
}

/* A trampoline claims a whole page, parts of which may belong to programs. */
static int map_around_progs(struct timeline *timeline, const struct dso *dso)
{
	u64 end = mapping__end(dso->start, dso->len);

	for (u64 addr = dso->start, next; addr < end; addr = next) {
		const struct ksymbol *there = ksymbol_at(timeline, addr);

		next = min(address_space__next_edge(&timeline->kernel, addr), end);
		if (!(there && there->is_loaded_prog) && map_dso(timeline, dso, addr, next))
			return -ENOMEM;
	}
	return 0;
}

static struct ksymbol *map_ksymbol(struct timeline *timeline, const char *name, u64 addr, u32 len)
{
	struct dso *dso = timeline__new_dso(timeline, sizeof(struct ksymbol), DSO_KSYMBOL, name,
					    name);
	struct ksymbol *ksymbol = (struct ksymbol *)dso;
	int err;

	if (!dso)
		return NULL;

	dso->start = addr;
	dso->len = len;
	ksymbol->is_loaded_prog = bpf_symbol__name(name);
	err = ksymbol->is_loaded_prog ? map_dso(timeline, dso, addr, mapping__end(addr, len)) :
					map_around_progs(timeline, dso);
	return err ? NULL : ksymbol;
}

int timeline__add_ksymbol(struct timeline *timeline, const struct sideband *record)
{
	const struct ksymbol_record *symbol = &record->ksymbol;
	struct ksymbol *ksymbol;

	/*
	 * An unload is announced before the last run ends. So keep the range until another symbol
	 * takes it.
	 */
	if (symbol->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER) {
		ksymbol = ksymbol_at(timeline, symbol->addr);
		if (ksymbol && ksymbol->dso.start == symbol->addr)
			ksymbol->is_loaded_prog = false;
		return 0;
	}

	/* The address was withheld, or the program is interpreted. */
	if (!symbol->addr || !symbol->len)
		return 0;

	ksymbol = map_ksymbol(timeline, symbol->name, symbol->addr, symbol->len);
	if (!ksymbol)
		return -ENOMEM;
	if (!ksymbol->is_loaded_prog)
		return 0;

	if (timeline->unclaimed.nr == MAX_UNCLAIMED)
		timeline->unclaimed.nr = 0;
	ksymbol->loader_tid = record->id.tid;
	return array__push(&timeline->unclaimed, ksymbol);
}

/*
 * A load makes a KSYMBOL for each function, main first, and then the BPF_EVENT, all on one thread.
 * Any from before this program's main function belong to a load whose event was lost.
 */
static void claim_ksymbols(struct timeline *timeline, u32 tid, u32 prog_id, const char *main_prefix)
{
	struct ksymbol **unclaimed = timeline->unclaimed.items;
	size_t first = 0, kept = 0;

	for (size_t i = 0; i < timeline->unclaimed.nr; i++) {
		if (unclaimed[i]->loader_tid == tid &&
		    starts_with(unclaimed[i]->dso.path, main_prefix))
			first = i;
	}

	for (size_t i = 0; i < timeline->unclaimed.nr; i++) {
		if (unclaimed[i]->loader_tid != tid)
			unclaimed[kept++] = unclaimed[i];
		else if (i >= first)
			unclaimed[i]->dso.prog_id = prog_id;
	}
	timeline->unclaimed.nr = kept;
}

/* Its KSYMBOL may have been lost, and some kernels send none for a main function with others. */
static int map_func(struct timeline *timeline, struct prog_func func)
{
	struct ksymbol *ksymbol = ksymbol_at(timeline, func.addr);
	struct buf name __autobuf = {};
	u32 id = func.prog->info.id;

	if (!func.addr || !func.len ||
	    (ksymbol && ksymbol->dso.start == func.addr && ksymbol->dso.prog_id == id))
		return 0;

	prog__func_symbol(func.prog, perf_env__prog_btf(timeline->env, func.prog), func.index,
			  &name);
	ksymbol = name.err ? NULL : map_ksymbol(timeline, buf__string(&name), func.addr, func.len);
	if (!ksymbol)
		return -ENOMEM;
	ksymbol->dso.prog_id = id;
	return 0;
}

/* A synthesized load record has no task, so it tells no loader. */
static int keep_loader(struct timeline *timeline, const struct sideband *record)
{
	u32 pid = record->id.pid;
	struct task task, *copy;

	if (!pid || pid == NO_PID || !record->id.time ||
	    hash_index__find_u64(&timeline->loaders, record->bpf.id))
		return 0;

	task = timeline__task(timeline, pid, pid, timeline->now);
	task.pid = pid;
	copy = arena__copy(&timeline->arena, &task, sizeof(task));
	return copy ? hash_index__add_u64(&timeline->loaders, record->bpf.id, copy) : -ENOMEM;
}

int timeline__load_prog(struct timeline *timeline, const struct sideband *record)
{
	const struct prog *prog = perf_env__find_prog(timeline->env, record->bpf.id);
	struct buf main_prefix __autobuf = {};
	int err;

	buf__puts(&main_prefix, "bpf_prog_");
	bpf_tag__print(record->bpf.tag, &main_prefix);
	claim_ksymbols(timeline, record->id.tid, record->bpf.id, buf__string(&main_prefix));

	err = main_prefix.err ?: keep_loader(timeline, record);
	for (u32 i = 0; !err && prog && i < prog__nr_funcs(prog); i++)
		err = map_func(timeline, prog__func(prog, i));
	return err;
}
