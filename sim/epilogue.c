/* What follows a mainloop: the reduction, the epilogue, and the work tile's accounts. */
#include "sim/record.h"
#include "sim/run.h"

typedef struct {
    ts_ps reduced, ends;
    ts_ps dram_wait_ps; /* of that, for DRAM to take its writes */
    double written_bytes;
} finish;

/* Each part but the last stores its sums and goes on. The last waits for them, and reads them all.
 */
static void gather(ts_run *run, const ts_cluster_slot *slot, ts_reduction *tile, double bytes,
                   bool last, finish *f)
{
    const ts_kernel_kind *kind = run->launch->job.kernel.kind;
    ts_memory *memory = &run->machine->memory;
    ts_ps now = slot->actor.event.time;
    /* Each warp moves its own rows, so fewer than a warpgroup's take no less time. */
    double least = run->launch->job.gpu->mma_m * run->launch->job.kernel.tile_n * sizeof(float);
    ts_ps pass = ts_slot_ps(slot, kind->reduction_cycles * ts_max(bytes, least) / TS_KIB);
    if (last) {
        ts_memory_read_back(memory, tile->stamp, bytes * tile->stored, now);
        f->reduced = ts_max_ps(f->reduced, tile->free) + ts_slot_ps(slot, kind->gather_cycles) +
                     pass * tile->stored;
        *tile = (ts_reduction){0};
        return;
    }
    ts_memory_write(memory, bytes, now);
    f->reduced += pass;
    tile->free = ts_max_ps(tile->free, f->reduced);
    tile->stamp = ts_memory_stamp(memory);
    tile->stored++;
}

/* Work tiles of a split tile take turns, in the order they finish, to add their partial results to
 * a workspace. Returns whether this work tile is the last, which reads the sum and runs the
 * epilogue. */
static bool reduce(ts_run *run, const ts_cluster_slot *slot, const ts_cta *cta, finish *f)
{
    const ts_launch *launch = run->launch;
    const ts_work *work = &cta->work;
    double bytes = cta->plan.cost.partial_bytes;
    ts_ps pass = ts_slot_ps(slot, launch->job.kernel.kind->reduction_cycles * bytes / TS_KIB);
    if (work->padding != TS_REAL) {
        f->reduced += pass;
        return work->k_begin + work->k_count == launch->k_blocks;
    }
    ts_reduction *tile =
        &run->reductions[((size_t)work->batch * launch->tiles_m + work->row) * launch->tiles_n +
                         work->col];
    bool first = tile->k_blocks_done == 0;
    tile->k_blocks_done += work->k_count;
    bool last = tile->k_blocks_done == launch->k_blocks;
    if (launch->job.kernel.kind->gather_cycles > 0) {
        /* A part draws its ticket during the mainloop, but only once the tile before has left all
         * stages. */
        if (work->k_count <= (slot->work_tiles ? launch->occupancy.stages : 0) + 1)
            f->reduced += ts_slot_ps(slot, launch->job.kernel.kind->ticket_cycles);
        gather(run, slot, tile, bytes * cta->plan.filled, last, f);
        return last;
    }
    /* Unlike an epilogue's stores, these are waited for. */
    ts_ps now = slot->actor.event.time;
    ts_ps moved = first ? now : ts_memory_read_back(&run->machine->memory, tile->stamp, bytes, now);
    if (!last)
        moved = ts_max_ps(moved, ts_memory_write(&run->machine->memory, bytes, now));
    f->reduced = ts_max_ps(ts_max_ps(f->reduced, tile->free) + pass, f->reduced + moved - now);
    if (last)
        f->reduced += ts_slot_ps(slot, launch->job.kernel.kind->fixup_cycles);
    *tile = (ts_reduction){f->reduced, ts_memory_stamp(&run->machine->memory),
                           last ? 0 : tile->k_blocks_done, 0};
    return last;
}

static finish finish_work_tile(ts_run *run, ts_cluster_slot *slot, const ts_cta *cta, double noise)
{
    const ts_kernel_kind *kind = run->launch->job.kernel.kind;
    finish f = {.reduced = slot->math_free};
    bool stores = !cta->partial || !run->reductions || reduce(run, slot, cta, &f);
    if (cta->partial && !run->reductions)
        f.reduced += ts_slot_ps(slot, kind->atomic_cycles * run->launch->job.gpu->atomic_cost *
                                          cta->plan.cost.out_bytes * cta->plan.filled / TS_KIB);
    f.ends =
        f.reduced +
        ts_slot_ps(slot, (stores ? cta->plan.cost.epilogue_cycles : kind->tile_cycles) * noise);
    f.written_bytes = stores ? cta->plan.cost.out_bytes * cta->plan.filled : 0;
    /* L2 takes no more once DRAM falls behind with what it must write back. */
    if (f.written_bytes > 0)
        f.dram_wait_ps = ts_max_ps(ts_memory_dram_free(&run->machine->memory) - f.ends, 0);
    f.ends += f.dram_wait_ps;
    return f;
}

static void cover(ts_ps *until, ts_ps *total, ts_ps start, ts_ps end)
{
    *total += ts_max_ps(end - ts_max_ps(start, *until), 0);
    *until = ts_max_ps(*until, end);
}

