#include "bind/os/platform.h"

#include "config.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#if HAVE_STDIO_EXT_H
#include <stdio_ext.h>
#endif
#if HAVE_SYS_PRCTL_H
#include <sys/prctl.h>
#endif

#if HAVE_PROC_SELF
const char BIND_DESCRIPTOR_FOLDER[] = "/proc/self/fd";
#else
const char BIND_DESCRIPTOR_FOLDER[] = "/dev/fd";
#endif

void bind_descriptor_path(int descriptor, char path[PATH_MAX]) {
#ifdef F_GETPATH /* on macOS, to open /dev/fd/N is only to copy the descriptor */
    if (fcntl(descriptor, F_GETPATH, path) == 0) return;
#endif
    snprintf(path, PATH_MAX, "%s/%d", BIND_DESCRIPTOR_FOLDER, descriptor);
}

bool bind_is_appending(FILE *stream) {
#if HAVE_STDIO_EXT_H
    if (!__fwritable(stream)) return false; /* most often, and without a system call */
#endif
    return fcntl(fileno(stream), F_GETFL) & O_APPEND;
}

long bind_cores(void) {
#if HAVE_SCHED_GETAFFINITY
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
    return sysconf(_SC_NPROCESSORS_ONLN);
}

#if HAVE_SYS_PRCTL_H

void bind_die_with(pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);
}

#else

static pid_t watched_parent;

/* An orphan is given another parent. This thread takes no locks, so a fork stays safe. */
static void *watch_parent(void *) {
    while (getppid() == watched_parent)
        nanosleep(&(struct timespec){.tv_nsec = 100000000}, nullptr);
    _exit(1);
}

void bind_die_with(pid_t parent) {
    sigset_t all, before;
    pthread_t watcher;
    watched_parent = parent;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before); /* signals stay with the main thread */
    if (pthread_create(&watcher, nullptr, watch_parent, nullptr) != 0) _exit(1);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

#endif

void bind_pass_to_forks(void *memory, size_t bytes, bool needed) {
#if HAVE_DECL_MADV_DONTFORK
    madvise(memory, bytes, needed ? MADV_DOFORK : MADV_DONTFORK);
#else
    (void)memory, (void)bytes, (void)needed;
#endif
}
