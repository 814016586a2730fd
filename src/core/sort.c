#include "core/sort.h"

#include <math.h>
#include <string.h>

static bool comes_before(const lectern_sort_key *a, const lectern_sort_key *b) {
    if (a->kind != b->kind || a->kind == LECTERN_UNORDERED) return a->kind < b->kind;
    if (a->kind != LECTERN_STRING)
        return a->number < b->number || (a->number == b->number && a->remainder < b->remainder);
    const int difference = memcmp(a->bytes, b->bytes, (size_t)fmin(a->number, b->number));
    return difference ? difference < 0 : a->number < b->number;
}

/* A merge sort, as qsort is neither stable nor interruptible. */
lectern_sort_key *lectern_sort(lectern_host *host, lectern_sort_key *keys, lectern_sort_key *room,
                               size_t count) {
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t start = 0; start < count; start += 2 * width) {
            if (start % 65536 == 0) host->poll(host);
            const size_t middle = lectern_min(start + width, count);
            const size_t end = lectern_min(middle + width, count);
            for (size_t out = start, left = start, right = middle; out < end; out++) {
                if (left == middle || (right < end && comes_before(&keys[right], &keys[left])))
                    room[out] = keys[right++];
                else
                    room[out] = keys[left++];
            }
        }
        lectern_sort_key *merged = room;
        room = keys;
        keys = merged;
    }
    return keys;
}
