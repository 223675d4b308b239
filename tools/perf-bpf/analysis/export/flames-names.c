// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names frames as stackcollapse-perf.pl does, so that our folded stacks can be compared or mixed
 * with its.
 */
#include "analysis/annotate/source-file.h"
#include "analysis/export/flames.h"
#include "base/text.h"

#define ANONYMOUS "(anonymous namespace)"

static int intern(struct flames *flames, struct buf *text, enum flame_kind kind, u32 *id)
{
	bool keeps_semicolons = kind == FLAME_LINE && flames->opts.is_drawn;
	struct flame_name *name;
	u64 hash;

	buf__string(text);
	if (text->err)
		return text->err;

	text__disarm(text->data, text->len);
	for (char *at = text->data; (at = strpbrk(at, keeps_semicolons ? "\t" : ";\t"));)
		*at = *at == ';' ? ':' : ' ';

	hash = hash_bytes(0, text->data, text->len);
	hash_index__for_each(name, &flames->name_index, hash) {
		if (streq(name->text, text->data) && (name->kind == kind || !flames->opts.is_drawn))
			break;
	}
	if (!name) {
		name = arena__alloc(&flames->arena, sizeof(*name) + text->len + 1);
		if (!name || array__push(&flames->names, name) ||
		    hash_index__add(&flames->name_index, hash, name))
			return -ENOMEM;
		name->id = flames->names.nr - 1;
		name->kind = kind;
		name->len = text->len;
		memcpy(name->text, text->data, text->len);
	}
	*id = name->id;
	return 0;
}

int flames__name_text(struct flames *flames, const char *text, enum flame_kind kind, u32 *id)
{
	struct buf copy __autobuf = {};

	buf__puts(&copy, text);
	return intern(flames, &copy, kind, id);
}

int flames__name_comm(struct flames *flames, const char *comm, u32 *id)
{
	struct buf text __autobuf = {};

	for (comm = comm && *comm ? comm : "[unknown]"; *comm; comm++)
		buf__putc(&text, *comm == ' ' ? '_' : *comm);
	return intern(flames, &text, FLAME_COMM, id);
}

static int push(struct flames *flames, struct buf *text, enum flame_kind kind, size_t label_at,
		name_ids *ids)
{
	u32 id;

	if (intern(flames, text, kind, &id))
		return -ENOMEM;
	if (label_at && label_at < text->len)
		flames->names.items[id]->label_at = label_at;
	return array__push(ids, id);
}

/* Where the arguments start. In Go's "http.(*Client).Do" the brackets are part of the name. */
static const char *end_of_name(const char *symbol)
{
	const char *receiver = strstr(symbol, ".("), *at = symbol;

	if (receiver && strstr(receiver, ")."))
		return symbol + strlen(symbol);
	while (*(at = strchrnul(at, '(')) && starts_with(at, ANONYMOUS))
		at++;
	return at == symbol ? symbol + strlen(symbol) : at;
}

static void add_tidied(struct buf *text, const char *symbol, bool is_java)
{
	const char *end = end_of_name(symbol);

	if (is_java && *symbol == 'L' && strchr(symbol, '/'))
		symbol++;
	for (; symbol < end; symbol++)
		buf__fill(text, *symbol, *symbol != '"' && *symbol != '\'');
}

static int push_symbol(struct flames *flames, const struct frame *frame, const char *symbol,
		       bool is_java, name_ids *ids)
{
	bool is_kernel = frame->cpumode == PERF_RECORD_MISC_KERNEL;
	struct buf text __autobuf = {};

	if (!symbol && frame->at.dso)
		buf__printf(&text, "[%s]", base_name(frame->place.dso_path));
	else if (!symbol || !*symbol)
		buf__puts(&text, "[unknown]");
	else if (flames->opts.is_portable && frame__is_in_prog(frame))
		buf__printf(&text, "bpf:%s", bpf_symbol__name(symbol) ?: symbol);
	else
		add_tidied(&text, symbol, is_java);

	if (!frame__is_in_prog(frame))
		return push(flames, &text, is_kernel ? FLAME_KERNEL : FLAME_USER, 0, ids);

	symbol = bpf_symbol__name(buf__string(&text));
	return push(flames, &text, FLAME_BPF, symbol ? symbol - text.data : 0, ids);
}

static int push_stage(struct flames *flames, const char *function, name_ids *ids)
{
	struct buf text __autobuf = {};

	buf__printf(&text, "%s (inlined)", function);
	return push(flames, &text, FLAME_BPF, 0, ids);
}

static int push_line(struct flames *flames, const struct source_line *line, name_ids *ids)
{
	const char *source = skip_indent(line->text ?: "");
	struct buf text __autobuf = {};
	size_t label_at = 0;

	if (!flames->opts.is_portable || !*source)
		buf__printf(&text, "%s:%s", base_name(line->file), line_number(line->line).text);
	if (flames->opts.is_drawn && *source) {
		label_at = text.len ? strlen(base_name(line->file)) : 0;
		buf__fill(&text, ' ', text.len > 0);
		buf__puts(&text, source);
	}
	return push(flames, &text, FLAME_LINE, label_at, ids);
}

int flames__name_frame(struct flames *flames, struct profile *profile, const struct frame *frame,
		       bool is_java, name_ids *ids)
{
	struct symbolizer *symbolizer = profile->recording.symbolizer;
	const struct place *place = &frame->place;
	struct source_line lines[MAX_INLINED];
	int nr = frame__inlines(frame, place, symbolizer, lines), err = min(nr, 0);

	if (!nr)
		err = push_symbol(flames, frame, place->symbol, is_java, ids);
	while (!err && nr-- > 0) {
		bool is_inlined = place__is_inlined(place, &lines[nr]);

		if (is_inlined && place->prog)
			err = push_stage(flames, lines[nr].function, ids);
		else
			err = push_symbol(flames, frame,
					  is_inlined ? lines[nr].function : place->symbol, is_java,
					  ids);
	}
	if (err || !flames->opts.has_lines || !place->prog)
		return err;

	nr = symbolizer__lines(symbolizer, frame__site(frame), lines, 1);
	return nr > 0 ? push_line(flames, lines, ids) : nr;
}
