/* The part of an object's state that lies in C's memory.
 *
 * A class lists those fields once. Reading them, setting them and taking snapshots all go by that
 * list. lua/lectern/base/state.lua adds the settings, and does the rest. */
#ifndef LECTERN_BIND_STATE_H
#define LECTERN_BIND_STATE_H

#include "bind/object.h"
#include "core/network.h"

typedef struct {
    const char *name;
    enum {
        BIND_COUNT, /* a uint64_t */
        BIND_SIZE,  /* a double from 0 up, or NaN, which is left out */
        BIND_KEY,   /* a lectern_key, as a list of four words */
        BIND_CELL,  /* a bind_cell, as the current cell's key if it is that, or else left out */
        BIND_PARAMETERS, /* a block laid out as the network's, as a list of {weights, biases} */
        BIND_NUMBERS,    /* a lectern_array of doubles, as a vector */
        BIND_KEPT,       /* what the object keeps under this name; it can only be read */
    } type;
    void *address;
    lectern_network *network;
} bind_field;

typedef struct bind_state {
    size_t count;
    bind_field fields[8];
} bind_state;

static inline void bind_add_field(bind_state *state, bind_field field) {
    state->fields[state->count++] = field;
}

#endif
