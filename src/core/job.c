#include "core/job.h"

#include <string.h>

enum { MILLISECONDS_AT_ONCE = 100 };

static uint64_t *listed_times(const lectern_job *job) {
    return (uint64_t *)(job->probes + job->probe_count);
}

lectern_job *lectern_job_new(lectern_host *host, lectern_schedule schedule, const uint64_t *times,
                             size_t count) {
    const size_t bytes = sizeof(lectern_job) + count * sizeof *times;
    lectern_job *job = lectern_allocate(host, 1, bytes);
    *job = (lectern_job){.bytes = bytes, .schedule = schedule};
    if (schedule.every == 0) {
        for (size_t i = 0; i < count; i++)
            if (times[i] >= schedule.first && times[i] <= schedule.last)
                listed_times(job)[job->time_count++] = times[i];
    } else if (schedule.last > schedule.first) {
        job->time_count =
            (schedule.last - 1) / schedule.every - schedule.first / schedule.every + 1;
    }
    return job;
}

lectern_job *lectern_job_with(lectern_host *host, const lectern_job *job, lectern_probe probe) {
    const size_t head = sizeof *job + job->probe_count * sizeof probe;
    lectern_job *longer = memcpy(lectern_allocate(host, 1, job->bytes + sizeof probe), job, head);
    longer->probes[longer->probe_count++] = probe;
    longer->bytes += sizeof probe;
    longer->width += probe.count;
    memcpy(listed_times(longer), listed_times(job), job->bytes - head);
    return longer;
}

uint64_t lectern_job_time(const lectern_job *job, uint64_t number) {
    const lectern_schedule *s = &job->schedule;
    if (s->every == 0) return listed_times(job)[number];
    return lectern_min((s->first / s->every + 1 + number) * s->every, s->last);
}

void lectern_job_plan(const lectern_job *job, lectern_scout *scout, uint64_t until) {
    until = lectern_min(until, job->schedule.last);
    scout->planned = scout->reached = scout->followed = 0;
    for (uint64_t number = job->next_time, time = 0;
         time < until && scout->planned < scout->capacity; number++) {
        time = number < job->time_count ? lectern_min(lectern_job_time(job, number), until) : until;
        if (time > scout->updates) scout->times[scout->planned++] = time;
    }
}

static lectern_progress measure(lectern_host *host, lectern_job *job,
                                const lectern_trainer *trainer, const lectern_subject *subjects,
                                double *row) {
    lectern_progress progress = {LECTERN_MEASURED, LECTERN_NO_CAUSE};
    for (size_t p = 0; p < job->probe_count; p++) {
        const lectern_probe *probe = &job->probes[p];
        const lectern_cause cause =
            LECTERN_PROBES[probe->kind]->read(host, probe, &subjects[p], row);
        if (cause) progress.cause = cause;
        row += probe->count;
    }
    job->measured_until = trainer->updates + 1;
    return progress;
}

/* Measures once more, unless that was just done, and ends at the next call. */
static lectern_progress converge(lectern_host *host, lectern_job *job,
                                 const lectern_trainer *trainer, const lectern_subject *subjects,
                                 double *row) {
    if (job->measured_until > trainer->updates)
        return (lectern_progress){.event = LECTERN_CONVERGED};
    return measure(host, job, trainer, subjects, row);
}

lectern_progress lectern_job_advance(lectern_host *host, lectern_job *job, lectern_trainer *trainer,
                                     lectern_scout *scout, const lectern_subject *subjects,
                                     double *row) {
    const lectern_network *net = trainer->network;
    uint64_t goal = job->schedule.last;
    const bool all_measured = job->time_count > 0 && job->next_time == job->time_count;
    if (all_measured && lectern_job_time(job, job->time_count - 1) == trainer->updates &&
        trainer->updates == goal) /* the weights were checked for that last row */
        return (lectern_progress){.event = LECTERN_FINISHED};
    /* Steps that were taken outside the job may have passed some of its times. */
    for (; job->next_time < job->time_count; job->next_time++) {
        const uint64_t time = lectern_job_time(job, job->next_time);
        if (time < trainer->updates) continue;
        goal = time;
        break;
    }
    lectern_outcome outcome = LECTERN_UPDATED;
    if (!scout) {
        const uint64_t pause =
            trainer->updates + lectern_trainer_updates_in(trainer, MILLISECONDS_AT_ONCE);
        outcome = lectern_trainer_advance(host, trainer, lectern_min(goal, pause));
    } else if (goal > trainer->updates) {
        lectern_scout_follow(scout, trainer);
    }
    if (outcome == LECTERN_OVERFLOWED) return (lectern_progress){.event = LECTERN_DIVERGED};
    if (outcome == LECTERN_AT_MINIMUM) return converge(host, job, trainer, subjects, row);
    if (trainer->updates < goal) return (lectern_progress){.event = LECTERN_TRAINING};
    /* The kernel notices an overflowed weight only at the next step, so look for one here too. */
    if (!lectern_real_all_finite(net->kernel, net->parameters, net->parameter_count))
        return (lectern_progress){.event = LECTERN_DIVERGED};
    if (job->next_time == job->time_count) return (lectern_progress){.event = LECTERN_FINISHED};
    const lectern_progress progress = measure(host, job, trainer, subjects, row);
    job->next_time++;
    return progress;
}
