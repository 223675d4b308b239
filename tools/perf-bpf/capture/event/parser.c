// SPDX-License-Identifier: GPL-2.0-only
/*
 *	list   = item {"," item}
 *	item   = event | [name] "{" event {"," event} "}" [":" modifiers]
 *	event  = source ["/" terms "/"] [[":"] modifiers]
 *	source = name | pmu | system ":" tracepoint | "mem:" address ["/" length] [":" access]
 */
#include "capture/event/parser.h"

#include <ctype.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <linux/hw_breakpoint.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/log.h"
#include "capture/system/kernfs.h"
#include "capture/system/tracefs.h"
#include "format/event.h"

/* x86 insists on the size of a long for an instruction, and arm64 on the size of one. */
#ifdef __aarch64__
#define CODE_BREAKPOINT_LEN HW_BREAKPOINT_LEN_4
#else
#define CODE_BREAKPOINT_LEN sizeof(long)
#endif

int event_parser__fail(const struct event_parser *parser, const char *fmt, ...)
{
	char problem[1024];
	va_list args;

	va_start(args, fmt);
	vsnprintf(problem, sizeof(problem), fmt, args);
	va_end(args);
	return pr_fail(-EINVAL, "bad event '%.200s': %s; 'man perf-bpf-record' lists the events",
		       parser->text, problem);
}

size_t event_text__item_length(const char *list)
{
	bool in_terms = false, in_group = false, is_breakpoint = false;
	const char *at;

	for (at = list; *at && (*at != ',' || in_terms || in_group); at++) {
		is_breakpoint = starts_with(at, "mem:") || (is_breakpoint && *at != ',');

		/* The slash before a breakpoint's length starts no terms. */
		in_terms ^= *at == '/' && !(is_breakpoint && !in_terms && isdigit((u8)at[1]));
		if (!in_terms && strchr("{}", *at))
			in_group = *at == '{';
	}
	return at - list;
}

/* Cuts it off. NULL after the last. */
static char *take_item(char **list)
{
	char *item, *end;

	if (!*list)
		return NULL;
	item = *list + strspn(*list, " ");
	end = item + event_text__item_length(item);
	*list = *end ? end + 1 : NULL;
	*end = '\0';
	return item;
}

/* The adders return how many events they added, or an error. */
static int add_named(struct event_parser *parser, const char *name)
{
	struct perf_event_attr attr = {};
	const struct pmu *core = parser->core;
	struct event_spec *spec;

	if (!event_name__resolve(name, &attr))
		return 0;
	spec = event_specs__add(parser->specs, parser->text, attr.type, attr.config);
	if (!spec)
		return -ENOMEM;
	spec->attr.config1 = attr.config1;
	if (!core || attr.type == PERF_TYPE_SOFTWARE)
		return 1;

	parser->has_used_core = true;
	if (attr.type == PERF_TYPE_RAW)
		spec->attr.type = core->type;
	else
		spec->attr.config |= (u64)core->type << PERF_PMU_TYPE_SHIFT;
	if (event_spec__rename(spec, "%s/%s/%s", core->name, name,
			       strchr(parser->text, ':') ? strrchr(parser->text, ':') + 1 : ""))
		return -ENOMEM;
	return pmu__cpus(core, &spec->cpus) ?: 1;
}

static int add_of_pmu(struct event_parser *parser, const struct pmu *pmu, const char *alias,
		      const char *terms)
{
	struct event_spec *spec = event_specs__add(parser->specs, parser->text, pmu->type, 0);
	char *all __autofree = NULL;

	if (!spec || pmu__cpus(pmu, &spec->cpus))
		return -ENOMEM;
	if (asprintf(&all, "%s%s%s", alias, *alias ? "," : "", terms ?: "") < 0) {
		all = NULL;
		return -ENOMEM;
	}
	return event_parser__apply_terms(parser, spec, pmu, all) ?: 1;
}

/* "mem-loads" stands for that event of each PMU that has it. */
static int add_aliases(struct event_parser *parser, const char *alias, const char *terms)
{
	struct word_list names __cleanup(word_list__deinit) = {};
	int nr = pmus__list(parser->specs->pmu_root, &names);
	struct pmu pmu;
	char unused[8];

	array__for_each(name, &names.words) {
		int added;

		if (nr < 0 || !pmu__find(&pmu, parser->specs->pmu_root, *name) ||
		    !pmu__alias(&pmu, alias, unused, sizeof(unused)))
			continue;
		added = add_of_pmu(parser, &pmu, alias, terms);
		nr = added < 0 ? added : nr + added;
	}
	return nr;
}

