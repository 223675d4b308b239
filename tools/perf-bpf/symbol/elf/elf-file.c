// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/elf/elf-file.h"

#include <elfutils/libdwelf.h>
#include <limits.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/log.h"
#include "symbol/elf/build-id.h"

/* A binary can name any file as its debug file, even /proc/kcore, which claims terabytes. */
#define MAX_ELF_SIZE (64 * GiB)

/* objcopy leaves a debug file's segments their addresses, but not their places in the original. */
static void restore_offsets(struct elf_file *file)
{
	u64 end = 0;

	array__for_each(segment, &file->segments) {
		segment->offset = end + ((segment->addr - end) & (segment->align - 1));
		segment->file_size = segment->size;
		end = segment->offset + segment->size;
	}
}

static int read_headers(struct elf_file *file)
{
	bool lacks_code = false;
	GElf_Phdr header;

	if (elf_kind(file->elf) != ELF_K_ELF || !gelf_getehdr(file->elf, &file->header))
		return -ENOEXEC;

	build_id__of_elf(&file->build_id, file->elf);
	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++) {
		struct elf_segment segment = {
			.addr = header.p_vaddr,
			.offset = header.p_offset,
			.file_size = header.p_filesz,
			.size = max(header.p_memsz, header.p_filesz),
			.align = header.p_align ?: 1,
			.is_writable = header.p_flags & PF_W,
		};

		if (header.p_type != PT_LOAD)
			continue;
		if (array__push(&file->segments, segment))
			return -ENOMEM;
		lacks_code |= (header.p_flags & PF_X) && header.p_filesz < header.p_memsz;
	}
	if (lacks_code && !elf_file__has(file, ".text"))
		restore_offsets(file);
	return 0;
}

static int adopt(struct elf_file *file, Elf *elf, void *image)
{
	int err;

	*file = (struct elf_file){ .elf = elf, .image = image };
	err = read_headers(file);
	if (err)
		elf_file__close(file);
	return err;
}

/* NULL if it cannot be mapped. With a descriptor, libelf would read it instead, and not tell us. */
static Elf *map_elf(int fd)
{
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);

	elf_cntl(elf, ELF_C_FDDONE);
	if (elf_kind(elf) != ELF_K_ELF || elf_rawfile(elf, NULL))
		return elf;
	elf_end(elf);
	return NULL;
}

int elf_file__open(struct elf_file *file, const char *path)
{
	int fd __autoclose = file__open_regular(path);
	bool may_be_packed = strstr(path, ".ko"), is_mapped;
	struct stat st;
	Elf *elf;
	int err;

	*file = (struct elf_file){};
	if (fd < 0)
		return fd;
	if (fstat(fd, &st))
		return last_error();
	if ((u64)st.st_size > MAX_ELF_SIZE)
		return -EFBIG;

	elf = may_be_packed ? dwelf_elf_begin(fd) : map_elf(fd);
	is_mapped = elf && !may_be_packed;
	elf = elf ?: elf_begin(fd, ELF_C_READ, NULL);

	/* This reads nothing unless the file could not be mapped. */
	if (elf_kind(elf) == ELF_K_ELF && !elf_rawfile(elf, NULL)) {
		elf_end(elf);
		return -ENOMEM;
	}
	elf_cntl(elf, ELF_C_FDDONE);
	err = adopt(file, elf, NULL);
	if (err)
		return err;
	file->owner = st.st_uid;
	file->is_mapped = is_mapped;
	return 0;
}

void elf_file__drop_pages(const struct elf_file *file)
{
	size_t size;
	char *start = file->is_mapped ? elf_rawfile(file->elf, &size) : NULL;

	if (start)
		madvise(start, size, MADV_DONTNEED);
}

int elf_file__open_memory(struct elf_file *file, void *image, size_t size)
{
	elf_version(EV_CURRENT);
	return adopt(file, elf_memory(image, size), image);
}

