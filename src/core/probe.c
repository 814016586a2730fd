#include "core/probe.h"

#include "core/committee.h"
#include "core/rho.h"

static void start_error(lectern_host *host, lectern_probe *probe, lectern_subject *subject) {
    if (!subject->data) lectern_fail(host, "an error needs data");
    lectern_network_check_data(host, subject->network, subject->data, "the data");
    probe->count = 1;
}

static lectern_cause read_error(lectern_host *host, const lectern_probe *probe,
                                const lectern_subject *subject, double *values) {
    *values = LECTERN_MEASURES[probe->measure].of(
        lectern_network_residuals(host, subject->network, subject->data));
    return LECTERN_NO_CAUSE;
}

static const lectern_probe_kind ERROR_PROBE = {"error", NULL, start_error, read_error};

const lectern_probe_kind *const LECTERN_PROBES[] = {&ERROR_PROBE, &LECTERN_RHO_PROBE,
                                                    &LECTERN_COMMITTEE_PROBE, NULL};
