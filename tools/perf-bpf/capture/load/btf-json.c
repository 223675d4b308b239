// SPDX-License-Identifier: GPL-2.0-only
#include "capture/load/btf-json.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>

#include "base/bytes.h"
#include "base/file.h"
#include "base/log.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_DEPTH 32

/* jansson's integers are signed, and any with fewer digits fits. */
#define MAX_DIGITS 18

typedef unsigned __int128 u128;

/* The length of the string that starts at @text, with its quotes. */
static size_t string_length(const char *text)
{
	size_t len = 1;

	while (text[len] && text[len] != '"')
		len += 1 + (text[len] == '\\' && text[len + 1]);
	return len + !!text[len];
}

/*
 * Without -j, bpftool prints bitfields as 0x5 and pointers as (nil). We put those in quotes, and large
 * numbers too. Each unnamed member has the key "", so we number them, after a space.
 */
static void make_strict(const char *text, struct buf *out)
{
	u32 nr_unnamed = 0;

	for (size_t len; *text; text += len) {
		bool is_number = isdigit((u8)*text) || *text == '-' || *text == '(';

		len = *text == '"' ? string_length(text) :
		      is_number	   ? strcspn(text, ",]}: \t\r\n") :
				     1;
		if (starts_with(text, "\"\":"))
			buf__printf(out, "\" %u\"", nr_unnamed++);
		else if (is_number && (len > MAX_DIGITS || *text == '(' || starts_with(text, "0x")))
			buf__printf(out, "\"%.*s\"", (int)len, text);
		else
			buf__add(out, text, len);
	}
}

