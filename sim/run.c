/* Sets up and tears down the state of a run. */
#include "sim/run.h"

#include "model/launch_rules.h"

#include <math.h>
#include <stdlib.h>

static void seat_slot(ts_run *run, ts_cluster_slot *slot, uint32_t index)
{
    const ts_place *place = &slot->place;
    slot->port = &run->fabric.ports[place->gpc];
    slot->cpc = &slot->port->cpcs[place->cpc % (slot->port->cpcs_end - slot->port->cpcs)];
    slot->sm = &run->sms[place->sms[0]];
    slot->ps_per_cycle = &run->machine->clock.ps_per_cycle[place->gpc];
    slot->random = (index + 1) * 2654435761U;
    slot->store.actor.k_block = TS_STORING;
    run->shares_sms |= place->depth > 0;
    slot->sm->slots++;
}

/* 1, unless CTAs without clusters are dealt round partitions that are separate dies. */
static uint32_t count_dies(const ts_run *run)
{
    uint32_t dies = (uint32_t)run->launch->job.gpu->l2_partitions;
    if (run->launch->job.gpu->l2_linked || run->cluster_size > 1 || run->slot_count < dies ||
        run->launch->geometry.placed)
        return 1;
    for (uint32_t die = 0; die < dies; die++)
        if (run->slots[die].place.partition != die)
            return 1;
    return dies;
}

static bool create_slots(ts_run *run)
{
    size_t count = run->slot_count, size = run->cluster_size,
           operands = run->workload->operand_count;
    /* One spare, since ts_mainloop_prefetch looks at two. */
    ts_stream *streams = calloc(count * operands * size + 1, sizeof *streams);
    ts_cta *ctas = calloc(count * size, sizeof *ctas);
    ts_ps *stage_free = calloc(count * run->ring, sizeof *stage_free);
    ts_place *places = calloc(count, sizeof *places);
    run->storage[0] = streams;
    run->storage[1] = ctas;
    run->storage[2] = stage_free;
    run->storage[3] = places;
    run->slots = ts_calloc_lines(count, sizeof *run->slots);
    if (!streams || !ctas || !stage_free || !places || !run->slots)
        return false;
    ts_place_clusters(run->launch, places, run->slot_count);
    for (uint32_t i = 0; i < count; i++) {
        ts_cluster_slot *slot = &run->slots[i];
        slot->place = places[i];
        slot->streams = slot->streams_end = streams + i * size * operands;
        slot->ctas = ctas + i * size;
        slot->stage_free = stage_free + (size_t)i * run->ring;
        seat_slot(run, slot, i);
    }
    run->dies = count_dies(run);
    return true;
}

/* A kernel keeps one k-block's matrix instructions in flight while it issues the next k-block's,
 * and only then frees the earlier stage. With one stage there is no next k-block to issue. */
static void plan_pipeline(ts_run *run, uint32_t per_event)
{
    uint32_t stages = run->launch->occupancy.stages;
    run->k_blocks_per_event = per_event;
    run->blocking_reads = run->workload->cost.blocking_reads;
    run->ahead = stages > 1 ? stages - 1 : 1;
    if (stages > 1 && run->workload->k_blocks_ahead)
        run->ahead = run->workload->k_blocks_ahead;
    double lag = run->workload->cost.release_lag;
    run->release_lag = stages == 1 ? 1 : lag > 0 ? lag : run->launch->job.kernel.kind->release_lag;
    run->ring = (run->ahead + per_event - 1) / per_event;
    run->k_blocks_after_release = (run->ahead - 1) % per_event + 1 - run->release_lag;
}

/* A k-block's boxes come through the SM's port one after the other, so each can be late by as long
 * as the later ones take. And the slowest line of a small box is quicker than that of a large one.
 * CTAs that share the box which sets the pace are pulled into step by it. */
static void plan_slack(ts_run *run)
{
    const ts_gpu *gpu = run->launch->job.gpu;
    double after = 0;
    for (uint32_t i = run->workload->operand_count; i-- > 0;) {
        double own = run->workload->operands[i].stage_share;
        double share = after + gpu->small_box_lead * ts_max(1 - 2 * own, 0);
        run->slack_ps[i] =
            (ts_ps)(share * run->workload->cost.k_block_bytes * ts_ps_per_byte(gpu->port_gbps));
        after += own;
    }
}

ts_run *ts_run_create(ts_machine *machine, const ts_launch *launch, uint32_t k_blocks_per_event,
                      ts_error *err)
{
    const ts_gpu *gpu = launch->job.gpu;
    ts_run *run = calloc(1, sizeof *run);
    if (!run) {
        ts_fail_memory(err);
        return NULL;
    }
    run->launch = launch;
    run->workload = &launch->workload;
    run->machine = machine;
    run->cluster_size = ts_launch_cluster_size(launch);
    run->cluster_count = ts_launch_cluster_count(launch);
    run->slot_count = ts_min_u32(run->cluster_count, launch->resident_clusters);
    run->start_cycles = ts_launch_start_cycles(launch, 1);
    run->shares_sms = run->workload->cost.k_block_cycles < run->workload->cost.tensor_cycles;
    run->k_block_ps =
        ts_max(run->workload->cost.k_block_cycles * TS_PS_PER_US / ts_clock_mhz(gpu, 0),
               run->workload->cost.k_block_bytes * ts_ps_per_byte(gpu->port_gbps));
    plan_pipeline(run, k_blocks_per_event);
    plan_slack(run);
    /* Aligned loads leave together unless a multiple of the period falls between them. */
    double window_ps = ts_max(gpu->merge_window_ns * TS_PS_PER_NS,
                              ts_launch_align_cycles(launch) * TS_PS_PER_US / ts_clock_mhz(gpu, 0));
    run->merging = (ts_merge_rules){(uint32_t)gpu->merge_limit - 1, 1 + (ts_ps)window_ps,
                                    llround(gpu->merge_miss_share * (1 << TS_SHARE_BITS)),
                                    gpu->merge_queued_lines};
    bool reduces = launch->geometry.splits_k && launch->job.kernel.kind->atomic_cycles == 0;
    if (reduces)
        run->reductions = calloc((size_t)launch->batch * launch->tiles_m * launch->tiles_n,
                                 sizeof *run->reductions);
    if (ts_machine_bind(machine, run->workload, err) &&
        ts_fabric_start(&run->fabric, gpu, run->cluster_size) && create_slots(run) &&
        (run->reductions || !reduces))
        return run;
    ts_run_free(run);
    ts_fail_memory(err);
    return NULL;
}

void ts_run_free(ts_run *run)
{
    for (size_t i = 0; i < sizeof run->storage / sizeof *run->storage; i++)
        free(run->storage[i]);
    free(run->reductions);
    free(run->fabric.ports);
    free(run->slots);
    free(run);
}
