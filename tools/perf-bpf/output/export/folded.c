// SPDX-License-Identifier: GPL-2.0-only
/* One line for each stack, "outer;inner COUNT", in the order of the stacks' bytes. */
#include "output/export/export.h"

/* Sorting nodes is not enough, since one node's lines need not be adjacent: "a" < "a.b" < "a;c". */
struct entry {
	const struct flame_node *node;
	bool is_subtree;
};

struct folder {
	const struct flames *flames;
	ARRAY(struct entry) entries; /* of all the nodes on the way down */
	struct buf path;
	struct buf *out;
};

static u8 byte_at(const struct entry *entry, u32 at)
{
	if (at < entry->node->name->len)
		return entry->node->name->text[at];
	return entry->is_subtree ? ';' : 0;
}

static bool goes_after(const struct entry *a, const struct entry *b)
{
	u32 common = min(a->node->name->len, b->node->name->len);
	int order = memcmp(a->node->name->text, b->node->name->text, common);

	return order ? order > 0 : byte_at(a, common) > byte_at(b, common);
}

/* They come nearly in order. */
static void insert(struct folder *folder, size_t first, struct entry entry)
{
	size_t at = folder->entries.nr;

	if (array__push(&folder->entries, entry)) {
		buf__fail(folder->out, -ENOMEM);
		return;
	}
	for (; at > first && goes_after(&folder->entries.items[at - 1], &entry); at--)
		folder->entries.items[at] = folder->entries.items[at - 1];
	folder->entries.items[at] = entry;
}

static void print_children(struct folder *folder, const struct flame_node *parent)
{
	const struct flame_node *nodes = folder->flames->nodes.items;
	size_t first = folder->entries.nr, path_len = folder->path.len;

	for (u32 i = parent->first_child; i; i = nodes[i].next_sibling) {
		if (nodes[i].self)
			insert(folder, first, (struct entry){ &nodes[i], false });
		if (nodes[i].first_child)
			insert(folder, first, (struct entry){ &nodes[i], true });
	}

	for (size_t i = first; i < folder->entries.nr && !folder->out->err; i++) {
		struct entry entry = folder->entries.items[i];

		buf__add(&folder->path, entry.node->name->text, entry.node->name->len);
		buf__putc(&folder->path, entry.is_subtree ? ';' : ' ');
		if (entry.is_subtree) {
			print_children(folder, entry.node);
		} else {
			buf__add(folder->out, folder->path.data, folder->path.len);
			buf__decimal(folder->out, entry.node->self, 0, ' ');
			buf__putc(folder->out, '\n');
		}
		folder->path.len = path_len;
	}
	folder->entries.nr = first;
}

void export__print_folded(const struct export_job *export, struct buf *out)
{
	struct flames flames __cleanup(flames__deinit) = { export->flames };
	struct folder folder = { &flames, .out = out };
	int err = export__build_flames(export, &flames);

	if (!err)
		print_children(&folder, flames.nodes.items);
	if (err || folder.path.err)
		buf__fail(out, -ENOMEM);
	array__deinit(&folder.entries);
	buf__deinit(&folder.path);
}
