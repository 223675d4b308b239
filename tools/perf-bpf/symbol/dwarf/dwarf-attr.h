/* SPDX-License-Identifier: GPL-2.0-only */
/* The value of an attribute of a DWARF entry. It is NULL or 0 if the entry has none. */
#ifndef PERF_BPF_SYMBOL_DWARF_ATTR_H
#define PERF_BPF_SYMBOL_DWARF_ATTR_H

#include <elfutils/libdw.h>

#include "base/types.h"

/* It may come from the declaration that @die is an instance of. */
static inline const char *string_attr(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attr;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attr));
}

static inline u64 number_attr(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attr;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attr), &value) ? 0 : value;
}

#endif
