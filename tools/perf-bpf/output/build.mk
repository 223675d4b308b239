# SPDX-License-Identifier: GPL-2.0-only
# The compiler does not see what EMBED_TEXT() pulls in.

$(O)/output/export/svg.o: $(wildcard output/export/web/*) output/page/web/tree.js
$(O)/output/page/page.o: $(wildcard output/page/web/*)
