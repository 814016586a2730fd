#include "core/probe.h"

#include "core/committee.h"
#include "core/rho.h"

static void start_error(lectern_host *host, lectern_probe *probe, lectern_subject *subject) {
    if (!subject->data) lectern_fail(host, "an error needs data");
    lectern_measuring_start(host, &probe->measuring, subject->network, subject->data,
                            subject->training);
    probe->count = probe->measuring.count;
}

static lectern_cause read_error(lectern_host *host, const lectern_probe *probe,
                                const lectern_subject *subject, double *values) {
    lectern_network_measure(host, subject->network, subject->data, &probe->measuring, values);
    return LECTERN_NO_CAUSE;
}

static const lectern_probe_kind ERROR_PROBE = {"error", nullptr, start_error, read_error};

const lectern_probe_kind *const LECTERN_PROBES[] = {&ERROR_PROBE, &LECTERN_RHO_PROBE,
                                                    &LECTERN_COMMITTEE_PROBE, nullptr};
