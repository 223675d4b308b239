// SPDX-License-Identifier: GPL-2.0-only
#include "env/prog.h"

#include <bpf/btf.h>

/*
 * perf refuses a bpf_prog_info that is longer than its own, which has been at least this long since
 * 5.19.
 */
#define WRITTEN_INFO_SIZE 232
_Static_assert(sizeof(struct bpf_prog_info) >= WRITTEN_INFO_SIZE, "<linux/bpf.h> is too old");

#define SYMBOL_PREFIX "bpf_prog_"
#define FIELD(name) offsetof(struct bpf_prog_info, name)

static const struct array_fields {
	u8 pointer;
	u8 count;
	u8 item_size; /* the smallest that we can use */
	u8 item_size_field; /* 0 if it is fixed */
	u8 word_size; /* what the byte order applies to */
} array_fields[NR_PROG_ARRAYS] = {
	[PROG_JITED_INSNS] = { FIELD(jited_prog_insns), FIELD(jited_prog_len), 1, 0, 1 },
	[PROG_XLATED_INSNS] = { FIELD(xlated_prog_insns), FIELD(xlated_prog_len), 1, 0, 1 },
	[PROG_MAP_IDS] = { FIELD(map_ids), FIELD(nr_map_ids), 4, 0, 4 },
	[PROG_JITED_KSYMS] = { FIELD(jited_ksyms), FIELD(nr_jited_ksyms), 8, 0, 8 },
	[PROG_JITED_FUNC_LENS] = { FIELD(jited_func_lens), FIELD(nr_jited_func_lens), 4, 0, 4 },
	[PROG_FUNC_INFO] = { FIELD(func_info), FIELD(nr_func_info), 8, FIELD(func_info_rec_size),
			     4 },
	[PROG_LINE_INFO] = { FIELD(line_info), FIELD(nr_line_info), 16, FIELD(line_info_rec_size),
			     4 },
	[PROG_JITED_LINE_INFO] = { FIELD(jited_line_info), FIELD(nr_jited_line_info), 8,
				   FIELD(jited_line_info_rec_size), 8 },
	[PROG_TAGS] = { FIELD(prog_tags), FIELD(nr_prog_tags), BPF_TAG_SIZE, 0, 1 },
};

static u64 array_pointer(const struct bpf_prog_info *info, enum prog_array array)
{
	return load_u64((const u8 *)info + array_fields[array].pointer, false);
}

static u32 array_count(const struct bpf_prog_info *info, enum prog_array array)
{
	return load_u32((const u8 *)info + array_fields[array].count, false);
}

/* 0 if the items are too small to use. */
static u32 item_size(const struct bpf_prog_info *info, enum prog_array array)
{
	const struct array_fields *fields = &array_fields[array];
	u32 size = fields->item_size;

	if (fields->item_size_field)
		size = load_u32((const u8 *)info + fields->item_size_field, false);
	return size >= fields->item_size ? size : 0;
}

static u64 array_size(const struct bpf_prog_info *info, enum prog_array array)
{
	return (u64)array_count(info, array) * item_size(info, array);
}

static void set_array(struct bpf_prog_info *info, enum prog_array array, u64 pointer, u32 count)
{
	memcpy((u8 *)info + array_fields[array].pointer, &pointer, sizeof(pointer));
	memcpy((u8 *)info + array_fields[array].count, &count, sizeof(count));
}

static u8 *array_data(const struct prog *prog, enum prog_array array)
{
	return (u8 *)(uintptr_t)array_pointer(&prog->info, array);
}

struct prog *prog__new(const struct bpf_prog_info *sizes, u64 arrays)
{
	u64 room[NR_PROG_ARRAYS], total = 0;
	struct prog *prog;

	for (int i = 0; i < NR_PROG_ARRAYS; i++) {
		room[i] = arrays & BIT(i) ? array_size(sizes, i) : 0;
		if (room[i] > PROG_MAX_SIZE)
			return NULL;
		total += round_up(room[i], sizeof(u64));
	}

	prog = calloc(1, sizeof(*prog) + total);
	if (!prog)
		return NULL;