int elf_file__open_own_vdso(struct elf_file *file)
{
	ElfW(Ehdr) const *vdso = (const void *)getauxval(AT_SYSINFO_EHDR);
	size_t size;
	void *image;

	*file = (struct elf_file){};
	if (!vdso)
		return -ENOENT;

	/* The section headers come last. libelf wants memory that it may write to. */
	size = vdso->e_shoff + (size_t)vdso->e_shnum * vdso->e_shentsize;
	image = malloc(size);
	if (!image)
		return -ENOMEM;
	return elf_file__open_memory(file, memcpy(image, vdso, size), size);
}

void elf_file__close(struct elf_file *file)
{
	elf_end(file->elf);
	array__deinit(&file->segments);
	array__for_each(bytes, &file->unpacked)
		free(*bytes);
	array__deinit(&file->unpacked);
	free(file->image);
	*file = (struct elf_file){};
}

const char *elf_file__section_name(const struct elf_file *file, const GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(file->elf, &names))
		return "";
	return elf_strptr(file->elf, names, header->sh_name) ?: "";
}

bool elf_file__section_at(const struct elf_file *file, size_t index, struct elf_section *section)
{
	section->scn = elf_getscn(file->elf, index);
	return gelf_getshdr(section->scn, &section->header) &&
	       section->header.sh_type != SHT_NOBITS;
}

bool elf_file__section(const struct elf_file *file, const char *name, struct elf_section *section)
{
	for (size_t i = 1; elf_getscn(file->elf, i); i++) {
		if (elf_file__section_at(file, i, section) &&
		    streq(elf_file__section_name(file, &section->header), name))
			return true;
	}
	return false;
}

bool elf_file__has(const struct elf_file *file, const char *name)
{
	struct elf_section section;

	return elf_file__section(file, name, &section);
}

struct cursor elf_file__bytes(const struct elf_file *file, const struct elf_section *section)
{
	const Elf_Data *data = elf_rawdata(section->scn, NULL);

	if (!data || !data->d_buf)
		return (struct cursor){};
	return cursor__over(data->d_buf, data->d_size, elf_file__is_swapped(file));
}

bool elf_section__set_bytes(Elf_Scn *scn, const void *bytes, size_t size)
{
	/* A section has two descriptors, and which of them libdw reads depends on its version. */
	Elf_Data *data = elf_getdata(scn, NULL), *raw = elf_rawdata(scn, NULL);

	if (!data || !raw)
		return false;
	data->d_buf = raw->d_buf = (void *)bytes;
	data->d_size = raw->d_size = size;
	data->d_type = raw->d_type = ELF_T_BYTE;
	return true;
}

bool elf_file__offset_of(const struct elf_file *file, u64 addr, u64 *offset)
{
	array__for_each(segment, &file->segments) {
		if (addr - segment->addr < segment->size) {
			*offset = addr - segment->addr + segment->offset;
			return true;
		}
	}
	return false;
}

bool elf_file__addr_of(const struct elf_file *file, u64 offset, u64 *addr)
{
	array__for_each(segment, &file->segments) {
		if (offset - segment->offset < segment->file_size) {
			*addr = offset - segment->offset + segment->addr;
			return true;
		}
	}
	return false;
}

bool elf_names__init(struct elf_names *names, const struct elf_file *file,
		     const struct elf_section *table)
{
	Elf_Data *strings = elf_getdata(elf_getscn(file->elf, table->header.sh_link), NULL);
	const char *last_nul;

	if (!strings || !strings->d_buf)
		return false;

	last_nul = memrchr(strings->d_buf, 0, strings->d_size);
	names->symbols = elf_getdata(table->scn, NULL);
	names->strings = strings->d_buf;
	names->strings_size = last_nul ? last_nul - names->strings : 0;
	return names->symbols && names->symbols->d_type == ELF_T_SYM;
}

const char *elf_names__at(const struct elf_names *names, size_t index, GElf_Sym *sym)
{
	if (index > INT_MAX || !gelf_getsym(names->symbols, index, sym))
		return NULL;
	if (!sym->st_name || sym->st_name >= names->strings_size)
		return "";
	return names->strings + sym->st_name;
}
