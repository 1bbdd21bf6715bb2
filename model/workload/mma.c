#include "model/workload/mma.h"

#include "model/min_max.h"
#include "model/own_kernels.h"

enum { WARP_ROWS = 16, WARPGROUP_WARPS = 4, WARPGROUP_ROWS = 64, COPY_BYTES = 16 };

/* The threads of a warp that share each row of accumulators. */
static const double THREADS_A_ROW = 4;

/* Triton stacks warps down the tile while it has rows for them. With mma.sync it keeps each warp's
 * part as square as it can. */
static void lay_out_warps(ts_mma *mma, double m, double n)
{
    mma->warps_m = mma->warp_level ? 1 : ts_min(mma->warps, WARPGROUP_WARPS);
    mma->warps_n = 1;
    while (mma->warps_m * mma->warps_n < mma->warps) {
        bool down = m > WARP_ROWS * mma->warps_m &&
                    (!mma->warp_level || m / mma->warps_m >= n / mma->warps_n);
        *(down ? &mma->warps_m : &mma->warps_n) *= 2;
    }
}

static void count_loads(const ts_case *job, ts_mma *mma)
{
    const ts_problem *p = &job->problem;
    const ts_kernel *k = &job->kernel;
    if (k->kind->load_warps > 0)
        return;
    bool tma_b = k->kind->sorts_rows && job->gpu->mma_m >= WARPGROUP_ROWS && mma->promotes &&
                 p->n % k->tile_n == 0 && p->k % k->tile_k == 0;
    double rows = k->tile_m + (tma_b || mma->unpacks ? 0 : k->tile_n);
    mma->copies = rows * k->tile_k * ts_dtype_bits(p->dtype) / 8 / COPY_BYTES;
    /* vLLM's dense kernel has a scale for each column. If there is a column for every thread, they
     * are loaded once and pass through shared memory; if not, each thread loads all that it uses.
     */
    double threads = mma->warps * job->gpu->warp_threads;
    if (mma->promotes && !k->kind->sorts_rows && k->tile_n < threads)
        mma->scale_loads = threads * k->tile_n / mma->warps_n / THREADS_A_ROW;
}

ts_mma ts_mma_of(const ts_case *job)
{
    const ts_problem *p = &job->problem;
    const ts_kernel *k = &job->kernel;
    bool has_wgmma = job->gpu->mma_m >= WARPGROUP_ROWS, low = k->tile_m < WARPGROUP_ROWS;
    uint32_t bits = ts_dtype_bits(p->dtype);
    bool swaps = (low && bits <= k->kind->swap_bits) ||
                 (k->kind->swaps_any_height && TS_HOPPER_SWAPS(k->tile_m));
    ts_mma mma = {.swapped = has_wgmma && swaps && k->tile_n >= WARPGROUP_ROWS,
                  .unpacks = ts_dtype_bits(ts_weight_dtype(p)) < bits,
                  .promotes = p->scaling == TS_BLOCK_SCALES,
                  .warps = ts_kernel_math_warps(k, job->gpu, (double)k->tile_m * k->tile_n)};
    mma.warp_level =
        k->kind->warp_mma && (!has_wgmma || k->kind->multistage || (low && !mma.swapped));
    mma.widens = mma.warp_level && has_wgmma && bits <= 8 && p->dtype != TS_INT8;
    mma.dtype = mma.widens ? TS_FP16 : p->dtype;
    lay_out_warps(&mma, mma.swapped ? k->tile_n : k->tile_m, mma.swapped ? k->tile_m : k->tile_n);
    count_loads(job, &mma);
    return mma;
}

ts_footprint ts_mma_footprint(const ts_case *job)
{
    const ts_kernel *k = &job->kernel;
    const ts_kernel_kind *kind = k->kind;
    ts_mma mma = ts_mma_of(job);
    double element = ts_dtype_bits(job->problem.dtype) / 8.0,
           weights = (double)k->tile_n * k->tile_k;
    double a = (double)k->tile_m * k->tile_k * element,
           b = weights * ts_dtype_bits(ts_weight_dtype(&job->problem)) / 8;
    double accumulators = (double)k->tile_m * k->tile_n;
    bool in_tmem = job->gpu->tmem_columns > 0 && !mma.warp_level;
    /* Warps that load for themselves cannot prefetch what they must unpack. */
    bool staged_b = !mma.unpacks || kind->load_warps > 0;
    double loads = mma.copies * (mma.widens ? 2 : 1) + mma.scale_loads;
    double working = (mma.promotes ? accumulators : 0) + kind->load_registers * loads +
                     (staged_b ? 0 : kind->unpack_registers * weights);
    return (ts_footprint){.stage_bytes = a + (staged_b ? b : 0),
                          .resident_bytes = staged_b ? 0 : weights * element,
                          .accumulators = in_tmem ? 0 : accumulators,
                          .tensor_memory = in_tmem ? accumulators * kind->consumers : 0,
                          .working = working,
                          .unbuffered_stages = mma.warp_level && !kind->multistage};
}
