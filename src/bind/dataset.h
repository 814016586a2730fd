/* Datasets as Lua objects. */
#ifndef LECTERN_BIND_DATASET_H
#define LECTERN_BIND_DATASET_H

#include "bind/object.h"
#include "core/dataset.h"

/* The object is a pointer to a lectern_dataset. */
extern const bind_class BIND_DATASET;

/* Pushes an object to which the caller must at once give a dataset, made with `host`. */
const lectern_dataset **bind_push_dataset(bind_host *host);

/* The dataset at `index`, in the precision of `kernel` unless that is NULL. The object keeps the
 * converted copy. */
const lectern_dataset *bind_dataset(lua_State *L, int index, const char *what,
                                    const lectern_kernel *kernel);

/* Reads a list of `rows` lists of `columns` finite numbers. */
void bind_rows(lua_State *L, int index, const char *what, const lectern_kernel *kernel, void *reals,
               size_t rows, size_t columns);

#endif
