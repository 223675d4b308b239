// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/elf/eh-frame-index.h"

#include <dwarf.h>

/* Two distances from the start of the index: to a function, and to its rules. */
#define ENTRY_SIZE (2 * sizeof(s32))

static struct cursor bytes_of(const struct elf_file *code, const char *name, u64 *addr)
{
	struct elf_section section;

	if (!elf_file__section(code, name, &section))
		return (struct cursor){};
	*addr = section.header.sh_addr;
	return elf_file__bytes(code, &section);
}

struct eh_frame_index eh_frame_index__of(const struct elf_file *code)
{
	/* The version, and the encodings that every linker uses. */
	static const u8 usual[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
				    DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	struct eh_frame_index index = {};
	struct cursor in = bytes_of(code, ".eh_frame_hdr", &index.addr);
	const void *format, *entries;
	u32 nr;

	if (cursor__bytes(&in, sizeof(usual), &format) && !memcmp(format, usual, sizeof(usual)) &&
	    cursor__skip(&in, sizeof(s32)) && cursor__u32(&in, &nr) &&
	    cursor__array(&in, nr, ENTRY_SIZE, &entries))
		index.entries = cursor__over(entries, nr * ENTRY_SIZE, in.swap);
	index.frames = bytes_of(code, ".eh_frame", &index.frames_addr);
	return index;
}

static u64 address_at(const struct eh_frame_index *index, size_t offset)
{
	return index->addr + (s32)load_u32(index->entries.data + offset, index->entries.swap);
}

/* Rules start with their length, their parent, the function and its size. 0 for another encoding. */
static u64 size_in_rules(const struct eh_frame_index *index, u64 rules, u64 start)
{
	struct cursor in = index->frames;
	u64 field = rules + 2 * sizeof(u32);
	u32 distance, size;

	if (!cursor__skip(&in, field - index->frames_addr) || !cursor__u32(&in, &distance) ||
	    !cursor__u32(&in, &size))
		return 0;
	return field + (s32)distance == start ? size : 0;
}

bool eh_frame_index__next(const struct eh_frame_index *index, u64 addr, u64 *start, u64 *size)
{
	size_t nr = index->entries.size / ENTRY_SIZE, low = 0, high = nr;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (address_at(index, middle * ENTRY_SIZE) < addr)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == nr)
		return false;
	*start = address_at(index, low * ENTRY_SIZE);
	*size = size_in_rules(index, address_at(index, low * ENTRY_SIZE + sizeof(s32)), *start);
	return true;
}
