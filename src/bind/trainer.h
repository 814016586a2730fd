/* Trainers as Lua objects. */
#ifndef LECTERN_BIND_TRAINER_H
#define LECTERN_BIND_TRAINER_H

#include "bind/rng.h"
#include "core/trainer.h"

typedef struct {
    lectern_trainer trainer;
    const lectern_source_kind *order; /* as it was given, also for a stream */
    bind_cell cell;
    bool is_in_schedule; /* while a schedule that is a function runs */
} bind_trainer;

extern const bind_class BIND_TRAINER;

/* The object's trainer, ready to draw examples in this process. */
lectern_trainer *bind_ready_trainer(lua_State *L, bind_trainer *object);

/* Pushes the epoch after so many updates, as an integer if it is whole. */
void bind_push_epoch(lua_State *L, const lectern_trainer *trainer, uint64_t updates);

/* These are in trainer_options.c. Those that read an option leave things on the stack. */
void bind_read_optimizer(lua_State *L, int options, lectern_trainer *trainer);
uint64_t bind_read_batch(lua_State *L, int options, const lectern_optimizer *optimizer);
const double *bind_read_dropout(bind_host *host, int options, const lectern_network *net);

/* Takes the value on top of the stack. The host's owner is the trainer's object. */
void bind_set_schedule(bind_host *host, lectern_trainer *trainer, const char *what);

/* Each pushes a value that its option would take. */
void bind_push_optimizer(lua_State *L, const lectern_trainer *trainer);
void bind_push_schedule(lua_State *L, int object, const lectern_rate_schedule *schedule);

#endif
