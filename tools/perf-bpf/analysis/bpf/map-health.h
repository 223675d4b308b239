/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether a map is in trouble, and what to do about it. Every command gets its verdict from here. */
#ifndef PERF_BPF_ANALYSIS_BPF_MAP_HEALTH_H
#define PERF_BPF_ANALYSIS_BPF_MAP_HEALTH_H

#include <math.h>

#include "env/facts.h"

/* The worst first. */
enum map_trouble {
	TROUBLE_FAILING,
	TROUBLE_FULL,
	TROUBLE_EVICTING,
	TROUBLE_UNREAD,
	TROUBLE_NEARLY_FULL,
	TROUBLE_COLLIDING,
	TROUBLE_FILLING,
	TROUBLE_CONTENDED,
	NR_MAP_TROUBLES,
};

/* Over all the time that the map was watched. What is unknown is NAN. */
struct map_health {
	const struct map_facts *map; /* NULL if the recording does not describe it */
	u32 troubles; /* a bit for each; 0 if it is healthy, as far as is known */

	double used, used_part, peak_part; /* the parts are of its capacity */
	double growth, failures, evictions; /* in a second */
	double lock_share; /* of one CPU */
	double unread_seconds; /* the longest stretch */
	bool is_unread; /* that stretch goes on */
	bool has_peaked_lately;
};

/* What samples have shown of a map, in shares of one CPU. Each is NAN if they cannot tell. */
struct map_samples {
	double waiting; /* for its locks */
	double changing; /* in helpers other than look-ups, which is where its locks are taken */
};

#define NO_MAP_SAMPLES ((struct map_samples){ NAN, NAN })

/* @map may be NULL. */
struct map_health map_health__of(const struct facts *facts, const struct map_facts *map,
				 struct map_samples samples);

/* Orders the worse of two first. Healthy maps are equal. */
int map_health__compare(const struct map_health *a, const struct map_health *b);

/* What is wrong, and what to do, each as one line. They add nothing for a healthy map. */
void map_health__print(const struct map_health *health, struct buf *out);
void map_health__print_advice(const struct map_health *health, struct buf *out);

/* One word for a script, such as "evicting". */
const char *map_trouble__name(enum map_trouble trouble);

/* Its capacity and use are in bytes, rather than in entries. */
bool map__is_ring(const struct map_facts *map);

#endif
