/* Seeds, the root stream, and what becomes of a stream inside a sweep's cell. */
#ifndef LECTERN_BIND_RNG_H
#define LECTERN_BIND_RNG_H

#include "bind/object.h"
#include "core/rng.h"

/* The key for a new object from the seed at `index`: an integer, an rng or nil. Objects with
 * different purposes get unrelated keys from one seed. */
lectern_key bind_seed(lua_State *L, int index, const char *what, const char *purpose);

/* A stream notes the cell in which it was last used. */
typedef unsigned bind_cell;
enum { BIND_NO_CELL }; /* above any sweep */
bind_cell bind_current_cell(lua_State *L);

/* What tells the current cell from all others, also in another launch. */
const lectern_key *bind_cell_key(lua_State *L);

/* If this is the stream's first use in the current cell, mixes the cell's key into `key` and
 * returns true. */
bool bind_claim(lua_State *L, bind_cell *cell, lectern_key *key);

#endif
