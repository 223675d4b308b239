// SPDX-License-Identifier: GPL-2.0-only
#include "output/script/code.h"

#include "disasm/native.h"
#include "output/script/fields.h"

#define MAX_INSN_SIZE 16

struct sampled_insn {
	const u8 *bytes;
	u8 size; /* 0 if unknown */
	char text[];
};

struct sampled_line {
	const char *file;
	u32 number;
	const char *text; /* NULL if unknown */
};

void sampled_code__deinit(struct sampled_code *code)
{
	hash_index__deinit(&code->functions);
	hash_index__deinit(&code->insns);
	hash_index__deinit(&code->lines);
	hash_index__deinit(&code->threads);
	arena__deinit(&code->arena);
	source_files__deinit(&code->sources);
	code_reader__deinit(&code->reader);
}

static int read_function(struct sampled_code *code, const struct place *place,
			 struct function_code *function)
{
	const struct perf_env *env = &code->recording->session.env;
	struct prog_func func;

	if (!place->prog)
		return code_reader__read(&code->reader, function);

	func = prog__func(place->prog, place->func);
	function->bytes = func.code;
	function->size = func.len;
	function->addr = func.addr;
	function->arch = env->arch;
	function->is_big_endian = perf_env__is_big_endian(env);
	return 0;
}

/*
 * The function that @address is in, which must be in an object. Code without a name is taken to start
 * there. NULL when out of memory.
 */
static const struct function_code *find_function(struct sampled_code *code,
						 const struct address *address)
{
	struct function_code *function;
	struct address start = *address;
	struct place place;

	if (symbolizer__name(code->reader.symbolizer, address->at, &place))
		return NULL;
	start.at.addr -= place.symbol ? place.offset : 0;
	function = hash_index__first(&code->functions, address__hash(&start));
	if (function)
		return function;

	function = arena__alloc(&code->arena, sizeof(*function));
	if (!function || hash_index__add(&code->functions, address__hash(&start), function))
		return NULL;
	*function = (struct function_code){ start.at, place.symbol ?: "",
					    place.symbol ? place.symbol_size : MAX_INSN_SIZE };
	return read_function(code, &place, function) ? NULL : function;
}

/* As in perf, a branch names its target. @bias is from the code's addresses to the process's. */
static int print_with_target(const struct sampled_code *code, const struct insn *insn, u64 bias,
			     struct buf *out)
{
	struct buf name __autobuf = {};
	u64 target = insn->value + bias;
	struct place place;

	if ((insn->kind != INSN_CALL && insn->kind != INSN_JUMP) || !insn->value) {
		insn__print(insn, NULL, out);
		return 0;
	}
	if (symbolizer__name(code->reader.symbolizer, resolver__code(code->resolver, target).at,
			     &place))
		return -ENOMEM;

	if (place.symbol)
		buf__textf(&name, "%s+0x%llx", place.symbol, place.offset);
	else
		buf__printf(&name, "0x%llx", target);
	insn__print(insn, buf__string(&name), out);
	return name.err;
}

static struct sampled_insn *decode(struct sampled_code *code, const struct function_code *function,
				   const struct address *address)
{
	u64 offset = address->at.addr - function->start.addr;
	struct native_code decoded __cleanup(native_code__deinit) = {};
	struct sampled_insn known = {}, *insn;
	struct buf text __autobuf = {};

	if (function->bytes && offset < function->size) {
		struct native_image image = {
			function->arch,		  function->is_big_endian,
			function->bytes + offset, min(function->size - offset, MAX_INSN_SIZE),
			function->addr + offset,  .is_compiled = true,
		};

		if (native_code__init(&decoded, &image))
			return NULL;
		known.bytes = image.code;
	}
	if (decoded.insns.nr && decoded.insns.items[0].kind != INSN_UNKNOWN) {
		known.size = decoded.insns.items[0].size;
		if (print_with_target(code, decoded.insns.items,
				      address->ip - (function->addr + offset), &text))
			return NULL;
	}

	buf__putc(&text, '\0');
	insn = text.err ? NULL : arena__alloc(&code->arena, sizeof(*insn) + text.len);
	if (insn) {
		*insn = known;
		memcpy(insn->text, text.data, text.len);
	}
	return insn;
}

static const struct sampled_insn *find_insn(struct sampled_code *code,
					    const struct address *address)
{
	static const struct sampled_insn unknown;
	struct sampled_insn *insn = hash_index__first(&code->insns, address__hash(address));
	const struct function_code *function;

	if (insn || !address->at.dso)
		return insn ?: &unknown;

	function = find_function(code, address);
	insn = function ? decode(code, function, address) : NULL;
	return insn && !hash_index__add(&code->insns, address__hash(address), insn) ? insn : NULL;
}

int sampled_code__print_insn(struct sampled_code *code, const struct address *address, u64 fields,
			     struct buf *out)
{
	const struct sampled_insn *insn = find_insn(code, address);

	if (!insn)
		return -ENOMEM;
	if (fields & SHOW_INSNLEN)
		buf__printf(out, " ilen: %u", insn->size);
	for (int i = 0; (fields & SHOW_INSN) && i < insn->size; i++) {
		buf__puts(out, i ? " " : " insn: ");
		buf__hex(out, insn->bytes[i], 2, '0');
	}
	if ((fields & SHOW_DISASM) && insn->size) {
		buf__puts(out, "\t\t");
		buf__puts(out, insn->text);
	}
	return 0;
}

/* BTF has the text of a program's lines. Other source is read by annotate's rules. */
static int read_line(struct sampled_code *code, const struct address *address,
		     struct sampled_line *line)
{
	const struct function_code *function;
	const struct source_file *file;
	struct source_line source;
	struct stat binary;
	int nr = symbolizer__lines(code->reader.symbolizer, address->at, &source, 1);

	if (nr <= 0 || !source.line)
		return min(nr, 0);
	*line = (struct sampled_line){ source.file, source.line, source.text };
	if (line->text)
		return 0;

	function = find_function(code, address);
	if (!function)
		return -ENOMEM;
	if (!function_code__stat_original(function, &binary))
		return 0;
	if (source_files__find_native(&code->sources, source.file, source.line, &binary, &file))
		return -ENOMEM;
	line->text = source_file__line(file, source.line);
	return 0;
}

/* The entry for @hash, which is zeroed if it @is_new. NULL when out of memory. */
static struct sampled_line *find_line(struct sampled_code *code, struct hash_index *index, u64 hash,
				      bool *is_new)
{
	struct sampled_line *line = hash_index__first(index, hash);

	*is_new = !line;
	if (line)
		return line;
	line = arena__alloc(&code->arena, sizeof(*line));
	return line && !hash_index__add(index, hash, line) ? line : NULL;
}

int sampled_code__print_source(struct sampled_code *code, const struct address *address, u32 tid,
			       struct buf *out)
{
	struct sampled_line *line, *last;
	size_t indent;
	bool is_new;

	if (!address->at.dso)
		return 0;
	line = find_line(code, &code->lines, address__hash(address), &is_new);
	if (!line || (is_new && read_line(code, address, line)))
		return -ENOMEM;
	if (!line->text)
		return 0;

	last = find_line(code, &code->threads, hash_u64(tid), &is_new);
	if (!last)
		return -ENOMEM;
	if (!is_new && last->number == line->number && streq(last->file, line->file))
		return 0;
	*last = *line;

	indent = skip_indent(line->text) - line->text;
	buf__printf(out, "|%-8u %.*s", line->number, (int)indent, line->text);
	buf__text(out, line->text + indent);
	buf__putc(out, '\n');
	return 0;
}
