// SPDX-License-Identifier: GPL-2.0-only
#include "base/data-folder.h"

#include <dirent.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/log.h"

#define MAGIC "PERFILE2"
#define FOLDER (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

static bool is_part(const char *name)
{
	u64 number;

	return starts_with(name, DATA_FOLDER_MAIN ".") &&
	       parse_u64(name + strlen(DATA_FOLDER_MAIN "."), &number);
}

int data_folder__list(int folder, struct word_list *parts)
{
	struct dirent **entries;
	int nr = scandirat(folder, ".", &entries, NULL, versionsort), nr_others = 0, err = 0;

	if (nr < 0)
		return last_error();
	for (int i = 0; i < nr; i++) {
		const char *name = entries[i]->d_name;

		if (is_part(name))
			err = err ?: word_list__add(parts, name, strlen(name));
		else if (!streq(name, ".") && !streq(name, ".."))
			nr_others++;
		free(entries[i]);
	}
	free(entries);
	return err ?: nr_others;
}

bool is_data_folder(const char *path)
{
	struct word_list parts __cleanup(word_list__deinit) = {};
	int folder __autoclose = open(path, FOLDER);
	int file __autoclose = file__open_regular_at(folder, DATA_FOLDER_MAIN, O_NOFOLLOW);
	char magic[sizeof(MAGIC)] = {};

	return file >= 0 && file__read_full(file, magic, strlen(MAGIC)) > 0 &&
	       streq(magic, MAGIC) && data_folder__list(folder, &parts) == 1;
}

int data_folder__remove(const char *path)
{
	struct word_list parts __cleanup(word_list__deinit) = {};
	int folder __autoclose = open(path, FOLDER);

	if (folder < 0)
		return -1;

	/* If any of this fails, so does rmdir(). */
	data_folder__list(folder, &parts);
	array__for_each(part, &parts.words)
		unlinkat(folder, *part, 0);
	unlinkat(folder, DATA_FOLDER_MAIN, 0);
	return rmdir(path);
}
