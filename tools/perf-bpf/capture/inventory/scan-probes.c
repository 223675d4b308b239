// SPDX-License-Identifier: GPL-2.0-only
/* Names the tracepoint, kprobe or uprobe behind a perf event. */
#include "capture/inventory/scan.h"
#include "symbol/elf/elf-file.h"

static const char *function_in(const struct elf_file *file, const char *table, u64 addr)
{
	struct elf_section section;
	struct elf_names names;
	const char *name;
	GElf_Sym symbol;

	if (!elf_file__section(file, table, &section) || !elf_names__init(&names, file, &section))
		return NULL;
	for (size_t i = 0; (name = elf_names__at(&names, i, &symbol)); i++) {
		if (*name && symbol.st_value == addr && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
			return name;
	}
	return NULL;
}

/*
 * The path may be a container's, and name another file here. So we trust it only if the offset is
 * exactly the start of a function.
 */
static const char *name_uprobe(struct scan *scan, const struct probe *probe, u32 *insn)
{
	struct elf_file file __cleanup(elf_file__close) = {};
	const char *name = NULL, *bytes;
	size_t size;
	u64 addr;

	elf_version(EV_CURRENT);
	if (!elf_file__open(&file, probe->name) && elf_file__addr_of(&file, probe->offset, &addr))
		name = function_in(&file, ".dynsym", addr) ?: function_in(&file, ".symtab", addr);

	bytes = name ? elf_rawfile(file.elf, &size) : NULL;
	if (bytes && probe->offset < size && size - probe->offset >= sizeof(*insn))
		*insn = load_u32(bytes + probe->offset, HOST_IS_BIG_ENDIAN);
	return name ? scan__printf(scan, "%s:%s", probe->name, name) : NULL;
}

static struct attach_point describe(struct scan *scan, const char *hook, const struct probe *probe)
{
	struct attach_point point = { hook };

	if (probe->type == BPF_FD_TYPE_UPROBE || probe->type == BPF_FD_TYPE_URETPROBE)
		point.offset = probe->offset;

	if (!*probe->name)
		point.target = probe->addr ? scan__printf(scan, "%#llx", probe->addr) : "";
	else if (!probe->offset)
		point.target = probe->name;
	else if (point.offset)
		point.target = name_uprobe(scan, probe, &point.insn);
	point.target = point.target ?: scan__printf(scan, "%s+%#llx", probe->name, probe->offset);
	return point;
}

void scan__probe(struct scan *scan, u32 prog_id, const struct probe *probe)
{
	static const char *const hooks[] = {
		[BPF_FD_TYPE_TRACEPOINT] = "tp",       [BPF_FD_TYPE_KPROBE] = "kprobe",
		[BPF_FD_TYPE_KRETPROBE] = "kretprobe", [BPF_FD_TYPE_UPROBE] = "uprobe",
		[BPF_FD_TYPE_URETPROBE] = "uretprobe",
	};
	u64 place = *probe->name ? hash_mix(hash_string(probe->name), probe->offset) : probe->addr;

	if (probe->type >= ARRAY_SIZE(hooks) || !hooks[probe->type])
		return;
	if (!hash_index__find_u64(&scan->on_perf_event, prog_id))
		scan__check(scan, hash_index__add_u64(&scan->on_perf_event, prog_id, scan));

	/* Asked first, so that a file is not read again in every scan. */
	if (scan__is_new(scan, hash_mix(place, (u64)prog_id << 32 | probe->type)))
		scan__attach(scan, prog_id, describe(scan, hooks[probe->type], probe));
}
