/* Teachers as Lua objects. */
#ifndef LECTERN_BIND_TEACHER_H
#define LECTERN_BIND_TEACHER_H

#include "bind/rng.h"
#include "core/teacher.h"

typedef struct {
    lectern_teacher teacher;
    lectern_key key;
    uint64_t samples; /* taken so far */
    bind_cell cell;
} bind_teacher;

extern const bind_class BIND_TEACHER;

#endif
