/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads a recording that is a folder, by merging its files into one ordinary recording. */
#ifndef PERF_BPF_DATA_FOLDER_H
#define PERF_BPF_DATA_FOLDER_H

#include "data/source.h"

/* For source__open(). @source has the folder open, and ends up with a temporary file instead. */
int source__open_folder(struct source *source);

#endif
