/* Runs a case's launches on a machine, with as many k-blocks an event as it can bear.
 *
 * Several k-blocks an event change almost nothing while CTAs hardly wait for memory. Once they do,
 * SMs drift apart k-block by k-block, and longer events shift the moment at which they stop
 * sharing. So a run is first tried with long events, and begun again with single k-blocks if it is
 * congested.
 */
#include "sim/simulate.h"

#include "sim/record.h"

#include <math.h>
#include <stdlib.h>

/* With more, the leading GPCs are held back too little, and DRAM reads can double. */
enum { MOST_K_BLOCKS_PER_EVENT = 4 };

/* Events above which they are made twice as long: while not congested, and for a rough answer. */
static const double UNCONGESTED_EVENTS = 3e3, ROUGH_EVENTS = 2e4;

/* A run of more k-blocks keeps its long events even when it is congested. */
static const double MOST_SINGLE_K_BLOCKS = 2e6;

enum { MOST_CLOCK_TRIES = 5 };
/* The correction that follows such a step is far smaller. */
static const double CLOCK_TOLERANCE = 0.02;

/* One way of running a launch. */
typedef struct {
    const ts_launch *launch;
    uint32_t k_blocks_per_event;
    bool stop_if_congested;
    ts_limit limit;
    void (*progress)(double share);
    double most_mhz;       /* under the power cap; 0 without one */
    bool once;             /* skip the launch that warms L2 */
    ts_timeline *timeline; /* recording it needs the next two, from an earlier attempt */
    ts_ps duration;
    uint64_t work_tiles;
    bool congested;
    ts_draw draw;
} attempt;

static double cluster_k_blocks(const ts_launch *launch)
{
    return launch->workload.total_k_blocks / ts_launch_cluster_size(launch);
}

static uint32_t event_length(const ts_launch *launch, double events)
{
    /* Their k-blocks would not keep to the events' bounds. */
    if (launch->geometry.splits_k || launch->workload.box || launch->workload.clip)
        return 1;
    uint32_t length = 1;
    while (length < MOST_K_BLOCKS_PER_EVENT && cluster_k_blocks(launch) > events * length &&
           launch->k_blocks >= 16 * length)
        length *= 2;
    return length;
}

static void keep(attempt *a, const ts_run *run, ts_result *result)
{
    a->duration = run->totals.end - run->totals.start;
    a->draw = ts_run_draw(run);
    a->work_tiles = 0;
    for (uint32_t i = 0; i < run->slot_count; i++)
        a->work_tiles += (uint64_t)run->slots[i].work_tiles * run->cluster_size;
    if (run->gave_up)
        *result = (ts_result){.time_us = INFINITY};
    else
        ts_run_summarise(run, result);
}

/* Without a `result`, the launch only leaves its traces on the machine. */
static bool launch_on(ts_machine *machine, attempt *a, ts_result *result, ts_error *err)
{
    ts_recorder recorder;
    ts_run *run = ts_run_create(machine, a->launch, a->k_blocks_per_event, err);
    if (!run)
        return false;
    const ts_case *job = &a->launch->job;
    if (ts_case_repeats(job) && machine->now == 0)
        ts_machine_assume_repeats(machine, a->launch, ts_lower_bound_us(a->launch));
    bool records = result && a->timeline;
    bool ok =
        !records || ts_record_start(&recorder, run, a->duration, a->work_tiles, a->timeline, err);
    if (ok) {
        run->recorder = records ? &recorder : NULL;
        run->limit = result ? a->limit : (ts_limit){0};
        run->stop_if_congested = a->stop_if_congested;
        run->progress = a->progress;
        ts_run_launch(run);
        a->congested = run->congested;
        if (records)
            ts_record_finish(run);
        if (result)
            keep(a, run, result);
    }
    ts_run_free(run);
    return ok;
}

