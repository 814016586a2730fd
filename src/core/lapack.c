#include "core/lapack.h"

#include "config.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A threaded BLAS reads these as it loads, and may start its threads at once. */
static const char *const THREAD_COUNTS[] = {"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"};
enum { VARIABLES = sizeof THREAD_COUNTS / sizeof *THREAD_COUNTS };

/* Leaves the environment as it was, for the programs that a script starts. */
static void *open_without_threads(void) {
    char *before[VARIABLES];
    for (size_t v = 0; v < VARIABLES; v++) {
        const char *value = getenv(THREAD_COUNTS[v]);
        before[v] = value ? strdup(value) : nullptr;
        setenv(THREAD_COUNTS[v], "1", 1);
    }
    void *library = dlopen(LAPACKE_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    for (size_t v = 0; v < VARIABLES; v++) {
        if (before[v])
            setenv(THREAD_COUNTS[v], before[v], 1);
        else
            unsetenv(THREAD_COUNTS[v]);
        free(before[v]);
    }
    return library;
}

[[noreturn]] static void fail_to_load(lectern_host *host) {
    lectern_fail(host,
                 "this needs LAPACK, from the packages liblapacke and libopenblas0-serial: %s",
                 dlerror());
}

/* ISO C has no cast from dlsym's result to a function, so this copies it. */
static void find(lectern_host *host, void *library, const char *name, void *function) {
    void *address = dlsym(library, name);
    if (!address) fail_to_load(host);
    memcpy(function, &address, sizeof address);
}

static const lectern_lapack *loaded;

bool lectern_lapack_is_loaded(void) {
    return loaded != nullptr;
}

const lectern_lapack *lectern_lapack_load(lectern_host *host) {
    static lectern_lapack routines;
    if (loaded) return loaded;
    void *library = open_without_threads();
    if (!library) fail_to_load(host);
#define FIND(name) find(host, library, "LAPACKE_" #name "_work", (void *)&routines.name);
    LECTERN_EACH_LAPACK_ROUTINE(FIND)
    loaded = &routines;
    return loaded;
}

void lectern_lapack_verify(lectern_host *host, const double *residuals, size_t count, double size) {
    for (size_t i = 0; i < count; i++)
        if (fabs(residuals[i]) > 1e-9 * size + 1e-200)
            lectern_fail(host,
                         "this system's LAPACK gave a wrong answer; install another, or if it "
                         "is OpenBLAS set OPENBLAS_CORETYPE to an older processor");
}
