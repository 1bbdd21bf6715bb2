/* What precedes a main loop: taking work. */
#include "sim/run.h"

static bool take_cluster(ts_run *run, ts_team *team)
{
    uint32_t die = team->place.partition % run->dies, cluster = run->started[die] * run->dies + die;
    if (cluster >= run->cluster_count)
        return false;
    for (uint32_t rank = 0; rank < run->cluster_size; rank++)
        team->members[rank].cursor = ts_launch_cursor(run->launch, cluster, rank);
    run->started[die]++;
    return true;
}

/* Moves every block to its next piece, past turns that all of them skip. */
static bool take_turn(ts_run *run, ts_team *team)
{
    for (;;) {
        bool any = false, busy = false;
        for (uint32_t rank = 0; rank < run->cluster_size; rank++) {
            ts_member *member = &team->members[rank];
            bool yielded = ts_launch_next(run->launch, &member->cursor, &member->work);
            member->busy = yielded && member->work.padding != TS_SKIPPED;
            if (yielded && member->work.padding != TS_REAL && member->work.k_begin == 0)
                run->totals.padding_tiles++;
            any |= yielded;
            busy |= member->busy;
        }
        if (busy || !any)
            return busy;
    }
}

/* Starts the next cluster of the grid in the team's place, and returns its first load's time. */
static ts_ps launch_cluster(ts_run *run, ts_team *team, ts_ps now)
{
    do {
        if (!take_cluster(run, team))
            return TS_NEVER;
    } while (!take_turn(run, team));
    ts_ps prologue = ts_team_ps(team, run->launch->job.kernel.kind->prologue_cycles);
    run->totals.spent_ps[TS_SPENT_EPILOGUE] += (double)prologue * run->cluster_size;
    team->running = true;
    team->math_free = team->other_consumer_free = now + prologue;
    ts_open_streams(run, team);
    return team->math_free;
}

ts_ps ts_begin_piece(ts_run *run, ts_team *team, ts_ps now)
{
    if (!team->running)
        return launch_cluster(run, team, now);
    bool found = take_turn(run, team);
    while (!found && run->launch->geometry.dynamic && take_cluster(run, team))
        found = take_turn(run, team);
    if (found) {
        ts_open_streams(run, team);
        /* Warps that load for themselves cannot do so during an epilogue. */
        return run->launch->job.kernel.kind->load_warps ? now : ts_later(team->math_free, now);
    }
    /* Its place is free once its last epilogue is done. */
    team->running = false;
    return ts_later(team->last_end, now);
}
