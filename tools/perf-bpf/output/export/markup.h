/* SPDX-License-Identifier: GPL-2.0-only */
/* What SVG and HTML have in common. */
#ifndef PERF_BPF_OUTPUT_EXPORT_MARKUP_H
#define PERF_BPF_OUTPUT_EXPORT_MARKUP_H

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

#endif
