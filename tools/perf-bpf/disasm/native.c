// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdio.h>

#include "base/library.h"
#include "disasm/isa.h"

DEFINE_LIBRARY(libcapstone, CAPSTONE_SONAME);
LIBRARY_FUNCTION(libcapstone, cs_close);
LIBRARY_FUNCTION(libcapstone, cs_disasm_iter);
LIBRARY_FUNCTION(libcapstone, cs_free);
LIBRARY_FUNCTION(libcapstone, cs_malloc);
LIBRARY_FUNCTION(libcapstone, cs_open);
LIBRARY_FUNCTION(libcapstone, cs_option);

#define MAX_RAW_BYTES 8

static const struct isa *const isas[] = {
	&isa_x86_64, &isa_i386, &isa_arm64, &isa_s390x, &isa_ppc64, &isa_riscv64,
};

struct disassembler {
	struct decoder decoder;
	const struct isa *isa; /* NULL if we do not know the machine */
	csh capstone;
	cs_insn *scratch; /* NULL if capstone does not know it */
	size_t next_landmark;
	u32 resume_at; /* the bytes before it follow one that made no sense */
};

bool decoder__emit(struct decoder *decoder, u8 size, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(decoder->text, sizeof(decoder->text), fmt, args);
	va_end(args);
	decoder->insn.size = size;
	return true;
}

/* Returns where it starts in the text, or 0 if there is no operand. */
static u8 replace_last_operand(struct decoder *decoder, u64 number)
{
	const char *last = strrchr(decoder->text, ',') ?: strrchr(decoder->text, ' ');
	u8 at = last ? last - decoder->text + 1 + (last[1] == ' ') : 0;

	if (at)
		snprintf(decoder->text + at, sizeof(decoder->text) - at, "0x%llx", number);
	return at;
}

void decoder__branch(struct decoder *decoder, enum insn_kind kind, s64 distance)
{
	struct insn *insn = &decoder->insn;
	u64 offset = insn->offset + distance;

	insn->kind = kind;
	insn->value = decoder->image->addr + offset;
	insn->value_at = replace_last_operand(decoder,
					      offset < decoder->image->size ? offset : insn->value);
	insn->value_len = insn->value_at ? strlen(decoder->text + insn->value_at) : 0;
}

void decoder__address(struct decoder *decoder, u64 addr)
{
	replace_last_operand(decoder, addr);
}

void decoder__constant(struct decoder *decoder, u32 reg, u64 value, const u8 bpf_regs[10])
{
	const u8 *found = memchr(bpf_regs, reg, 10);

	decoder->insn.kind = INSN_CONSTANT;
	decoder->insn.value = value;
	decoder->insn.bpf_reg = found ? found - bpf_regs : NO_BPF_REG;

	decoder->constant.end = decoder->insn.offset + decoder->insn.size;
	decoder->constant.reg = reg;
	decoder->constant.value = value;
}

u64 decoder__just_loaded(const struct decoder *decoder, u32 reg)
{
	if (decoder->constant.end != decoder->insn.offset || decoder->constant.reg != reg)
		return 0;
	return decoder->constant.value;
}

const u8 *decoder__literal(struct decoder *decoder, s64 distance, u32 size)
{
	if (distance < decoder->insn.size || distance + size > decoder->left)
		return NULL;
	if (!decoder->image->is_compiled)
		decoder->data_start = min(decoder->data_start, decoder->insn.offset + distance);
	return decoder->bytes + distance;
}

static const struct isa *find_isa(const char *arch)
{
	for (size_t i = 0; arch && i < ARRAY_SIZE(isas); i++) {
		for (size_t n = 0; n < ARRAY_SIZE(isas[i]->names) && isas[i]->names[n]; n++) {
			if (starts_with(arch, isas[i]->names[n]))
				return isas[i];
		}
	}
	return NULL;
}

static int open_capstone(struct disassembler *dis)
{
	const struct isa *isa = dis->isa;
	bool is_big = isa->has_both_orders && dis->decoder.image->is_big_endian;
	cs_err err;

	if (library__load(&libcapstone, "reading machine code"))
		return -ELIBACC;
	err = dl_cs_open(isa->arch, isa->mode | (is_big ? CS_MODE_BIG_ENDIAN : 0), &dis->capstone);
	if (err)
		return err == CS_ERR_MEM ? -ENOMEM : 0;
	if (isa->arch == CS_ARCH_X86)
		dl_cs_option(dis->capstone, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);

	dis->scratch = dl_cs_malloc(dis->capstone);
	return dis->scratch ? 0 : -ENOMEM;
}

static void disassembler__deinit(struct disassembler *dis)
{
	if (dis->scratch)
		dl_cs_free(dis->scratch, 1);
	if (dis->capstone)
		dl_cs_close(&dis->capstone);
}

