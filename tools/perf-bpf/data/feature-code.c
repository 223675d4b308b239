// SPDX-License-Identifier: GPL-2.0-only
/* The features that identify the code that ran: build ids, BPF programs, their BTF and inlining. */
#include "data/feature-ops.h"
#include "format/record.h"

/*
 * With this flag, the byte after the id is its size. Without, the id has 20 bytes, padded with
 * zeroes.
 */
#define MISC_BUILD_ID_SIZE BIT(15)
#define BUILD_ID_FIELD 24
#define HOST_PID U32_MAX

static int read_build_id(struct cursor *in, bool has_pid, struct perf_env *env)
{
	struct build_id_entry entry = {};
	u8 field[BUILD_ID_FIELD];
	struct cursor body;
	const void *bytes;
	u16 misc, size;

	if (!cursor__skip(in, sizeof(u32)) || !cursor__u16(in, &misc) || !cursor__u16(in, &size) ||
	    size < RECORD_HEADER_SIZE || !cursor__bytes(in, size - RECORD_HEADER_SIZE, &bytes))
		return cursor__fail(in, "build id runs past its section");

	body = cursor__over(bytes, size - RECORD_HEADER_SIZE, in->swap);
	if (!cursor__skip(&body, has_pid ? sizeof(u32) : 0) ||
	    !cursor__copy(&body, sizeof(field), field) || !cursor__string(&body, &entry.path))
		return cursor__fail(in, "build id has no path");

	entry.cpumode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
	entry.id.size = BUILD_ID_MAX;
	if (misc & MISC_BUILD_ID_SIZE)
		entry.id.size = min(field[BUILD_ID_MAX], BUILD_ID_MAX);
	memcpy(entry.id.bytes, field, entry.id.size);
	return perf_env__add_build_id(env, &entry);
}

int build_id_entry__read(struct cursor *in, struct perf_env *env)
{
	return read_build_id(in, true, env);
}

void build_id_entry__write(const struct build_id_entry *entry, struct buf *out)
{
	size_t begin = record__begin(out, RECORD_BUILD_ID, entry->cpumode | MISC_BUILD_ID_SIZE);
	u8 field[BUILD_ID_FIELD] = { [BUILD_ID_MAX] = entry->id.size };

	memcpy(field, entry->id.bytes, entry->id.size);
	buf__u32(out, HOST_PID);
	buf__add(out, field, sizeof(field));
	buf__add(out, entry->path, strlen(entry->path) + 1);
	record__end(out, begin);
}

/*
 * Entries gained a pid in perf 2.6.35, with no change of version. To tell the layouts apart, look
 * where the old one's path starts: in the new one, that byte is the id's size, at most 20.
 */
static bool entries_have_pid(struct cursor in)
{
	char first;

	return !cursor__skip(&in, RECORD_HEADER_SIZE + BUILD_ID_FIELD) ||
	       !cursor__copy(&in, 1, &first) || (first != '/' && first != '[');
}

int read_build_ids(struct cursor *in, struct perf_env *env)
{
	bool has_pid = entries_have_pid(*in);
	int err = 0;

	while (!err && cursor__left(in))
		err = read_build_id(in, has_pid, env);
	return err;
}

bool write_build_ids(const struct perf_env *env, struct buf *out)
{
	array__for_each(entry, &env->build_ids)
		build_id_entry__write(*entry, out);
	return env->build_ids.nr;
}

/* An empty section may lack even the count. */
static int read_entries(struct cursor *in, struct perf_env *env, feature_read_fn *read_entry)
{
	int err = 0;
	u32 nr = 0;

	if (cursor__left(in) && !cursor__u32(in, &nr))
		return cursor__fail(in, "count runs past its section");
	if (nr > MAX_PROGS)
		return cursor__fail(in, "more than 4194304 entries");

	while (!err && nr--)
		err = read_entry(in, env);
	return err;
}

static int read_prog(struct cursor *in, struct perf_env *env)
{
	struct prog *prog;
	int err = prog__read(in, &prog);

	if (!err)
		perf_env__insert_prog(env, prog);
	return err;
}

int read_progs(struct cursor *in, struct perf_env *env)
{
	return read_entries(in, env, read_prog);
}

