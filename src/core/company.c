/* The estimates are in cycles, as measured on one processor. Only their ratios matter much. */
#include "core/company.h"

#include <string.h>

#define SECONDS_FOR_CYCLE 2.5e-10

enum { FIRST_CACHE = 40 << 10, SECOND_CACHE = 700 << 10 }; /* bytes that weights may take there */

static double cycles_alone(const lectern_trainer *trainer) {
    const lectern_network *net = trainer->network;
    const double vectors = (double)net->parameter_count / (double)net->kernel->lanes;
    const double chain = 65 * (double)net->depth - (net->output_count == 1 ? 40 : 0);
    return chain + vectors * (trainer->momentum != 0 ? 3 : 1.85);
}

/* For one step of all the lanes, if a trainer's like had these sizes. */
static double cycles_together(const lectern_trainer *trainer, const size_t *sizes) {
    const lectern_network *net = trainer->network;
    double weights = 0, units = 0;
    for (size_t l = 0; l < net->depth; l++) {
        weights += (double)((sizes[l] + 1) * sizes[l + 1]);
        units += (double)sizes[l + 1];
    }
    if (trainer->momentum != 0) weights *= 2;
    const double bytes = weights * (double)(net->kernel->lanes * net->kernel->real_bytes);
    double for_weight = bytes < FIRST_CACHE ? 1.4 : 2.8;
    if (bytes > SECOND_CACHE) for_weight = 10;
    const double for_lane = trainer->schedule.kind ? 20 : 4;
    return 80 * (double)net->depth + for_weight * weights + 11 * units + 3 * (double)sizes[0] +
           for_lane * (double)net->kernel->lanes;
}

static double own_cycles_together(const lectern_trainer *trainer) {
    return cycles_together(trainer, trainer->network->architecture.sizes);
}

double lectern_seconds_alone(const lectern_trainer *trainer) {
    return cycles_alone(trainer) * SECONDS_FOR_CYCLE;
}

double lectern_seconds_saved(const lectern_trainer *trainer) {
    const double share = own_cycles_together(trainer) / (double)trainer->network->kernel->lanes;
    return (cycles_alone(trainer) - share) * SECONDS_FOR_CYCLE;
}

static bool same_polynomial(const lectern_polynomial *a, const lectern_polynomial *b) {
    return !a || (a->terms == b->terms &&
                  memcmp(a->coefficients, b->coefficients, a->terms * sizeof(double)) == 0);
}

/* Whether padding leaves the order of every sum as it is. kernel/matrix.h has the rules. */
static bool same_order(const lectern_layer *a, const lectern_layer *b, size_t widest) {
    return a->row_per_unit == b->row_per_unit &&
           (a->stride <= 2 * widest) == (b->stride <= 2 * widest);
}

static bool can_share(const lectern_trainer *a, const lectern_trainer *b) {
    const lectern_network *m = a->network, *n = b->network;
    if (m->kernel != n->kernel || m->depth != n->depth || m->output_count != n->output_count ||
        m->architecture.biased != n->architecture.biased || a->loss != b->loss ||
        (a->momentum != 0) != (b->momentum != 0) ||
        (a->weight_decay != 0) != (b->weight_decay != 0) || !a->schedule.kind != !b->schedule.kind)
        return false;
    /* A lane reads as many inputs as any run has, and some more, into what follows an array. */
    const size_t difference =
        lectern_max(m->input_count, n->input_count) - lectern_min(m->input_count, n->input_count);
    if (difference * m->kernel->real_bytes > LECTERN_VECTOR_BYTES - 16) return false;
    for (size_t l = 0; l < m->depth; l++) {
        const lectern_layer *p = &m->layers[l], *q = &n->layers[l];
        if (p->activation != q->activation || !same_polynomial(p->polynomial, q->polynomial) ||
            !same_order(p, q, lectern_widest_lanes(m->kernel)) ||
            (a->descent[l].rate == 0) != (b->descent[l].rate == 0))
            return false;
    }
    return true;
}

static void widen(size_t *sizes, const size_t *from, const lectern_network *net) {
    for (size_t l = 0; l <= net->depth; l++)
        sizes[l] = lectern_max(from[l], net->architecture.sizes[l]);
}

enum { MAX_CANDIDATES = 256 };

/* It adds whichever run wastes least on padding, for as long as that gains more than it costs. */
lectern_company lectern_choose_company(lectern_scout *const *scouts, size_t count, size_t leader) {
    const lectern_trainer *first = &scouts[leader]->trainer;
    const size_t lanes = first->network->kernel->lanes;
    lectern_company company = {.count = 1, .members = {leader}};
    widen(company.sizes, company.sizes, first->network);
    size_t candidates[MAX_CANDIDATES], left = 0, sizes[LECTERN_MAX_LAYERS + 1];
    for (size_t s = 0; s < count && left < MAX_CANDIDATES; s++)
        if (s != leader && scouts[s] && can_share(first, &scouts[s]->trainer))
            candidates[left++] = s;
    double alone = cycles_alone(first), together = own_cycles_together(first), needed = together;
    while (company.count < lanes && left > 0) {
        size_t best = 0;
        double least_waste = INFINITY;
        for (size_t c = 0; c < left && least_waste > 0; c++) {
            const lectern_trainer *other = &scouts[candidates[c]]->trainer;
            widen(sizes, company.sizes, other->network);
            const double cycles = cycles_together(first, sizes);
            const double waste =
                (cycles - together) * (double)(lanes - 1) + cycles - own_cycles_together(other);
            if (waste >= least_waste) continue;
            least_waste = waste;
            best = c;
        }
        const size_t newcomer = candidates[best];
        const lectern_trainer *other = &scouts[newcomer]->trainer;
        widen(sizes, company.sizes, other->network);
        if (cycles_together(first, sizes) - together >
            cycles_alone(other) * (double)(lanes - company.count))
            break;
        widen(company.sizes, sizes, other->network);
        together = cycles_together(first, sizes);
        alone += cycles_alone(other);
        needed += own_cycles_together(other);
        company.members[company.count++] = newcomer;
        size_t kept = 0;
        for (size_t c = 0; c < left; c++)
            if (c != best && can_share(other, &scouts[candidates[c]]->trainer))
                candidates[kept++] = candidates[c];
        left = kept;
    }
    if (together > 0.95 * alone) company.count = 1;
    company.is_snug = company.count == lanes && needed > 0.92 * together * (double)lanes;
    return company;
}
