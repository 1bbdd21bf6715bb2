/* What precedes a mainloop: taking work. */
#include "model/launch_rules.h"
#include "sim/record.h"
#include "sim/run.h"

#include <math.h>

static bool take_cluster(ts_run *run, ts_cluster_slot *slot)
{
    uint32_t die = slot->place.partition % run->dies, cluster = run->started[die] * run->dies + die;
    if (cluster >= run->cluster_count)
        return false;
    for (uint32_t rank = 0; rank < run->cluster_size; rank++)
        slot->ctas[rank].cursor = ts_launch_cursor(run->launch, cluster, rank);
    run->started[die]++;
    return true;
}

/* Moves every CTA to its next work tile, past turns that all of them skip. */
static bool take_turn(ts_run *run, ts_cluster_slot *slot)
{
    for (;;) {
        bool any = false, busy = false;
        for (uint32_t rank = 0; rank < run->cluster_size; rank++) {
            ts_cta *cta = &slot->ctas[rank];
            bool yielded = ts_launch_next(run->launch, &cta->cursor, &cta->work);
            cta->busy = yielded && cta->work.padding != TS_SKIPPED;
            if (yielded && cta->work.padding != TS_REAL && cta->work.k_begin == 0)
                run->totals.padding_tiles++;
            cta->partial = cta->work.k_count < run->launch->k_blocks;
            if (cta->busy && run->workload->clip)
                run->workload->clip(run->launch, &cta->work);
            any |= yielded;
            busy |= cta->busy;
        }
        if (busy || !any)
            return busy;
    }
}

/* Opens the work tile just taken, whose loads may start at `starts`. Returns that time. */
static ts_ps open_tile(ts_run *run, ts_cluster_slot *slot, ts_ps starts, ts_ps setback)
{
    ts_open_streams(run, slot);
    slot->tile_start = slot->math_free;
    ts_ps wait = ts_read_phase(run, slot, TS_IN_PROLOGUE, starts);
    slot->stall_ps = slot->miss_stall_ps = wait ? ts_max_ps(starts + wait - slot->math_free, 0) : 0;
    slot->stall_ps += setback;
    slot->math_free += slot->stall_ps;
    if (slot->actor.k_block == slot->end_k_block)
        ts_end_work_tile(run, slot);
    return starts;
}

/* Starts the next cluster of the grid in the cluster's place, and returns its first load's time. */
static ts_ps launch_cluster(ts_run *run, ts_cluster_slot *slot, ts_ps now)
{
    for (;;) {
        if (!take_cluster(run, slot)) {
            slot->sm->slots--;
            return TS_NEVER;
        }
        if (take_turn(run, slot))
            break;
        ts_ps life = ts_slot_ps(slot, run->launch->job.kernel.kind->exit_cycles);
        if (run->recorder)
            ts_record_exit(run, slot, now, now + life);
        if (life > 0) {
            run->totals.spent_ps[TS_SPENT_PADDING] += (double)life * run->cluster_size;
            run->totals.end = ts_max_ps(run->totals.end, now + life);
            return now + life;
        }
    }
    double cycles = now > run->totals.start
                        ? run->start_cycles
                        : ts_launch_start_cycles(run->launch,
                                                 (double)(slot - run->slots + 1) / run->slot_count);
    ts_ps prologue =
        ts_slot_ps(slot, cycles) + (ts_ps)(run->workload->lookups * (double)slot->cpc->latency_ps);
    run->totals.spent_ps[TS_SPENT_EPILOGUE] += (double)prologue * run->cluster_size;
    slot->running = true;
    slot->math_free = slot->other_consumer_free = now + prologue;
    return open_tile(run, slot, slot->math_free, 0);
}

/* Queues are not fair over a whole tile, so a persistent cluster falls behind by a random share of
 * what it stalled in its last one. The share is exponentially distributed: most are soon made up,
 * but in a long run some put a cluster so far behind that L2 has dropped the boxes it shared. */
static ts_ps draw_setback(const ts_run *run, ts_cluster_slot *slot)
{
    double chance = (1 - ts_slot_noise(slot)) / 2; /* above 0 */
    return (ts_ps)(-log(chance) * run->launch->job.gpu->stall_jitter * (double)slot->stall_ps);
}

static void wait_for_last_stores(ts_run *run, ts_cluster_slot *slot)
{
    ts_ps wait = ts_slot_ps(slot, run->workload->cost.last_epilogue_cycles);
    slot->last_end += wait;
    run->totals.spent_ps[TS_SPENT_EPILOGUE] += (double)wait * run->cluster_size;
    run->totals.end = ts_max_ps(run->totals.end, slot->last_end);
}

ts_ps ts_begin_work_tile(ts_run *run, ts_cluster_slot *slot, ts_ps now)
{
    if (!slot->running)
        return launch_cluster(run, slot, now);
    bool found = take_turn(run, slot);
    while (!found && run->launch->geometry.dynamic && take_cluster(run, slot))
        found = take_turn(run, slot);
    /* Warps that load for themselves cannot do so during an epilogue. */
    if (found) {
        ts_ps starts =
            run->launch->job.kernel.kind->load_warps ? now : ts_max_ps(slot->math_free, now);
        return open_tile(run, slot, starts, draw_setback(run, slot));
    }
    /* Its place is free once its last epilogue is done. */
    slot->running = false;
    wait_for_last_stores(run, slot);
    return ts_max_ps(slot->last_end, now);
}
