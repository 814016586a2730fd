/* What the C tests share: a host, and an honest comparison. */
#ifndef LECTERN_TESTS_SUPPORT_H
#define LECTERN_TESTS_SUPPORT_H

#include "core/host.h"
#include "kernel/kernel.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Its failures fail the test. */
extern lectern_host *const host;

/* Frees all that the host has allocated. It also serves as a teardown. */
int free_everything(void **state);

/* Each kernel that this machine can run, in each precision, and then nullptr. */
const lectern_kernel *kernel_number(size_t index);

/* Unlike cmocka's own, this fails on a NaN and compares doubles. */
#define assert_close(actual, expected, tolerance)                                                  \
    do {                                                                                           \
        const double actual_ = (actual), expected_ = (expected);                                   \
        if (!(fabs(actual_ - expected_) <= (tolerance)))                                           \
            fail_msg("%s is %.17g, not %.17g", #actual, actual_, expected_);                       \
    } while (0)

#endif