static int add_tracepoint(struct event_parser *parser, int tracefs, const char *system,
			  const char *name)
{
	struct event_spec *spec;
	char line[32];
	int err;
	u64 id;

	err = kernfs__read_line(tracefs, line, sizeof(line), "events/%s/%s/id", system, name);
	if (err == -EACCES)
		return tracefs__explain(err);
	if (err || !parse_u64(line, &id))
		return 0;

	spec = event_specs__add(parser->specs, "", PERF_TYPE_TRACEPOINT, id);
	if (!spec || event_spec__rename(spec, "%s/%s", system, name))
		return -ENOMEM;
	spec->tracepoint = take_pointer(spec->name);
	return event_spec__rename(spec, "%s:%s", system, name) ?: 1;
}

static int add_of_system(struct event_parser *parser, int tracefs, const char *system,
			 const char *pattern)
{
	struct word_list names __cleanup(word_list__deinit) = {};
	int err = kernfs__list(tracefs, &names, "events/%s", system), nr = 0;

	if (err && err != -ENOTDIR)
		return tracefs__explain(err);
	array__for_each(name, &names.words) {
		if (fnmatch(pattern, *name, 0))
			continue;
		err = add_tracepoint(parser, tracefs, system, *name);
		if (err < 0)
			return err;
		nr += err;
	}
	return nr;
}

static int add_tracepoints(struct event_parser *parser, const char *systems, const char *names)
{
	const char *root = parser->specs->tracefs_root;
	int tracefs __autoclose = root ? open(root, O_RDONLY | O_CLOEXEC) : tracefs__open();
	struct word_list all __cleanup(word_list__deinit) = {};
	int err = tracefs < 0 ? tracefs : kernfs__list(tracefs, &all, "events"), nr = 0;

	if (err)
		return tracefs__explain(err);
	array__for_each(system, &all.words) {
		if (fnmatch(systems, *system, 0))
			continue;
		err = add_of_system(parser, tracefs, *system, names);
		if (err < 0)
			return err;
		nr += err;
	}
	return nr ?: event_parser__fail(parser, "this kernel has no such tracepoint");
}

static int apply_terms_from(struct event_parser *parser, size_t first, const char *terms)
{
	int err = 0;

	for (size_t i = first; terms && !err && i < parser->specs->all.nr; i++) {
		struct event_spec *spec = &parser->specs->all.items[i];
		char *copy __autofree = strdup(terms);

		err = copy ? event_parser__apply_terms(parser, spec, NULL, copy) : -ENOMEM;
	}
	return err;
}

static int apply_modifiers_from(struct event_parser *parser, size_t first, const char *letters)
{
	int err = 0;

	for (size_t i = first; letters && !err && i < parser->specs->all.nr; i++)
		err = event_parser__apply_modifiers(parser, &parser->specs->all.items[i], letters);
	return err;
}

struct event_parts {
	const char *source;
	const char *tracepoint, *terms, *modifiers; /* NULL if absent */
};

static int add_source(struct event_parser *parser, const struct event_parts *parts)
{
	size_t first = parser->specs->all.nr;
	struct pmu pmu;
	int nr;

	if (!parts->tracepoint && parts->terms &&
	    pmu__find(&pmu, parser->specs->pmu_root, parts->source))
		return add_of_pmu(parser, &pmu, "", parts->terms);

	nr = parts->tracepoint ? add_tracepoints(parser, parts->source, parts->tracepoint) :
				 add_named(parser, parts->source);
	if (nr)
		return nr < 0 ? nr : apply_terms_from(parser, first, parts->terms);

	nr = add_aliases(parser, parts->source, parts->terms);
	return nr ?: event_parser__fail(parser, "this machine has no event or PMU of that name");
}

/* Cuts the number off the start of @text. */
static bool take_number(char **text, u64 *value)
{
	size_t len = strcspn(*text, ":/");
	char *number __autofree = strndup(*text, len);

	*text += len;
	return number && parse_u64(number, value);
}

static u32 take_access(char **text)
{
	size_t len = **text == ':' ? strspn(*text + 1, "rwx") : 0;
	u32 type = 0;

	for (size_t i = 1; i <= len; i++)
		type |= (*text)[i] == 'r' ? HW_BREAKPOINT_R :
			(*text)[i] == 'w' ? HW_BREAKPOINT_W :
					    HW_BREAKPOINT_X;
	*text += len ? len + 1 : 0;
	return type ?: HW_BREAKPOINT_RW;
}