static void account(ts_run *run, ts_cluster_slot *slot, uint32_t rank, finish f, ts_ps next_start)
{
    const ts_cta *cta = &slot->ctas[rank];
    struct ts_totals *totals = &run->totals;
    ts_ps loop = slot->math_free - slot->tile_start, stalled = slot->stall_ps;
    ts_ps reducing = f.reduced - slot->math_free, exposed = next_start - slot->math_free;
    bool real = cta->work.padding == TS_REAL;
    totals->spent_ps[real ? TS_SPENT_COMPUTE : TS_SPENT_PADDING] += (double)(loop - stalled);
    totals->spent_ps[real ? TS_SPENT_L2 : TS_SPENT_PADDING] +=
        (double)(stalled - slot->miss_stall_ps);
    totals->spent_ps[real ? TS_SPENT_DRAM : TS_SPENT_PADDING] += (double)slot->miss_stall_ps;
    reducing = reducing < exposed ? reducing : exposed;
    totals->spent_ps[TS_SPENT_REDUCTION] += (double)reducing;
    ts_ps writing = f.dram_wait_ps < exposed - reducing ? f.dram_wait_ps : exposed - reducing;
    totals->spent_ps[TS_SPENT_DRAM] += (double)writing;
    totals->spent_ps[real ? TS_SPENT_EPILOGUE : TS_SPENT_PADDING] +=
        (double)(exposed - reducing - writing);
    totals->stall_ps += (double)stalled;
    if (real)
        totals->tensor_ps += slot->tensor_cycles * cta->work.k_count * *slot->ps_per_cycle;
    totals->port_ps += (double)slot->port_ps * cta->work.k_count;
    totals->load_bytes += cta->load_bytes;
    totals->k_blocks += cta->work.k_count;
    totals->turns += cta->partial ? (double)cta->work.k_count / run->launch->k_blocks : 1;
    ts_sm *sm = &run->sms[slot->place.sms[rank]];
    cover(&sm->busy_until, &sm->busy_ps, slot->tile_start, f.ends);
    if (real)
        cover(&sm->real_until, &sm->real_ps, slot->tile_start, f.ends);
    if (run->recorder)
        ts_record_span(run, slot, rank, f.ends);
}

static void start_store(ts_run *run, ts_cluster_slot *slot, double bytes, ts_ps ends)
{
    ts_store *store = &slot->store;
    if (bytes > 0 && store->bytes == 0)
        ts_queue_push(&run->queue, &store->actor.event, slot->math_free);
    store->bytes += bytes;
    store->ends = ends;
}

/* A read waits for the backlog that the last tick left, and so may seem to arrive before DRAM has
 * given it. That evens out within a launch, but its end must follow the last read. */
static void follow_last_read(ts_run *run, const ts_cluster_slot *slot)
{
    double cycles = slot->k_block_cycles + run->launch->job.kernel.kind->tile_cycles;
    if (slot->miss_stall_ps > 0 && run->k_blocks_per_event == 1)
        run->totals.least_end =
            ts_memory_dram_free(&run->machine->memory) + ts_slot_ps(slot, cycles);
}

void ts_end_work_tile(ts_run *run, ts_cluster_slot *slot)
{
    const ts_case *job = &run->launch->job;
    finish finishes[TS_MAX_CLUSTER];
    double written_bytes = 0, noise = 1 + job->gpu->epilogue_jitter * ts_slot_noise(slot);
    ts_ps ends = slot->math_free,
          loading = ts_read_phase(run, slot, TS_IN_EPILOGUE, slot->actor.event.time);
    for (uint32_t rank = 0; rank < run->cluster_size; rank++) {
        finishes[rank] = (finish){.reduced = slot->math_free, .ends = slot->math_free};
        if (slot->ctas[rank].busy)
            finishes[rank] = finish_work_tile(run, slot, &slot->ctas[rank], noise);
        /* A warp that only loads fetches the epilogue's operands while the others work. */
        finishes[rank].ends = job->kernel.kind->load_warps
                                  ? ts_max_ps(finishes[rank].ends, slot->math_free + loading)
                                  : finishes[rank].ends + loading;
        ends = ts_max_ps(ends, finishes[rank].ends);
        written_bytes += finishes[rank].written_bytes;
    }
    /* With two consumers, the next mainloop waits only for the epilogue before this one, and this
     * epilogue cannot end before that one has. */
    ts_ps next_start = ends;
    if (job->kernel.kind->consumers > 1) {
        next_start = ts_max_ps(slot->math_free, slot->other_consumer_free);
        ends += next_start - slot->math_free;
        slot->other_consumer_free = ends;
    }
    next_start += ts_slot_ps(slot, job->gpu->tile_jitter_cycles * (1 + ts_slot_noise(slot)));
    for (uint32_t rank = 0; rank < run->cluster_size; rank++)
        if (slot->ctas[rank].busy)
            account(run, slot, rank, finishes[rank], next_start);
    for (const ts_stream *s = slot->streams; s < slot->streams_end; s++)
        run->totals.dram_bytes[s->operand] += s->dram_bytes;
    slot->sm->tensor_free += ts_slot_ps(slot, run->workload->cost.tile_busy_cycles);
    follow_last_read(run, slot);
    start_store(run, slot, written_bytes, ends);
    slot->math_free = next_start;
    slot->last_end = ends;
    slot->work_tiles++;
    run->totals.end = ts_max_ps(run->totals.end, ends);
}