	prog->info = *sizes;
	for (int i = 0; i < NR_PROG_ARRAYS; i++) {
		if (room[i])
			set_array(&prog->info, i, (uintptr_t)prog->data + prog->data_size,
				  array_count(sizes, i));
		else
			set_array(&prog->info, i, 0, 0);
		prog->data_size += round_up(room[i], sizeof(u64));
	}
	return prog;
}

/* The kernel withholds an array by clearing its pointer, and leaves the count. */
void prog__drop_withheld(struct prog *prog)
{
	for (int i = 0; i < NR_PROG_ARRAYS; i++) {
		if (array_data(prog, i) || !prog__count(prog, i))
			continue;
		prog->code_withheld |= i == PROG_JITED_INSNS;
		set_array(&prog->info, i, 0, 0);
	}
}

static void swap_info(struct bpf_prog_info *info)
{
	for (int i = 0; i < NR_PROG_ARRAYS; i++) {
		reverse_bytes((u8 *)info + array_fields[i].pointer, sizeof(u64));
		reverse_bytes((u8 *)info + array_fields[i].count, sizeof(u32));
		if (array_fields[i].item_size_field)
			reverse_bytes((u8 *)info + array_fields[i].item_size_field, sizeof(u32));
	}
	swap_field(info->type);
	swap_field(info->id);
	swap_field(info->load_time);
	swap_field(info->created_by_uid);
	swap_field(info->ifindex);
	swap_field(info->netns_dev);
	swap_field(info->netns_ino);
	swap_field(info->btf_id);
	swap_field(info->run_time_ns);
	swap_field(info->run_cnt);
	swap_field(info->recursion_misses);
	swap_field(info->verified_insns);
	swap_field(info->attach_btf_obj_id);
	swap_field(info->attach_btf_id);
}

static void copy_array(struct prog *prog, enum prog_array array, const u8 *from, bool swap)
{
	size_t size = array_size(&prog->info, array), word = array_fields[array].word_size;
	u8 *to = array_data(prog, array);

	memcpy(to, from, size);
	for (size_t at = 0; swap && word > 1 && at + word <= size; at += word)
		reverse_bytes(to + at, word);
}

/* perf stores the NULL pointer of a withheld array as a wild offset. */
static u64 arrays_inside(const struct bpf_prog_info *info, u64 arrays, u32 data_size)
{
	for (int i = 0; i < NR_PROG_ARRAYS; i++) {
		u64 offset = array_pointer(info, i), size = array_size(info, i);

		if (!size || offset > data_size || size > data_size - offset)
			arrays &= ~BIT(i);
	}
	return arrays;
}

int prog__read(struct cursor *in, struct prog **result)
{
	struct bpf_prog_info info = {};
	const void *raw_info, *data;
	u32 info_size, data_size;
	struct prog *prog;
	u64 arrays;

	if (!cursor__u32(in, &info_size) || !cursor__u32(in, &data_size) ||
	    !cursor__u64(in, &arrays) || !cursor__bytes(in, info_size, &raw_info) ||
	    !cursor__bytes(in, data_size, &data))
		return cursor__fail(in, "BPF program runs past its section");
	if (data_size > PROG_MAX_SIZE)
		return cursor__fail(in, "BPF program is larger than 256 MiB");

	memcpy(&info, raw_info, min(info_size, sizeof(info)));
	if (in->swap)
		swap_info(&info);
	if (info.nr_jited_ksyms > PROG_MAX_FUNCS)
		return cursor__fail(in, "BPF program has more than 1024 functions");

	arrays = arrays_inside(&info, arrays, data_size);
	prog = prog__new(&info, arrays);
	if (!prog)
		return -ENOMEM;

	for (int i = 0; i < NR_PROG_ARRAYS; i++) {
		if (arrays & BIT(i))
			copy_array(prog, i, (const u8 *)data + array_pointer(&info, i), in->swap);
	}
	prog->code_withheld = info.jited_prog_len && !(arrays & BIT(PROG_JITED_INSNS));
	*result = prog;
	return 0;
}

