/* Datasets as Lua objects. */
#ifndef LECTERN_BIND_DATASET_H
#define LECTERN_BIND_DATASET_H

#include "bind/array.h"
#include "core/dataset.h"

/* The object is a lectern_dataset. It keeps its "inputs" and "targets" as arrays, and its "schema":
 * a table that Lua fills, or nil if the columns have no names of their own. */
extern const bind_class BIND_DATASET;

/* Pushes a dataset whose arrays are as bind_push_array takes them. */
void bind_push_dataset(lua_State *L, const lectern_dataset *data);

/* The dataset at `index`, in the precision of `kernel` unless that is nullptr. The object keeps the
 * converted copy. */
const lectern_dataset *bind_dataset(lua_State *L, int index, const char *what,
                                    const lectern_kernel *kernel);

/* The first `count` in the list at `index`, which name rows from 1 to `rows`, counted from 0. */
uint32_t *bind_row_numbers(bind_host *host, int index, size_t count, size_t rows, const char *what);

#endif
