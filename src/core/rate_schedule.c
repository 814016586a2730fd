#include "core/rate_schedule.h"

#include <math.h>

static double linear(lectern_host *, const lectern_rate_schedule *s, uint64_t updates) {
    if (updates < s->warmup) return (double)(updates + 1) / (double)s->warmup;
    if (updates >= s->updates) return 0;
    return (double)(s->updates - updates) / (double)(s->updates - s->warmup);
}

static double cosine(lectern_host *host, const lectern_rate_schedule *s, uint64_t updates) {
    const double straight = linear(host, s, updates);
    return updates < s->warmup ? straight : (1 - cos(M_PI * straight)) / 2;
}

const lectern_rate_schedule_kind LECTERN_RATE_SCHEDULES[] = {
    {.name = "cosine", .factor = cosine},
    {.name = "linear", .factor = linear},
    {},
};
