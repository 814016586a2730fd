/* What the core asks of the program around it.
 *
 * The core frees nothing and returns no error codes. The host owns all memory, and a failure or an
 * interruption leaves the core by a long jump. The core keeps its objects whole at every call
 * to the host, so they stay usable afterwards. */
#ifndef LECTERN_CORE_HOST_H
#define LECTERN_CORE_HOST_H

#include <stddef.h>

/* A resource of another library, which the host releases if the core does not get to it. By then
 * the host's own memory may be gone, so the resource must not lie in that. */
typedef struct {
    void (*release)(void *resource);
    void *resource;
} lectern_guard;

/* Failures that have a remedy. The host words the remedy, in the terms that its users know. */
typedef enum {
    LECTERN_NO_CAUSE,
    LECTERN_NO_FORMULA, /* no exact error is known for these networks */
    LECTERN_HAS_BIASES, /* or not for networks with biases */
    LECTERN_LACKS_BIASES,
    LECTERN_LARGE_HESSIAN,
    LECTERN_RAGGED_ROW,
    LECTERN_SIGN_OUTPUT,
    LECTERN_NO_PROBABILITY_OUTPUT,
    LECTERN_NO_BIPOLAR_OUTPUT,
    LECTERN_NOT_ONE_HOT, /* this and the next three are about targets */
    LECTERN_NOT_PROBABILITIES,
    LECTERN_NOT_SIGNS,
    LECTERN_ZEROS_AND_ONES,
    LECTERN_NOISY_TEACHER,
    LECTERN_NO_CLASSES,       /* among a teacher's outputs */
    LECTERN_UNSCALED_TARGETS, /* this and the rest are reasons why rho is undefined */
    LECTERN_NO_CORRELATION,
    LECTERN_WRONG_LAYERS,
    LECTERN_MEAN_NOT_POSITIVE,
    LECTERN_NOT_FINITE,
} lectern_cause;

typedef struct lectern_host lectern_host;
struct lectern_host {
    /* Memory of any content and alignment, which lasts as long as what the call makes. */
    void *(*allocate)(lectern_host *host, size_t bytes);
    /* An empty guard, which lasts as long. */
    lectern_guard *(*guard)(lectern_host *host);
    /* Memory of any content and alignment, which lasts only until the next call to the host. */
    void *(*workspace)(lectern_host *host, size_t bytes);
    /* Does not return. */
    void (*fail)(lectern_host *host, lectern_cause cause, const char *message);
    /* Called every few milliseconds of a long job; does not return if the job should stop. */
    void (*poll)(lectern_host *host);
};

/* Asks the system for the pages of memory that is about to be written, which is quicker than a
 * fault for each. It must be longer than a page. */
void lectern_fault_in(void *memory, size_t bytes);

/* Zeroed and aligned memory, with a vector's worth to spare at the end. */
[[gnu::returns_nonnull]] void *lectern_allocate(lectern_host *host, size_t count, size_t size);

/* The host's workspace, aligned. All networks share it, so that each need not have its own. */
void *lectern_workspace(lectern_host *host, size_t bytes);

[[gnu::format(printf, 3, 4)]] [[noreturn]] void
lectern_fail_because(lectern_host *host, lectern_cause cause, const char *format, ...);
#define lectern_fail(host, ...) lectern_fail_because(host, LECTERN_NO_CAUSE, __VA_ARGS__)

/* Releases the guarded resource now, if there is one. */
void lectern_release(lectern_guard *guard);

/* Polls once in many rounds of a loop whose rounds are short. */
static inline void lectern_poll_at(lectern_host *host, size_t round) {
    if (round % 16384 == 16383) host->poll(host);
}

static inline size_t lectern_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t lectern_max(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t lectern_round_up(size_t count, size_t multiple) {
    return (count + multiple - 1) / multiple * multiple;
}

#endif
