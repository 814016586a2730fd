/* Arrays as Lua objects, and lists of numbers on their way to and from the core. */
#ifndef LECTERN_BIND_ARRAY_H
#define LECTERN_BIND_ARRAY_H

#include "bind/object.h"
#include "core/array.h"

/* The object is a lectern_array, in either precision. Users see only doubles. */
extern const bind_class BIND_ARRAY;

/* Pushes an array that was made with a host without an owner, and is still on the stack. */
void bind_push_array(lua_State *L, const lectern_array *a);

/* Pushes an array whose numbers belong to the value at `owner`. */
void bind_push_view(lua_State *L, const lectern_array *a, int owner);

/* The array at `index`, or one made from a list of numbers or of rows. It has doubles. */
lectern_array bind_doubles(bind_host *host, int index, const char *what);

/* Reads a list or a vector of exactly `count` finite numbers. */
void bind_reals(lua_State *L, int index, const char *what, const lectern_kernel *kernel,
                void *reals, size_t count);

/* The number of rows in a list or an array, and the length of the first. A row of one number needs
 * no braces. */
size_t bind_row_count(lua_State *L, int index, const char *what, const char *expected);
size_t bind_row_width(lua_State *L, int index, const char *what);

/* Fills a matrix with finite numbers from as many rows. */
void bind_rows(lua_State *L, int index, const char *what, const lectern_array *matrix);

/* Each pushes a plain table. */
void bind_push_reals(lua_State *L, const lectern_kernel *kernel, const void *reals, size_t count);
void bind_push_table(lua_State *L, const lectern_array *a);

/* If the value at `index` is an array, replaces it by its table. */
void bind_array_to_table(lua_State *L, int index);

#endif
