// SPDX-License-Identifier: GPL-2.0-only
/*
 * jit UID: acts as a JIT that runs as this user. It copies a loop into anonymous memory, names that
 * in /tmp/perf-PID.map, prints its pid, and runs the loop until it is killed.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define CODE_SIZE 64

/* It refers to nothing outside itself, so it runs anywhere. */
static __attribute__((noinline, no_sanitize("address", "undefined"))) void spin(void)
{
	for (;;)
		__asm__ volatile("");
}

int main(int argc, char **argv)
{
	char path[32], *code;
	FILE *map;

	if (argc != 2 || setuid(strtoul(argv[1], NULL, 10)))
		errx(2, "usage: jit UID, as root");

	code = mmap(NULL, CODE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (code == MAP_FAILED)
		err(1, "mmap");
	memcpy(code, (const void *)spin, CODE_SIZE);
	__builtin___clear_cache(code, code + CODE_SIZE);

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "wx");
	if (!map || fprintf(map, "%p %x jitted_loop\n", code, CODE_SIZE) < 0 || fclose(map))
		err(1, "%s", path);
	if (printf("%d\n", getpid()) < 0 || fflush(stdout))
		err(1, "stdout");

	((void (*)(void))code)();
	return 0;
}
