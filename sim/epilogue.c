/* What follows a main loop: the reduction, the epilogue, and the piece's accounts. */
#include "sim/record.h"
#include "sim/run.h"

typedef struct {
    ts_ps reduced, ends;
    double written_bytes;
} finish;

/* Pieces of a split tile take turns, in the order they finish, to add their partial results to a
 * workspace. Returns whether this piece is the last, which reads the sum and runs the epilogue. */
static bool reduce(ts_run *run, const ts_team *team, const ts_member *member, finish *f)
{
    const ts_launch *launch = run->launch;
    const ts_work *work = &member->work;
    double bytes = run->costs.partial_bytes;
    ts_ps pass = ts_team_ps(team, launch->job.kernel.kind->reduction_cycles * bytes / TS_KIB);
    if (work->padding != TS_REAL) {
        f->reduced += pass;
        return work->k_begin + work->k_count == launch->k_steps;
    }
    ts_reduction *tile =
        &run->reductions[((size_t)work->batch * launch->tiles_m + work->row) * launch->tiles_n +
                         work->col];
    bool first = tile->steps_done == 0;
    tile->steps_done += work->k_count;
    bool last = tile->steps_done == launch->k_steps;
    /* Unlike an epilogue's stores, these are waited for. */
    ts_ps now = team->actor.event.time;
    ts_ps moved = first ? now : ts_memory_read_back(&run->memory, tile->stamp, bytes, now);
    if (!last)
        moved = ts_later(moved, ts_memory_write(&run->memory, bytes, now));
    f->reduced = ts_later(ts_later(f->reduced, tile->free) + pass, f->reduced + moved - now);
    *tile = (ts_reduction){f->reduced, ts_memory_stamp(&run->memory), last ? 0 : tile->steps_done};
    return last;
}

static finish finish_piece(ts_run *run, ts_team *team, const ts_member *member, double noise)
{
    const ts_kernel_kind *kind = run->launch->job.kernel.kind;
    finish f = {.reduced = team->math_free};
    bool stores = member->work.k_count == run->launch->k_steps || reduce(run, team, member, &f);
    double bytes = stores ? run->costs.out_bytes : 0;
    f.ends = f.reduced +
             ts_team_ps(team, (kind->tile_cycles + kind->store_cycles * bytes / TS_KIB) * noise);
    f.written_bytes = bytes * member->filled;
    /* L2 takes no more once DRAM falls behind with what it must write back. */
    if (f.written_bytes > 0)
        f.ends = ts_later(f.ends, ts_memory_dram_free(&run->memory));
    return f;
}

static void cover(ts_ps *until, ts_ps *total, ts_ps start, ts_ps end)
{
    *total += ts_later(end - ts_later(start, *until), 0);
    *until = ts_later(*until, end);
}

static void account(ts_run *run, ts_team *team, uint32_t rank, finish f, ts_ps next_start)
{
    const ts_member *member = &team->members[rank];
    struct ts_totals *totals = &run->totals;
    ts_ps loop = team->math_free - team->piece_start, stalled = team->stall_ps;
    ts_ps reducing = f.reduced - team->math_free, exposed = next_start - team->math_free;
    bool real = member->work.padding == TS_REAL;
    totals->spent_ps[real ? TS_SPENT_COMPUTE : TS_SPENT_PADDING] += (double)(loop - stalled);
    totals->spent_ps[real ? TS_SPENT_L2 : TS_SPENT_PADDING] +=
        (double)(stalled - team->miss_stall_ps);
    totals->spent_ps[real ? TS_SPENT_DRAM : TS_SPENT_PADDING] += (double)team->miss_stall_ps;
    reducing = reducing < exposed ? reducing : exposed;
    totals->spent_ps[TS_SPENT_REDUCTION] += (double)reducing;
    totals->spent_ps[real ? TS_SPENT_EPILOGUE : TS_SPENT_PADDING] += (double)(exposed - reducing);
    totals->stall_ps += (double)stalled;
    if (real)
        totals->tensor_ps += run->costs.tensor_cycles * member->work.k_count * *team->ps_per_cycle;
    totals->load_bytes += member->load_bytes;
    totals->turns += (double)member->work.k_count / run->launch->k_steps;
    ts_sm *sm = &run->sms[team->place.sms[rank]];
    cover(&sm->busy_until, &sm->busy_ps, team->piece_start, f.ends);
    if (real)
        cover(&sm->real_until, &sm->real_ps, team->piece_start, f.ends);
    if (run->recorder)
        ts_record_span(run, team, rank, f.ends);
}

static void start_store(ts_run *run, ts_team *team, double bytes, ts_ps ends)
{
    ts_store *store = &team->store;
    if (bytes > 0 && store->bytes == 0)
        ts_queue_push(&run->queue, &store->actor.event, team->math_free);
    store->bytes += bytes;
    store->ends = ends;
}

void ts_end_piece(ts_run *run, ts_team *team)
{
    const ts_case *job = &run->launch->job;
    finish finishes[TS_MAX_CLUSTER];
    double written_bytes = 0, noise = 1 + job->gpu->epilogue_jitter * ts_team_noise(team);
    ts_ps ends = team->math_free;
    for (uint32_t rank = 0; rank < run->cluster_size; rank++) {
        finishes[rank] = (finish){team->math_free, team->math_free, 0};
        if (team->members[rank].busy)
            finishes[rank] = finish_piece(run, team, &team->members[rank], noise);
        ends = ts_later(ends, finishes[rank].ends);
        written_bytes += finishes[rank].written_bytes;
    }
    /* With two consumers, the next main loop waits only for the epilogue before this one, and this
     * epilogue cannot end before that one has. */
    ts_ps next_start = ends;
    if (job->kernel.kind->consumers > 1) {
        next_start = ts_later(team->math_free, team->other_consumer_free);
        ends += next_start - team->math_free;
        team->other_consumer_free = ends;
    }
    next_start += ts_team_ps(team, job->gpu->tile_jitter_cycles * (1 + ts_team_noise(team)));
    for (uint32_t rank = 0; rank < run->cluster_size; rank++)
        if (team->members[rank].busy)
            account(run, team, rank, finishes[rank], next_start);
    for (const ts_stream *s = team->streams; s < team->streams_end; s++)
        run->totals.dram_bytes[s->operand] += s->dram_bytes;
    start_store(run, team, written_bytes, ends);
    team->math_free = next_start;
    team->last_end = ends;
    team->pieces++;
    run->totals.end = ts_later(run->totals.end, ends);
}
