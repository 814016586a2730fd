#include "core/run.h"

typedef struct {
    lectern_probe probe;
    lectern_network *net;
    const lectern_dataset *data;
    lectern_measure measure;
} error_probe;

static void read_error(lectern_host *host, lectern_probe *probe, double *values) {
    const error_probe *p = (error_probe *)probe;
    *values = lectern_network_error(host, p->net, p->data, p->measure);
}

lectern_probe *lectern_error_probe(lectern_host *host, lectern_network *net,
                                   const lectern_dataset *data, lectern_measure measure) {
    error_probe *p = lectern_allocate(host, 1, sizeof *p);
    *p = (error_probe){{.count = 1, .read = read_error}, net, data, measure};
    return &p->probe;
}

/* Finds the next count at which to measure. `passed` counts the entries of `at` that are done. */
static bool next_measurement(const lectern_plan *plan, uint64_t now, size_t *passed,
                             uint64_t *when) {
    if (plan->every) {
        *when = (now / plan->every + 1) * plan->every;
        if (*when > plan->until) *when = plan->until;
        return now < plan->until;
    }
    while (*passed < plan->at_count && plan->at[*passed] < now) ++*passed;
    if (*passed == plan->at_count) return false;
    *when = plan->at[(*passed)++];
    return *when <= plan->until;
}

/* The kernel notices an overflowed weight only at the next step, so look for one here too. */
static bool advance_to(lectern_host *host, lectern_trainer *trainer, uint64_t until) {
    const lectern_network *net = trainer->training.network;
    return lectern_trainer_advance(host, trainer, until) &&
           lectern_real_all_finite(net->kernel, net->parameters, net->parameter_count);
}

lectern_ending lectern_run(lectern_host *host, lectern_trainer *trainer, const lectern_plan *plan) {
    size_t count = 0, passed = 0;
    for (size_t p = 0; p < plan->probe_count; p++) count += plan->probes[p]->count;
    double *values = lectern_allocate(host, count, sizeof *values);

    for (uint64_t when; next_measurement(plan, trainer->updates, &passed, &when);) {
        if (!advance_to(host, trainer, when)) return LECTERN_DIVERGED;
        double *value = values;
        for (size_t p = 0; p < plan->probe_count; value += plan->probes[p++]->count)
            plan->probes[p]->read(host, plan->probes[p], value);
        if (!plan->record(host, values)) return LECTERN_STOPPED;
    }
    return advance_to(host, trainer, plan->until) ? LECTERN_FINISHED : LECTERN_DIVERGED;
}
