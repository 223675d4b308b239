// SPDX-License-Identifier: GPL-2.0-only
#include "capture/event/ring.h"

#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/log.h"
#include "format/count.h"
#include "format/record.h"

#define SMALLEST_RING (16 * KiB)

static struct ring *ring_of(const struct rings *rings, const struct event_fd *event)
{
	array__for_each(ring, &rings->all) {
		if (ring->cpu == event->cpu && (ring->cpu != ANY_CPU || ring->tid == event->tid))
			return ring;
	}
	return NULL;
}

static void unmap_all(struct rings *rings)
{
	array__for_each(ring, &rings->all)
		munmap(ring->control, getpagesize() + rings->size);
	array__deinit(&rings->all);
}

static int map_all(struct rings *rings, const struct event_fds *owners)
{
	array__for_each(event, &owners->all) {
		/* The kernel overwrites a ring whose reader cannot say how far it has read. */
		int protection = event->is_backward ? PROT_READ : PROT_READ | PROT_WRITE;
		u8 *memory;

		if (ring_of(rings, event))
			continue;
		if (array__reserve(&rings->all, 1))
			return -ENOMEM;

		memory = mmap(NULL, getpagesize() + rings->size, protection, MAP_SHARED, event->fd,
			      0);
		if (memory == MAP_FAILED)
			return last_error();
		rings->all.items[rings->all.nr++] = (struct ring){
			.control = (void *)memory,
			.data = memory + getpagesize(),
			.fd = event->fd,
			.cpu = event->cpu,
			.tid = event->tid,
		};
	}
	return 0;
}

static int cannot_wait(void)
{
	return pr_fail(last_error(), "cannot wait for events: %m; raise 'ulimit -n', or use -a");
}

/*
 * Polls every event that writes to a ring. The kernel wakes only events whose thread is alive, and
 * any of them may be the last.
 */
static int watch_all(struct rings *rings, const struct event_fds *owners)
{
	array__for_each(event, &owners->all) {
		struct epoll_event wanted = { .events = EPOLLIN, .data.fd = event->fd };

		if (epoll_ctl(rings->epoll, EPOLL_CTL_ADD, event->fd, &wanted))
			return cannot_wait();
		rings->nr_alive++;
	}
	return 0;
}

int rings__map(struct rings *rings, const struct event_fds *owners, size_t size, bool insist)
{
	int err;

	*rings = (struct rings){ .size = size, .scratch = malloc(UINT16_MAX) };
	if (!rings->scratch)
		return -ENOMEM;
	rings->epoll = epoll_create1(EPOLL_CLOEXEC);
	if (rings->epoll < 0)
		return cannot_wait();

	while ((err = map_all(rings, owners)) == -EPERM && !insist &&
	       rings->size > max(SMALLEST_RING, (size_t)getpagesize())) {
		unmap_all(rings);
		rings->size /= 2;
	}
	if (err)
		return pr_fail(err, "cannot map %zu KiB for each %s: %s; %s", rings->size / 1024,
			       owners->all.items[0].cpu == ANY_CPU ? "thread" : "CPU",
			       strerror(-err),
			       err == -EPERM ? "lower -m, or raise kernel.perf_event_mlock_kb" :
					       "lower -m");
	return rings__share(rings, owners) ?: watch_all(rings, owners);
}

void rings__unmap(struct rings *rings)
{
	unmap_all(rings);
	if (rings->scratch)
		close_fd(&rings->epoll);
	free(take_pointer(rings->scratch));
}