bool write_progs(const struct perf_env *env, struct buf *out)
{
	struct prog_tree progs = env->progs;
	struct prog *prog;

	buf__u32(out, env->nr_progs);
	RB_FOREACH(prog, prog_tree, &progs)
		prog__write(prog, out);
	return env->nr_progs;
}

static void print_func(const struct perf_env *env, const struct prog *prog, u32 index,
		       struct buf *out)
{
	struct prog_func func = prog__func(prog, index);
	struct buf symbol __autobuf = {};

	prog__func_symbol(prog, perf_env__prog_btf(env, prog), index, &symbol);
	buf__textf(out, "%s addr 0x%llx size %u", buf__string(&symbol), func.addr, func.len);
	buf__putc(out, '\n');
}

void print_progs(const struct perf_env *env, struct cursor *in __unused_arg, struct buf *out)
{
	struct prog_tree progs = env->progs;
	struct prog *prog;

	RB_FOREACH(prog, prog_tree, &progs) {
		u32 nr_funcs = prog__nr_funcs(prog);

		buf__printf(out, "# bpf_prog_info %u:%c", prog->info.id, nr_funcs > 1 ? '\n' : ' ');
		for (u32 i = 0; i < nr_funcs; i++) {
			if (nr_funcs > 1)
				buf__printf(out, "# \tsub_prog %u: ", i);
			print_func(env, prog, i, out);
		}
	}
}

static int read_btf(struct cursor *in, struct perf_env *env)
{
	const void *raw;
	u32 id, size;

	if (!cursor__u32(in, &id) || !cursor__u32(in, &size) || !cursor__bytes(in, size, &raw))
		return cursor__fail(in, "BTF entry runs past its section");
	return perf_env__insert_btf(env, id, raw, size);
}

int read_btfs(struct cursor *in, struct perf_env *env)
{
	return read_entries(in, env, read_btf);
}

bool write_btfs(const struct perf_env *env, struct buf *out)
{
	struct btf_tree btfs = env->btfs;
	struct btf_node *btf;

	buf__u32(out, env->nr_btfs);
	RB_FOREACH(btf, btf_tree, &btfs) {
		buf__u32(out, btf->id);
		buf__u32(out, btf->size);
		buf__add(out, btf->raw, btf->size);
	}
	return env->nr_btfs;
}

void print_btfs(const struct perf_env *env, struct cursor *in __unused_arg, struct buf *out)
{
	struct btf_tree btfs = env->btfs;
	struct btf_node *btf;

	RB_FOREACH(btf, btf_tree, &btfs)
		buf__printf(out, "# btf info of id %u\n", btf->id);
}

static int read_prog_inlines(struct cursor *in, struct perf_env *env)
{
	struct inlines *inlines;
	int err = inlines__read(in, &inlines);

	if (!err)
		perf_env__insert_inlines(env, inlines);
	return err;
}

int read_inlines(struct cursor *in, struct perf_env *env)
{
	return read_entries(in, env, read_prog_inlines);
}

bool write_inlines(const struct perf_env *env, struct buf *out)
{
	struct inlines_tree tree = env->inlines;
	struct inlines *inlines;

	buf__u32(out, env->nr_inlines);
	RB_FOREACH(inlines, inlines_tree, &tree)
		inlines__write(inlines, out);
	return env->nr_inlines;
}

void print_inlines(const struct perf_env *env, struct cursor *in __unused_arg, struct buf *out)
{
	struct inlines_tree tree = env->inlines;
	struct inlines *inlines;

	RB_FOREACH(inlines, inlines_tree, &tree) {
		buf__textf(out, "# bpf object of program %u : %s%s", inlines->prog_id,
			   inlines->object, inlines->problem ? " (not used)" : "");
		buf__putc(out, '\n');
	}
}

static int read_jit_part(struct cursor *in, struct perf_env *env)
{
	return jit_parts__read(&env->jit_parts, in);
}

int read_jit_files(struct cursor *in, struct perf_env *env)
{
	return read_entries(in, env, read_jit_part);
}

bool write_jit_files(const struct perf_env *env, struct buf *out)
{
	buf__u32(out, env->jit_parts.all.nr);
	array__for_each(part, &env->jit_parts.all)
		jit_part__write(part, out);
	return env->jit_parts.all.nr;
}
