/* An activation is a long chain of dependent instructions, so a loop takes several vectors at once
 * and the compiler weaves their chains. gcc does that only for the code that follows this. */
#ifndef LECTERN_KERNEL_WEAVE_H
#define LECTERN_KERNEL_WEAVE_H

#ifndef __clang__
#pragma GCC optimize("schedule-insns", "sched-pressure", "fp-contract=off", "no-math-errno")
#endif

#include "kernel/vector.h"

enum { WOVEN = 4 };

#endif
