/* SPDX-License-Identifier: GPL-2.0-only */
/* What SVG and HTML have in common. */
#ifndef PERF_BPF_OUTPUT_COMMON_MARKUP_H
#define PERF_BPF_OUTPUT_COMMON_MARKUP_H

#include "base/buf.h"

/* Defines @name as the text of a file in the source tree. build.mk must know that it does. */
/* clang-format off */
#define EMBED_TEXT(name, path)						\
	__asm__(".pushsection .rodata\n"				\
		#name ": .incbin \"" path "\"\n"			\
		".byte 0\n"						\
		".popsection");						\
	extern const char name[] __attribute__((visibility("hidden")))
/* clang-format on */

/* Any bytes, as an element's text or an attribute's value. */
void markup__text(struct buf *out, const char *text);

/* JSON as an XML element's text. It leaves the quotes, which would take five bytes each. */
void markup__json(struct buf *out, const char *json);

/*
 * A JavaScript module without its imports and the word "export". Modules that are added one after
 * another then make one script that fetches nothing, provided that their top-level names differ.
 */
void markup__module(struct buf *out, const char *module);

#endif
