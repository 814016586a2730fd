/* Teachers as Lua objects. */
#ifndef LECTERN_BIND_TEACHER_H
#define LECTERN_BIND_TEACHER_H

#include "bind/rng.h"
#include "core/probe.h"
#include "core/teacher.h"

typedef struct {
    lectern_teacher teacher;
    lectern_key key;
    uint64_t samples; /* taken so far */
    bind_cell cell;
} bind_teacher;

extern const bind_class BIND_TEACHER;

/* Makes the network or the teacher at `index` a subject's teacher. */
void bind_set_teacher(lua_State *L, int index, const char *what, lectern_subject *subject);

#endif
