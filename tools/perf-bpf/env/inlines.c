// SPDX-License-Identifier: GPL-2.0-only
#include "env/inlines.h"

#include <stdatomic.h>

#include "base/log.h"

/* The verifier's limit on instructions is a quarter of this. */
#define MAX_ITEMS (4 * MiB)

struct inlines *inlines__new(u32 prog_id, const char *object, enum object_problem problem,
			     const char *reason)
{
	struct inlines *inlines = calloc(1, sizeof(*inlines));

	if (!inlines)
		return NULL;
	inlines->prog_id = prog_id;
	inlines->problem = problem;
	inlines->object = strpool__intern(&inlines->strings, object);
	inlines->reason = strpool__intern(&inlines->strings, reason);
	if (inlines->object && inlines->reason)
		return inlines;
	inlines__delete(inlines);
	return NULL;
}

void inlines__delete(struct inlines *inlines)
{
	if (!inlines)
		return;
	array__deinit(&inlines->calls);
	array__deinit(&inlines->runs);
	hash_index__deinit(&inlines->numbers);
	strpool__deinit(&inlines->strings);
	free(inlines);
}

static bool intern_call(struct inlines *inlines, struct inlined_call *call)
{
	call->function = strpool__intern(&inlines->strings, call->function);
	call->file = strpool__intern(&inlines->strings, call->file);
	return call->function && call->file;
}

int inlines__add_call(struct inlines *inlines, struct inlined_call call)
{
	uintptr_t number;
	u64 hash;

	if (!intern_call(inlines, &call))
		return -ENOMEM;
	hash = hash_bytes(0, &call, sizeof(call));
	number = (uintptr_t)hash_index__first(&inlines->numbers, hash);
	if (number)
		return (int)number;

	number = inlines->calls.nr + 1;
	if (array__push(&inlines->calls, call) ||
	    hash_index__add(&inlines->numbers, hash, (void *)number))
		return -ENOMEM;
	return (int)number;
}

int inlines__add_entry(struct inlines *inlines, u32 entry, u32 call)
{
	u32 last = inlines->runs.nr ? inlines->runs.items[inlines->runs.nr - 1].call : 0;

	return call == last ? 0 : array__push(&inlines->runs, (struct inline_run){ entry, call });
}

const struct inlined_call *inlines__call_at(const struct inlines *inlines, u32 entry)
{
	size_t low = 0, high = inlines->runs.nr;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (inlines->runs.items[middle].first_entry <= entry)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || !inlines->runs.items[low - 1].call)
		return NULL;
	return &inlines->calls.items[inlines->runs.items[low - 1].call - 1];
}

/* Writes a string the first time that it comes, and afterwards only its number. */
static void write_string(struct hash_index *written, const char *text, struct buf *out)
{
	uintptr_t number = (uintptr_t)hash_index__find_u64(written, (uintptr_t)text);

	buf__u32(out, number);
	if (number)
		return;
	buf__add(out, text, strlen(text) + 1);
	if (hash_index__add_u64(written, (uintptr_t)text, (void *)(written->nr + 1)))
		buf__fail(out, -ENOMEM);
}

void inlines__write(const struct inlines *inlines, struct buf *out)
{
	struct hash_index written __cleanup(hash_index__deinit) = {};

	buf__u32(out, inlines->prog_id);
	buf__u32(out, inlines->problem);
	buf__u32(out, inlines->calls.nr);
	buf__u32(out, inlines->runs.nr);
	buf__add(out, inlines->object, strlen(inlines->object) + 1);
	buf__add(out, inlines->reason, strlen(inlines->reason) + 1);

	array__for_each(call, &inlines->calls) {
		buf__u32(out, call->outer);
		buf__u32(out, call->line);
		write_string(&written, call->function, out);
		write_string(&written, call->file, out);
	}
	buf__add(out, inlines->runs.items, inlines->runs.nr * sizeof(*inlines->runs.items));
}

typedef ARRAY(const char *) string_list;

