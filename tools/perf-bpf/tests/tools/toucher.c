// SPDX-License-Identifier: GPL-2.0-only
/* toucher: writes once to each page of a variable, and to 24 pages that belong to no file. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define NR_ANONYMOUS 24

/* Not all zeroes, so that it is in the file. */
static volatile char table[1 << 20] = { 1 };

static __attribute__((noinline)) void touch(volatile char *memory, size_t size)
{
	for (size_t at = 0; at < size; at += getpagesize())
		memory[at] = 2;
}

int main(void)
{
	size_t size = (size_t)NR_ANONYMOUS * getpagesize();
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		return EXIT_FAILURE;
	touch(pages, size);
	touch(table, sizeof(table));
	return EXIT_SUCCESS;
}
