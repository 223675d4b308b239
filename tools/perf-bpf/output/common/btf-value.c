// SPDX-License-Identifier: GPL-2.0-only
#include "output/common/btf-value.h"

#include "base/bytes.h"
#include "output/common/quote.h"

#define MAX_DEPTH 32

struct walk {
	struct buf *out;
	u32 depth;
	s64 budget; /* of values: unions and empty structs can hold any number in no space */
};

static void print_value(struct walk *walk, const struct btf_value *value);

static const char *name_at(const struct btf *btf, u32 offset)
{
	return btf__name_by_offset(btf, offset) ?: "";
}

static const struct btf_type *resolve(const struct btf_value *value, bool stops_at_typedef)
{
	const struct btf_type *type = value->btf ? btf__type_by_id(value->btf, value->type) : NULL;

	for (u32 depth = 0; type && depth < MAX_DEPTH; depth++) {
		if (!btf_is_mod(type) && (stops_at_typedef || !btf_is_typedef(type)))
			return btf_is_void(type) ? NULL : type;
		type = btf__type_by_id(value->btf, type->type);
	}
	return NULL;
}

const struct btf_type *btf_value__type(const struct btf_value *value)
{
	return resolve(value, false);
}

const char *btf_value__type_name(const struct btf_value *value)
{
	const struct btf_type *type = resolve(value, true);

	return type ? name_at(value->btf, type->name_off) : "";
}

static bool is_big_endian(const struct btf_value *value)
{
	return HOST_IS_BIG_ENDIAN != value->swap;
}

/* At most 64, which must be inside @value. */
static u64 load_bits(const struct btf_value *value, u64 first, u32 nr)
{
	u64 bits = 0;

	for (u32 i = 0; i < nr; i++) {
		u64 at = first + i, byte = value->data[at / 8];

		if (is_big_endian(value))
			bits = bits << 1 | (byte >> (7 - at % 8) & 1);
		else
			bits |= (byte >> at % 8 & 1) << i;
	}
	return bits;
}

static bool is_signed_type(const struct btf_type *type)
{
	return btf_is_int(type) ? btf_int_encoding(type) & BTF_INT_SIGNED : btf_kflag(type);
}

static u64 load_integer(const struct btf_value *value, const struct btf_type *type, u64 first,
			u32 nr_bits)
{
	u64 bits = load_bits(value, first, nr_bits), sign = BIT((nr_bits - 1) % 64);

	return is_signed_type(type) ? (bits ^ sign) - sign : bits;
}

static bool is_integer(const struct btf_type *type)
{
	return type && (btf_is_int(type) || btf_is_any_enum(type)) && type->size &&
	       type->size <= sizeof(u64);
}

bool btf_value__integer(const struct btf_value *value, u64 *number, bool *is_signed)
{
	const struct btf_type *type = btf_value__type(value);

	if (!is_integer(type) || type->size > value->size)
		return false;
	*number = load_integer(value, type, 0, type->size * 8);
	*is_signed = is_signed_type(type);
	return true;
}

const char *btf_enum__name(const struct btf *btf, const struct btf_type *type, u64 number)
{
	for (u32 i = 0; i < btf_vlen(type); i++) {
		if (btf_is_enum(type) && (u32)btf_enum(type)[i].val == (u32)number)
			return name_at(btf, btf_enum(type)[i].name_off);
		if (btf_is_enum64(type) && btf_enum64_value(&btf_enum64(type)[i]) == number)
			return name_at(btf, btf_enum64(type)[i].name_off);
	}
	return NULL;
}

static void print_integer(const struct btf *btf, const struct btf_type *type, u64 number,
			  struct buf *out)
{
	const char *name = btf_is_any_enum(type) ? btf_enum__name(btf, type, number) : NULL;

	if (name)
		buf__text(out, name);
	else if (btf_is_int(type) && (btf_int_encoding(type) & BTF_INT_BOOL) && number <= 1)
		buf__puts(out, number ? "true" : "false");
	else if (is_signed_type(type))
		buf__signed(out, number);
	else
		buf__decimal(out, number, 0, ' ');
}

