/* Numbers as other programs store them in binary files. */
#ifndef LECTERN_CORE_BINARY_H
#define LECTERN_CORE_BINARY_H

#include "core/array.h"

typedef struct {
    enum { LECTERN_FLOAT, LECTERN_SIGNED, LECTERN_UNSIGNED } kind;
    size_t bytes; /* 1, 2, 4 or 8; a float has at least 2 */
    bool big_endian;
} lectern_binary_type;

/* Fills an array of doubles from as many numbers of this type. Fails on an integer that no double
 * equals. */
void lectern_binary_read(lectern_host *host, const lectern_array *a, lectern_binary_type type,
                         const unsigned char *bytes);

#endif
