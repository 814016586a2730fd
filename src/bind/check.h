/* Checks of arguments and options. Each returns the value or raises an error at the user's line.
 * `what` names the value in that message, as in "network: layers". */
#ifndef LECTERN_BIND_CHECK_H
#define LECTERN_BIND_CHECK_H

#include "core/host.h"

#include <lauxlib.h>

/* The greatest count that a float holds exactly. */
static constexpr lua_Integer BIND_MAX_COUNT = (lua_Integer)1 << 53;

/* Whether a chunk of this name is one of the library's Lua files. */
bool bind_is_library(lua_State *L, const char *source);

/* Takes the formats of lua_pushfstring. */
[[noreturn]] void bind_fail(lua_State *L, const char *format, ...);

/* Pushes and returns "a dataset" or "an array". */
const char *bind_push_with_article(lua_State *L, const char *noun);

/* "WHAT must be EXPECTED, not <the value at index>" */
[[noreturn]] void bind_expected(lua_State *L, int index, const char *what, const char *expected);

/* The table at `index` may have no keys but `names`, which ends with nullptr. */
void bind_options(lua_State *L, int index, const char *who, const char *const *names);

/* Pushes an option, nil or not, and returns whether it was given. */
bool bind_option(lua_State *L, int options, const char *name);

typedef enum { BIND_ANY, BIND_NOT_NEGATIVE, BIND_POSITIVE, BIND_FRACTION } bind_range;

double bind_number(lua_State *L, int index, const char *what, bind_range range);
lua_Integer bind_count(lua_State *L, int index, const char *what, lua_Integer min, lua_Integer max);
bool bind_boolean(lua_State *L, int index, const char *what);
const char *bind_string(lua_State *L, int index, const char *what);

/* The position of a string among `names`, which ends with nullptr. */
int bind_choice(lua_State *L, int index, const char *what, const char *const *names);

/* The same among descriptors that have a `name`, the last of them nullptr. */
#define bind_descriptor(L, index, what, table)                                                     \
    bind_choice_apart(L, index, what, &(table)[0].name, sizeof(table)[0])
int bind_choice_apart(lua_State *L, int index, const char *what, const char *const *first_name,
                      size_t bytes_apart);

/* The length of a table that has at least one element and no named field. An array is replaced by
 * its table. */
size_t bind_list(lua_State *L, int index, const char *what, const char *expected);

/* What to tell a user about a cause of failure. */
const char *bind_remedy(lectern_cause cause);

#endif