int rings__share(struct rings *rings, const struct event_fds *fds)
{
	array__for_each(event, &fds->all) {
		const struct ring *ring = ring_of(rings, event);

		/* The thread ended before it could get a ring. */
		if (!ring && event->cpu == ANY_CPU)
			continue;
		if (!ring)
			return pr_fail(-ENODEV, "CPU %u has just come or gone; try again",
				       event->cpu);
		if (ring->fd == event->fd)
			continue;
		if (ioctl(event->fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
			return pr_fail(last_error(),
				       "the events cannot share a buffer: %m; record fewer");
	}
	return 0;
}

void rings__acknowledge(struct rings *rings)
{
	struct epoll_event ready[64];
	int nr = epoll_wait(rings->epoll, ready, ARRAY_SIZE(ready), 0);

	/* An event whose thread has ended stays ready for ever. */
	for (int i = 0; i < nr; i++) {
		if (ready[i].events & (EPOLLHUP | EPOLLERR) &&
		    !epoll_ctl(rings->epoll, EPOLL_CTL_DEL, ready[i].data.fd, NULL))
			rings->nr_alive--;
	}
}

void rings__mark(struct rings *rings)
{
	array__for_each(ring, &rings->all) {
		ring->mark = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
		if (ring->mark - ring->control->data_tail + UINT16_MAX > rings->size)
			rings->may_have_filled = true;
	}
}

static int drain(const struct rings *rings, struct ring *ring, ring_record_fn fn, void *ctx)
{
	u64 tail = ring->control->data_tail;
	int err = 0;

	while (!err && tail != ring->mark) {
		size_t offset = tail & (rings->size - 1), before_end = rings->size - offset;
		const struct perf_event_header *record = (const void *)(ring->data + offset);
		size_t size = record->size;

		if (unlikely(size < sizeof(*record) || size > ring->mark - tail))
			return pr_fail(-EIO, "the kernel wrote a record of impossible size");
		if (unlikely(size > before_end)) {
			memcpy(rings->scratch, record, before_end);
			memcpy(rings->scratch + before_end, ring->data, size - before_end);
			record = (const void *)rings->scratch;
		}
		err = fn(ctx, record);

		/*
		 * Give the space back at once, since handling the next record may block on the
		 * disk.
		 */
		tail += size;
		__atomic_store_n(&ring->control->data_tail, tail, __ATOMIC_RELEASE);
	}
	return err;
}

int rings__drain(struct rings *rings, ring_record_fn fn, void *ctx)
{
	int err = 0;

	array__for_each(ring, &rings->all)
		err = err ?: drain(rings, ring, fn, ctx);
	return err;
}

/* The newest record is at the head, which counts down. @size bytes from there go to @copy. */
static int copy_backward(const struct rings *rings, struct ring *ring, u8 *copy, size_t *size)
{
	size_t offset, before_end;
	u64 head;

	if (ioctl(ring->fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 1))
		return last_error();

	head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
	offset = head & (rings->size - 1);
	*size = min((unsigned long)(ring->mark - head), rings->size);
	before_end = min(*size, rings->size - offset);
	memcpy(copy, ring->data + offset, before_end);
	memcpy(copy + before_end, ring->data, *size - before_end);
	ring->mark = head;

	/* A record that was begun before the pause may have overwritten the oldest ones since. */
	head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
	*size = min(*size, rings->size - min((unsigned long)(ring->mark - head), rings->size));
	return ioctl(ring->fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 0) ? last_error() : 0;
}

/* The last of the records may be cut off, and is then left out. */
static void add_reversed(const u8 *records, size_t size, struct buf *out)
{
	size_t whole = 0, len;
	char *to;

	while (size - whole >= RECORD_HEADER_SIZE &&
	       (len = record__header(records + whole, false).size) >= RECORD_HEADER_SIZE &&
	       len <= size - whole)
		whole += len;

	to = whole ? buf__extend(out, whole) : NULL;
	for (size_t at = 0; to && at < whole; at += len) {
		len = record__header(records + at, false).size;
		memcpy(to + whole - at - len, records + at, len);
	}
}

int rings__snapshot(struct rings *rings, struct buf *records, ring_record_fn wrapped, void *ctx)
{
	u8 *copy __autofree = malloc(rings->size);

	if (!copy)
		return -ENOMEM;
	array__for_each(ring, &rings->all) {
		size_t size = 0, first = records->len;
		u64 last_mark = ring->mark;
		int err = copy_backward(rings, ring, copy, &size);

		if (err)
			return pr_fail(err, "cannot pause a buffer: %s; leave out --overwrite",
				       strerror(-err));
		add_reversed(copy, size, records);
		if (records->len > first && records->len - first < last_mark - ring->mark)
			err = wrapped(ctx, (const void *)(records->data + first));
		if (err)
			return err;
	}
	return records->err;
}
