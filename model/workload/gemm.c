/* A row of tiles shares a panel of A, and a column a panel of B. */
#include "model/workload/gemm.h"

#include "model/min_max.h"
#include "model/workload/mfma.h"
#include "model/workload/mma.h"
#include "model/workload/tcgen05.h"

#include <math.h>

enum { SCALE_DEPTH = 128, FEW_ROWS = 8 };

bool ts_refuse_batch(const ts_problem *problem, ts_error *err)
{
    return problem->batch == 1 || ts_fail(err, TS_NOWHERE, "a %s problem takes no batch; remove it",
                                          ts_problem_kind_names[problem->kind]);
}

/* Bytes of an element of A or B, with its share of the scales that lie along K. */
static double element_bytes(const ts_problem *p, uint32_t operand)
{
    static const double scale_bytes[][2] = {[TS_BLOCK_SCALES] = {4 / 128.0, 4 / (128.0 * 128)},
                                            [TS_GROUP_SCALES] = {0, 2 / 128.0},
                                            [TS_NVFP4] = {1 / 16.0, 1 / 16.0},
                                            [TS_MXFP4] = {1 / 32.0, 1 / 32.0}};
    uint32_t bits = ts_dtype_bits(operand == TS_OPERAND_A ? p->dtype : ts_weight_dtype(p));
    return bits / 8.0 + (bits <= 8 ? scale_bytes[p->scaling][operand] : 0);
}

/* NULL, or the types that the problem's scaling goes with. */
static const char *scaling_misfit(const ts_problem *p)
{
    uint32_t a = ts_dtype_bits(p->dtype), b = ts_dtype_bits(ts_weight_dtype(p));
    switch (p->scaling) {
    case TS_UNSCALED:
        return NULL;
    case TS_ROW_SCALES:
        return b <= 8 ? NULL : "weights of 8 bits or fewer, such as e4m3";
    case TS_BLOCK_SCALES:
        return a == 8 && b == 8 ? NULL : "8-bit operands, such as e4m3";
    case TS_GROUP_SCALES:
        return b <= 8 && b < a ? NULL : "a weight_dtype of int4 or int8 under a wider dtype";
    default:
        return ts_weight_dtype(p) == TS_E2M1 ? NULL : "a dtype or weight_dtype of e2m1";
    }
}

bool ts_gemm_finish(ts_problem *p, ts_error *err)
{
    p->mixed &= p->weight_dtype != p->dtype;
    const char *weights = ts_dtype_names[ts_weight_dtype(p)];
    if (ts_dtype_bits(ts_weight_dtype(p)) > ts_dtype_bits(p->dtype) ||
        ts_weight_dtype(p) == TS_INT32)
        return !p->mixed || ts_fail(err, TS_NOWHERE,
                                    "weights of %s cannot be multiplied with a dtype of %s; "
                                    "weight_dtype is for narrower types",
                                    weights, ts_dtype_names[p->dtype]);
    if (scaling_misfit(p))
        return ts_fail(err, TS_NOWHERE, "scaling %s is for %s, but B is %s; change one of them",
                       ts_scaling_names[p->scaling], scaling_misfit(p), weights);
    return p->epilogue != TS_SWIGLU || p->n % 2 == 0 ||
           ts_fail(err, TS_NOWHERE, "swiglu pairs neighbouring columns, so n must be even");
}

ts_sizes ts_gemm_sizes(const ts_problem *p)
{
    double m = (double)p->m, n = (double)p->n, k = (double)p->k, batch = (double)p->batch;
    double out = m * n * batch * ts_dtype_bytes(p->out_dtype);
    return (ts_sizes){
        2 * (m * n * batch) * k,
        m * k * batch * element_bytes(p, TS_OPERAND_A) + (p->epilogue == TS_RESIDUAL ? out : 0),
        batch * n * k * element_bytes(p, TS_OPERAND_B), p->epilogue == TS_SWIGLU ? out / 2 : out};
}