static bool ask_capstone(struct disassembler *dis)
{
	struct decoder *decoder = &dis->decoder;
	uint64_t offset = decoder->insn.offset;
	const u8 *bytes = decoder->bytes;
	size_t left = decoder->left;
	char *to;

	if (!dl_cs_disasm_iter(dis->capstone, &bytes, &left, &offset, dis->scratch))
		return false;

	/* It takes some instructions that it does not know for others, of another size. */
	if (dis->isa->size && dis->isa->size(decoder) != dis->scratch->size)
		return false;

	decoder->insn.size = dis->scratch->size;
	to = stpcpy(decoder->text, dis->scratch->mnemonic);
	*to++ = ' ';
	for (const char *from = dis->scratch->op_str; *from; from++) {
		if (*from != ' ' ||
		    (to[-1] != ' ' && !(to[-1] == ',' && dis->isa->has_tight_commas)))
			*to++ = *from;
	}
	to[to[-1] == ' ' ? -1 : 0] = '\0';
	return true;
}

static void emit_bytes(struct decoder *decoder, enum insn_kind kind, u32 size)
{
	char *to = stpcpy(decoder->text, ".byte ");

	decoder->insn.kind = kind;
	decoder->insn.size = min(size, decoder->left);
	for (u32 i = 0; i < decoder->insn.size; i++)
		to += sprintf(to, "%s0x%02x", i ? "," : "", decoder->bytes[i]);
}

static void emit_data(struct decoder *decoder)
{
	u32 size = sizeof(u64) - decoder->insn.offset % sizeof(u64);
	bool swap = decoder->image->is_big_endian != HOST_IS_BIG_ENDIAN;

	emit_bytes(decoder, INSN_DATA, size);
	if (decoder->insn.size == sizeof(u64))
		decoder__emit(decoder, size, ".quad 0x%llx", load_u64(decoder->bytes, swap));
}

/*
 * Where not even the size is known, resuming at the next byte would decode nonsense. So skip to the
 * next known start.
 */
static u32 unknown_size(struct disassembler *dis)
{
	const struct native_image *image = dis->decoder.image;
	u32 offset = dis->decoder.insn.offset;

	if (dis->isa && dis->decoder.left < dis->isa->unit)
		return dis->decoder.left;
	if (dis->isa && dis->isa->size && offset >= dis->resume_at && dis->isa->size(&dis->decoder))
		return dis->isa->size(&dis->decoder);

	while (dis->next_landmark < image->nr_landmarks &&
	       image->landmarks[dis->next_landmark] <= offset)
		dis->next_landmark++;
	if (dis->next_landmark == image->nr_landmarks)
		return dis->scratch ? 1 : MAX_RAW_BYTES;

	dis->resume_at = image->landmarks[dis->next_landmark];
	return min(dis->resume_at - offset, MAX_RAW_BYTES);
}

static void decode(struct disassembler *dis, u32 offset)
{
	struct decoder *decoder = &dis->decoder;

	decoder->insn = (struct insn){ .offset = offset, .bpf_reg = NO_BPF_REG };
	decoder->bytes = decoder->image->code + offset;
	decoder->left = decoder->image->size - offset;

	if (offset >= decoder->data_start)
		emit_data(decoder);
	else if (dis->scratch && offset >= dis->resume_at && decoder->left >= dis->isa->unit &&
		 ((dis->isa->fix_up && dis->isa->fix_up(decoder)) || ask_capstone(dis)))
		dis->isa->classify(decoder);
	else
		emit_bytes(decoder, INSN_UNKNOWN, unknown_size(dis));
}

int native_code__init(struct native_code *code, const struct native_image *image)
{
	struct disassembler dis __cleanup(disassembler__deinit) = {
		.decoder = { .image = image, .data_start = image->size },
		.isa = find_isa(image->arch),
	};
	struct insn *insn = &dis.decoder.insn;
	int err = dis.isa ? open_capstone(&dis) : 0;

	*code = (struct native_code){ .is_decoded = dis.scratch };
	for (u32 offset = 0; !err && offset < image->size; offset += insn->size) {
		decode(&dis, offset);
		insn->text = arena__strdup(&code->text, dis.decoder.text);
		err = insn->text ? array__push(&code->insns, *insn) : -ENOMEM;
	}
	if (err)
		native_code__deinit(code);
	return err;
}

void native_code__deinit(struct native_code *code)
{
	array__deinit(&code->insns);
	arena__deinit(&code->text);
}

static int compare_offset(const void *key, const void *item)
{
	const struct insn *insn = item;
	u64 offset = *(const u64 *)key;

	return offset < insn->offset ? -1 : offset - insn->offset >= insn->size;
}

const struct insn *native_code__at(const struct native_code *code, u64 offset)
{
	if (!code->insns.nr)
		return NULL;
	return bsearch(&offset, code->insns.items, code->insns.nr, sizeof(struct insn),
		       compare_offset);
}

void insn__print(const struct insn *insn, const char *name, struct buf *out)
{
	if (!name)
		buf__puts(out, insn->text);
	else if (!insn->value_len)
		buf__printf(out, "%s <%s>", insn->text, name);
	else
		buf__printf(out, "%.*s%s%s", insn->value_at, insn->text, name,
			    insn->text + insn->value_at + insn->value_len);
}
