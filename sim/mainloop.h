/* The mainloop: TMA loads into a ring of stages, and the matrix instructions that consume them.
 * For each k-block, at the time `now` when its stage is free:
 *
 *     port  = max(port, now) + bytes / port_gbps             the SM takes in one box at a time
 *     ready = max(port, now + latency of the slowest box)
 *     done  = max(ready, done of the k-block before) + k_block_cycles / clock
 *             + contention * (other CTAs of the SM) * tensor_cycles / clock
 *             + blocking_reads * latency of a miss
 *     if CTAs share the SM:  done = max(done, when its tensor cores have served them all)
 *     the loads that come stages - 1 later start when this k-block is release_lag through
 *
 * Time in which the tensor cores wait for `ready` is a stall. */
#ifndef TS_MAINLOOP_H
#define TS_MAINLOOP_H

#include "sim/record.h"
#include "sim/run.h"

/* The k-block that the slot reads next. */
static inline uint32_t ts_mainloop_k_block(const ts_cluster_slot *slot)
{
    return (slot->actor.k_block ^ slot->k_flip) + slot->k_offset;
}

/* Has the processor fetch what the first two reads of the slot's event will branch on. Where those
 * are not plain reads, it fetches the wrong lines, which does no harm. */
TS_IN_LOOP void ts_mainloop_prefetch(const ts_run *run, const ts_cluster_slot *slot)
{
    for (int i = 0; i < 2; i++) {
        uint64_t box = slot->streams[i].first_box + ts_mainloop_k_block(slot);
        __builtin_prefetch(ts_box_mshr(slot->port, box));
        __builtin_prefetch(run->machine->memory.l2.boxes + 2 * box + slot->port->partition);
    }
    __builtin_prefetch(&slot->k_block_pj);
}

TS_IN_LOOP void ts_mainloop_read(ts_run *run, ts_cluster_slot *slot, ts_loads *loads, ts_stream *s,
                                 bool ragged)
{
    bool any = loads->path == TS_ANY_EVENT;
    double missing = ragged ? s->bytes - s->access->last_bytes : 0;
    uint32_t k_block = ts_mainloop_k_block(slot);
    uint64_t box = any && run->workload->box
                       ? run->workload->box(run->launch, s->operand, s->access, k_block)
                       : s->first_box + k_block;
    if (ragged)
        loads->spared_bytes += missing;
    double bytes = s->bytes * loads->k_blocks - missing;
    if (any && run->recorder)
        ts_record_before_load(run, slot, s, box);
    ts_loads_read(loads, s, box, bytes);
    if (any && run->recorder)
        ts_record_load(run, s, bytes);
}

/* Returns how much later than a hit the slowest read is. */
TS_IN_LOOP ts_ps ts_mainloop_load(ts_run *run, ts_cluster_slot *slot, uint32_t k_blocks,
                                  ts_path path)
{
    ts_gpc_port *port = slot->port;
    bool ragged = path == TS_ANY_EVENT && slot->actor.k_block + k_blocks > slot->ragged_k_block;
    ts_loads loads = {.memory = &run->machine->memory,
                      .rules = &run->merging,
                      .port = port,
                      .now = slot->actor.event.time,
                      .k_blocks = k_blocks,
                      .path = path,
                      .late_ps = -port->queued_ps};
    ts_stream *s = slot->streams;
    /* The usual two get code of their own, whose branches are predicted apart. */
    if (path == TS_ONE_K_BLOCK && slot->streams_end - s >= 2) {
        ts_mainloop_read(run, slot, &loads, s++, false);
        ts_mainloop_read(run, slot, &loads, s++, false);
    }
    for (; s < slot->streams_end; s++)
        ts_mainloop_read(run, slot, &loads, s, ragged);
    if (ragged)
        slot->ragged_k_block += run->workload->ragged_period;
    /* One k-block's bytes, since an event of several slows the queues by as much. */
    slot->cpc->queued_bytes += slot->asked_bytes;
    port->sent_bytes += slot->sent_bytes * k_blocks - loads.spared_bytes;
    port->oob_load_bytes += slot->oob_load_bytes * k_blocks;
    return loads.late_ps;
}

