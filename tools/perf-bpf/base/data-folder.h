/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A recording that is a folder, as --threads makes it: the main file "data", which is an ordinary
 * recording, and its parts "data.0", "data.1" and so on, which hold bare records. These print nothing.
 */
#ifndef PERF_BPF_BASE_DATA_FOLDER_H
#define PERF_BPF_BASE_DATA_FOLDER_H

#include "base/parse.h"

#define DATA_FOLDER_MAIN "data"

/* Adds the names of the parts in the open @folder. Returns how many other names it has, or an error. */
int data_folder__list(int folder, struct word_list *parts);

/* Whether @path is such a folder and holds nothing else, so that it may be replaced. */
bool is_data_folder(const char *path);

/* Removes the main file, the parts and then the folder. Returns 0, or -1 with errno set. */
int data_folder__remove(const char *path);

#endif
