// SPDX-License-Identifier: GPL-2.0-only
#include "capture/bpf/sentries.h"

#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>

#include "base/file.h"
#include "base/log.h"

#define STACK_SIZE (256 * KiB)

struct sentry {
	const struct sentries *sentries;
	const struct ring *ring;
	pthread_t thread;
};

static void *stand_guard(void *arg)
{
	const struct sentry *sentry = arg;
	const struct sentries *sentries = sentry->sentries;
	struct pollfd stop_and_ring[] = { { sentries->stop, POLLIN },
					  { sentry->ring->fd, POLLIN } };
	struct pollfd *stop = &stop_and_ring[0], *ring = &stop_and_ring[1];

	pthread_setname_np(pthread_self(), "perf-bpf-sentry");
	while (poll(stop_and_ring, ARRAY_SIZE(stop_and_ring), -1) < 0 || !stop->revents) {
		if (ring->revents && (ring->revents != POLLIN || !sentries->alert(sentries->ctx)))
			ring->fd = -1;
	}
	return NULL;
}

static int post(struct sentry *sentry)
{
	pthread_attr_t attr;
	cpu_set_t cpu;
	int err = pthread_attr_init(&attr);

	if (err)
		return -err;
	CPU_ZERO(&cpu);
	CPU_SET(sentry->ring->cpu, &cpu);

	err = pthread_attr_setaffinity_np(&attr, sizeof(cpu), &cpu);
	err = err ?: pthread_attr_setstacksize(&attr, STACK_SIZE);
	err = err ?: pthread_attr_setinheritsched(&attr, PTHREAD_EXPLICIT_SCHED);
	err = err ?: pthread_attr_setschedpolicy(&attr, SCHED_FIFO);
	err = err ?: pthread_attr_setschedparam(&attr, &(struct sched_param){ 1 });
	err = err ?: pthread_create(&sentry->thread, &attr, stand_guard, sentry);
	pthread_attr_destroy(&attr);
	return -err;
}

void sentries__post(struct sentries *sentries, const struct rings *rings, sentry_fn alert,
		    void *ctx)
{
	*sentries = (struct sentries){ .alert = alert, .ctx = ctx };
	sentries->all = calloc(rings->all.nr, sizeof(*sentries->all));
	if (!sentries->all)
		return;
	sentries->stop = eventfd(0, EFD_CLOEXEC);
	if (sentries->stop < 0 || sched_getaffinity(0, sizeof(sentries->cpus), &sentries->cpus))
		return;

	array__for_each(ring, &rings->all) {
		struct sentry *sentry = &sentries->all[sentries->nr];
		int err;

		if (!CPU_ISSET(ring->cpu, &sentries->cpus))
			continue;
		*sentry = (struct sentry){ .sentries = sentries, .ring = ring };
		err = post(sentry);
		if (err) {
			pr_debug("no real-time thread on CPU %u: %s", ring->cpu, strerror(-err));
			return;
		}
		sentries->nr++;
	}
}

void sentries__dismiss(struct sentries *sentries)
{
	if (!sentries->all)
		return;

	/* A real-time task that never sleeps would keep one from ending on its own CPU. */
	for (size_t i = 0; i < sentries->nr; i++)
		pthread_setaffinity_np(sentries->all[i].thread, sizeof(sentries->cpus),
				       &sentries->cpus);
	eventfd_write(sentries->stop, 1);
	for (size_t i = 0; i < sentries->nr; i++)
		pthread_join(sentries->all[i].thread, NULL);

	close_fd(&sentries->stop);
	free(take_pointer(sentries->all));
}