void prog__write(const struct prog *prog, struct buf *out)
{
	struct bpf_prog_info info = prog->info;
	u64 arrays = 0;

	for (int i = 0; i < NR_PROG_ARRAYS; i++) {
		if (!array_data(prog, i))
			continue;
		arrays |= BIT(i);
		set_array(&info, i, array_data(prog, i) - (u8 *)prog->data, prog__count(prog, i));
	}

	/*
	 * Keep the code's length without the code, which tells a reader that it was withheld. The
	 * other counts would crash perf.
	 */
	if (prog->code_withheld)
		info.jited_prog_len = 1;

	buf__u32(out, WRITTEN_INFO_SIZE);
	buf__u32(out, prog->data_size);
	buf__u64(out, arrays);
	buf__add(out, &info, WRITTEN_INFO_SIZE);
	buf__add(out, prog->data, prog->data_size);
}

u32 prog__count(const struct prog *prog, enum prog_array array)
{
	return array_count(&prog->info, array);
}

const void *prog__item(const struct prog *prog, enum prog_array array, u32 index)
{
	if (index >= prog__count(prog, array))
		return NULL;
	return array_data(prog, array) + (size_t)index * item_size(&prog->info, array);
}

u32 prog__nr_funcs(const struct prog *prog)
{
	return prog__count(prog, PROG_JITED_KSYMS) ?: 1;
}

static u32 func_len(const struct prog *prog, u32 index)
{
	const void *len = prog__item(prog, PROG_JITED_FUNC_LENS, index);

	return len ? load_u32(len, false) : 0;
}

struct prog_func prog__func(const struct prog *prog, u32 index)
{
	struct prog_func func = { .prog = prog, .index = index, .len = func_len(prog, index) };
	const void *addr = prog__item(prog, PROG_JITED_KSYMS, index);
	u64 offset = 0;

	func.addr = addr ? load_u64(addr, false) : 0;

	/* The images are far apart in memory, but back to back here. */
	for (u32 i = 0; i < index; i++)
		offset += func_len(prog, i);
	if (func.len && offset + func.len <= prog__count(prog, PROG_JITED_INSNS))
		func.code = prog__item(prog, PROG_JITED_INSNS, offset);
	return func;
}

static const char *name_in_btf(const struct prog *prog, const struct btf *btf, u32 index)
{
	const u8 *info = prog__item(prog, PROG_FUNC_INFO, index);
	const struct btf_type *type;

	if (!btf || !info)
		return NULL;
	type = btf__type_by_id(btf,
			       load_u32(info + offsetof(struct bpf_func_info, type_id), false));
	return type ? btf__name_by_offset(btf, type->name_off) : NULL;
}

void prog__func_name(const struct prog *prog, const struct btf *btf, u32 index, struct buf *out)
{
	const char *name = name_in_btf(prog, btf, index);

	if (name && *name)
		buf__puts(out, name);
	else if (prog__nr_funcs(prog) > 1)
		buf__puts(out, "F");
	else
		buf__add(out, prog->info.name, strnlen(prog->info.name, sizeof(prog->info.name)));
}

void bpf_tag__print(const u8 tag[BPF_TAG_SIZE], struct buf *out)
{
	for (int i = 0; i < BPF_TAG_SIZE; i++)
		buf__hex(out, tag[i], 2, '0');
}

void prog__func_symbol(const struct prog *prog, const struct btf *btf, u32 index, struct buf *out)
{
	struct buf name __autobuf = {};

	prog__func_name(prog, btf, index, &name);
	buf__puts(out, SYMBOL_PREFIX);
	bpf_tag__print(prog__item(prog, PROG_TAGS, index) ?: prog->info.tag, out);
	if (name.err)
		buf__fail(out, name.err);
	else if (name.len)
		buf__printf(out, "_%s", buf__string(&name));
}

const char *bpf_symbol__name(const char *symbol)
{
	if (!starts_with(symbol, SYMBOL_PREFIX))
		return NULL;

	symbol += strlen(SYMBOL_PREFIX);
	if (strspn(symbol, "0123456789abcdef") != 2 * BPF_TAG_SIZE)
		return NULL;

	symbol += 2 * BPF_TAG_SIZE;
	return *symbol == '_' ? symbol + 1 : *symbol ? NULL : symbol;
}
