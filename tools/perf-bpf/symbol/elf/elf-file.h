/* SPDX-License-Identifier: GPL-2.0-only */
/* An ELF object in memory. libelf has no locks, so only one thread may use it at a time. */
#ifndef PERF_BPF_SYMBOL_ELF_FILE_H
#define PERF_BPF_SYMBOL_ELF_FILE_H

#include <gelf.h>

#include "base/array.h"
#include "base/cursor.h"
#include "format/abi.h"

struct elf_segment {
	u64 addr, offset;
	u64 file_size, size, align;
	bool is_writable;
};

/* When zeroed, it is closed. */
struct elf_file {
	Elf *elf;
	GElf_Ehdr header;
	struct build_id build_id;
	ARRAY(struct elf_segment) segments; /* those that are loaded */
	uid_t owner; /* of the file */
	bool is_mapped; /* from the file, and read-only */
	void *image; /* if it is not a file's */
	ARRAY(void *) unpacked; /* the bytes of sections that elf_file__unpack() replaced */
};

struct elf_section {
	Elf_Scn *scn;
	GElf_Shdr header;
};

/* These print nothing. No descriptor stays open. A file may be compressed, as modules are. */
int elf_file__open(struct elf_file *file, const char *path);
int elf_file__open_own_vdso(struct elf_file *file);
void elf_file__close(struct elf_file *file);

/* Unmaps what has been read so far. The page cache keeps it, and it comes back when it is touched. */
void elf_file__drop_pages(const struct elf_file *file);

/* Takes @image, which is from malloc(). */
int elf_file__open_memory(struct elf_file *file, void *image, size_t size);

/* False for a section whose bytes are not in this file, as code is not in a debug file. */
bool elf_file__section(const struct elf_file *file, const char *name, struct elf_section *section);
bool elf_file__section_at(const struct elf_file *file, size_t index, struct elf_section *section);
bool elf_file__has(const struct elf_file *file, const char *name);

/* As they are in the file, or as elf_file__unpack() left them. Empty if they cannot be read. */
struct cursor elf_file__bytes(const struct elf_file *file, const struct elf_section *section);

/* Makes libelf give out @bytes, which are borrowed, as the section's. False if it is damaged. */
bool elf_section__set_bytes(Elf_Scn *scn, const void *bytes, size_t size);

/* Whether its byte order is not this machine's. */
static inline bool elf_file__is_swapped(const struct elf_file *file)
{
	return (file->header.e_ident[EI_DATA] == ELFDATA2MSB) != HOST_IS_BIG_ENDIAN;
}

/* Never NULL. */
const char *elf_file__section_name(const struct elf_file *file, const GElf_Shdr *header);

/* Between the addresses that it was linked at and offsets in the file. False outside segments. */
bool elf_file__offset_of(const struct elf_file *file, u64 addr, u64 *offset);
bool elf_file__addr_of(const struct elf_file *file, u64 offset, u64 *addr);

/* A symbol table with its strings. */
struct elf_names {
	Elf_Data *symbols;
	const char *strings;
	size_t strings_size;
};

bool elf_names__init(struct elf_names *names, const struct elf_file *file,
		     const struct elf_section *table);

/* Returns the symbol's name, "" if it has no valid one, or NULL past the last. */
const char *elf_names__at(const struct elf_names *names, size_t index, GElf_Sym *sym);

#endif
