# SPDX-License-Identifier: GPL-2.0-only
# The compiler does not see what EMBED_TEXT() pulls in.

$(O)/output/export/svg.o: output/export/web/graph.css output/export/web/graph.js
$(O)/output/export/html.o: $(wildcard output/export/web/page*)
