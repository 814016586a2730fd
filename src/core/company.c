/* The estimates are in cycles, as measured on one processor. Only their ratios matter much. */
#include "core/company.h"

#include <string.h>

static constexpr double SECONDS_FOR_CYCLE = 2.5e-10;

/* Bytes of weights: those of a team that gains by taking turns, and those that fit in each cache.
 */
enum { SMALL_TEAM = 7 << 10, FIRST_CACHE = 40 << 10, SECOND_CACHE = 700 << 10 };

static double cycles_alone(const lectern_trainer *trainer) {
    const lectern_network *net = trainer->network;
    const double vectors = (double)net->parameter_count / (double)net->kernel->lanes;
    double chain = 75 * (double)net->depth; /* of instructions that wait for one another */
    if (net->output_count == 1) chain -= 50;
    if (net->layers[net->depth - 1].activation != LECTERN_LINEAR) chain += 40;
    return chain + vectors * (trainer->momentum != 0 ? 3 : 1.85);
}

/* What all the lanes have of weights and velocities, if a trainer's like had these sizes. */
static double lane_bytes(const lectern_trainer *trainer, const size_t *sizes) {
    const lectern_network *net = trainer->network;
    size_t numbers = 0;
    for (size_t l = 0; l < net->depth; l++) numbers += (sizes[l] + 1) * sizes[l + 1];
    if (trainer->momentum != 0) numbers *= 2;
    return (double)(numbers * net->kernel->lanes * net->kernel->real_bytes);
}

/* For one step of all the lanes. */
static double cycles_together(const lectern_trainer *trainer, const size_t *sizes) {
    const lectern_network *net = trainer->network;
    const double bytes = lane_bytes(trainer, sizes);
    const double weights = bytes / (double)(net->kernel->lanes * net->kernel->real_bytes);
    double units = 0;
    for (size_t l = 1; l <= net->depth; l++) units += (double)sizes[l];
    double for_weight = bytes < FIRST_CACHE ? 1.7 : 3.1;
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

/* A lane reads as many inputs as any run has, and some more, into what follows an array. */
static bool inputs_are_near(const lectern_network *m, const lectern_network *n) {
    const size_t difference =
        lectern_max(m->input_count, n->input_count) - lectern_min(m->input_count, n->input_count);
    return difference * m->kernel->real_bytes <= LECTERN_VECTOR_BYTES - 16;
}

/* Whether two runs are of one kind, apart from that. */
static bool can_share(const lectern_trainer *a, const lectern_trainer *b) {
    const lectern_network *m = a->network, *n = b->network;
    if (m->kernel != n->kernel || m->depth != n->depth || m->output_count != n->output_count ||
        m->architecture.biased != n->architecture.biased || a->loss != b->loss ||
        (a->momentum != 0) != (b->momentum != 0) ||
        (a->weight_decay != 0) != (b->weight_decay != 0) || !a->schedule.kind != !b->schedule.kind)
        return false;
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

/* The scouts that no team has taken. */
typedef struct {
    lectern_scout *const *scouts;
    size_t count;
    struct candidate {
        size_t place;
        double cycles; /* with its like in all the lanes */
    } list[MAX_CANDIDATES];
} candidates;

static const lectern_trainer *candidate(const candidates *all, size_t number) {
    return &all->scouts[all->list[number].place]->trainer;
}

/* The candidate that would waste least on padding in a team, or `all->count` if none fits. */
static size_t best_fit(const candidates *all, const bool *fits, const lectern_team *team) {
    const lectern_trainer *first = &all->scouts[team->members[0]]->trainer;
    const double lanes = (double)first->network->kernel->lanes;
    const double before = cycles_together(first, team->sizes);
    size_t best = all->count, sizes[LECTERN_MAX_LAYERS + 1] = {};
    double least_waste = INFINITY;
    for (size_t c = 0; c < all->count && least_waste > 0; c++) {
        if (!fits[c]) continue;
        widen(sizes, team->sizes, candidate(all, c)->network);
        const bool is_wider =
            memcmp(sizes, team->sizes, (first->network->depth + 1) * sizeof *sizes) != 0;
        const double cycles = is_wider ? cycles_together(first, sizes) : before;
        const double waste = (cycles - before) * (lanes - 1) + cycles - all->list[c].cycles;
        if (waste >= least_waste) continue;
        least_waste = waste;
        best = c;
    }
    return best;
}

/* Forms a team around the first candidate, for as long as a newcomer gains more than it costs. It
 * is left at one member if that is quickest. Returns whether it is full, with little padding. */
static bool form_team(candidates *all, lectern_team *team) {
    const lectern_trainer *first = candidate(all, 0);
    const size_t lanes = first->network->kernel->lanes;
    bool fits[MAX_CANDIDATES], is_taken[MAX_CANDIDATES] = {false};
    memset(fits, true, sizeof fits);
    size_t sizes[LECTERN_MAX_LAYERS + 1] = {};
    double alone = 0, unpadded = 0, together = 0;
    for (size_t next = 0; next < all->count; next = best_fit(all, fits, team)) {
        const lectern_trainer *newcomer = candidate(all, next);
        widen(sizes, team->sizes, newcomer->network);
        const double cycles = cycles_together(first, sizes);
        const double spare_lanes = (double)(lanes - team->count);
        if (team->count > 0 && cycles - together > cycles_alone(newcomer) * spare_lanes) break;
        widen(team->sizes, sizes, newcomer->network);
        together = cycles;
        alone += cycles_alone(newcomer);
        unpadded += all->list[next].cycles;
        team->members[team->count++] = all->list[next].place;
        is_taken[next] = true;
        if (team->count == lanes) break;
        for (size_t c = 0; c < all->count; c++)
            fits[c] = fits[c] && c != next &&
                      inputs_are_near(newcomer->network, candidate(all, c)->network);
    }
    if (together > 0.95 * alone) team->count = 1;
    size_t left = 0;
    for (size_t c = 0; c < all->count; c++)
        if (!is_taken[c]) all->list[left++] = all->list[c];
    all->count = left;
    return team->count == lanes && unpadded > 0.92 * together * (double)lanes;
}

lectern_company lectern_choose_company(lectern_scout *const *scouts, size_t count, size_t leader) {
    const lectern_trainer *first = &scouts[leader]->trainer;
    candidates all = {scouts, 1, {{leader, own_cycles_together(first)}}};
    for (size_t s = 0; s < count && all.count < MAX_CANDIDATES; s++)
        if (s != leader && scouts[s] && can_share(first, &scouts[s]->trainer))
            all.list[all.count++] = (struct candidate){s, own_cycles_together(&scouts[s]->trainer)};
    lectern_company company = {.team_count = 1};
    company.is_snug = form_team(&all, &company.teams[0]);
    if (company.teams[0].count == 1 || lane_bytes(first, company.teams[0].sizes) > SMALL_TEAM)
        return company;
    while (company.team_count < LECTERN_MAX_TEAMS) {
        lectern_team *team = &company.teams[company.team_count];
        if (all.count == 0 || !form_team(&all, team)) company.is_snug = false;
        if (team->count < 2) break;
        company.team_count++;
    }
    return company;
}
