/* What the programs that Lectern is timed against share. */
#ifndef LECTERN_BENCH_TIMING_H
#define LECTERN_BENCH_TIMING_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline void *checked(void *memory) {
    if (!memory) exit(EXIT_FAILURE);
    return memory;
}

static inline int size_from(const char *word) {
    const long size = strtol(word, nullptr, 10);
    if (size < 1 || size > 1024) exit(EXIT_FAILURE);
    return (int)size;
}

static inline double seconds_for(void (*job)(long), long count) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    job(count);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
}

/* Prints the nanoseconds for one round of a job: the best of seven batches of at least 10 ms. */
static inline int report(void (*job)(long)) {
    long count = 16;
    while (seconds_for(job, count) < 0.01) count *= 2;
    double best = seconds_for(job, count);
    for (int batch = 1; batch < 7; batch++) {
        const double seconds = seconds_for(job, count);
        if (seconds < best) best = seconds;
    }
    return printf("%.2f\n", 1e9 * best / (double)count) < 0;
}

#endif