static int read_string(struct inlines *inlines, struct cursor *in, string_list *known,
		       const char **text)
{
	u32 number;

	if (!cursor__u32(in, &number) || number > known->nr)
		return -EBADMSG;
	if (number) {
		*text = known->items[number - 1];
		return 0;
	}
	if (!cursor__string(in, text))
		return -EBADMSG;
	*text = strpool__intern(&inlines->strings, *text);
	return *text ? array__push(known, *text) : -ENOMEM;
}

static int read_calls(struct inlines *inlines, struct cursor *in, u32 nr)
{
	string_list known __autofree_array = {};
	int err = 0;

	while (!err && inlines->calls.nr < nr) {
		struct inlined_call call;

		if (!cursor__u32(in, &call.outer) || !cursor__u32(in, &call.line) ||
		    call.outer > inlines->calls.nr)
			return -EBADMSG;
		err = read_string(inlines, in, &known, &call.function);
		err = err ?: read_string(inlines, in, &known, &call.file);
		err = err ?: array__push(&inlines->calls, call);
	}
	return err;
}

static int read_runs(struct inlines *inlines, struct cursor *in, u32 nr)
{
	for (struct inline_run run; inlines->runs.nr < nr;) {
		if (!cursor__u32(in, &run.first_entry) || !cursor__u32(in, &run.call) ||
		    run.call > inlines->calls.nr)
			return -EBADMSG;
		if (array__push(&inlines->runs, run))
			return -ENOMEM;
	}
	return 0;
}

int inlines__read(struct cursor *in, struct inlines **result)
{
	u32 prog_id, problem, nr_calls, nr_runs;
	const char *object, *reason;
	struct inlines *inlines;
	int err;

	if (!cursor__u32(in, &prog_id) || !cursor__u32(in, &problem) ||
	    !cursor__u32(in, &nr_calls) || !cursor__u32(in, &nr_runs) ||
	    !cursor__string(in, &object) || !cursor__string(in, &reason))
		return cursor__fail(in, "inlined calls run past their section");
	if (nr_calls > MAX_ITEMS || nr_runs > MAX_ITEMS)
		return cursor__fail(in, "BPF program has more than 4194304 inlined calls");

	/* A problem that a later version knows has its reason in words. */
	inlines = inlines__new(prog_id, object,
			       problem < NR_OBJECT_PROBLEMS ? problem : OBJECT_IS_DAMAGED, reason);
	if (!inlines)
		return -ENOMEM;

	err = read_calls(inlines, in, nr_calls) ?: read_runs(inlines, in, nr_runs);
	if (err)
		inlines__delete(inlines);
	else
		*result = inlines;
	return err == -EBADMSG ? cursor__fail(in, "inlined calls are malformed") : err;
}

struct inlines *inlines__copy(const struct inlines *inlines)
{
	struct buf bytes __autobuf = {};
	struct inlines *copy = NULL;
	struct cursor in;

	inlines__write(inlines, &bytes);
	in = cursor__over(bytes.data, bytes.len, false);
	return bytes.err || !bytes.data || inlines__read(&in, &copy) ? NULL : copy;
}

void object_problem__print(enum object_problem problem, const char *object, const char *reason,
			   struct buf *out)
{
	if (problem == OBJECT_HAS_NO_DWARF)
		buf__printf(out,
			    "%s has no DWARF, so inlined functions are not shown; 'bpftool gen object' and llvm-strip drop it, so give --bpf-object the file as clang -g made it",
			    object);
	else if (problem == OBJECT_IS_REBUILT)
		buf__printf(out,
			    "not using %s, which is not the build that was loaded: %s; for inlined functions, give --bpf-object the one that was",
			    object, reason);
	else
		buf__printf(out,
			    "not using %s, which is damaged: %s; for inlined functions, give --bpf-object a good copy",
			    object, reason);
}

void object_problem__warn(enum object_problem problem, const char *object, const char *reason)
{
	static atomic_bool has_warned[NR_OBJECT_PROBLEMS];
	struct buf text __autobuf = {};

	if (problem == OBJECT_IS_FINE || atomic_exchange(&has_warned[problem], true))
		return;
	object_problem__print(problem, object, reason, &text);
	pr_warn("%s", buf__string(&text));
}
