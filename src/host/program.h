#ifndef LECTERN_HOST_PROGRAM_H
#define LECTERN_HOST_PROGRAM_H

#include <limits.h>

/* A bundle's launcher leaves its own path in this variable, for the program that it starts. */
#define HOST_LAUNCHER_VARIABLE "LECTERN_LAUNCHER"

/* Finds the real path of the running program. `name` is its argv[0]. */
bool host_find_program(const char *name, char path[PATH_MAX]);

#endif
