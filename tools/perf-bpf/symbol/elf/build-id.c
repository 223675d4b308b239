// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/elf/build-id.h"

#include <gelf.h>
#include <limits.h>
#include <stdio.h>

#include "base/cursor.h"
#include "base/file.h"

/* Notes are read into memory, and a sparse file can claim terabytes of them. Real ones are small. */
#define MAX_NOTES 64
#define MAX_NOTES_SIZE (256 * KiB)

static int find_in_notes(struct build_id *id, struct cursor in, u64 align)
{
	u32 name_size, size, type;
	const void *name, *bytes;

	while (cursor__u32(&in, &name_size) && cursor__u32(&in, &size) && cursor__u32(&in, &type) &&
	       cursor__bytes(&in, name_size, &name) && cursor__skip(&in, -in.at & (align - 1)) &&
	       cursor__bytes(&in, size, &bytes)) {
		if (type == NT_GNU_BUILD_ID && size && name_size == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(name, ELF_NOTE_GNU, name_size)) {
			id->size = min(size, BUILD_ID_MAX);
			memcpy(id->bytes, bytes, id->size);
			return 0;
		}
		if (!cursor__skip(&in, -in.at & (align - 1)))
			break;
	}
	return -ENODATA;
}

static int find_in_range(struct build_id *id, Elf *elf, u64 offset, u64 size, u64 align)
{
	bool swap = (elf_getident(elf, NULL)[EI_DATA] == ELFDATA2MSB) != HOST_IS_BIG_ENDIAN;
	Elf_Data *notes = elf_getdata_rawchunk(elf, offset, min(size, MAX_NOTES_SIZE), ELF_T_BYTE);

	if (!notes)
		return -ENODATA;
	return find_in_notes(id, cursor__over(notes->d_buf, notes->d_size, swap),
			     align == 8 ? 8 : 4);
}

int build_id__of_elf(struct build_id *id, Elf *elf)
{
	GElf_Shdr section;
	Elf_Scn *scn;
	GElf_Phdr segment;
	int nr = 0;

	*id = (struct build_id){};
	if (elf_kind(elf) != ELF_K_ELF)
		return -ENOEXEC;

	/* Sections come first, since the segments of a debug file may describe the original. */
	for (scn = elf_nextscn(elf, NULL); scn; scn = elf_nextscn(elf, scn)) {
		if (gelf_getshdr(scn, &section) && section.sh_type == SHT_NOTE &&
		    nr++ < MAX_NOTES &&
		    !find_in_range(id, elf, section.sh_offset, section.sh_size,
				   section.sh_addralign))
			return 0;
	}
	nr = 0;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_NOTE && nr++ < MAX_NOTES &&
		    !find_in_range(id, elf, segment.p_offset, segment.p_filesz, segment.p_align))
			return 0;
	}
	return -ENODATA;
}

/*
 * Counts that do not fit the header are kept elsewhere, and may be billions. libelf allocates for each
 * at once. No linked program has that many. These values are the same in either byte order.
 */
static bool has_extended_counts(int fd)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header = {};

	if (file__pread_full(fd, &header, sizeof(header), 0) < 0)
		return false;
	if (header.narrow.e_ident[EI_CLASS] == ELFCLASS32)
		return (header.narrow.e_shoff && !header.narrow.e_shnum) ||
		       header.narrow.e_phnum == PN_XNUM;
	return (header.wide.e_shoff && !header.wide.e_shnum) || header.wide.e_phnum == PN_XNUM;
}

int build_id__of_fd(struct build_id *id, int fd)
{
	Elf *elf;
	int err;

	*id = (struct build_id){};
	if (has_extended_counts(fd))
		return -ENOEXEC;

	/* Not mapped: a recorder reads files that others may be truncating. */
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	err = build_id__of_elf(id, elf);
	elf_end(elf);
	return err;
}

static int read_sysfs_notes(struct build_id *id, const char *path)
{
	struct buf notes __autobuf = {};
	int err = file__read(path, &notes);

	*id = (struct build_id){};
	return err ?: find_in_notes(id, cursor__over(notes.data, notes.len, false), 4);
}

int build_id__of_kernel(struct build_id *id)
{
	return read_sysfs_notes(id, "/sys/kernel/notes");
}

int build_id__of_module(struct build_id *id, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/module/%.*s/notes/.note.gnu.build-id", NAME_MAX, name);
	return read_sysfs_notes(id, path);
}

bool build_id__equal(const struct build_id *a, const struct build_id *b)
{
	for (int i = 0; i < BUILD_ID_MAX; i++) {
		if ((i < a->size ? a->bytes[i] : 0) != (i < b->size ? b->bytes[i] : 0))
			return false;
	}
	return a->size && b->size;
}

struct build_id_text build_id__text(const struct build_id *id)
{
	struct build_id_text text = {};

	for (int i = 0; i < min(id->size, BUILD_ID_MAX); i++)
		snprintf(text.hex + 2 * i, 3, "%02x", id->bytes[i]);
	return text;
}
