/* Trainers as Lua objects. */
#ifndef LECTERN_BIND_TRAINER_H
#define LECTERN_BIND_TRAINER_H

#include "bind/rng.h"
#include "core/trainer.h"

typedef struct {
    lectern_trainer *trainer;
    bind_cell cell;
} bind_trainer;

extern const bind_class BIND_TRAINER;

/* The trainer whose method was called, ready to draw examples. */
lectern_trainer *bind_ready_trainer(lua_State *L);

/* Pushes the epoch, as an integer if it is whole. */
void bind_push_epoch(lua_State *L, const lectern_trainer *trainer);

#endif
