// SPDX-License-Identifier: GPL-2.0-only
#include "output/progs/cost-tree.h"

#include "analysis/annotate/source-file.h"

void cost_node__json(const struct cost_node *root, const char *key, struct json *json)
{
	json__begin_array(json, key);
	cost_node__for_each(node, root, 0) {
		json__begin_object(json, NULL);
		json__string(json, "name", node->name);
		json__u64(json, "depth", node->depth - root->depth - 1);
		json__u64(json, "self", node->self.samples);
		json__u64(json, "total", node->total.samples);
		if (node->file) {
			json__bool(json, "is_inlined", node->is_inlined);
			json__string(json, "file", plain_path(node->file));
			json__u64(json, "line", node->line);
		}
		json__end_object(json);
	}
	json__end_array(json);
}