/* @rest is what follows "mem:". */
static int parse_breakpoint(struct event_parser *parser, char *rest)
{
	struct event_spec *spec = event_specs__add(parser->specs, parser->text,
						   PERF_TYPE_BREAKPOINT, 0);
	size_t first = parser->specs->all.nr - 1;
	const char *terms = NULL;
	u64 addr, len = 0;

	if (!spec)
		return -ENOMEM;
	if (!take_number(&rest, &addr))
		return event_parser__fail(parser, "its address is no number");
	if (rest[0] == '/' && isdigit((u8)rest[1])) {
		rest++;
		if (!take_number(&rest, &len) || !len)
			return event_parser__fail(parser, "its length is no positive number");
	}
	spec->attr.bp_addr = addr;
	spec->attr.bp_type = take_access(&rest);
	spec->attr.bp_len = len						  ?:
				    spec->attr.bp_type == HW_BREAKPOINT_X ? CODE_BREAKPOINT_LEN :
									    HW_BREAKPOINT_LEN_4;

	if (*rest == '/') {
		rest++;
		terms = strsep(&rest, "/");
	}
	if (!rest)
		return event_parser__fail(parser, "its terms do not end with '/'");
	return apply_terms_from(parser, first, terms) ?:
		       apply_modifiers_from(parser, first, *rest ? rest + (*rest == ':') : NULL);
}

static int parse_event(struct event_parser *parser, const char *text)
{
	char *copy __autofree = strdup(text), *rest = copy, *head;
	size_t first = parser->specs->all.nr;
	struct event_parts parts = {};
	struct perf_event_attr unused;
	int err;

	if (!copy)
		return -ENOMEM;
	parser->text = text;
	if (starts_with(text, "mem:") && isdigit((u8)text[strlen("mem:")]) && first < MAX_EVENTS)
		return parse_breakpoint(parser, copy + strlen("mem:"));

	head = strsep(&rest, "/");
	parts.terms = strsep(&rest, "/");
	if (parts.terms && !rest)
		return event_parser__fail(parser, "its terms do not end with '/'");

	parts.source = strsep(&head, ":");
	if (head && !is_event_modifiers(head) && !event_name__resolve(parts.source, &unused))
		parts.tracepoint = strsep(&head, ":");
	if (head && rest)
		return event_parser__fail(parser, "modifiers go after the terms");
	parts.modifiers = rest && *rest ? rest + (*rest == ':') : head;

	err = add_source(parser, &parts);
	if (err >= 0 && parser->specs->all.nr > MAX_EVENTS)
		return event_parser__fail(parser, "there are more than %u events", MAX_EVENTS);
	return err < 0 ? err : apply_modifiers_from(parser, first, parts.modifiers);
}

static int parse_group(struct event_parser *parser, const char *text)
{
	char *copy __autofree = strdup(text), *members = copy, *name, *end;
	struct event_specs *specs = parser->specs;
	size_t first = specs->all.nr;
	struct event_spec *leader;

	if (!copy)
		return -ENOMEM;
	parser->text = text;
	name = strsep(&members, "{");
	end = strrchr(members, '}');
	if (!end || (end[1] && end[1] != ':') || strchr(members, '{'))
		return event_parser__fail(parser, "a group is written {EVENT,EVENT}:MODIFIERS");
	*end = '\0';

	for (char *member; (member = take_item(&members));) {
		int err = parse_event(parser, member);

		if (err)
			return err;
	}

	leader = &specs->all.items[first];
	leader->nr_members = specs->all.nr - first;
	for (u32 i = 1; i < leader->nr_members; i++)
		leader[i].is_member = true;
	if (*name)
		leader->group_name = strdup(name);
	if (*name && !leader->group_name)
		return -ENOMEM;

	parser->text = text;
	return apply_modifiers_from(parser, first, end[1] ? end + 2 : NULL);
}

static int parse_item(struct event_specs *specs, const struct word_list *cores, const char *text)
{
	for (size_t i = 0;; i++) {
		struct event_parser parser = { .specs = specs };
		struct pmu core;
		int err;

		if (cores->words.nr && pmu__find(&core, specs->pmu_root, cores->words.items[i]))
			parser.core = &core;
		err = strchr(text, '{') ? parse_group(&parser, text) : parse_event(&parser, text);
		if (err || !parser.has_used_core || i + 1 == cores->words.nr)
			return err;
	}
}

int event_specs__parse(struct event_specs *specs, const char *text)
{
	struct word_list cores __cleanup(word_list__deinit) = {};
	char *copy __autofree = strdup(text), *list = copy;
	int err = copy ? pmus__list_hybrid(specs->pmu_root, &cores) : -ENOMEM;
	size_t before = specs->all.nr;

	for (char *item; !err && (item = take_item(&list));)
		err = parse_item(specs, &cores, item);
	if (err)
		event_specs__truncate(specs, before);
	else
		specs->last_added = before;
	return err;
}
