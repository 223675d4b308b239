// SPDX-License-Identifier: GPL-2.0-only
#include "env/env.h"

#include <bpf/btf.h>

static int compare_progs(const struct prog *a, const struct prog *b)
{
	return compare(a->info.id, b->info.id);
}

static int compare_btfs(const struct btf_node *a, const struct btf_node *b)
{
	return compare(a->id, b->id);
}

static int compare_inlines(const struct inlines *a, const struct inlines *b)
{
	return compare(a->prog_id, b->prog_id);
}

RB_GENERATE(prog_tree, prog, node, compare_progs)
RB_GENERATE(btf_tree, btf_node, node, compare_btfs)
RB_GENERATE(inlines_tree, inlines, node, compare_inlines)

void perf_env__deinit(struct perf_env *env)
{
	struct btf_node *btf;
	struct prog *prog;

	while ((prog = RB_ROOT(&env->progs)))
		free(RB_REMOVE(prog_tree, &env->progs, prog));
	while ((btf = RB_ROOT(&env->btfs))) {
		btf__free(btf->btf);
		free(RB_REMOVE(btf_tree, &env->btfs, btf));
	}
	while (RB_ROOT(&env->inlines))
		inlines__delete(perf_env__remove_inlines(env, RB_ROOT(&env->inlines)));
	for (int bit = 0; bit < NR_FEATURES; bit++)
		buf__deinit(&env->sections[bit]);

	facts__deinit(&env->facts);
	jit_parts__deinit(&env->jit_parts);
	buf__deinit(&env->kallsyms);
	kernel_code__deinit(&env->kernel_code);
	hash_index__deinit(&env->build_ids_by_path);
	array__deinit(&env->build_ids);
	word_list__deinit(&env->cmdline);
	event_list__deinit(&env->events);
	arena__deinit(&env->arena);
	*env = (struct perf_env){};
}

bool perf_env__insert_prog(struct perf_env *env, struct prog *prog)
{
	if (RB_INSERT(prog_tree, &env->progs, prog)) {
		free(prog);
		return false;
	}
	env->nr_progs++;
	return true;
}

struct prog *perf_env__find_prog(const struct perf_env *env, u32 id)
{
	struct prog_tree tree = env->progs;
	struct prog key = { .info.id = id };

	return RB_FIND(prog_tree, &tree, &key);
}

int perf_env__insert_btf(struct perf_env *env, u32 id, const void *raw, u32 size)
{
	struct btf_node *node;

	if (perf_env__find_btf(env, id))
		return 0;

	node = calloc(1, sizeof(*node) + size);
	if (!node)
		return -ENOMEM;
	node->id = id;
	node->size = size;
	pthread_mutex_init(&node->parse_lock, NULL);
	memcpy(node->raw, raw, size);

	RB_INSERT(btf_tree, &env->btfs, node);
	env->nr_btfs++;
	return 0;
}

struct btf_node *perf_env__find_btf(const struct perf_env *env, u32 id)
{
	struct btf_tree tree = env->btfs;
	struct btf_node key = { .id = id };

	return RB_FIND(btf_tree, &tree, &key);
}

const struct btf *perf_env__btf(const struct perf_env *env, u32 id)
{
	struct btf_node *node = perf_env__find_btf(env, id);

	if (!node)
		return NULL;

	pthread_mutex_lock(&node->parse_lock);
	if (!node->is_parsed)
		node->btf = btf__new(node->raw, node->size);
	node->is_parsed = true;
	pthread_mutex_unlock(&node->parse_lock);
	return node->btf;
}

const struct btf *perf_env__prog_btf(const struct perf_env *env, const struct prog *prog)
{
	return perf_env__btf(env, prog->info.btf_id);
}

void perf_env__insert_inlines(struct perf_env *env, struct inlines *inlines)
{
	if (RB_INSERT(inlines_tree, &env->inlines, inlines))
		inlines__delete(inlines);
	else
		env->nr_inlines++;
}

struct inlines *perf_env__find_inlines(const struct perf_env *env, u32 prog_id)
{
	struct inlines_tree tree = env->inlines;
	struct inlines key = { .prog_id = prog_id };

	return RB_FIND(inlines_tree, &tree, &key);
}

struct inlines *perf_env__remove_inlines(struct perf_env *env, struct inlines *inlines)
{
	env->nr_inlines--;
	return RB_REMOVE(inlines_tree, &env->inlines, inlines);
}

const struct build_id *perf_env__build_id(const struct perf_env *env, const char *path)
{
	u64 hash = hash_string(path);
	struct build_id_entry *entry;

	hash_index__for_each(entry, &env->build_ids_by_path, hash) {
		if (streq(entry->path, path))
			return &entry->id;
	}
	return NULL;
}

int perf_env__add_build_id(struct perf_env *env, const struct build_id_entry *entry)
{
	struct build_id_entry *copy;

	if (perf_env__build_id(env, entry->path))
		return 0;

	copy = arena__copy(&env->arena, entry, sizeof(*entry));
	if (!copy)
		return -ENOMEM;
	copy->path = arena__strdup(&env->arena, entry->path);
	if (!copy->path || array__push(&env->build_ids, copy))
		return -ENOMEM;
	return hash_index__add(&env->build_ids_by_path, hash_string(copy->path), copy);
}
