// SPDX-License-Identifier: GPL-2.0-only
/* printf() for a format that cannot be trusted, and arguments that are all 64 bits wide. */
#include <stdio.h>

#include "format/scriptlet-abi.h"
#include "output/common/message.h"

#define MAX_WIDTH 4096

struct argument {
	u64 word;
	const char *string; /* NULL unless it points to one that could be read */
};

struct arguments {
	struct argument all[PERF_BPF_MAX_ARGS];
	u32 nr, nr_taken;
};

struct conversion {
	bool is_left_aligned, pads_with_zeroes, is_alternate;
	const char *plus; /* what a signed number starts with unless it is negative */
	int width;
	int precision; /* negative if there is none */
	u32 nr_bits;
	char letter;
};

static const struct argument *take(struct arguments *args)
{
	return args->nr_taken < args->nr ? &args->all[args->nr_taken++] : NULL;
}

static int parse_number(const char **at, struct arguments *args)
{
	const struct argument *arg;
	long number = 0;

	if (**at == '*') {
		++*at;
		arg = take(args);
		number = arg ? (int)arg->word : 0;
	}
	for (; **at >= '0' && **at <= '9'; ++*at)
		number = min(labs(number) * 10 + **at - '0', MAX_WIDTH);
	return max(min(number, MAX_WIDTH), -MAX_WIDTH);
}

/* Reads what follows a '%', up to its letter, which may be the format's NUL. */
static const char *parse_conversion(const char *at, struct arguments *args, struct conversion *how)
{
	size_t nr_flags = strspn(at, "-0#+ ");

	*how = (struct conversion){
		.is_left_aligned = memchr(at, '-', nr_flags),
		.pads_with_zeroes = memchr(at, '0', nr_flags),
		.is_alternate = memchr(at, '#', nr_flags),
		.plus = memchr(at, ' ', nr_flags) ? " " : "",
		.precision = -1,
		.nr_bits = 32,
	};
	if (memchr(at, '+', nr_flags))
		how->plus = "+";
	at += nr_flags;

	how->width = parse_number(&at, args);
	how->is_left_aligned |= how->width < 0;
	how->width = abs(how->width);
	if (*at == '.') {
		at++;
		how->precision = parse_number(&at, args);
	}
	for (; *at && strchr("hljzt", *at); at++)
		how->nr_bits = *at == 'h' ? max(how->nr_bits / 2, 8U) : 64;
	how->letter = *at;
	return at;
}

static void add_padded(const struct conversion *how, const char *prefix, s64 nr_zeroes,
		       const char *text, size_t len, struct buf *out)
{
	s64 padding = how->width - (s64)(strlen(prefix) + max(nr_zeroes, 0) + len);

	buf__fill(out, ' ', how->is_left_aligned ? 0 : padding);
	buf__puts(out, prefix);
	buf__fill(out, '0', nr_zeroes);
	buf__add(out, text, len);
	buf__fill(out, ' ', how->is_left_aligned ? padding : 0);
}

static void add_integer(const struct conversion *how, u64 word, struct buf *out)
{
	const char *alphabet = how->letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
	u32 base = strchr("xX", how->letter) ? 16 : how->letter == 'o' ? 8 : 10;
	u64 mask = U64_MAX >> (64 - how->nr_bits), rest = word & mask;
	char digits[24], *first = digits + sizeof(digits);
	const char *prefix = "";
	s64 len, nr_zeroes;

	if (strchr("di", how->letter)) {
		bool is_negative = rest > mask / 2;

		prefix = is_negative ? "-" : how->plus;
		rest = is_negative ? -rest & mask : rest;
	} else if (base == 16 && how->is_alternate && rest) {
		prefix = how->letter == 'X' ? "0X" : "0x";
	}
	for (; rest; rest /= base)
		*--first = alphabet[rest % base];
	len = digits + sizeof(digits) - first;

	nr_zeroes = (how->precision < 0 ? 1 : how->precision) - len;
	if (base == 8 && how->is_alternate)
		nr_zeroes = max(nr_zeroes, 1);
	if (how->pads_with_zeroes && !how->is_left_aligned && how->precision < 0)
		nr_zeroes = max(nr_zeroes, how->width - len - (s64)strlen(prefix));
	add_padded(how, prefix, nr_zeroes, first, len, out);
}

/* A string that could not be read shows as its address. */
static void add_pointer(const struct conversion *how, const struct argument *arg, struct buf *out)
{
	char address[24];
	const char *text = address;

	if (how->letter == 's' && arg->string) {
		add_padded(how, "", 0, arg->string,
			   strnlen(arg->string, how->precision < 0 ? INT32_MAX : how->precision),
			   out);
		return;
	}
	snprintf(address, sizeof(address), "%#llx", arg->word);
	if (!arg->word)
		text = how->letter == 's' ? "(null)" : "(nil)";
	add_padded(how, "", 0, text, strlen(text), out);
}

static bool convert(const struct conversion *how, struct arguments *args, struct buf *out)
{
	bool takes_one = how->letter && strchr("diuoxXcsp", how->letter);
	const struct argument *arg = takes_one ? take(args) : NULL;

	if (how->letter == '%')
		buf__putc(out, '%');
	else if (!arg)
		return false;
	else if (how->letter == 'c')
		add_padded(how, "", 0, &(char){ arg->word }, 1, out);
	else if (strchr("sp", how->letter))
		add_pointer(how, arg, out);
	else
		add_integer(how, arg->word, out);
	return true;
}

static bool read_arguments(struct cursor *in, struct arguments *args, const char **format)
{
	u16 nr, strings;

	if (!cursor__u16(in, &nr) || !cursor__u16(in, &strings) || nr > PERF_BPF_MAX_ARGS)
		return false;
	for (; args->nr < nr; args->nr++) {
		if (!cursor__u64(in, &args->all[args->nr].word))
			return false;
	}
	if (!cursor__string(in, format))
		return false;
	for (u32 i = 0; i < nr; i++) {
		if ((strings & BIT(i)) && !cursor__string(in, &args->all[i].string))
			return false;
	}
	return true;
}

bool message__format(struct cursor *in, struct buf *out)
{
	struct arguments args = {};
	struct conversion how;
	const char *at;

	if (!read_arguments(in, &args, &at))
		return false;

	for (const char *percent; (percent = strchr(at, '%'));) {
		buf__add(out, at, percent - at);
		at = parse_conversion(percent + 1, &args, &how);
		at += !!how.letter;

		/* One that we do not know, or that has no argument, stays as it was written. */
		if (!convert(&how, &args, out))
			buf__add(out, percent, at - percent);
	}
	buf__puts(out, at);
	return true;
}