int json__read_file(const char *path, json_t **root)
{
	struct buf text __autobuf = {}, strict __autobuf = {};
	int fd __autoclose = open(path, O_RDONLY | O_CLOEXEC);
	int err = fd < 0 ? last_error() : file__read_fd(fd, &text);
	const char *start = buf__string(&text);
	json_error_t problem;

	if (err)
		return err == -ENOMEM ? err :
					pr_fail(err, "cannot read %s: %s; check its name and mode",
						path, strerror(-err));
	if (strlen(start) != text.len)
		return pr_fail(-EBADMSG, "%s is not text in UTF-8; save it as that", path);

	make_strict(start + (starts_with(start, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0),
		    &strict);
	if (strict.err)
		return strict.err;
	*root = json_loads(buf__string(&strict), JSON_REJECT_DUPLICATES, &problem);
	return *root ? 0 :
		       pr_fail(-EBADMSG,
			       "%s:%d: %s; it must be JSON, as from 'bpftool -j map dump'", path,
			       problem.line, problem.text);
}

int json_place__fail(struct json_place *place, const char *fmt, ...)
{
	char text[512];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	return pr_fail(-EINVAL, "%s: %s%s%s", place->path, buf__string(&place->steps),
		       place->steps.len ? ": " : "", text);
}

struct encoder {
	const struct btf *btf;
	u8 *bytes;
	size_t size;
	struct json_place *place;
	int depth;
};

/* Where a value goes, in bits. @width is 0 unless it is a bitfield. */
struct field {
	u32 type;
	u64 offset;
	u32 width;
};

static int encode(struct encoder *encoder, json_t *value, struct field field);

static const struct btf_type *resolve(const struct btf *btf, u32 id)
{
	int resolved = btf && id ? btf__resolve_type(btf, id) : -EINVAL;

	return resolved < 0 ? NULL : btf__type_by_id(btf, resolved);
}

static const char *name_of(const struct btf *btf, u32 offset)
{
	return btf__name_by_offset(btf, offset) ?: "";
}

static bool parse_number(const char *text, u128 *magnitude, bool *is_negative)
{
	u32 base = starts_with(text + (*text == '-'), "0x") ? 16 : 10;

	*is_negative = *text == '-';
	*magnitude = 0;
	if (streq(text, "(nil)"))
		return true;
	text += *is_negative + (base == 16 ? strlen("0x") : 0);
	if (!*text)
		return false;
	for (; base == 16 ? isxdigit((u8)*text) : isdigit((u8)*text); text++) {
		u32 digit = isdigit((u8)*text) ? *text - '0' : tolower((u8)*text) - 'a' + 10;

		if (*magnitude > (~(u128)0 - digit) / base)
			return false;
		*magnitude = *magnitude * base + digit;
	}
	return !*text;
}

static bool number_of(const json_t *value, u128 *magnitude, bool *is_negative)
{
	json_int_t integer = json_is_integer(value) ? json_integer_value(value) :
						      json_is_true(value);

	if (json_is_string(value))
		return parse_number(json_string_value(value), magnitude, is_negative);
	*is_negative = integer < 0;
	*magnitude = llabs(integer);
	return json_is_integer(value) || json_is_boolean(value) || json_is_null(value);
}

static bool enum_value(const struct btf *btf, const struct btf_type *type, const char *name,
		       u128 *magnitude)
{
	for (u32 i = 0; name && btf_is_any_enum(type) && i < btf_vlen(type); i++) {
		bool is_wide = btf_is_enum64(type);

		if (streq(name, name_of(btf, is_wide ? btf_enum64(type)[i].name_off :
						       btf_enum(type)[i].name_off))) {
			*magnitude = is_wide ? btf_enum64_value(&btf_enum64(type)[i]) :
					       (u32)btf_enum(type)[i].val;
			return true;
		}
	}
	return false;
}

static void store_bits(u8 *bytes, u64 offset, u32 width, u128 value)
{
	for (u32 i = 0; i < width; i++) {
		u64 at = HOST_IS_BIG_ENDIAN ? (offset + width - 1 - i) ^ 7 : offset + i;

		bytes[at / 8] &= ~BIT(at % 8);
		bytes[at / 8] |= (u8)(value >> i & 1) << at % 8;
	}
}

static bool fits(const struct encoder *encoder, u64 offset, u64 bits)
{
	return offset + bits <= 8 * encoder->size;
}

static int encode_scalar(struct encoder *encoder, json_t *value, const struct btf_type *type,
			 struct field field)
{
	u32 width = field.width ?: 8 * (btf_is_ptr(type) ? sizeof(u64) : type->size);
	const char *text = json_string_value(value);
	bool is_negative = false;
	u128 magnitude = 0;

	if (!width || width > 8 * sizeof(magnitude) || !fits(encoder, field.offset, width))
		return json_place__fail(encoder->place,
					"the object's BTF is wrong here; rebuild it");

	/* bpftool prints a char as itself. */
	if (text && width == 8 && strlen(text) == 1 && !isdigit((u8)*text))
		magnitude = (u8)*text;
	else if (!enum_value(encoder->btf, type, text, &magnitude) &&
		 !number_of(value, &magnitude, &is_negative))
		return json_place__fail(encoder->place, "give %s",
					btf_is_any_enum(type) ?
						"one of the enum's names, or a number" :
						"a whole number");

	if (is_negative ? magnitude > (u128)1 << (width - 1) : magnitude >> (width - 1) > 1)
		return json_place__fail(encoder->place,
					"it does not fit in %u bits; give a smaller number", width);
	store_bits(encoder->bytes, field.offset, width, is_negative ? -magnitude : magnitude);
	return 0;
}

static int encode_step(struct encoder *encoder, json_t *value, struct field field, const char *name,
		       size_t index)
{
	struct buf *steps = &encoder->place->steps;
	size_t len = steps->len;
	int err;

	if (name)
		buf__printf(steps, "%s%s", len ? "." : "", name);
	else
		buf__printf(steps, "[%zu]", index);
	err = encode(encoder, value, field);
	steps->len = min(len, steps->len);
	return err;
}

static int encode_array(struct encoder *encoder, json_t *value, const struct btf_array *array,
			u64 offset)
{
	s64 size = btf__resolve_size(encoder->btf, array->type);
	size_t index, len = json_string_length(value);
	json_t *item;
	int err = 0;

	if (size < 0 || !fits(encoder, offset, 8 * size * array->nelems))
		return json_place__fail(encoder->place,
					"the object's BTF is wrong here; rebuild it");
	if (json_is_string(value) && size == 1 && len <= array->nelems) {
		memcpy(encoder->bytes + offset / 8, json_string_value(value),
		       min(len + 1, array->nelems));
		return 0;
	}
	if (!json_is_array(value) || json_array_size(value) > array->nelems)
		return json_place__fail(encoder->place, "give a list%s of at most %u",
					size == 1 ? " or a string" : "", array->nelems);

	json_array_foreach(value, index, item) {
		struct field field = { array->type, offset + 8 * size * index };

		err = err ?: encode_step(encoder, item, field, NULL, index);
	}
	return err;
}

/* As in C, the members of an unnamed member count as its parent's. */
static bool find_member(const struct btf *btf, const struct btf_type *type, const char *name,
			struct field *field, int depth)
{
	for (u32 i = 0; i < btf_vlen(type); i++) {
		struct field found = { .offset = field->offset };
		const struct btf_type *inner;
		const char *known;

		if (btf_is_datasec(type)) {
			inner = btf__type_by_id(btf, btf_var_secinfos(type)[i].type);
			known = inner ? name_of(btf, inner->name_off) : "";
			found.type = btf_var_secinfos(type)[i].type;
			found.offset += 8ULL * btf_var_secinfos(type)[i].offset;
		} else {
			known = name_of(btf, btf_members(type)[i].name_off);
			found.type = btf_members(type)[i].type;
			found.offset += btf_member_bit_offset(type, i);
			found.width = btf_member_bitfield_size(type, i);
		}

		inner = *known ? NULL : resolve(btf, found.type);
		if (streq(known, name) || (inner && btf_is_composite(inner) && depth < MAX_DEPTH &&
					   find_member(btf, inner, name, &found, depth + 1))) {
			*field = found;
			return true;
		}
	}
	return false;
}

/* bpftool prints a section as { ".data": [{ "first": 1 }, { "second": 2 }] }. */
static int encode_members(struct encoder *encoder, json_t *value, const struct btf_type *type,
			  struct field whole)
{
	const char *name;
	json_t *item;
	size_t index;
	int err = 0;

	if (btf_is_datasec(type) && json_is_array(value)) {
		json_array_foreach(value, index, item)
			err = err ?: encode(encoder, item, whole);
		return err;
	}
	if (!json_is_object(value))
		return json_place__fail(encoder->place, "give an object with the members of %s",
					*name_of(encoder->btf, type->name_off) ?
						name_of(encoder->btf, type->name_off) :
						"its struct");

	json_object_foreach(value, name, item) {
		struct field field = whole;

		if (*name == ' ' || (btf_is_datasec(type) && *name == '.'))
			err = encode(encoder, item, whole);
		else if (find_member(encoder->btf, type, name, &field, 0))
			err = encode_step(encoder, item, field, name, 0);
		else
			err = json_place__fail(encoder->place,
					       "it has no member %s; check the spelling", name);
		if (err)
			return err;
	}
	return 0;
}

/* An address is easier to write as text, and is then in the network's byte order, as programs have it. */
static bool encode_address(struct encoder *encoder, const char *text, struct field field)
{
	s64 size = btf__resolve_size(encoder->btf, field.type);
	const struct btf_type *type = resolve(encoder->btf, field.type);
	u8 address[sizeof(struct in6_addr)];

	if (type && btf_is_array(type) &&
	    streq(name_of(encoder->btf,
			  (resolve(encoder->btf, btf_array(type)->type) ?: type)->name_off),
		  "char"))
		return false;
	if ((size != sizeof(struct in_addr) && size != sizeof(address)) || field.width ||
	    !fits(encoder, field.offset, 8 * size) ||
	    inet_pton(size == sizeof(address) ? AF_INET6 : AF_INET, text, address) != 1)
		return false;
	memcpy(encoder->bytes + field.offset / 8, address, size);
	return true;
}

static int encode(struct encoder *encoder, json_t *value, struct field field)
{
	const struct btf_type *type = resolve(encoder->btf, field.type);
	int err;

	if (!type || encoder->depth == MAX_DEPTH)
		return json_place__fail(encoder->place,
					"its type is unknown; give all its bytes, as in [\"0x01\", \"0x00\"]");
	if (json_is_string(value) && encode_address(encoder, json_string_value(value), field))
		return 0;

	encoder->depth++;
	if (btf_is_composite(type) || btf_is_datasec(type))
		err = encode_members(encoder, value, type, field);
	else if (btf_is_array(type))
		err = encode_array(encoder, value, btf_array(type), field.offset);
	else if (btf_is_int(type) || btf_is_any_enum(type) || btf_is_ptr(type))
		err = encode_scalar(encoder, value, type, field);
	else
		err = json_place__fail(encoder->place, "its type cannot be set; leave it out");
	encoder->depth--;
	return err;
}

static bool is_list_of_bytes(json_t *value)
{
	json_t *item;
	size_t index;

	json_array_foreach(value, index, item) {
		if (json_string_length(item) != strlen("0x00") ||
		    !starts_with(json_string_value(item), "0x"))
			return false;
	}
	return json_array_size(value);
}

int json__encode(json_t *value, const struct btf *btf, u32 id, u8 *bytes, size_t size,
		 struct json_place *place)
{
	struct encoder encoder = { btf, bytes, size, place };
	bool is_negative;
	json_t *item;
	size_t index;
	u128 byte;

	if (!is_list_of_bytes(value))
		return encode(&encoder, value, (struct field){ id });
	if (json_array_size(value) != size)
		return json_place__fail(place, "it has %zu bytes; give %zu", json_array_size(value),
					size);
	json_array_foreach(value, index, item) {
		if (!number_of(item, &byte, &is_negative))
			return json_place__fail(place,
						"byte %zu is no number; write it as in \"0x1f\"",
						index);
		bytes[index] = byte;
	}
	return 0;
}
