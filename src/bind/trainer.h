/* Trainers as Lua objects. */
#ifndef LECTERN_BIND_TRAINER_H
#define LECTERN_BIND_TRAINER_H

#include "bind/rng.h"
#include "core/trainer.h"

typedef struct {
    lectern_trainer trainer;
    const lectern_source_kind *order; /* as it was given, also for a stream */
    bind_cell cell;
} bind_trainer;

extern const bind_class BIND_TRAINER;

/* The object's trainer, ready to draw examples in this process. */
lectern_trainer *bind_ready_trainer(lua_State *L, bind_trainer *object);

/* Pushes the epoch after so many updates, as an integer if it is whole. */
void bind_push_epoch(lua_State *L, const lectern_trainer *trainer, uint64_t updates);

#endif