bool ts_gemm_tile(ts_launch *launch, ts_error *err)
{
    const ts_case *job = &launch->job;
    if (job->problem.scaling == TS_BLOCK_SCALES && job->kernel.tile_k > SCALE_DEPTH &&
        !job->kernel.kind->spans_scales) {
        /* vLLM's MoE launcher cuts it; its dense kernel would give a wrong result. */
        if (!job->kernel.kind->sorts_rows)
            return ts_fail_launch(
                err, "a k-block of %u spans several block scales; use a tile_k of at most %d",
                job->kernel.tile_k, SCALE_DEPTH);
        launch->job.kernel.tile_k = SCALE_DEPTH;
    }
    return ts_launch_tile(launch, ts_tiles_over(launch->job.problem.k, launch->job.kernel.tile_k),
                          err);
}

ts_footprint ts_gemm_footprint(const ts_case *job)
{
    if (job->kernel.kind->mma_ctas > 0)
        return ts_tcgen05_footprint(job);
    return ts_gpu_has_waves(job->gpu) ? ts_mfma_footprint(job) : ts_mma_footprint(job);
}

static ts_cost tile_cost(const ts_launch *launch)
{
    ts_cost cost = ts_mma_cost(launch);
    if (launch->job.kernel.kind->mma_ctas > 0)
        ts_tcgen05_cost(launch, &cost);
    else if (ts_gpu_has_waves(launch->job.gpu))
        ts_mfma_cost(launch, &cost);
    return cost;
}

static bool is_k_major(const ts_case *job, uint32_t operand)
{
    ts_layout layout = job->problem.layout;
    return operand == TS_OPERAND_A ? ts_layout_a_k_major(layout) : ts_layout_b_k_major(layout);
}

static double tile_width(const ts_case *job, uint32_t operand)
{
    return operand == TS_OPERAND_A ? job->kernel.tile_m : job->kernel.tile_n;
}

static double stored_bytes(const ts_case *job, uint32_t operand)
{
    return ts_dtype_bits(operand == TS_OPERAND_A ? job->problem.dtype
                                                 : ts_weight_dtype(&job->problem)) /
           8.0;
}

/* Each contiguous run of a box is read in whole sectors. Its scales count as part of it. */
static double box_bytes(const ts_case *job, uint32_t operand, double width, double depth)
{
    bool k_major = is_k_major(job, operand);
    double element = stored_bytes(job, operand), sector = job->gpu->sector_bytes;
    double run = (k_major ? depth : width) * element, runs = k_major ? width : depth;
    return ceil(run / sector) * sector * runs +
           (element_bytes(&job->problem, operand) - element) * width * depth;
}

/* The share of an operand's rows that do not start on a multiple of `grain` bytes. */
static double misaligned(const ts_case *job, uint32_t operand, double grain)
{
    const ts_problem *p = &job->problem;
    int64_t elements = is_k_major(job, operand) ? p->k : operand == TS_OPERAND_A ? p->m : p->n;
    uint64_t pitch = (uint64_t)ceil((double)elements * stored_bytes(job, operand));
    return 1 - ts_min((double)(pitch & -pitch) / grain, 1);
}

/* Of the last k-block of a run. */
static double last_depth(const ts_launch *launch)
{
    int64_t run = launch->job.problem.k / (launch->k_blocks / launch->workload.ragged_period);
    return (double)((run - 1) % launch->job.kernel.tile_k + 1);
}

/* Rows that wrap round are read again. Where an operand has very few, every CTA asks for the same
 * few lines at once, and the slices of L2 that hold those fall behind. A deeper k-block or a split
 * of K spreads them over more lines. */
static void wrap(const ts_launch *launch, uint32_t id, double extent, ts_access *access)
{
    const ts_case *job = &launch->job;
    double again = launch->workload.operands[id].box_bytes - access->bytes;
    double splits_at_once =
        ts_min(ceil((double)launch->resident_clusters / (double)launch->real_tiles),
               ts_launch_splits(launch));
    access->reread_bytes += again;
    double lines =
        extent * splits_at_once * ts_max(1 / launch->workload.operands[id].runs_a_line, 1);
    access->hot_bytes +=
        again * ts_max(job->gpu->hot_line_cost / pow(lines, job->gpu->hot_line_power) - 1, 0);
}

