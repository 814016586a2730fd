#include "host/program.h"

#include "config.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_program(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && access(path, X_OK) == 0;
}

bool host_find_program(const char *name, char path[PATH_MAX]) {
#if HAVE_PROC_SELF
    if (realpath("/proc/self/exe", path)) return true;
#endif
    if (strchr(name, '/')) return realpath(name, path);
    /* As the shell found it. An empty entry of PATH is the current folder. */
    const char *folders = getenv("PATH");
    while (folders) {
        const int length = (int)strcspn(folders, ":");
        char candidate[PATH_MAX];
        snprintf(candidate, sizeof candidate, "%.*s%s%s", length, folders, length ? "/" : "", name);
        if (is_program(candidate)) return realpath(candidate, path);
        folders = strchr(folders, ':');
        if (folders) folders++;
    }
    return false;
}
