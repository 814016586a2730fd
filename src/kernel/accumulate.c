/* The second phase of a batch's gradient: the products of each layer's inputs and deltas. */
#include "kernel/batch.h"
#include "kernel/product.h"
#include "kernel/variant.h"

enum { ROW_GRAIN = 6, BAND = 2 * ROW_GRAIN }; /* the product's usual block, and two */

INLINE size_t share_start(size_t rows, size_t number, size_t count) {
    const size_t grains = (rows + ROW_GRAIN - 1) / ROW_GRAIN;
    return min(grains * number / count * ROW_GRAIN, rows);
}

/* The sum of a unit's deltas over the examples. */
static real bias_derivative(const product *p, const lectern_slab *slab, size_t unit) {
    const real *deltas = p->factors + unit * p->factor_row_stride;
    if (slab->one_by_one) {
        real sum = 0;
        for (size_t e = 0; e < p->terms; e++) sum += deltas[e * p->factor_term_stride];
        return sum;
    }
    partial_sums sums = {};
    for (size_t e = 0; e < p->terms; e += LANES) *part_for(&sums, e) += load(deltas + e);
    return total(sums);
}

/* One vector of a unit's row of the gradient, from `input` on. It has `live` inputs or more. The
 * deltas are zero in the slab's spare lanes. */
INLINE void add_dot_products(const product *p, const real *inputs, size_t unit, size_t input,
                             size_t live) {
    const size_t pitch = p->factor_row_stride;
    partial_sums sums[LANES];
    UNROLLED for (size_t part = 0; part < PARTS; part++) {
        UNROLLED for (size_t i = 0; i < LANES; i++) sums[i].parts[part] = broadcast(0);
        ROLLED for (size_t e = part * LANES; e < p->terms; e += WIDEST) {
            const vector delta = load(p->factors + unit * pitch + e);
            const real *line = inputs + input * pitch + e;
            UNROLLED for (size_t i = 0; i < LANES; i++) {
                sums[i].parts[part] = multiply_add(load(line), delta, sums[i].parts[part]);
                ADVANCE(line, pitch);
            }
        }
    }
    vector folded[LANES];
    UNROLLED for (size_t i = 0; i < LANES; i++) folded[i] = fold(sums[i]);
    const vector sum = first_lanes(sum_each(folded, LANES), live);
    real *result = p->result + unit * p->result_stride + input;
    store(result, p->kind == ADD ? load(result) + sum : sum);
}

INLINE product product_for(const lectern_batch_plan *plan, const lectern_slab *slab, size_t l) {
    const lectern_layer *layer = &plan->layers[l];
    const lectern_slab_layer *part = &slab->layers[l];
    product p = {.kind = slab->position == 0 ? SET : ADD,
                 .terms = slab->examples.count,
                 .factors = layer->row_per_unit ? part->deltas : part->inputs,
                 .factor_row_stride = plan->pitch,
                 .factor_term_stride = 1,
                 .rows = part->along,
                 .row_stride = part->along_stride,
                 .result = (real *)plan->gradient + layer_offset(plan->layers, l),
                 .result_stride = layer->stride};
    if (slab->one_by_one) {
        p.factors = part->across;
        p.factor_row_stride = 1;
        p.factor_term_stride = part->across_stride;
    }
    return p;
}

/* Adds a slab to the rows from `first` to before `end`, and then steps them if there is a step. */
static void add_slab(const lectern_batch_plan *plan, const lectern_slab *slab, size_t l,
                     size_t first, size_t end, const lectern_step *step) {
    const lectern_layer *layer = &plan->layers[l];
    const product p = product_for(plan, slab, l);
    /* Where there is a row for each input, the biases' row is like the others. */
    const size_t product_end = layer->row_per_unit ? min(end, layer->rows) : end;
    if (takes_dot_products(layer) && !slab->one_by_one) {
        for (size_t input = 0; input < layer->inputs; input += LANES)
            for (size_t unit = first; unit < product_end; unit++)
                add_dot_products(&p, slab->layers[l].inputs, unit, input, layer->inputs - input);
    } else {
        KERNEL(multiply)(&p, first, product_end - first, layer->stride / LANES);
    }
    real *biases = p.result + layer->rows * layer->stride;
    for (size_t unit = 0; product_end < end && unit < layer->units; unit++)
        biases[unit] = (p.kind == ADD ? biases[unit] : 0) + bias_derivative(&p, slab, unit);
    if (step) KERNEL(step_rows)(plan, step, l, first, end);
}

void KERNEL(accumulate)(const lectern_batch_plan *plan, const lectern_slab *slabs, size_t count,
                        const lectern_share *share, const lectern_step *step) {
    for (size_t l = plan->first_wanted; l < plan->depth; l++) {
        const size_t rows = rows_with_biases(&plan->layers[l]);
        size_t first = 0, end = rows;
        if (share->count > 1) {
            first = share_start(rows, share->number, share->count);
            end = share_start(rows, share->number + 1, share->count);
        }
        for (const lectern_slab *slab = slabs; slab < slabs + count; slab++) {
            const lectern_step *own = slab + 1 == slabs + count ? step : nullptr;
            /* With few examples, memory is the limit, and it is quickest to go through it in order.
             * And rows that step at once are still in the cache. */
            const size_t band = own || slab->one_by_one ? BAND : end - first;
            for (size_t row = first; row < end; row += band)
                add_slab(plan, slab, l, row, min(row + band, end), own);
        }
    }
}
