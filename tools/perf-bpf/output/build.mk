# SPDX-License-Identifier: GPL-2.0-only
# The compiler does not see what EMBED_TEXT() pulls in.

$(O)/output/svg.o: output/web/graph.css output/web/graph.js
$(O)/output/html.o: $(wildcard output/web/page*)
