/* What Linux does in a way of its own. configure looks for each call, and without it these
 * functions take a way that POSIX or macOS offers. */
#ifndef LECTERN_BIND_OS_PLATFORM_H
#define LECTERN_BIND_OS_PLATFORM_H

#include <limits.h>
#include <stdio.h>
#include <sys/types.h>

/* The folder that lists this process's open descriptors. */
extern const char BIND_DESCRIPTOR_FOLDER[];

/* A path by which a descriptor's file can be opened anew, with a position of its own. */
void bind_descriptor_path(int descriptor, char path[PATH_MAX]);

/* Whether a stream was opened in the mode "a" or "a+". */
bool bind_is_appending(FILE *stream);

/* The cores that this process may run on. */
long bind_cores(void);

/* For a new fork, which will then not outlive its parent. */
void bind_die_with(pid_t parent);

/* Says whether later forks need a mapping. It only makes forks cheaper. */
void bind_pass_to_forks(void *memory, size_t bytes, bool needed);

#endif