static bool run_attempt(attempt *a, ts_result *result, ts_error *err)
{
    const ts_case *job = &a->launch->job;
    ts_machine *machine = ts_machine_create(job->gpu, err);
    bool ok = machine != NULL;
    a->congested = false;
    if (ok && a->most_mhz > 0)
        machine->clock.most_mhz = a->most_mhz;
    if (ok && job->cache == TS_WARM && !a->once) {
        ok = launch_on(machine, a, NULL, err);
        ts_machine_idle(machine, (ts_ps)(ts_launch_overhead_us(job) * TS_PS_PER_US));
    }
    ok = ok && (a->congested || launch_on(machine, a, result, err));
    ts_machine_free(machine);
    return ok;
}

/* Picoseconds in 64 bits last a hundred days, which leaves room for all that the bound omits. */
static bool check_length(const ts_launch *launch, ts_error *err)
{
    const double hour_us = 3600e6;
    return ts_lower_bound_us(launch) <= hour_us ||
           ts_fail(err, TS_NOWHERE,
                   "this launch would take over an hour, which is the limit; check the sizes, and "
                   "the units in the descriptions");
}

/* Finds the clock at which the launch draws the cap. Each try corrects the last, as though the time
 * were all cycles; since power grows faster than the clock, that converges where it is not. */
static bool find_capped_clock(attempt *a, ts_error *err)
{
    const ts_case *job = &a->launch->job;
    if (ts_power_limit_w(job) <= job->gpu->idle_watts)
        return ts_fail(err, TS_NOWHERE,
                       "power_limit_w is %g, but %s draws %.0f W with nothing to do; raise it",
                       ts_power_limit_w(job), job->gpu->name, job->gpu->idle_watts);
    /* What is left in L2 matters only to a launch that it could hold much of. */
    ts_sizes sizes = a->launch->workload.sizes;
    attempt trial = {.launch = a->launch,
                     .k_blocks_per_event = event_length(a->launch, ROUGH_EVENTS),
                     .once = sizes.a_bytes + sizes.b_bytes > 2 * job->gpu->l2_bytes,
                     .most_mhz = job->gpu->boost_mhz};
    for (int i = 0; i < MOST_CLOCK_TRIES; i++) {
        ts_result result;
        if (!run_attempt(&trial, &result, err))
            return false;
        double last_mhz = trial.most_mhz;
        a->most_mhz = trial.most_mhz = ts_capped_mhz(job, trial.draw);
        if (fabs(trial.most_mhz / last_mhz - 1) < CLOCK_TOLERANCE)
            break;
    }
    return true;
}

static bool finish(attempt *a, ts_sim_options options, ts_result *result, ts_error *err)
{
    a->progress = options.progress;
    a->k_blocks_per_event =
        options.exact ? 1
                      : event_length(a->launch, options.rough ? ROUGH_EVENTS : UNCONGESTED_EVENTS);
    a->stop_if_congested = a->k_blocks_per_event > 1 && !options.rough &&
                           cluster_k_blocks(a->launch) <= MOST_SINGLE_K_BLOCKS;
    if (!check_length(a->launch, err) ||
        (a->launch->job.timing == TS_SUSTAINED && !find_capped_clock(a, err)) ||
        !run_attempt(a, result, err))
        return false;
    a->stop_if_congested = false;
    if (!a->congested)
        return true;
    a->k_blocks_per_event = 1;
    return run_attempt(a, result, err);
}

bool ts_simulate(const ts_case *job, ts_sim_options options, ts_result *result,
                 ts_timeline *timeline, ts_error *err)
{
    ts_launch launch;
    if (!ts_launch_plan(job, &launch, err))
        return false;
    attempt a = {.launch = &launch};
    bool ok = finish(&a, options, result, err);
    a.timeline = timeline;
    if (ok && timeline && (ok = run_attempt(&a, result, err))) {
        timeline->time_us = result->time_us;
        timeline->time_low_us = result->time_low_us;
        timeline->time_high_us = result->time_high_us;
    }
    ts_launch_free(&launch);
    return ok;
}

bool ts_simulate_within(const ts_launch *launch, ts_sim_options options, ts_limit limit,
                        ts_result *result, ts_error *err)
{
    attempt a = {.launch = launch, .limit = limit};
    return finish(&a, options, result, err);
}
