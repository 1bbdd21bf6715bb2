/* A case made ready to run: its occupancy, its grid, and each CTA's sequence of work. */
#ifndef TS_LAUNCH_H
#define TS_LAUNCH_H

#include "model/sched/dispatch.h"
#include "model/workload/workload.h"

/* Limits on simulated work, checked before it starts. */
#define TS_MAX_TILES (UINT32_C(1) << 26)
#define TS_MAX_K_BLOCKS (UINT64_C(1) << 33)

typedef struct ts_launch {
    ts_case job; /* an elementwise problem is flattened to one row, and its tile likewise */
    ts_occupancy occupancy;
    uint32_t tiles_m, tiles_n, batch,
        k_blocks;         /* grouped: the groups, and the largest one's rows */
    uint32_t group_count; /* in the table; 0 if all batch entries have the same tiles */
    uint64_t real_tiles;
    bool row_a_tile;            /* each row of the output has a row of tiles to itself */
    uint32_t dead_rows;         /* of tiles, after the last group's, whose CTAs exit at once */
    uint32_t resident_clusters; /* that the GPU can hold at once */
    ts_geometry geometry;
    ts_sched_params params;
    uint32_t *table; /* owned; see ts_sched_problem */
    uint32_t table_length;
    ts_workload workload;
} ts_launch;

/* Runs the user's order for a launch of `custom`: it may change the geometry, and adds the work
 * tiles to the table. NULL unless the program has set it, which it does before any launch. */
extern bool (*ts_record_custom)(const ts_sched_problem *problem, ts_launch *launch, ts_error *err);

/* Fails with TS_CANNOT_LAUNCH when the GPU lacks a resource or the scheduler cannot take the
 * problem, and with TS_MISTAKE past a limit. Needs freeing only after success. */
bool ts_launch_plan(const ts_case *job, ts_launch *launch, ts_error *err);

/* For a kind of problem: cuts m x n, of each batch entry or group, into tiles of so many k-blocks.
 */
bool ts_launch_tile(ts_launch *launch, int64_t k_blocks, ts_error *err);

/* For a kind that counts its tiles otherwise: the parts of that, and the scheduler's host half. */
bool ts_launch_check_kernel(const ts_case *job, ts_error *err);
bool ts_launch_check_size(double tiles, double k_blocks, ts_error *err);
bool ts_launch_schedule(ts_launch *launch, const ts_sched_problem *problem, ts_error *err);

static inline int64_t ts_tiles_over(int64_t extent, uint32_t tile)
{
    return tile ? (extent + tile - 1) / tile : 0;
}

/* A schedule without a GPU or kernel, good for walking and checking but not for simulating. */
bool ts_launch_bare(const ts_sched_problem *problem, const ts_order *order, ts_launch *launch,
                    ts_error *err);

void ts_launch_free(ts_launch *launch);

/* Clusters are numbered x fastest over the grid, and so are the CTAs of a cluster. */
uint32_t ts_launch_cluster_count(const ts_launch *launch);
uint32_t ts_launch_cluster_size(const ts_launch *launch);
uint32_t ts_launch_block_index(const ts_launch *launch, ts_dim3 block);

/* The CTAs of a wave: all that the GPU holds, or a smaller grid if it takes `tiles` in turns. */
uint32_t ts_launch_wave_ctas(const ts_launch *launch, double tiles);

static inline ts_cursor ts_launch_cursor(const ts_launch *launch, uint32_t cluster, uint32_t rank)
{
    ts_dim3 grid = launch->geometry.grid, shape = launch->geometry.cluster;
    /* The first row of the grid, which is usually the only one, needs no division. */
    if (cluster * shape.x < grid.x && rank < shape.x) {
        ts_cursor cursor = {{cluster * shape.x + rank, 0, 0}, 0, {0}};
        return cursor;
    }
    uint32_t across = grid.x / shape.x, down = grid.y / shape.y;
    ts_cursor cursor = {{cluster % across * shape.x + rank % shape.x,
                         cluster / across % down * shape.y + rank / shape.x,
                         cluster / across / down},
                        0,
                        {0}};
    return cursor;
}

/* The parts of every tile under split-K; 1 otherwise, and under Stream-K. */
uint32_t ts_launch_splits(const ts_launch *launch);

/* Rows of the output in one batch entry or group. */
int64_t ts_launch_rows(const ts_launch *launch, uint32_t batch);

/* In a grouped problem, work.batch is the group and work.row counts within it. */
static inline bool ts_launch_next(const ts_launch *launch, ts_cursor *cursor, ts_work *work)
{
    bool found = ts_sched_next(&launch->params, launch->table, cursor, work);
    if (found && launch->dead_rows && work->padding == TS_PADDING)
        work->padding = TS_SKIPPED;
    return found;
}

#endif
