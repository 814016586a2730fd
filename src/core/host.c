#include "core/host.h"

#include "config.h"
#include "kernel/kernel.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4 << 10, MANY_PAGES = 64 << 10, HUGE_PAGE = 2 << 20 }; /* bytes */

static char *aligned(char *memory, size_t alignment) {
    return memory + (alignment - (uintptr_t)memory % alignment) % alignment;
}

void lectern_fault_in(void *memory, size_t bytes) {
#if HAVE_DECL_MADV_POPULATE_WRITE
    char *first = aligned(memory, PAGE);
    madvise(first, bytes - (size_t)(first - (char *)memory), MADV_POPULATE_WRITE);
#else
    (void)memory, (void)bytes;
#endif
}

void *lectern_allocate(lectern_host *host, size_t count, size_t size) {
    if (size && count > SIZE_MAX / 2 / size) lectern_fail(host, "not enough memory");
    const size_t bytes = count * size + LECTERN_VECTOR_BYTES;
    /* Each cell of a sweep is a new process and faults its memory in afresh, which in huge pages
     * takes a tenth of the time. */
    const size_t alignment = bytes < HUGE_PAGE / 2 ? LECTERN_VECTOR_BYTES : HUGE_PAGE;
    const size_t span = lectern_round_up(bytes, alignment);
    char *memory = aligned(host->allocate(host, span + alignment), alignment);
#if HAVE_DECL_MADV_HUGEPAGE
    if (alignment == HUGE_PAGE) madvise(memory, span, MADV_HUGEPAGE);
#endif
    if (alignment < HUGE_PAGE && bytes > MANY_PAGES) lectern_fault_in(memory, bytes);
    for (size_t done = 0; done < bytes; done += HUGE_PAGE) {
        if (done) host->poll(host);
        memset(memory + done, 0, lectern_min(bytes - done, HUGE_PAGE));
    }
    return memory;
}

void *lectern_workspace(lectern_host *host, size_t bytes) {
    return aligned(host->workspace(host, bytes + LECTERN_VECTOR_BYTES), LECTERN_VECTOR_BYTES);
}

void lectern_fail_because(lectern_host *host, lectern_cause cause, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-security.VAList): the analyzer misses C23's va_start */
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    host->fail(host, cause, message);
    unreachable();
}

void lectern_release(lectern_guard *guard) {
    if (guard->resource) guard->release(guard->resource);
    guard->resource = nullptr;
}
