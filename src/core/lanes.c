#include "core/lanes.h"

#include <string.h>

enum { CACHED_BYTES = 512 << 10, WEIGHTS_AT_ONCE = 30000000 };

static size_t lay_out(lectern_lanes *lanes, const lectern_kernel *kernel, void *block) {
    lectern_arena room = {kernel, block, 0};
    const size_t vector = kernel->lanes;
    for (lectern_lane_layer *part = lanes->layers; part < lanes->layers + lanes->depth; part++) {
        lectern_layer *layer = &part->layer;
        const size_t weights = layer->inputs * layer->units * vector, units = layer->units * vector;
        layer->weights = lectern_arena_take(&room, weights);
        if (part->descent.momentum != 0) {
            part->descent.weight_velocity = lectern_arena_take(&room, weights);
            part->descent.bias_velocity = lectern_arena_take(&room, units);
        }
        void **for_units[] = {&layer->biases, &layer->values[0], &layer->values[1],
                              &layer->slopes, &layer->deltas,    &layer->steps};
        for (size_t i = 0; i < sizeof for_units / sizeof *for_units; i++)
            *for_units[i] = lectern_arena_take(&room, units);
        void **settings[] = {&part->units, &part->minus_rates, &part->shrinks, &part->momenta};
        for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
            *settings[i] = lectern_arena_take(&room, vector);
    }
    lanes->input_counts = lectern_arena_take(&room, vector);
    for (int turn = 0; turn < 2; turn++) {
        for (size_t l = 1; l < lanes->depth; l++)
            lanes->layers[l].inputs[turn] = lanes->layers[l - 1].layer.values[turn];
        lanes->layers->inputs[turn] =
            lectern_arena_take(&room, (lanes->layers->layer.inputs + 3) * vector);
        lanes->targets[turn] =
            lectern_arena_take(&room, (lanes->layers[lanes->depth - 1].layer.units + 3) * vector);
    }
    return room.used;
}

/* Empty lanes for trainers like the first, with layers of these sizes. */
static void make_lanes(lectern_host *host, const lectern_trainer *first, const size_t *sizes,
                       lectern_lanes *lanes) {
    const lectern_network *net = first->network;
    *lanes = (lectern_lanes){lectern_allocate(host, net->depth, sizeof *lanes->layers), net->depth,
                             .loss = first->loss, .least_inputs = sizes[0]};
    for (size_t l = 0; l < net->depth; l++) {
        lectern_layer *layer = &lanes->layers[l].layer;
        *layer = net->layers[l];
        layer->inputs = sizes[l];
        layer->units = sizes[l + 1];
        layer->rows = layer->row_per_unit ? layer->units : layer->inputs;
        layer->stride = layer->row_per_unit ? layer->inputs : layer->units;
        lanes->layers[l].descent = first->descent[l];
    }
    const size_t numbers = lay_out(lanes, net->kernel, nullptr);
    lay_out(lanes, net->kernel, lectern_allocate(host, numbers, net->kernel->real_bytes));
}

/* Copies a row of a network's numbers into a lane, or out of it. */
static inline void move_row(size_t bytes, size_t width, bool in, char *row, size_t count,
                            char *vectors) {
    for (size_t i = 0; i < count; i++, row += bytes, vectors += width * bytes)
        memcpy(in ? vectors : row, in ? row : vectors, bytes);
}

/* The same for a matrix, whose rows have their own strides in the two. */
[[gnu::always_inline]] static inline void move_rows(const lectern_kernel *kernel, bool in,
                                                    void *own, size_t own_stride, void *all,
                                                    size_t stride, size_t rows, size_t columns) {
    for (size_t row = 0; row < rows; row++) {
        char *numbers = lectern_real_at(kernel, own, row * own_stride);
        char *vectors = lectern_real_at(kernel, all, row * stride * kernel->lanes);
        if (kernel->precision == LECTERN_SINGLE)
            move_row(sizeof(float), kernel->lanes, in, numbers, columns, vectors);
        else
            move_row(sizeof(double), kernel->lanes, in, numbers, columns, vectors);
    }
}

/* The same for all that a trainer has learned. */
[[gnu::always_inline]] static inline void move_run(bool in, const lectern_trainer *trainer,
                                                   const lectern_lanes *lanes, size_t lane) {
    const lectern_kernel *kernel = trainer->network->kernel;
    for (size_t l = 0; l < lanes->depth; l++) {
        const lectern_layer *own = &trainer->network->layers[l], *all = &lanes->layers[l].layer;
        const lectern_descent *ours = &trainer->descent[l], *theirs = &lanes->layers[l].descent;
        const size_t columns = own->row_per_unit ? own->inputs : own->units;
        void *const blocks[2][4] = {{own->weights, all->weights, own->biases, all->biases},
                                    {ours->weight_velocity, theirs->weight_velocity,
                                     ours->bias_velocity, theirs->bias_velocity}};
        for (int b = 0; b < 2 && blocks[b][0]; b++) {
            move_rows(kernel, in, blocks[b][0], own->stride,
                      lectern_real_at(kernel, blocks[b][1], lane), all->stride, own->rows, columns);
            move_rows(kernel, in, blocks[b][2], 0, lectern_real_at(kernel, blocks[b][3], lane), 0,
                      1, own->units);
        }
    }
}

