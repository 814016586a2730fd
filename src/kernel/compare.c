/* Outputs against targets: the sums from which core/measure.c makes its measures. */
#include "kernel/loss.h"
#include "kernel/slab.h"
#include "kernel/variant.h"

void KERNEL(compare)(const void *outputs, const void *targets, size_t count,
                     lectern_residuals *sums) {
    /* The lanes hand over to double precision before their rounding adds up. */
    const size_t span = (size_t)64 * WIDEST;
    for (size_t first = 0; first < count; first += span) {
        const size_t end = min(first + span, count);
        partial_sums absolute = {}, squared = {}, sum = {};
        for (size_t start = first; start < end; start += WIDEST) {
            UNROLLED for (size_t p = 0, i = start; p < PARTS; p++, i += LANES) {
                if (i >= end) break;
                vector output = first_lanes(load((const real *)outputs + i), end - i);
                vector residual = output - first_lanes(load((const real *)targets + i), end - i);
                absolute.parts[p] += magnitude(residual);
                squared.parts[p] += residual * residual;
                sum.parts[p] += output;
            }
        }
        sums->absolute += total(absolute);
        sums->squared += total(squared);
        sums->output += total(sum);
    }
}

/* Fills a vector for each column. Lanes past the last of `count` rows hold any numbers. */
static void to_lanes(const real *rows, size_t count, size_t columns, vector *tile) {
    if (columns == 1)
        *tile = load(rows);
    else
        KERNEL(rows_to_slab)(&(slab_shape){count, 1, LANES}, rows, nullptr, columns, (real *)tile);
}

/* Puts the rows from `first` on into the lanes of the scratch arrays. Returns how many it took. */
static size_t take_rows(const lectern_answers *answers, size_t first) {
    const size_t columns = answers->columns, count = min(answers->rows - first, LANES);
    to_lanes((const real *)answers->outputs + first * columns, count, columns, answers->scratch[0]);
    to_lanes((const real *)answers->targets + first * columns, count, columns, answers->scratch[1]);
    return count;
}

INLINE vector larger(vector a, vector b) {
    return choose(a > b, a, b);
}

static vector largest(const vector *values, size_t count) {
    vector top = values[0];
    for (size_t c = 1; c < count; c++) top = larger(values[c], top);
    return top;
}

/* These two return the loss of each lane's example, and turn the summed inputs `u` into outputs. */
static vector unit_losses(const lectern_layer *layer, lectern_loss loss, vector *u,
                          const vector *y) {
    vector sum = broadcast(0);
    for (size_t c = 0; c < layer->units; c++) {
        const response r = activate(layer->activation, layer, u[c]);
        sum += penalize(loss, layer->activation, u[c], r, y[c]).value;
        u[c] = r.value;
    }
    return sum;
}

/* There must be room for as many vectors again after `u`. */
static vector softmax_losses(size_t units, lectern_loss loss, vector *u, const vector *y) {
    vector *z = u + units, sum = broadcast(0);
    KERNEL(softmax_slab)(&(slab_shape){LANES, 1, LANES}, units, (real *)u, (real *)z);
    for (size_t c = 0; c < units; c++) {
        sum += penalize(loss, LECTERN_SOFTMAX, u[c], (response){z[c], z[c]}, y[c]).value;
        u[c] = z[c];
    }
    return sum;
}

double KERNEL(add_losses)(const lectern_answers *answers, const lectern_layer *layer,
                          lectern_loss loss, bool to_outputs, double sum) {
    vector *u = answers->scratch[0];
    const vector *y = answers->scratch[1];
    for (size_t first = 0; first < answers->rows; first += LANES) {
        const size_t count = take_rows(answers, first);
        const vector losses = layer->activation == LECTERN_SOFTMAX
                                  ? softmax_losses(layer->units, loss, u, y)
                                  : unit_losses(layer, loss, u, y);
        for (size_t lane = 0; lane < count; lane++) sum += losses[lane];
        if (!to_outputs) continue;
        real *rows = (real *)answers->outputs + first * layer->units;
        real *end = rows + count * layer->units;
        const vector next = load(end); /* which the last row spills into */
        KERNEL(slab_to_rows)
        (&(slab_shape){count, 1, LANES}, (real *)u, layer->units, rows, layer->units);
        store(end, next);
    }
    return sum;
}

/* Where one target is the largest, and its output is larger than all the others. */
static lane_bits picks_the_class(const vector *z, const vector *y, size_t columns) {
    const vector top = largest(y, columns);
    vector own = z[0], rival = broadcast(-INFINITY);
    lane_bits classes = {};
    for (size_t c = 0; c < columns; c++) {
        const lane_bits is_class = y[c] == top;
        own = choose(is_class, z[c], own);
        rival = choose(is_class, rival, larger(z[c], rival));
        classes -= is_class; /* true is -1 */
    }
    return (classes == 1) & (own > rival);
}

/* Where every output is on its target's side of the threshold. */
static lane_bits has_every_label(const vector *z, const vector *y, size_t columns, real threshold) {
    lane_bits right = ~(lane_bits){};
    for (size_t c = 0; c < columns; c++)
        right &=
            ((z[c] > threshold) & (y[c] > threshold)) | ((z[c] < threshold) & (y[c] < threshold));
    return right;
}

double KERNEL(count_right)(const lectern_answers *answers, lectern_classes classes) {
    const vector *z = answers->scratch[0], *y = answers->scratch[1];
    const size_t columns = answers->columns;
    double sum = 0;
    for (size_t first = 0; first < answers->rows; first += LANES) {
        const size_t count = take_rows(answers, first);
        const lane_bits right = classes.exclusive
                                    ? picks_the_class(z, y, columns)
                                    : has_every_label(z, y, columns, (real)classes.threshold);
        vector score = choose(right, broadcast(1), broadcast(0));
        for (size_t c = 0; c < columns; c++) score += z[c] * 0; /* NaN unless z is finite */
        sum += sum_first_lanes(first_lanes(score, count), LANES)[0];
    }
    return sum;
}

unsigned KERNEL(survey)(const void *targets, size_t rows, size_t columns, void *scratch) {
    const real tolerance = (real)0.02; /* of a sum of probabilities that have two digits */
    vector *y = scratch;
    lane_bits found = {};
    for (size_t first = 0; first < rows; first += LANES) {
        const size_t count = min(rows - first, LANES);
        to_lanes((const real *)targets + first * columns, count, columns, y);
        lane_bits flags = {}, yes_count = {};
        vector sum = broadcast(0);
        for (size_t c = 0; c < columns; c++) {
            const lane_bits is_fraction = (y[c] >= 0) & (y[c] < 1);
            flags |= ((y[c] == -1) & LECTERN_HAS_MINUS_ONE) | (is_fraction & LECTERN_HAS_FRACTION) |
                     (~is_fraction & (magnitude(y[c]) != 1) & LECTERN_HAS_OTHER);
            yes_count -= y[c] > (real)0.5;
            sum += magnitude(y[c]);
        }
        flags |= (yes_count != 1) & (magnitude(sum - 1) > tolerance) & LECTERN_HAS_LABELS;
        found |= (lane_bits)first_lanes((vector)flags, count);
    }
    unsigned flags = 0;
    for (size_t lane = 0; lane < LANES; lane++) flags |= (unsigned)found[lane];
    return flags;
}
