// SPDX-License-Identifier: GPL-2.0-only
/* A recording that is a folder. The input is its main file, and the input's records are its part too. */
#include <err.h>
#include <fcntl.h>

#include "base/data-folder.h"
#include "base/file.h"
#include "data/source.h"
#include "tests/fuzz/harness.h"

static void put(int folder, const char *name, const void *data, size_t size)
{
	int fd __autoclose = openat(folder, name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	if (fd < 0 || file__write_all(fd, data, size))
		err(2, "%s", name);
}

static void make_folder(char *path, const u8 *data, size_t size)
{
	int folder __autoclose = mkdtemp(path) ? open(path, O_PATH | O_CLOEXEC) : -1;
	struct file_header header = {};
	size_t start;

	memcpy(&header, data, min(size, sizeof(header)));
	start = min(header.data.offset, size);
	put(folder, DATA_FOLDER_MAIN, data, size);
	put(folder, DATA_FOLDER_MAIN ".0", data + start, min(header.data.size, size - start));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char path[] = "/tmp/fuzz-folder.XXXXXX";
	struct buf merged __autobuf = {};
	struct source source;

	if (!size)
		return 0;
	make_folder(path, data + 1, size - 1);
	source = source__of_path(path);
	if (!source__open(&source) && !lseek(source.fd, 0, SEEK_SET) &&
	    !file__read_fd(source.fd, &merged))
		fuzz__run_command(data[0], merged.data, merged.len);
	source__close(&source);
	data_folder__remove(path);
	return 0;
}
