/* Sets up and tears down the state of a run. */
#include "sim/run.h"

#include <math.h>
#include <stdlib.h>

static void seat_team(ts_run *run, ts_team *team, uint32_t index)
{
    const ts_place *place = &team->place;
    team->port = &run->fabric.ports[place->gpc];
    team->group = &team->port->groups[place->group % (team->port->groups_end - team->port->groups)];
    team->sm = &run->sms[place->sms[0]];
    team->ps_per_cycle = &run->clock.ps_per_cycle[place->gpc];
    team->random = (index + 1) * 2654435761U;
    team->store.actor.step = TS_STORING;
    run->shares_sms |= place->slot > 0;
}

/* 1, unless lone blocks are dealt round partitions that are separate dies. */
static uint32_t count_dies(const ts_run *run)
{
    uint32_t dies = (uint32_t)run->launch->job.gpu->l2_partitions;
    if (run->launch->job.gpu->l2_linked || run->cluster_size > 1 || run->team_count < dies)
        return 1;
    for (uint32_t die = 0; die < dies; die++)
        if (run->teams[die].place.partition != die)
            return 1;
    return dies;
}

static bool create_teams(ts_run *run)
{
    size_t count = run->team_count, size = run->cluster_size;
    ts_stream *streams = calloc(count * 2 * size, sizeof *streams);
    ts_member *members = calloc(count * size, sizeof *members);
    ts_ps *stage_free = calloc(count * run->ring, sizeof *stage_free);
    ts_place *places = calloc(count, sizeof *places);
    run->storage[0] = streams;
    run->storage[1] = members;
    run->storage[2] = stage_free;
    run->storage[3] = places;
    run->teams = calloc(count, sizeof *run->teams);
    if (!streams || !members || !stage_free || !places || !run->teams)
        return false;
    ts_place_clusters(run->launch, places, run->team_count);
    for (uint32_t i = 0; i < count; i++) {
        ts_team *team = &run->teams[i];
        team->place = places[i];
        team->streams = team->streams_end = streams + i * size * 2;
        team->members = members + i * size;
        team->stage_free = stage_free + (size_t)i * run->ring;
        seat_team(run, team, i);
    }
    run->dies = count_dies(run);
    return true;
}

/* A kernel keeps one step's matrix instructions in flight while it issues the next step's, and only
 * then frees the earlier stage. With one stage there is no next step to issue. */
static void plan_pipeline(ts_run *run, uint32_t stride)
{
    uint32_t stages = run->launch->occupancy.stages;
    run->stride = stride;
    run->ahead = stages > 1 ? stages - 1 : 1;
    run->release_lag = stages > 1 ? run->launch->job.kernel.kind->release_lag : 1;
    run->ring = (run->ahead + stride - 1) / stride;
    run->steps_after_release = (run->ahead - 1) % stride + 1 - run->release_lag;
}

ts_run *ts_run_create(const ts_launch *launch, uint32_t stride, ts_error *err)
{
    const ts_gpu *gpu = launch->job.gpu;
    ts_run *run = calloc(1, sizeof *run);
    if (!run) {
        ts_fail_memory(err);
        return NULL;
    }
    run->launch = launch;
    run->costs = ts_block_costs(launch);
    ts_operands_start(&run->operands, launch);
    run->cluster_size = ts_launch_cluster_size(launch);
    run->cluster_count = ts_launch_cluster_count(launch);
    run->team_count = ts_min_u32(run->cluster_count, launch->resident_clusters);
    run->windows = launch->job.problem.kind == TS_CONV;
    run->shares_sms = run->costs.step_cycles < run->costs.tensor_cycles;
    run->step_ps = ts_most(run->costs.step_cycles * TS_PS_PER_US / ts_clock_mhz(gpu, 0),
                           run->costs.step_bytes * ts_ps_per_byte(gpu->port_gbps));
    plan_pipeline(run, stride);
    run->merging = (ts_merge_rules){
        (uint32_t)gpu->merge_limit - 1, 1 + (ts_ps)(gpu->merge_window_ns * TS_PS_PER_NS),
        llround(gpu->merge_miss_share * (1 << TS_SHARE_BITS)), gpu->merge_queued_lines};
    if (launch->geometry.splits_k)
        run->reductions = calloc((size_t)launch->batch * launch->tiles_m * launch->tiles_n,
                                 sizeof *run->reductions);
    if (ts_memory_start(&run->memory, gpu, run->operands.slab_count, err) &&
        ts_fabric_start(&run->fabric, gpu, run->cluster_size) && create_teams(run) &&
        (run->reductions || !launch->geometry.splits_k))
        return run;
    ts_run_free(run);
    ts_fail_memory(err);
    return NULL;
}

void ts_run_free(ts_run *run)
{
    for (size_t i = 0; i < sizeof run->storage / sizeof *run->storage; i++)
        free(run->storage[i]);
    ts_memory_free(&run->memory);
    free(run->reductions);
    free(run->fabric.ports);
    free(run->teams);
    free(run);
}
