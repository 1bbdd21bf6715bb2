/* Stops a run that can no longer end within its limit. */
#include "sim/bound.h"
#include "sim/run.h"

#include <math.h>

enum { CHECKS_PER_RUN = 64 };

static double steps_issued(const ts_run *run)
{
    double steps = round(run->totals.turns * run->launch->k_steps);
    for (const ts_team *team = run->teams; team < run->teams + run->team_count; team++)
        for (uint32_t rank = 0; team->actor.step < team->end_step && rank < run->cluster_size;
             rank++)
            if (team->members[rank].busy)
                steps += team->actor.step - team->members[rank].work.k_begin;
    return steps;
}

bool ts_run_gives_up(ts_run *run, ts_ps now)
{
    if (now < run->next_limit_check)
        return false;
    double elapsed_us = (double)(now - run->totals.start) / TS_PS_PER_US;
    double bound_us = ts_running_bound_us(run->launch, elapsed_us, steps_issued(run));
    run->next_limit_check = now + (ts_ps)(bound_us * TS_PS_PER_US / CHECKS_PER_RUN);
    run->gave_up = bound_us > run->limit.time_us(run->limit.context);
    return run->gave_up;
}