/* When the last of several k-blocks can be done, given that its loads wait for the `pace` of those
 * before it, and for a free stage. `trip` is from a stage's loads until its k-block lets others go.
 */
static inline ts_ps ts_mainloop_last_done(const ts_run *run, uint32_t k_blocks, ts_ps ready,
                                          ts_ps start, double k_block_ps, double pace, double trip)
{
    double later = (k_blocks - 1) * pace + k_block_ps;
    ts_ps done = ready + (ts_ps)later;
    if (k_blocks > run->ahead)
        done = ts_max_ps(done, start + (ts_ps)(later + trip - run->ahead * pace));
    return done;
}

/* Runs the cluster's next k-blocks, and returns when it can issue the loads of those after. */
TS_IN_LOOP ts_ps ts_mainloop_run(ts_run *run, ts_cluster_slot *slot, ts_path path)
{
    uint32_t k_blocks =
        path == TS_ONE_K_BLOCK ? 1
        : path == TS_WHOLE_EVENT
            ? run->k_blocks_per_event
            : ts_min_u32(run->k_blocks_per_event, slot->end_k_block - slot->actor.k_block);
    ts_ps now = slot->actor.event.time, late_ps = ts_mainloop_load(run, slot, k_blocks, path);
    ts_ps latency = slot->cpc->latency_ps + late_ps + slot->port_ps;
    ts_sm *sm = slot->sm;
    double cycles = slot->k_block_cycles;
    if (run->shares_sms)
        cycles += (sm->slots - 1) * slot->contention_cycles;
    double k_block_ps = cycles * *slot->ps_per_cycle;
    if (run->blocking_reads > 0)
        k_block_ps += run->blocking_reads *
                      ((double)slot->cpc->latency_ps + run->machine->memory.dram_wait_ps);

    ts_ps port_start = ts_max_ps(sm->port_free, now);
    ts_ps next = sm->port_free = port_start + slot->port_ps * k_blocks;
    ts_ps ready = ts_max_ps(port_start + slot->port_ps, now + latency);
    ts_ps start = ts_max_ps(slot->math_free, ready), work = (ts_ps)(k_block_ps * k_blocks);
    ts_ps done = start + work;
    if (path != TS_ONE_K_BLOCK && k_blocks > 1) {
        double trip = (double)latency + k_block_ps * run->release_lag;
        double pace = ts_max(trip / run->ahead, (double)slot->port_ps);
        done = ts_max_ps(
            done, ts_mainloop_last_done(run, k_blocks, ready, start, k_block_ps, pace, trip));
        next = ts_max_ps(next, now + (ts_ps)(pace * k_blocks));
    }
    ts_ps stall = done - work - slot->math_free;
    slot->stall_ps += stall;
    slot->miss_stall_ps += stall * (late_ps > slot->port->blame_ps);

    double k_blocks_after_release = run->k_blocks_after_release;
    if (run->shares_sms) {
        /* Charged on issue, so that a CTA far ahead with its loads leaves no holes for others. */
        sm->tensor_free = ts_max_ps(sm->tensor_free, now) +
                          (ts_ps)(slot->tensor_cycles * *slot->ps_per_cycle * k_blocks);
        done = ts_max_ps(done, sm->tensor_free);
        k_blocks_after_release += run->launch->job.gpu->sharing_jitter * ts_slot_noise(slot);
    }
    run->machine->clock.sm_energy_pj += slot->k_block_pj * k_blocks;
    slot->math_free = done;
    slot->stage_free[slot->stage] = done - (ts_ps)(k_block_ps * k_blocks_after_release);
    /* Wraps without a branch. */
    slot->stage = (slot->stage + 1) * (slot->stage + 1 != run->ring);
    slot->actor.k_block += k_blocks;
    if (path == TS_ANY_EVENT && slot->actor.k_block == slot->end_k_block)
        ts_end_work_tile(run, slot);
    return ts_max_ps(slot->stage_free[slot->stage], next);
}

#endif
