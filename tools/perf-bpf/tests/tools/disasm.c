// SPDX-License-Identifier: GPL-2.0-only
/*
 * disasm ARCH little|big FILE [LANDMARK...]: prints the offset and text of each instruction. The code
 * is a JIT's, unless COMPILED is set.
 */
#include <err.h>

#include "base/file.h"
#include "base/parse.h"
#include "disasm/bytecode.h"
#include "disasm/native.h"

static void print_bytecode(const struct native_image *image, struct buf *out)
{
	struct bytecode code = { image->code, image->size / BYTECODE_SLOT_SIZE,
				 image->is_big_endian };
	struct bytecode_insn insn;

	for (u32 slot = 0; slot < code.nr_slots; slot += insn.nr_slots) {
		insn = bytecode__at(&code, slot);
		buf__printf(out, "%u\t", slot);
		bytecode_insn__print(&insn, NULL, out);
		buf__putc(out, '\n');
	}
}

static void print_native(const struct native_image *image, struct buf *out)
{
	struct native_code code;

	if (native_code__init(&code, image))
		errx(EXIT_FAILURE, "out of memory");

	array__for_each(insn, &code.insns) {
		buf__printf(out, "%x\t%s", insn->offset, insn->text);
		if (insn->value && !insn->value_len && insn->kind != INSN_PLAIN)
			buf__printf(out, " <0x%llx>", insn->value);
		buf__putc(out, '\n');
	}
	native_code__deinit(&code);
}

int main(int argc, char **argv)
{
	struct buf file __autobuf = {}, out __autobuf = buf__for_fd(STDOUT_FILENO);
	struct native_image image;
	u32 landmarks[16];
	u64 offset;

	if (argc < 4 || argc > 4 + (int)ARRAY_SIZE(landmarks) || file__read(argv[3], &file))
		errx(EXIT_FAILURE, "usage: disasm ARCH little|big FILE [LANDMARK...]");

	image = (struct native_image){ argv[1],
				       streq(argv[2], "big"),
				       (const u8 *)file.data,
				       file.len,
				       .is_compiled = getenv("COMPILED"),
				       .landmarks = landmarks };
	for (int i = 4; i < argc && parse_u64(argv[i], &offset); i++)
		landmarks[image.nr_landmarks++] = offset;

	(streq(image.arch, "bpf") ? print_bytecode : print_native)(&image, &out);
	return buf__flush(&out) ? EXIT_FAILURE : EXIT_SUCCESS;
}
