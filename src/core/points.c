#include "core/points.h"

enum { CELLS = LECTERN_COVER_CELLS };

lectern_extent lectern_points_extent(const lectern_array *points, size_t column, bool logarithmic) {
    lectern_extent extent = {INFINITY, -INFINITY, 0, 0};
    for (size_t row = 0; row < points->rows; row++) {
        const double value = lectern_array_get(points, row, column);
        if (isnan(value)) {
            extent.gaps++;
        } else if (logarithmic && value <= 0) {
            extent.dropped++;
        } else {
            if (value < extent.min) extent.min = value;
            if (value > extent.max) extent.max = value;
        }
    }
    return extent;
}

typedef struct {
    double from, cells_per_unit;
    bool logarithmic;
} scale;

static scale scale_of(lectern_axis axis) {
    const double from = axis.logarithmic ? log(axis.from) : axis.from;
    const double to = axis.logarithmic ? log(axis.to) : axis.to;
    return (scale){from, CELLS / (to - from), axis.logarithmic};
}

/* A point far outside the plot is moved closer. That bounds the work, and hardly turns its line. */
static double cell_of(const scale *s, double value) {
    if (s->logarithmic) value = value <= 0 ? -1e300 : log(value);
    const double cell = (value - s->from) * s->cells_per_unit;
    if (cell < -4 * CELLS) return -4 * CELLS;
    return cell > 5 * CELLS ? 5 * CELLS : cell;
}

/* An upright line, in cells. */
typedef struct {
    double x, low, high;
} stroke;

static void cover_stroke(uint64_t map[CELLS], stroke s) {
    const double low = s.low < s.high ? s.low : s.high, high = s.low < s.high ? s.high : s.low;
    if (s.x < 0 || s.x >= CELLS || high < 0 || low >= CELLS) return;
    const int first = low < 0 ? 0 : (int)low, last = high >= CELLS ? CELLS - 1 : (int)high;
    map[(int)s.x] |= (UINT64_MAX >> (63 - last)) & (UINT64_MAX << first);
}

static void cover_between(uint64_t map[CELLS], stroke a, stroke b) {
    const int steps = (int)(fabs(b.x - a.x) + fabs(b.low - a.low) + fabs(b.high - a.high));
    for (int i = 1; i <= steps; i++) {
        const double t = i / (steps + 1.0);
        cover_stroke(map, (stroke){a.x + t * (b.x - a.x), a.low + t * (b.low - a.low),
                                   a.high + t * (b.high - a.high)});
    }
}

/* Of very many joined points only some are joined, as they have covered the map long before. */
void lectern_points_cover(const lectern_array *points, const lectern_drawing *drawing,
                          uint64_t map[CELLS]) {
    const scale x = scale_of(drawing->x), y = scale_of(drawing->y);
    const size_t stride = 1 + points->rows / 20000;
    stroke last = {NAN, 0, 0};
    for (size_t row = 0; row < points->rows; row++) {
        const stroke left = {cell_of(&x, lectern_array_get(points, row, drawing->left)),
                             cell_of(&y, lectern_array_get(points, row, drawing->low)),
                             cell_of(&y, lectern_array_get(points, row, drawing->high))};
        const stroke right = {cell_of(&x, lectern_array_get(points, row, drawing->right)), left.low,
                              left.high};
        if (isnan(left.x + right.x + left.low + left.high)) {
            last.x = NAN;
            continue;
        }
        cover_stroke(map, left);
        cover_between(map, left, right);
        if (drawing->join != LECTERN_UNJOINED && !isnan(last.x) && row % stride == 0) {
            const stroke corner =
                drawing->join == LECTERN_STEPS ? (stroke){left.x, last.low, last.high} : last;
            cover_between(map, last, corner);
            cover_between(map, corner, left);
        }
        last = right;
    }
}