double ts_gemm_access(const ts_launch *launch, uint32_t id, uint64_t panel, double width,
                      ts_access *access)
{
    const ts_case *job = &launch->job;
    const ts_operand *operand = &launch->workload.operands[id];
    double share = ts_max(ts_min(width / tile_width(job, id), 1), 0);
    *access = ts_operand_access(operand, panel);
    if (share < 1) {
        access->bytes = box_bytes(job, id, ts_max(width, 0), job->kernel.tile_k);
        access->last_bytes = operand->last_box_bytes == operand->box_bytes
                                 ? access->bytes
                                 : box_bytes(job, id, ts_max(width, 0), last_depth(launch));
        bool varies = id == TS_OPERAND_A && job->problem.group_count > 1;
        bool trimmed = job->kernel.kind->trims_rows && !varies;
        access->oob_bytes =
            job->kernel.kind->load_warps && !trimmed ? operand->box_bytes - access->bytes : 0;
        access->reread_bytes *= share;
        access->hot_bytes *= share;
    }
    return share;
}

/* Returns the share of the tile's rows, or columns, that exist. */
static double plan_access(const ts_launch *launch, const ts_work *work, uint32_t id,
                          ts_access *access)
{
    const ts_case *job = &launch->job;
    bool is_a = id == TS_OPERAND_A;
    uint32_t index = is_a ? work->row : work->col;
    double extent = 0;
    if (work->batch < launch->batch)
        extent = (double)(is_a ? ts_launch_rows(launch, work->batch) : job->problem.n);
    uint64_t panel = (uint64_t)work->batch * (is_a ? launch->tiles_m : launch->tiles_n) + index;
    double share = ts_gemm_access(launch, id, panel, extent - index * tile_width(job, id), access);
    if (share < 1 && share > 0 && job->kernel.kind->wraps)
        wrap(launch, id, extent, access);
    return share;
}

void ts_gemm_plan_beside_a(const ts_launch *launch, const ts_work *work, ts_tile_plan *plan)
{
    plan->filled *= plan_access(launch, work, TS_OPERAND_B, &plan->access[TS_OPERAND_B]);
    if (launch->workload.operand_count <= TS_OPERAND_C)
        return;
    const ts_operand *c = &launch->workload.operands[TS_OPERAND_C];
    uint64_t tile =
        ((uint64_t)work->batch * launch->tiles_m + work->row) * launch->tiles_n + work->col;
    ts_access *access = &plan->access[TS_OPERAND_C];
    *access = ts_operand_access(c, c->by_column ? work->col : tile);
    access->bytes *= c->by_column ? plan->filled > 0 : plan->filled;
    /* Only one part of a split tile reads it. */
    access->bytes *= work->k_begin + work->k_count == launch->k_blocks;
}

static void plan_tile(const ts_launch *launch, const ts_work *work, ts_tile_plan *plan)
{
    plan->filled = plan_access(launch, work, TS_OPERAND_A, &plan->access[TS_OPERAND_A]);
    ts_gemm_plan_beside_a(launch, work, plan);
}

/* C has a panel for each tile; a bias, or scales applied at the end, one for each column of tiles.
 */
static void add_epilogue_operand(ts_launch *launch)
{
    const ts_problem *p = &launch->job.problem;
    bool whole = p->epilogue == TS_RESIDUAL;
    if (!whole && p->epilogue != TS_BIAS && p->epilogue != TS_BIAS_GELU &&
        p->scaling != TS_ROW_SCALES)
        return;
    double bytes = launch->job.kernel.tile_n * (double)ts_dtype_bytes(p->out_dtype) *
                   (whole ? launch->job.kernel.tile_m : 1);
    ts_workload_add(&launch->workload,
                    (ts_operand){.tensor = TS_TENSOR_C,
                                 .phase = TS_IN_EPILOGUE,
                                 .by_column = !whole,
                                 .panels = launch->tiles_n *
                                           (whole ? (uint64_t)launch->batch * launch->tiles_m : 1),
                                 .depth = 1,
                                 .box_bytes = bytes,
                                 .last_box_bytes = bytes,
                                 .line_share = 1});
}

