#include "core/threads.h"

#include "core/host.h"
#include "kernel/subnormals.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>

/* A thread looks for work so many times before it sleeps, which takes some hundred microseconds. */
enum { SPINS = 10000 };

static size_t limit = 1;

static struct pool {
    pthread_mutex_t mutex;
    pthread_cond_t wakeup;
    pthread_t threads[LECTERN_MAX_THREADS];
    size_t started;
    atomic_size_t sleeping;
    atomic_bool closing;
    /* The present work. A thread first takes one of the seats, and then tasks while any are left.
     * It begins with its own stretch of them, whose data it may have in its cache from the last
     * time. */
    void (*task)(void *context, size_t number);
    void *context;
    lectern_modes modes; /* the caller's */
    size_t count, stretches;
    atomic_size_t seats, finished_threads;
    struct stretch {
        alignas(64) atomic_size_t next;
    } in_stretch[LECTERN_MAX_THREADS];
} pool;

/* The pool belongs to one caller at a time. Any other works alone. */
static atomic_flag in_use = ATOMIC_FLAG_INIT;

size_t lectern_thread_limit(void) {
    return limit;
}

void lectern_limit_threads(size_t count) {
    limit = lectern_min(lectern_max(count, 1), LECTERN_MAX_THREADS);
}

static void relax(void) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#else
    __asm__ volatile("");
#endif
}

static size_t start_of(size_t stretch) {
    return pool.count * stretch / pool.stretches;
}

static void do_tasks(size_t thread) {
    for (size_t s = 0; s < pool.stretches; s++) {
        const size_t stretch = (thread + s) % pool.stretches, end = start_of(stretch + 1);
        for (size_t number; (number = atomic_fetch_add(&pool.in_stretch[stretch].next, 1)) < end;)
            pool.task(pool.context, number);
    }
}

static bool take_seat(void) {
    size_t seats = atomic_load(&pool.seats);
    return seats > 0 && atomic_compare_exchange_strong(&pool.seats, &seats, seats - 1);
}

static void sleep_until_needed(void) {
    pthread_mutex_lock(&pool.mutex);
    atomic_fetch_add(&pool.sleeping, 1);
    if (atomic_load(&pool.seats) == 0 && !atomic_load(&pool.closing))
        pthread_cond_wait(&pool.wakeup, &pool.mutex);
    atomic_fetch_sub(&pool.sleeping, 1);
    pthread_mutex_unlock(&pool.mutex);
}

static void wake_all(void) {
    pthread_mutex_lock(&pool.mutex);
    pthread_cond_broadcast(&pool.wakeup);
    pthread_mutex_unlock(&pool.mutex);
}

/* Takes its own entry of pool.in_stretch. The caller of lectern_in_parallel is thread 0. */
static void *serve(void *place) {
    const size_t thread = (size_t)((struct stretch *)place - pool.in_stretch);
    for (size_t spins = 0; !atomic_load(&pool.closing); spins++) {
        if (take_seat()) {
            lectern_set_modes(pool.modes);
            do_tasks(thread);
            atomic_fetch_add(&pool.finished_threads, 1);
            spins = 0;
        } else if (spins < SPINS) {
            relax();
        } else {
            sleep_until_needed();
            spins = 0;
        }
    }
    return nullptr;
}

static void empty_pool(void) {
    pool = (struct pool){.mutex = PTHREAD_MUTEX_INITIALIZER, .wakeup = PTHREAD_COND_INITIALIZER};
    atomic_flag_clear(&in_use);
}

/* In a fork, where a page that is written to must be copied. */
static void forget_threads(void) {
    if (pool.started > 0) empty_pool();
}

[[gnu::constructor]] static void open_pool(void) {
    empty_pool();
    pthread_atfork(nullptr, nullptr, forget_threads);
}

/* Lua may unload this code. */
[[gnu::destructor]] static void close_pool(void) {
    atomic_store(&pool.closing, true);
    wake_all();
    for (size_t t = 0; t < pool.started; t++) pthread_join(pool.threads[t], nullptr);
}

/* If the system refuses a thread, the others do its share. Signals go to the caller alone. */
static void start_threads(size_t count) {
    sigset_t all, callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    for (; pool.started < count; pool.started++) {
        void *stretch = &pool.in_stretch[pool.started + 1];
        if (pthread_create(&pool.threads[pool.started], nullptr, serve, stretch) != 0) break;
    }
    pthread_sigmask(SIG_SETMASK, &callers, nullptr);
}

void lectern_in_parallel(size_t threads, size_t count, void (*task)(void *context, size_t number),
                         void *context) {
    threads = lectern_min(lectern_min(threads, count), limit);
    if (threads <= 1 || atomic_flag_test_and_set(&in_use)) {
        for (size_t number = 0; number < count; number++) task(context, number);
        return;
    }
    if (pool.started < threads - 1) start_threads(threads - 1);
    pool.task = task;
    pool.context = context;
    pool.modes = lectern_get_modes();
    pool.count = count;
    pool.stretches = threads;
    for (size_t s = 0; s < threads; s++) atomic_store(&pool.in_stretch[s].next, start_of(s));
    atomic_store(&pool.finished_threads, 0);
    atomic_store(&pool.seats, threads - 1);
    if (atomic_load(&pool.sleeping) > 0) wake_all();
    do_tasks(0);
    /* A thread that has not come by now is not waited for. */
    const size_t seated = threads - 1 - atomic_exchange(&pool.seats, 0);
    for (size_t spins = 0; atomic_load(&pool.finished_threads) < seated; spins++) {
        if (spins < SPINS)
            relax();
        else
            sched_yield();
    }
    atomic_flag_clear(&in_use);
}
