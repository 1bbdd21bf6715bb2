/* What a work tile reads. */
#include "sim/record.h"
#include "sim/run.h"

/* Member by member, since a whole struct would be built on the stack and stall when copied. */
static void open_stream(const ts_run *run, const ts_cluster_slot *slot, uint32_t rank,
                        uint32_t operand, ts_stream *s)
{
    s->access = &slot->ctas[rank].plan.access[operand];
    s->first_box = s->access->first_box;
    s->bytes = s->access->bytes;
    s->slack_ps = run->slack_ps[operand];
    s->mergeable = run->workload->operands[operand].line_share;
    s->dram_bytes = 0;
    s->merges = run->merging.room > 0;
    s->operand = (uint8_t)operand;
    s->rank = (uint8_t)rank;
}

/* Adds what one CTA reads of an operand, unless another CTA of the cluster multicasts it. */
static void add_stream(const ts_run *run, ts_cluster_slot *slot, uint32_t rank, uint32_t operand)
{
    const ts_cta *cta = &slot->ctas[rank];
    for (ts_stream *s = slot->streams; rank && s < slot->streams_end; s++)
        if (run->launch->job.kernel.kind->multicast && s->operand == operand &&
            s->access->panel == cta->plan.access[operand].panel &&
            slot->ctas[s->rank].work.batch == cta->work.batch) {
            /* The two CTAs of a pair each read their own half, which is no multicast. */
            s->merges &= run->workload->operands[operand].partner_share > 0 &&
                         run->launch->job.kernel.cluster_m == 2;
            return;
        }
    open_stream(run, slot, rank, operand, slot->streams_end++);
}

/* Adds up a k-block's bytes, and drops the streams that are wholly out of bounds. TMA reads
 * out-of-bounds bytes from a few slices of its own partition. Unless multicast, they merge with
 * each other as far as reads can, though even a merged one takes its turn in L2. */
static void add_up_bytes(const ts_run *run, ts_cluster_slot *slot)
{
    const ts_gpu *gpu = run->launch->job.gpu;
    ts_stream *kept = slot->streams;
    slot->asked_bytes = slot->sent_bytes = slot->oob_load_bytes = 0;
    for (const ts_stream *s = slot->streams; s < slot->streams_end; s++) {
        double oob = s->access->oob_bytes, sent = s->merges ? oob / gpu->merge_limit : oob;
        double bytes = s->bytes + s->access->reread_bytes;
        slot->asked_bytes += bytes + oob;
        slot->sent_bytes += bytes + sent;
        slot->oob_load_bytes +=
            (oob - sent + sent * (gpu->zero_cost - 1)) * (s->bytes > 0 ? 1 : gpu->padding_cost) +
            s->access->hot_bytes;
        if (kept != s)
            *kept = *s;
        kept += s->bytes > 0;
    }
    slot->streams_end = kept;
}

/* Returns the bytes that the CTA's port takes in with each k-block. */
static double open_cta(const ts_run *run, ts_cluster_slot *slot, uint32_t rank)
{
    const ts_workload *w = run->workload;
    ts_cta *cta = &slot->ctas[rank];
    const ts_work *work = &cta->work;
    const ts_cost *cost = &cta->plan.cost;
    cta->plan.cost = w->cost;
    w->plan(run->launch, work, &cta->plan);
    double bytes = 0, last_bytes = 0, port_bytes = 0;
    for (uint32_t i = 0; i < w->operand_count; i++)
        if (w->operands[i].phase == TS_IN_MAINLOOP) {
            add_stream(run, slot, rank, i);
            const ts_access *access = &cta->plan.access[i];
            double own = 1 - w->operands[i].partner_share;
            bytes += own * access->bytes;
            last_bytes += own * access->last_bytes;
            port_bytes +=
                own * ((access->bytes + access->reread_bytes) * (1 + w->operands[i].port_cost) +
                       access->oob_bytes * run->launch->job.gpu->zero_port_cost);
        }
    uint32_t period = w->ragged_period, end = work->k_begin + work->k_count;
    uint32_t ragged = end / period - work->k_begin / period, most = run->k_blocks_per_event;
    cta->load_bytes = bytes * (work->k_count - ragged) + last_bytes * ragged;
    /* Rows past the edge are zeros, which toggle nothing. */
    slot->k_block_pj +=
        cost->flop_pj * cta->plan.filled + cost->smem_pj * bytes / cost->k_block_bytes;
    slot->k_block_cycles = ts_max(slot->k_block_cycles, cost->k_block_cycles);
    slot->tensor_cycles = ts_max(slot->tensor_cycles, cost->tensor_cycles);
    slot->actor.k_block = work->k_begin;
    slot->end_k_block = end;
    /* The first box of an event stands for all of its boxes, in either direction. */
    slot->k_flip = work->backward ? UINT32_MAX : 0;
    slot->k_offset = work->backward ? work->k_begin + (end - 1) / most * most + 1 : 0;
    slot->ragged_k_block = work->k_begin / period * period + period - 1;
    slot->actor.plain_until = run->plain && end > most ? end - most : 0;
    return port_bytes;
}

void ts_open_streams(ts_run *run, ts_cluster_slot *slot)
{
    double most_bytes = 0;
    slot->streams_end = slot->streams;
    slot->k_block_pj = slot->k_block_cycles = slot->tensor_cycles = 0;
    for (uint32_t rank = 0; rank < run->cluster_size; rank++)
        if (slot->ctas[rank].busy)
            most_bytes = ts_max(most_bytes, open_cta(run, slot, rank));
    add_up_bytes(run, slot);
    slot->contention_cycles = slot->tensor_cycles * run->launch->job.kernel.kind->contention;
    slot->port_ps = (ts_ps)(most_bytes * ts_ps_per_byte(run->launch->job.gpu->port_gbps));
}

ts_ps ts_read_phase(ts_run *run, ts_cluster_slot *slot, ts_phase phase, ts_ps now)
{
    ts_loads loads = {&run->machine->memory, &run->merging, slot->port, now, 1, TS_ANY_EVENT, 0, 0};
    double bytes = 0;
    for (uint32_t i = 0; i < run->workload->operand_count; i++)
        for (uint32_t rank = 0;
             run->workload->operands[i].phase == phase && rank < run->cluster_size; rank++) {
            ts_stream s;
            open_stream(run, slot, rank, i, &s);
            if (!slot->ctas[rank].busy || s.bytes == 0)
                continue;
            s.slack_ps = 0;
            if (run->recorder)
                ts_record_before_load(run, slot, &s, s.first_box);
            ts_loads_read(&loads, &s, s.first_box, s.bytes);
            if (run->recorder)
                ts_record_load(run, &s, s.bytes);
            bytes += s.bytes;
            slot->ctas[rank].load_bytes += s.bytes;
            run->totals.dram_bytes[i] += s.dram_bytes;
        }
    if (bytes == 0)
        return 0;
    slot->port->sent_bytes += bytes - loads.spared_bytes;
    return slot->cpc->latency_ps + loads.late_ps +
           (ts_ps)(bytes / run->cluster_size * ts_ps_per_byte(run->launch->job.gpu->port_gbps));
}
