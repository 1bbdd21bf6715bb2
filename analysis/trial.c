#include "analysis/trial.h"

#include "model/min_max.h"
#include "model/registry.h"
#include "sim/time.h"

#include <math.h>

double ts_zeroing_us(const ts_case *job)
{
    int knob = ts_knob_find(ts_sched_describe(job->order.scheduler), "splits");
    if (job->kernel.kind->atomic_cycles <= 0 || knob < 0 || job->order.knobs[knob].v[0] <= 1 ||
        job->problem.k <= job->kernel.tile_k)
        return 0;
    double bytes = ts_problem_sizes(&job->problem).out_bytes;
    return job->gpu->graph_launch_us + bytes * ts_ps_per_byte(job->gpu->dram_gbps) / TS_PS_PER_US;
}

bool ts_trial_plan(const ts_case *job, const ts_problem *second, ts_trial *trial, ts_error *err)
{
    trial->count = second ? 2 : 1;
    trial->zeroing_us = ts_zeroing_us(job);
    if (!ts_launch_plan(job, &trial->launches[0], err))
        return false;
    if (!second)
        return true;
    ts_case next = *job;
    next.problem = *second;
    if (ts_launch_plan(&next, &trial->launches[1], err))
        return true;
    ts_launch_free(&trial->launches[0]);
    return false;
}

void ts_trial_free(ts_trial *trial)
{
    for (uint32_t i = 0; i < trial->count; i++)
        ts_launch_free(&trial->launches[i]);
}

double ts_trial_bound_us(const ts_trial *trial, double bound_us(const ts_launch *))
{
    double sum_us = trial->zeroing_us;
    for (uint32_t i = 0; i < trial->count; i++)
        sum_us += bound_us(&trial->launches[i]);
    return sum_us;
}

/* What a k-block reads from L2, once a cluster has shared its boxes. */
static double l2_bytes(const ts_launch *launch)
{
    const ts_kernel *k = &launch->job.kernel;
    double rows = (double)k->tile_m / k->cluster_n + (double)k->tile_n / k->cluster_m;
    return launch->workload.cost.k_block_bytes * rows / (k->tile_m + k->tile_n);
}

/* Bounds flatter small tiles, which load more, and shallow pipelines, which wait for each load, so
 * a share of both is added. Where few tiles are split, only the schedule tells what that gains. */
static double guess_us(const ts_launch *launch)
{
    const double exposed = 0.2;
    const ts_gpu *gpu = launch->job.gpu;
    double ctas = ts_min(ts_launch_cluster_count(launch), launch->resident_clusters) *
                  ts_launch_cluster_size(launch);
    double k_blocks = launch->workload.total_k_blocks, tiles = (double)launch->real_tiles;
    double in_turn =
        launch->geometry.splits_k ? k_blocks / ctas : ceil(tiles / ctas) * k_blocks / tiles;
    double wait_us = in_turn * (gpu->l2_latency_ns + gpu->dram_latency_ns) / 1e3 /
                     ts_max(launch->occupancy.stages - 1, 0.5);
    double load_us = k_blocks * l2_bytes(launch) * ts_ps_per_byte(gpu->l2_gbps) / TS_PS_PER_US;
    bool walk = launch->geometry.splits_k && tiles <= 2 * ctas;
    return (walk ? ts_schedule_bound_us(launch) : ts_lower_bound_us(launch)) +
           exposed * (wait_us + load_us);
}

double ts_trial_guess_us(const ts_trial *trial)
{
    return ts_trial_bound_us(trial, guess_us);
}

static uint64_t mix(uint64_t hash, uint64_t high, uint32_t low)
{
    hash = (hash ^ (high << 32 | low)) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static uint64_t mix_launch(uint64_t hash, const ts_launch *launch)
{
    const ts_kernel *kernel = &launch->job.kernel;
    const ts_occupancy *block = &launch->occupancy;
    hash = mix(hash, launch->geometry.persistent,
               launch->geometry.dynamic + 2U * launch->geometry.placed);
    hash = mix(hash, (uintptr_t)kernel->kind >> 16 >> 16, (uint32_t)(uintptr_t)kernel->kind);
    hash = mix(mix(hash, kernel->tile_m, kernel->tile_n), kernel->tile_k, block->stages);
    hash = mix(mix(hash, kernel->cluster_m, kernel->cluster_n), block->math_warps, block->threads);
    hash = mix(hash, block->registers, block->smem_bytes);
    uint32_t clusters = ts_launch_cluster_count(launch), size = ts_launch_cluster_size(launch);
    hash = mix(hash, clusters, size); /* even those without work change where the others run */
    for (uint32_t cluster = 0; cluster < clusters; cluster++)
        for (uint32_t rank = 0; rank < size; rank++) {
            ts_cursor cursor = ts_launch_cursor(launch, cluster, rank);
            for (ts_work work; ts_launch_next(launch, &cursor, &work);) {
                hash = mix(mix(hash, cluster, rank), work.batch, work.padding + 4 * work.backward);
                hash = mix(mix(hash, work.row, work.col), work.k_begin, work.k_count);
            }
        }
    return hash;
}

uint64_t ts_trial_fingerprint(const ts_trial *trial)
{
    uint64_t hash = 1;
    for (uint32_t i = 0; i < trial->count; i++)
        hash = mix_launch(hash, &trial->launches[i]);
    return hash;
}

/* A trial's limit, less what its other launches take at the least. */
typedef struct {
    ts_limit whole;
    double others_us;
} share;

static double share_us(void *context)
{
    const share *s = context;
    return s->whole.time_us(s->whole.context) - s->others_us;
}

static ts_result add_results(const ts_result *a, const ts_result *b)
{
    ts_result sum = a->time_us >= b->time_us ? *a : *b;
    sum.time_us = a->time_us + b->time_us;
    sum.time_low_us = a->time_low_us + b->time_low_us;
    sum.time_high_us = a->time_high_us + b->time_high_us;
    sum.tflops = (a->tflops * a->time_us + b->tflops * b->time_us) / sum.time_us;
    for (int i = 0; i < TS_SPENT_COUNT; i++)
        sum.spent_us[i] = a->spent_us[i] + b->spent_us[i];
    return sum;
}

bool ts_trial_run(const ts_trial *trial, ts_sim_options options, ts_limit limit, ts_result *result,
                  ts_error *err)
{
    ts_result sum = {.time_us = trial->zeroing_us,
                     .time_low_us = trial->zeroing_us,
                     .time_high_us = trial->zeroing_us,
                     .spent_us[TS_SPENT_LAUNCH] = trial->zeroing_us};
    for (uint32_t i = 0; i < trial->count && isfinite(sum.time_us); i++) {
        bool last = i + 1 == trial->count;
        share left = {limit, sum.time_us + (last ? 0 : ts_lower_bound_us(&trial->launches[i + 1]))};
        if (!ts_simulate_within(&trial->launches[i], options,
                                limit.time_us ? (ts_limit){share_us, &left} : limit, result, err))
            return false;
        sum = sum.time_us > 0 ? add_results(result, &sum) : *result;
    }
    *result = sum;
    return true;
}

bool ts_trial_time(const ts_case *job, const ts_problem *second, ts_sim_options options,
                   ts_result *result, ts_error *err)
{
    ts_trial trial;
    if (!ts_trial_plan(job, second, &trial, err))
        return false;
    bool done = ts_trial_run(&trial, options, (ts_limit){0}, result, err);
    ts_trial_free(&trial);
    return done;
}
