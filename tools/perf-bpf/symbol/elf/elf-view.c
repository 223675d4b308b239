// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/elf/elf-view.h"

#include "base/buf.h"

/* Section 0 is always empty, and section 1 has the names. */
#define FIRST_SECTION 2

/* @data is changed to the byte order of @like. */
static void add_struct(struct buf *image, const struct elf_file *like, Elf_Type type, void *data,
		       size_t size)
{
	Elf_Data from = { .d_buf = data, .d_type = type, .d_version = EV_CURRENT, .d_size = size };

	elf64_xlatetof(&from, &from, like->header.e_ident[EI_DATA]);
	buf__add(image, data, size);
}

static void add_section(struct buf *image, const struct elf_file *like, Elf64_Shdr header)
{
	add_struct(image, like, ELF_T_SHDR, &header, sizeof(header));
}

/* Every section starts as one byte of the header, since libelf keeps no bytes for an empty one. */
static void write_image(struct buf *image, const struct elf_file *like, const char *const *names,
			size_t nr)
{
	Elf64_Ehdr header = {
		.e_type = ET_REL,
		.e_machine = like->header.e_machine,
		.e_version = EV_CURRENT,
		.e_shoff = sizeof(header),
		.e_ehsize = sizeof(header),
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = FIRST_SECTION + nr,
		.e_shstrndx = 1,
	};
	Elf64_Shdr strings = {
		.sh_type = SHT_STRTAB,
		.sh_offset = header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr),
		.sh_size = 1,
	};
	Elf64_Shdr none = {}, empty = { .sh_name = 1, .sh_type = SHT_PROGBITS, .sh_size = 1 };

	memcpy(header.e_ident, like->header.e_ident, EI_NIDENT);
	header.e_ident[EI_CLASS] = ELFCLASS64;
	add_struct(image, like, ELF_T_EHDR, &header, sizeof(header));

	for (size_t i = 0; i < nr; i++)
		strings.sh_size += strlen(names[i]) + 1;
	add_section(image, like, none);
	add_section(image, like, strings);
	for (size_t i = 0; i < nr; empty.sh_name += strlen(names[i++]) + 1)
		add_section(image, like, empty);

	buf__putc(image, '\0');
	for (size_t i = 0; i < nr; i++)
		buf__add(image, names[i], strlen(names[i]) + 1);
}

int elf_file__open_view(struct elf_file *view, const struct elf_file *like,
			const char *const *names, const struct cursor *bytes, size_t nr)
{
	struct buf image __autobuf = {};

	/* The image is sound, so only a lack of memory can make libelf refuse it. */
	*view = (struct elf_file){};
	write_image(&image, like, names, nr);
	if (image.err || elf_file__open_memory(view, take_pointer(image.data), image.len))
		return -ENOMEM;

	for (size_t i = 0; i < nr; i++) {
		if (!elf_section__set_bytes(elf_getscn(view->elf, FIRST_SECTION + i), bytes[i].data,
					    bytes[i].size))
			return -ENOMEM;
	}
	return 0;
}
