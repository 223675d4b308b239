/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Running as "perf bpf". perf does not exec an external command: it forks one and waits. So users,
 * shells and sudo know only perf's pid, and take perf's end for ours. These calls make the pair
 * behave as one process. They do nothing when perf is not our parent.
 */
#ifndef PERF_BPF_CMD_COMMON_UNDER_PERF_H
#define PERF_BPF_CMD_COMMON_UNDER_PERF_H

/* Call it first in main(), while there is one thread. @args are ours, without the program's name. */
void under_perf__start(char *const *args);

/* Call it last. Returns the status to exit with, in place of @status. */
int under_perf__finish(int status);

#endif
