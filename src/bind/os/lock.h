/* Numbered locks in a file that exists only while one of them is held. The system frees them when
 * their process dies. They cannot lie in a store's own file, as POSIX drops all of a process's
 * locks on a file whenever SQLite unlocks it. */
#ifndef LECTERN_BIND_OS_LOCK_H
#define LECTERN_BIND_OS_LOCK_H

#include <limits.h>

typedef struct {
    int descriptor; /* -1 while the file is not open */
    char path[PATH_MAX];
} bind_lock_file;

/* False if another process holds that lock. Where the file system has no locks, it is true. */
bool bind_try_lock(bind_lock_file *file, int number);

/* Frees this process's locks, and removes the file unless another process holds one. */
void bind_unlock_all(bind_lock_file *file);

#endif