/* Sets a lane's rates for its next update. They round as in kernel/stage.h. */
static void set_rates(lectern_host *host, lectern_trainer *trainer, const lectern_lanes *lanes,
                      size_t lane) {
    const lectern_kernel *kernel = trainer->network->kernel;
    const double factor = *lectern_trainer_rate_factors(host, trainer, 1);
    for (size_t l = 0; l < lanes->depth; l++) {
        const double minus_rate = -trainer->descent[l].rate * factor;
        lectern_real_set(kernel, lanes->layers[l].minus_rates, lane, minus_rate);
        lectern_real_set(kernel, lanes->layers[l].shrinks, lane,
                         minus_rate * trainer->weight_decay);
    }
}

/* Gives a lane the examples from number `first` on, as far as their window goes. */
static void set_examples(lectern_host *host, lectern_trainer *trainer, uint64_t first,
                         lectern_lane_examples *lane) {
    const lectern_examples e = lectern_source_examples(host, &trainer->source, first, UINT64_MAX);
    *lane = (lectern_lane_examples){e.inputs, e.targets, e.order, e.order + e.count,
                                    trainer->network->input_count};
}

static void load_lane(lectern_host *host, lectern_trainer *trainer, lectern_lanes *lanes,
                      size_t lane) {
    const lectern_network *net = trainer->network;
    move_run(true, trainer, lanes, lane);
    set_rates(host, trainer, lanes, lane);
    set_examples(host, trainer, trainer->updates, &lanes->examples[lane]);
    lanes->least_inputs = lectern_min(lanes->least_inputs, net->input_count);
    lectern_real_set(net->kernel, lanes->input_counts, lane, (double)net->input_count);
    for (size_t l = 0; l < net->depth; l++) {
        lectern_real_set(net->kernel, lanes->layers[l].units, lane, (double)net->layers[l].units);
        lectern_real_set(net->kernel, lanes->layers[l].momenta, lane, trainer->momentum);
    }
}

static void train_alone(lectern_host *host, lectern_scout *scout) {
    while (!lectern_scout_is_done(scout)) {
        const lectern_outcome outcome =
            lectern_trainer_advance(host, &scout->trainer, scout->times[scout->reached]);
        lectern_scout_arrive(scout, outcome == LECTERN_OVERFLOWED);
    }
}

/* Gives a lane what it needs after so many steps, and leaves a checkpoint if one is due. Returns
 * the most steps that it can take next, which is 0 once it is done. */
static size_t tend_lane(lectern_host *host, lectern_scout *scout, lectern_lanes *lanes, size_t lane,
                        size_t steps) {
    lectern_trainer *trainer = &scout->trainer;
    lectern_lane_examples *examples = &lanes->examples[lane];
    const bool overflowed = lanes->overflowed >> lane & 1;
    trainer->updates += steps;
    if (overflowed || trainer->updates == scout->times[scout->reached]) {
        move_run(false, trainer, lanes, lane);
        lectern_scout_arrive(scout, overflowed);
        if (lectern_scout_is_done(scout)) return 0;
    }
    if (examples->order == examples->end)
        set_examples(host, trainer, trainer->updates + 1, examples);
    if (trainer->schedule.kind) {
        set_rates(host, trainer, lanes, lane);
        return 1;
    }
    return lectern_min((size_t)(examples->end - examples->order),
                       scout->times[scout->reached] - trainer->updates);
}

static void load_team(lectern_host *host, lectern_scout *const *scouts, const lectern_team *team,
                      lectern_lanes *lanes) {
    make_lanes(host, &scouts[team->members[0]]->trainer, team->sizes, lanes);
    size_t bytes = 0;
    for (size_t lane = 0; lane < team->count; lane++) {
        lectern_trainer *trainer = &scouts[team->members[lane]]->trainer;
        load_lane(host, trainer, lanes, lane);
        bytes += lectern_scout_baggage(trainer);
    }
    lanes->is_far = bytes > CACHED_BYTES;
}

void lectern_train_company(lectern_host *host, lectern_scout *const *scouts,
                           const lectern_company *company) {
    const lectern_team *teams = company->teams;
    lectern_scout *first = scouts[teams->members[0]];
    if (teams->count == 1) {
        train_alone(host, first);
        return;
    }
    const lectern_kernel *kernel = first->trainer.network->kernel;
    lectern_lanes lanes[LECTERN_MAX_TEAMS];
    size_t weights = 0;
    for (size_t t = 0; t < company->team_count; t++) {
        load_team(host, scouts, &teams[t], &lanes[t]);
        for (size_t l = 0; l < lanes->depth; l++)
            weights += teams[t].sizes[l] * teams[t].sizes[l + 1];
    }
    size_t count = 0, left = WEIGHTS_AT_ONCE / (weights + 100) + 1;
    do {
        /* A lane without a run has no weights, and reads the first one's examples. */
        for (size_t t = 0; t < company->team_count; t++)
            for (size_t lane = teams[t].count; lane < kernel->lanes; lane++)
                lanes[t].examples[lane] = lanes[t].examples[0];
        const size_t steps = kernel->train_lanes(lanes, company->team_count, count);
        count = left -= steps;
        for (size_t t = 0; t < company->team_count; t++)
            for (size_t lane = 0; lane < teams[t].count; lane++)
                count = lectern_min(
                    count, tend_lane(host, scouts[teams[t].members[lane]], &lanes[t], lane, steps));
    } while (count > 0);
    for (size_t t = 0; t < company->team_count; t++)
        for (size_t lane = 0; lane < teams[t].count; lane++)
            move_run(false, &scouts[teams[t].members[lane]]->trainer, &lanes[t], lane);
}
