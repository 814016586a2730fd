/* Work on all cores. The threads start when they are first needed, and sleep between uses without
 * holding any lock, so a fork is safe; the child starts its own. */
#ifndef LECTERN_CORE_THREADS_H
#define LECTERN_CORE_THREADS_H

#include <stddef.h>

enum { LECTERN_MAX_THREADS = 64 };

/* The most threads that may work at once, with the caller's. It starts at 1. */
size_t lectern_thread_limit(void);
void lectern_limit_threads(size_t count);

/* Calls `task` once for each number below `count`, in any order and on up to `threads` threads, and
 * returns when all are done. A task must not call the host. */
void lectern_in_parallel(size_t threads, size_t count, void (*task)(void *context, size_t number),
                         void *context);

#endif
