/* What a piece of work reads. */
#include "sim/run.h"

/* The slabs of a step come through the SM's port one after the other, A's first, so A's can be late
 * by as long as B's take. And the slowest line of a small slab is quicker than that of a large one.
 * Blocks that share the slab which sets the pace are pulled into step by it. */
static ts_ps slack_ps(const ts_run *run, ts_operand operand)
{
    const ts_case *job = &run->launch->job;
    double b = (double)job->kernel.tile_n / ((double)job->kernel.tile_m + job->kernel.tile_n);
    double own = operand == TS_OPERAND_A ? 1 - b : b, after = operand == TS_OPERAND_A ? b : 0;
    double share = after + job->gpu->small_slab_lead * ts_most(1 - 2 * own, 0);
    return (ts_ps)(share * run->costs.step_bytes * ts_ps_per_byte(job->gpu->port_gbps));
}

/* Adds what one block reads of an operand, unless another block of the team multicasts it. */
static ts_panel join_streams(ts_run *run, ts_team *team, uint32_t rank, ts_operand operand)
{
    const ts_case *job = &run->launch->job;
    const ts_work *work = &team->members[rank].work;
    uint32_t index = operand == TS_OPERAND_A ? work->row : work->col;
    for (ts_stream *s = team->streams; s < team->streams_end; s++)
        if (job->kernel.kind->multicast && s->operand == operand && s->index == index &&
            team->members[s->rank].work.batch == work->batch) {
            s->merges = false;
            return s->panel;
        }
    ts_panel panel = ts_operand_panel(&run->operands, operand, work->batch, index);
    *team->streams_end++ = (ts_stream){.panel = panel,
                                       .slack_ps = slack_ps(run, operand),
                                       .mergeable = ts_operand_line_share(&run->operands, operand),
                                       .merges = run->merging.room > 0,
                                       .index = index,
                                       .operand = (uint8_t)operand,
                                       .rank = (uint8_t)rank};
    return panel;
}

/* Adds up a step's bytes, and drops the streams that read nothing but zeros. A copy engine reads
 * those past an operand's edge from a few slices of its own partition. Unless multicast, they merge
 * with each other as far as reads can, though even a merged one takes its turn in L2. */
static void add_up_bytes(const ts_run *run, ts_team *team)
{
    const ts_gpu *gpu = run->launch->job.gpu;
    ts_stream *kept = team->streams;
    team->asked_bytes = team->sent_bytes = team->zero_load_bytes = 0;
    for (const ts_stream *s = team->streams; s < team->streams_end; s++) {
        double zeros = s->panel.zero_bytes, sent = s->merges ? zeros / gpu->merge_limit : zeros;
        team->asked_bytes += s->panel.bytes + zeros;
        team->sent_bytes += s->panel.bytes + sent;
        team->zero_load_bytes += zeros - sent + sent * (gpu->zero_cost - 1);
        if (s->panel.bytes > 0)
            *kept++ = *s;
    }
    team->streams_end = kept;
}

static double bytes_over(const ts_run *run, const ts_panel *panel, const ts_work *work)
{
    uint32_t period = run->operands.run_steps;
    uint32_t short_steps = (work->k_begin + work->k_count) / period - work->k_begin / period;
    return panel->bytes * (work->k_count - short_steps) + panel->short_bytes * short_steps;
}

static void set_steps(const ts_run *run, ts_team *team, const ts_work *work)
{
    uint32_t period = run->operands.run_steps;
    team->actor.step = work->k_begin;
    team->end_step = work->k_begin + work->k_count;
    team->short_step = work->k_begin / period * period + period - 1;
    team->actor.plain_until =
        run->plain && team->end_step > run->stride ? team->end_step - run->stride : 0;
}

void ts_open_streams(ts_run *run, ts_team *team)
{
    double most_bytes = 0;
    team->streams_end = team->streams;
    team->step_pj = 0;
    for (uint32_t rank = 0; rank < run->cluster_size; rank++) {
        ts_member *member = &team->members[rank];
        if (!member->busy)
            continue;
        ts_panel a = join_streams(run, team, rank, TS_OPERAND_A);
        ts_panel b = join_streams(run, team, rank, TS_OPERAND_B);
        member->filled = a.filled * b.filled;
        member->load_bytes =
            bytes_over(run, &a, &member->work) + bytes_over(run, &b, &member->work);
        most_bytes = ts_most(most_bytes, a.bytes + b.bytes + a.zero_bytes + b.zero_bytes);
        /* Rows past the edge are zeros, which toggle nothing. */
        team->step_pj += run->costs.flop_pj * member->filled +
                         run->costs.smem_pj * (a.bytes + b.bytes) / run->costs.step_bytes;
        set_steps(run, team, &member->work);
    }
    add_up_bytes(run, team);
    team->port_ps = (ts_ps)(most_bytes * ts_ps_per_byte(run->launch->job.gpu->port_gbps));
    team->stall_ps = team->miss_stall_ps = 0;
    team->piece_start = team->math_free;
}