static void add_operand(ts_launch *launch, uint32_t id, uint64_t panels, uint32_t depth)
{
    const ts_case *job = &launch->job;
    const ts_gpu *gpu = job->gpu;
    bool is_a = id == TS_OPERAND_A;
    double width = tile_width(job, id), element = stored_bytes(job, id), k = job->kernel.tile_k;
    double run = is_k_major(job, id) ? k : width;
    double own = !is_a && job->kernel.kind->mma_ctas > 1 ? 0.5 : 1;
    double mid_sector = misaligned(job, id, gpu->sector_bytes),
           mid_line = misaligned(job, id, gpu->line_bytes);
    double runs =
        width * k / run * (is_k_major(job, id) ? 1 : ceil(run * element / gpu->line_bytes));
    /* L1 takes a warp's copies a line at a time, however little of it they want. */
    double line_share = ts_min(run * element / gpu->line_bytes, 1);
    double port_cost = job->kernel.kind->warp_mma
                           ? ts_max(gpu->copy_port_cost * (1 / line_share + mid_line) - 1, 0)
                           : 0;
    ts_workload_add(
        &launch->workload,
        (ts_operand){
            .tensor = is_a ? TS_TENSOR_A : TS_TENSOR_B,
            .by_column = !is_a,
            .panels = panels,
            .depth = depth,
            .box_bytes = box_bytes(job, id, width, k),
            .last_box_bytes = box_bytes(job, id, width, last_depth(launch)),
            .reread_bytes =
                runs * (mid_sector * gpu->split_sector_bytes + mid_line * gpu->split_line_bytes),
            .hot_bytes = runs * ts_max(gpu->line_bytes - run * element, 0) * gpu->part_line_cost,
            .partner_share = 1 - own,
            .stage_share = own * width * element * k / launch->workload.cost.k_block_bytes,
            .line_share = line_share * (1 - mid_sector),
            .runs_a_line = gpu->line_bytes / (run * element),
            .mid_line = mid_line,
            .port_cost = port_cost});
}

void ts_gemm_lower_runs(ts_launch *launch, int64_t run, uint64_t a_panels, uint32_t a_depth)
{
    const ts_problem *p = &launch->job.problem;
    ts_workload *w = &launch->workload;
    w->ragged_period = (uint32_t)ts_tiles_over(run, launch->job.kernel.tile_k);
    w->cost = tile_cost(launch);
    add_operand(launch, TS_OPERAND_A, a_panels, a_depth);
    add_operand(launch, TS_OPERAND_B, (uint64_t)launch->batch * launch->tiles_n, launch->k_blocks);
    add_epilogue_operand(launch);
    w->hot_rows = launch->job.kernel.kind->wraps && p->kind == TS_GEMM && p->m < FEW_ROWS;
    w->plan = plan_tile;
    /* Each column of tiles loads all of A, and each row all of B. */
    double a = w->sizes.flops / 2 / (double)p->n, b = (double)p->n * (double)p->k;
    w->load_bytes = a * launch->tiles_n * stored_bytes(&launch->job, TS_OPERAND_A) +
                    b * (double)launch->real_tiles / launch->tiles_n *
                        stored_bytes(&launch->job, TS_OPERAND_B) *
                        (1 - w->operands[TS_OPERAND_B].partner_share);
}

bool ts_gemm_lower(ts_launch *launch, ts_error *err)
{
    (void)err;
    ts_gemm_lower_runs(launch, launch->job.problem.k, (uint64_t)launch->batch * launch->tiles_m,
                       launch->k_blocks);
    return true;
}

const ts_workload_kind ts_gemm_kind = {ts_gemm_finish,    ts_gemm_sizes, ts_gemm_tile,
                                       ts_gemm_footprint, ts_gemm_lower, NULL};
