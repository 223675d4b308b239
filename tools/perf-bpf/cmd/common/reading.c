// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/common/reading.h"

#include <unistd.h>

#include "base/log.h"
#include "output/common/colour.h"

int option__path(void *field, const char *arg)
{
	return word_list__add(field, arg, strlen(arg));
}

int option__always(__unused_arg void *field, __unused_arg const char *arg)
{
	return 0;
}

int option__verbose(__unused_arg void *field, const char *arg)
{
	log__set_level(arg ? LOG_DEBUG : LOG_INFO);
	return 0;
}

int option__percent(void *field, const char *arg)
{
	char *number __autofree = strndup(arg, strlen(arg) - ends_with(arg, "%"));

	if (!number)
		return -ENOMEM;
	return parse_double(number, field) && *(double *)field >= 0 ? 0 : -EINVAL;
}

int option__format(void *field, const char *arg)
{
	static const char *const names[] = {
		[FORMAT_TEXT] = "text",
		[FORMAT_JSON] = "json",
		[FORMAT_CSV] = "csv",
	};

	return option__choose(field, arg, names, ARRAY_SIZE(names));
}

int option__negated(void *field, const char *arg)
{
	*(bool *)field = !arg;
	return 0;
}

bool terminal_has_colour(void)
{
	return isatty(STDOUT_FILENO) && !colour__is_unwanted() &&
	       !streq(getenv("TERM") ?: "dumb", "dumb");
}

int option__colour(void *field, const char *arg)
{
	if (!streq(arg, "always") && !streq(arg, "never") && !streq(arg, "auto"))
		return -EINVAL;
	*(bool *)field = streq(arg, "auto") ? terminal_has_colour() : streq(arg, "always");
	return 0;
}

const char *only_input(const struct profile_opts *opts)
{
	if (opts->inputs.words.nr <= 1)
		return profile_opts__input(opts, 0);
	pr_err("this reads one recording at a time; give -i only once");
	return NULL;
}

#define OPTIONS_TYPE struct reading_opts
const struct option_spec symbol_options[] = {
	OPT_VALUE(0, "kallsyms", "FILE", symbols.kallsyms,
		  "the kernel's symbols, plain or gzipped"),
	OPT_VALUE('k', "vmlinux", "FILE", symbols.vmlinux, "the kernel's image"),
	OPT_FLAG(0, "ignore-vmlinux", symbols.ignores_vmlinux,
		 "use no image, even if there is one"),
	OPT_ALWAYS('m', "modules", "name the code of kernel modules (default)"),
	OPT_VALUE(0, "symfs", "DIR", symbols.symfs, "look for binaries under this folder"),
	OPT_CUSTOM(0, "demangle", NULL, symbols.keep_mangled, option__negated,
		   "show names as the source has them (default)"),
	OPT_FLAG(0, "demangle-kernel", symbols.demangles_kernel, "those of the kernel too"),
	OPT_BPF_OBJECT(symbols.bpf_objects),
	OPT_INLINE(symbols.no_inline),
	{ 'v', "verbose", NULL, "say where each object's files are looked for", option__verbose },
	OPT_END(),
};
#undef OPTIONS_TYPE

#define OPTIONS_TYPE struct profile_opts
const struct option_spec input_options[] = {
	OPT_CUSTOM('i', "input", "FILE", inputs, option__path,
		   "the recording (default: perf.data; - is stdin)"),
	OPT_CUSTOM('f', "force", NULL, inputs, option__always, "read it whoever owns it (default)"),
	OPT_VALUE('j', "jobs", "N", recording.jobs, "threads to use (default: one for each CPU)"),
	OPT_GROUP(symbol_options, recording),
	OPT_END(),
};
#undef OPTIONS_TYPE

#define OPTIONS_TYPE struct filter
const struct option_spec filter_options[] = {
	OPT_VALUE('c', "comms", "NAMES", comms, "only these commands"),
	OPT_VALUE(0, "pid", "PIDS", pids, "only these processes"),
	OPT_VALUE(0, "tid", "TIDS", tids, "only these threads"),
	OPT_VALUE('d', "dsos", "NAMES", dsos, "only these objects"),
	OPT_VALUE('S', "symbols", "NAMES", symbols, "only these symbols"),
	OPT_VALUE('C', "cpu", "CPUS", cpus, "only these CPUs, such as 0-3,8"),
	OPT_VALUE(0, "time", "RANGES", time, "only START,STOP in seconds, or 10%-20%, or 10%/2"),
	OPT_VALUE(0, "prog", "PROGS", progs,
		  "only under these programs: id, name, tag or pinned path"),
	OPT_END(),
};

const struct refusal reading_refusals[] = {
	{ "--addr2line", "source lines are read from the DWARF, with no other program" },
	{ "--itrace", "hardware traces are not decoded; perf can do that" },
	{ "--stitch-lbr",
	  "it guesses at calls that the hardware has dropped; record with --call-graph fp or dwarf for whole chains" },
	{},
};
