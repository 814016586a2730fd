/* Checks of arguments and options. Each returns the value or raises an error at the user's line.
 * `what` names the value in that message, as in "network: layers". */
#ifndef LECTERN_BIND_CHECK_H
#define LECTERN_BIND_CHECK_H

#include "core/real.h"

#include <lauxlib.h>

/* The greatest count that a float holds exactly. */
#define BIND_MOST_COUNT ((lua_Integer)1 << 53)

/* Whether a chunk of this name is one of the library's Lua files. */
bool bind_is_library(lua_State *L, const char *source);

/* Takes the formats of lua_pushfstring. */
_Noreturn void bind_fail(lua_State *L, const char *format, ...);

/* "WHAT must be EXPECTED, not <the value at index>" */
_Noreturn void bind_expected(lua_State *L, int index, const char *what, const char *expected);

/* The table at `index` may have no keys but `names`, which ends with NULL. */
void bind_options(lua_State *L, int index, const char *who, const char *const *names);

/* Pushes an option, nil or not, and returns whether it was given. */
bool bind_option(lua_State *L, int options, const char *name);

typedef enum { BIND_ANY, BIND_NOT_NEGATIVE, BIND_POSITIVE, BIND_FRACTION } bind_range;

double bind_number(lua_State *L, int index, const char *what, bind_range range);
lua_Integer bind_count(lua_State *L, int index, const char *what, lua_Integer least,
                       lua_Integer most);
bool bind_boolean(lua_State *L, int index, const char *what);
const char *bind_string(lua_State *L, int index, const char *what);

/* The position of a string among `names`, which ends with NULL. */
int bind_choice(lua_State *L, int index, const char *what, const char *const *names);

/* The length of a table that has at least one element. */
size_t bind_list(lua_State *L, int index, const char *what, const char *expected);

/* Reads a list of exactly `count` finite numbers. A `row` other than 0 is added to `what`. */
void bind_reals(lua_State *L, int index, const char *what, size_t row, const lectern_kernel *kernel,
                void *reals, size_t count);
void bind_push_reals(lua_State *L, const lectern_kernel *kernel, const void *reals, size_t count);

#endif
