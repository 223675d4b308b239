// SPDX-License-Identifier: GPL-2.0-only
#include "base/workers.h"

#include "base/turns.h"

/* One thread reads the file, and it cannot feed more than this. */
#define MAX_DEFAULT_WORKERS 8

struct workers {
	pthread_mutex_t lock;
	pthread_cond_t has_work;
	pthread_cond_t all_done;
	pthread_t threads[MAX_WORKERS];
	unsigned int nr;
	unsigned int nr_started;
	bool closing;

	task_fn fn;
	void *ctx;
	size_t next_task;
	size_t nr_tasks;
	atomic_size_t nr_running;
	atomic_uint nr_runs;
	int err;
};

/* Called and returns with the lock held. */
static void run_tasks(struct workers *pool, unsigned int worker)
{
	while (pool->next_task < pool->nr_tasks && !pool->err) {
		size_t task = pool->next_task++;
		int err;

		pool->nr_running++;
		pthread_mutex_unlock(&pool->lock);
		err = pool->fn(pool->ctx, task, worker);
		pthread_mutex_lock(&pool->lock);
		pool->err = pool->err ?: err;
		if (!--pool->nr_running)
			pthread_cond_signal(&pool->all_done);
	}
}

static void *worker_thread(void *arg)
{
	struct workers *pool = arg;
	unsigned int worker;

	pthread_mutex_lock(&pool->lock);
	worker = ++pool->nr_started;
	while (!pool->closing) {
		unsigned int run = pool->nr_runs;

		run_tasks(pool, worker);
		wait_until(pool->nr_runs != run, &pool->has_work, &pool->lock);
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

static unsigned int default_count(void)
{
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		return MAX_DEFAULT_WORKERS;
	return min(CPU_COUNT(&allowed), MAX_DEFAULT_WORKERS);
}

struct workers *workers__new(unsigned int wanted)
{
	struct workers *pool = calloc(1, sizeof(*pool));

	if (!pool)
		return NULL;
	pthread_mutex_init(&pool->lock, NULL);
	pthread_cond_init(&pool->has_work, NULL);
	pthread_cond_init(&pool->all_done, NULL);

	wanted = wanted ? min(wanted, MAX_WORKERS) : default_count();
	for (pool->nr = 1; pool->nr < wanted; pool->nr++) {
		if (pthread_create(&pool->threads[pool->nr], NULL, worker_thread, pool))
			break;
	}
	return pool;
}

void workers__delete(struct workers *pool)
{
	if (!pool)
		return;

	pthread_mutex_lock(&pool->lock);
	pool->closing = true;
	pool->nr_runs++;
	pthread_cond_broadcast(&pool->has_work);
	pthread_mutex_unlock(&pool->lock);

	for (unsigned int i = 1; i < pool->nr; i++)
		pthread_join(pool->threads[i], NULL);
	free(pool);
}

int workers__run(struct workers *pool, size_t nr_tasks, task_fn fn, void *ctx)
{
	int err;

	pthread_mutex_lock(&pool->lock);
	pool->fn = fn;
	pool->ctx = ctx;
	pool->next_task = 0;
	pool->nr_tasks = nr_tasks;
	pool->err = 0;
	if (nr_tasks > 1) {
		pool->nr_runs++;
		pthread_cond_broadcast(&pool->has_work);
	}

	run_tasks(pool, 0);
	wait_until(!pool->nr_running, &pool->all_done, &pool->lock);
	pool->nr_tasks = 0;
	err = pool->err;
	pthread_mutex_unlock(&pool->lock);
	return err;
}

struct ordered_run {
	task_fn visit, commit;
	void *ctx;
	struct turns turns;
};

static int visit_and_commit(void *ctx, size_t task, unsigned int worker)
{
	struct ordered_run *run = ctx;
	int err = run->visit(run->ctx, task, worker);

	if (turns__wait(&run->turns, task) && !err)
		err = run->commit(run->ctx, task, worker);
	return turns__end(&run->turns, err);
}

int workers__run_in_order(struct workers *pool, size_t nr_tasks, task_fn visit, task_fn commit,
			  void *ctx)
{
	struct ordered_run run = { visit, commit, ctx, TURNS_INITIALIZER };

	return workers__run(pool, nr_tasks, visit_and_commit, &run);
}
