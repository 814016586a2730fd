/* A stable sort of mixed values. */
#ifndef LECTERN_CORE_SORT_H
#define LECTERN_CORE_SORT_H

#include "core/host.h"

#include <stdint.h>

/* Keys sort by their kinds first. Strings sort by their bytes, whatever the locale. */
typedef struct {
    enum { LECTERN_BOOLEAN, LECTERN_NUMBER, LECTERN_STRING, LECTERN_UNORDERED } kind;
    uint32_t position; /* for the caller */
    double number;     /* or a string's length */
    union {
        int64_t remainder; /* what an integer loses as a double */
        const char *bytes;
    };
} lectern_sort_key;

/* Takes the keys, and room for as many again. Returns whichever of the two has them in rising
 * order. */
lectern_sort_key *lectern_sort(lectern_host *host, lectern_sort_key *keys, lectern_sort_key *room,
                               size_t count);

#endif