static void print_bytes(const struct btf_value *value, struct buf *out)
{
	for (size_t i = 0; i < value->size; i++) {
		buf__puts(out, i ? " " : "");
		buf__hex(out, value->data[i], 2, '0');
	}
}

/* What lies outside @whole has no bytes. */
static struct btf_value part_of(const struct btf_value *whole, u32 type, u64 offset)
{
	s64 size = btf__resolve_size(whole->btf, type);
	struct btf_value part = { whole->btf, type, whole->data, 0, whole->swap };

	if (size >= 0 && offset + size <= whole->size) {
		part.data += offset;
		part.size = size;
	}
	return part;
}

static void print_member(struct walk *walk, const struct btf_value *whole,
			 const struct btf_type *type, u32 index)
{
	const struct btf_member *member = &btf_members(type)[index];
	u64 first = btf_member_bit_offset(type, index);
	u32 nr_bits = btf_member_bitfield_size(type, index);
	struct btf_value part = part_of(whole, member->type, first / 8);
	const struct btf_type *field = btf_value__type(&part);

	if (*name_at(whole->btf, member->name_off)) {
		buf__text(walk->out, name_at(whole->btf, member->name_off));
		buf__puts(walk->out, ": ");
	}
	if (nr_bits && nr_bits <= 64 && is_integer(field) && first + nr_bits <= whole->size * 8)
		print_integer(whole->btf, field, load_integer(whole, field, first, nr_bits),
			      walk->out);
	else
		print_value(walk, &part);
}

static void print_members(struct walk *walk, const struct btf_value *value,
			  const struct btf_type *type)
{
	buf__putc(walk->out, '{');
	for (u32 i = 0; i < btf_vlen(type) && walk->budget-- > 0; i++) {
		buf__puts(walk->out, i ? ", " : " ");
		print_member(walk, value, type, i);
	}
	buf__puts(walk->out, " }");
}

/* An array of u8 or of unsigned char is more often an address than a name. */
static bool is_character(const struct btf_value *item)
{
	const struct btf_type *type = btf_value__type(item);

	return type && btf_is_int(type) && streq(name_at(item->btf, type->name_off), "char");
}

static void print_array(struct walk *walk, const struct btf_value *value,
			const struct btf_array *array)
{
	struct btf_value item = part_of(value, array->type, 0);
	size_t stride = item.size;

	if (is_character(&item)) {
		buf__quoted(walk->out, (const char *)value->data, min(value->size, array->nelems));
		return;
	}

	buf__putc(walk->out, '[');
	for (u32 i = 0; i < array->nelems && walk->budget-- > 0; i++) {
		item = part_of(value, array->type, i * stride);
		buf__puts(walk->out, i ? ", " : "");
		print_value(walk, &item);
	}
	buf__putc(walk->out, ']');
}

static void print_value(struct walk *walk, const struct btf_value *value)
{
	const struct btf_type *type = btf_value__type(value);
	bool is_signed;
	u64 number;

	walk->depth++;
	if (walk->depth > MAX_DEPTH)
		buf__puts(walk->out, "...");
	else if (type && btf_is_composite(type))
		print_members(walk, value, type);
	else if (type && btf_is_array(type))
		print_array(walk, value, btf_array(type));
	else if (type && btf_is_ptr(type) && value->size >= sizeof(u64))
		buf__address(walk->out, load_u64(value->data, value->swap));
	else if (btf_value__integer(value, &number, &is_signed))
		print_integer(value->btf, type, number, walk->out);
	else if (value->size)
		print_bytes(value, walk->out);
	else
		buf__putc(walk->out, '?');
	walk->depth--;
}

void btf_value__print(const struct btf_value *value, struct buf *out)
{
	print_value(&(struct walk){ out, .budget = 1024 + 16 * value->size }, value);
}
