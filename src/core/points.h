/* The loops over a figure's points. They are a matrix with a row for each, and NaN for a gap. */
#ifndef LECTERN_CORE_POINTS_H
#define LECTERN_CORE_POINTS_H

#include "core/array.h"

typedef struct {
    double min, max;
    size_t gaps, dropped; /* `dropped` counts those at or below zero */
} lectern_extent;

/* The range of one column; with `logarithmic`, of its positive values. */
lectern_extent lectern_points_extent(const lectern_array *points, size_t column, bool logarithmic);

enum { LECTERN_COVER_CELLS = 63 }; /* each way, in the map of what a plot covers */

typedef struct {
    double from, to;
    bool logarithmic;
} lectern_axis;

typedef struct {
    size_t left, right, low, high; /* the columns with the edges of what a point covers */
    enum { LECTERN_UNJOINED, LECTERN_LINES, LECTERN_STEPS } join;
    lectern_axis x, y;
} lectern_drawing;

/* Adds the cells that have ink in them to the map. It has a bit mask for each column of cells, with
 * the bottom cell in the lowest bit. */
void lectern_points_cover(const lectern_array *points, const lectern_drawing *drawing,
                          uint64_t map[LECTERN_COVER_CELLS]);

#endif
