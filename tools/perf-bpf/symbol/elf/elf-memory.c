// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/elf/elf-memory.h"

#include <limits.h>

/* Linkers make about four. They may overlap in the file, and each may have to be copied. */
#define MAX_REGIONS 16

/* A sparse file can claim terabytes, which a caller would search and a relocation would copy. */
#define MAX_WRITABLE_SIZE (1 * GiB)

static struct memory_region *region_at(const struct elf_memory *memory, u64 addr)
{
	array__for_each(region, &memory->regions) {
		if (addr - region->addr < region->bytes.size)
			return region;
	}
	return NULL;
}

struct cursor elf_memory__at(const struct elf_memory *memory, u64 addr)
{
	const struct memory_region *region = region_at(memory, addr);
	u64 skipped;

	if (!region)
		return (struct cursor){};
	skipped = addr - region->addr;
	return cursor__over(region->bytes.data + skipped, region->bytes.size - skipped,
			    region->bytes.swap);
}

static int store_word(struct elf_memory *memory, u64 addr, u64 value)
{
	struct memory_region *region = region_at(memory, addr);
	struct cursor in = elf_memory__at(memory, addr);
	u64 old;
	u8 *to;

	if (!region || !region->is_writable || !elf_memory__word(memory, &in, &old) || old == value)
		return 0;

	if (!region->copy) {
		region->copy = malloc(region->bytes.size);
		if (!region->copy)
			return -ENOMEM;
		region->bytes.data = memcpy(region->copy, region->bytes.data, region->bytes.size);
	}
	to = region->copy + (addr - region->addr);
	if (memory->word_size == sizeof(u64))
		memcpy(to, &value, sizeof(u64));
	else
		memcpy(to, &(u32){ value }, sizeof(u32));
	if (in.swap)
		reverse_bytes(to, memory->word_size);
	return 0;
}

/* By the dynamic segment, since the section headers may have been stripped. NULL if it has none. */
static Elf_Data *relocations_of(const struct elf_file *file)
{
	u64 addr = 0, size = 0, offset;
	Elf_Data *dynamic = NULL;
	GElf_Phdr header;
	GElf_Dyn entry;

	for (int i = 0; !dynamic && gelf_getphdr(file->elf, i, &header); i++) {
		if (header.p_type == PT_DYNAMIC)
			dynamic = elf_getdata_rawchunk(file->elf, header.p_offset, header.p_filesz,
						       ELF_T_DYN);
	}
	for (int i = 0; i < INT_MAX && gelf_getdyn(dynamic, i, &entry) && entry.d_tag; i++) {
		if (entry.d_tag == DT_RELA)
			addr = entry.d_un.d_ptr;
		if (entry.d_tag == DT_RELASZ)
			size = entry.d_un.d_val;
	}
	if (!size || !elf_file__offset_of(file, addr, &offset))
		return NULL;
	return elf_getdata_rawchunk(file->elf, offset, size, ELF_T_RELA);
}

/*
 * Some linkers leave a pointer within the object zero, and put its value only in its relocation.
 * Such a relocation has no symbol, on every architecture.
 */
static int relocate(struct elf_memory *memory, const struct elf_file *file)
{
	Elf_Data *relocations = relocations_of(file);
	GElf_Rela rela;

	for (int i = 0; i < INT_MAX && gelf_getrela(relocations, i, &rela); i++) {
		if (!GELF_R_SYM(rela.r_info) && rela.r_addend &&
		    store_word(memory, rela.r_offset, rela.r_addend))
			return -ENOMEM;
	}
	return 0;
}

int elf_memory__init(struct elf_memory *memory, const struct elf_file *file)
{
	u64 room = MAX_WRITABLE_SIZE;
	size_t size = 0;
	const char *image = elf_rawfile(file->elf, &size);

	*memory = (struct elf_memory){ .word_size = gelf_fsize(file->elf, ELF_T_ADDR, 1,
							       EV_CURRENT) };
	array__for_each(segment, &file->segments) {
		struct memory_region region = { segment->addr,
						.is_writable = segment->is_writable };

		if (!image || segment->offset >= size || memory->regions.nr == MAX_REGIONS)
			continue;
		region.bytes = cursor__over(image + segment->offset,
					    min(segment->file_size, size - segment->offset),
					    elf_file__is_swapped(file));
		if (region.is_writable) {
			region.bytes.size = min(region.bytes.size, room);
			room -= region.bytes.size;
		}
		if (array__push(&memory->regions, region))
			return -ENOMEM;
	}
	return relocate(memory, file);
}

void elf_memory__deinit(struct elf_memory *memory)
{
	array__for_each(region, &memory->regions)
		free(region->copy);
	array__deinit(&memory->regions);
}
