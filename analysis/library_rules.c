#include "analysis/library_rules.h"

#include "model/own_kernels.h"
#include "model/workload/mma.h"

#include <math.h>

enum { WGMMA_ROWS = 64 };

unsigned ts_gpu_generation(const ts_gpu *gpu)
{
    if (ts_gpu_has_waves(gpu))
        return TS_WAVEFRONT_MMA;
    return gpu->mma_m < 64 ? TS_WARP_MMA : gpu->mma_m == 64 ? TS_WARPGROUP_MMA : TS_TMEM_MMA;
}

static bool is_power_of_two(uint32_t value)
{
    return (value & (value - 1)) == 0;
}

static uint32_t k_bytes(const ts_case *job)
{
    return job->kernel.tile_k * ts_dtype_bytes(job->problem.dtype);
}

static bool is_clustered(const ts_kernel *kernel)
{
    return kernel->cluster_m * kernel->cluster_n > 1;
}

static bool admits_layout(const ts_case *job, ts_error *err)
{
    return ts_dtype_bytes(job->problem.dtype) > 1 || job->problem.layout == TS_TN ||
           ts_fail_launch(err, "its 8-bit kernels need K contiguous in A and B; use --layout tn");
}

bool ts_pingpong_admits(const ts_case *job, ts_error *err)
{
    const ts_kernel *k = &job->kernel;
    if (!admits_layout(job, err))
        return false;
    if (job->problem.dtype == TS_FP32)
        return ts_fail_launch(err,
                              "its tensor-core kernels compute fp32 as tf32; use --dtype tf32");
    if (k->tile_m % 64 || k->tile_n % 8 || k->tile_n > 256 || k_bytes(job) % 32)
        return ts_fail_launch(
            err, "a tile is a multiple of 64 rows, of 8 columns up to 256, and of 32 bytes of K");
    bool hopper_tf32 =
        job->problem.dtype == TS_TF32 && ts_gpu_generation(job->gpu) == TS_WARPGROUP_MMA;
    if (hopper_tf32 && job->problem.layout != TS_TT && k->tile_n % k->tile_k)
        return ts_fail_launch(err, "with tf32, tile_n is a multiple of tile_k");
    if (hopper_tf32 && job->problem.layout == TS_NT && k->tile_k != 32)
        return ts_fail_launch(err, "to transpose tf32, tile_k is 32");
    if (!is_power_of_two(k->cluster_m) || !is_power_of_two(k->cluster_n))
        return ts_fail_launch(err, "a cluster's sides are powers of two");
    if (job->problem.scaling == TS_BLOCK_SCALES &&
        (k->tile_n % TS_SCALE_BLOCK || k->tile_k != TS_SCALE_BLOCK))
        return ts_fail_launch(
            err, "with block scales, a tile is a multiple of 128 columns, and 128 deep");
    if (k->stages == 1)
        return ts_fail_launch(err, "a pipeline has at least 2 stages");
    return !k->num_warps || k->num_warps == 8 || ts_fail_launch(err, "8 warps do the arithmetic");
}

bool ts_swap_ab_admits(const ts_case *job, ts_error *err)
{
    if (!ts_mma_of(job).swapped || job->kernel.tile_m % 8 || job->kernel.tile_n % 64 ||
        is_clustered(&job->kernel))
        return ts_fail_launch(err, "operands are exchanged without clusters, for tiles of 8 to 56 "
                                   "rows in steps of 8, and of a multiple of 64 columns");
    ts_case transposed = *job;
    transposed.kernel.tile_m = job->kernel.tile_n;
    transposed.kernel.tile_n = job->kernel.tile_m;
    return ts_pingpong_admits(&transposed, err);
}

bool ts_cooperative_admits(const ts_case *job, ts_error *err)
{
    return ts_pingpong_admits(job, err) &&
           (job->kernel.tile_m % 128 == 0 ||
            ts_fail_launch(err, "a cooperative tile is a multiple of 128 rows"));
}

bool ts_multistage_admits(const ts_case *job, ts_error *err)
{
    const ts_kernel *k = &job->kernel;
    if (!admits_layout(job, err))
        return false;
    if (k->tile_m % 32 || k->tile_n % 32)
        return ts_fail_launch(err, "a tile is a multiple of 32 rows and 32 columns");
    if (job->problem.dtype == TS_FP32 && k->tile_k != 8)
        return ts_fail_launch(err,
                              "its fp32 kernels, which use no tensor cores, have a tile_k of 8");
    if (job->problem.dtype != TS_FP32 && k_bytes(job) % 64)
        return ts_fail_launch(err, "tile_k is a multiple of 64 bytes");
    return !is_clustered(k) || ts_fail_launch(err, "its 2.x kernels have no clusters");
}

bool ts_triton_admits(const ts_case *job, ts_error *err)
{
    const ts_kernel *k = &job->kernel;
    if (!is_power_of_two(k->tile_m) || !is_power_of_two(k->tile_n) || !is_power_of_two(k->tile_k) ||
        k->tile_m < 16 || k->tile_n < 16 || k->tile_k < 16)
        return ts_fail_launch(err, "block sizes are powers of two, from 16");
    if (k_bytes(job) < 32)
        return ts_fail_launch(err, "BLOCK_SIZE_K is at least 32 for 8-bit types");
    if (!is_power_of_two(k->num_warps))
        return ts_fail_launch(err, "num_warps is a power of two");
    return !is_clustered(k) || ts_fail_launch(err, "num_ctas above 1 is not simulated");
}

/* It keeps two accumulators, and runs a tile of 256 rows in two halves. */
bool ts_deepgemm_admits(const ts_case *job, ts_error *err)
{
    const ts_kernel *k = &job->kernel;
    if (job->problem.layout != TS_TN)
        return ts_fail_launch(err, "it needs K contiguous in A and B; use --layout tn");
    if (k->tile_m % 64 || k->tile_n % 8 || k->tile_n > 256 || k->tile_k != TS_SCALE_BLOCK)
        return ts_fail_launch(err, "a tile is a multiple of 64 rows and of 8 columns up to 256, "
                                   "and is 128 deep");
    if (k->tile_n > TS_SCALE_BLOCK &&
        (k->tile_m > 128 || TS_SCALE_BLOCK % (k->tile_n - TS_SCALE_BLOCK)))
        return ts_fail_launch(err, "a tile of over 128 columns has at most 128 rows, and spans at "
                                   "most two scales of B");
    return k->cluster_m * k->cluster_n <= 2 || ts_fail_launch(err, "it multicasts to two CTAs");
}

bool ts_flash_attention_admits(const ts_case *job, ts_error *err)
{
    const ts_kernel *k = &job->kernel;
    if (job->problem.kind != TS_ATTENTION)
        return ts_fail_launch(err, "it runs only attention");
    if (job->problem.attention.head_dim > 256 || ts_dtype_bytes(job->problem.dtype) > 2)
        return ts_fail_launch(err, "it takes heads of up to 256, in types of up to 16 bits");
    return (k->tile_m % 64 == 0 && k->tile_n % 16 == 0 && k->tile_n <= 256) ||
           ts_fail_launch(err, "a tile is a multiple of 64 rows, and of 16 keys up to 256");
}

bool ts_ck_admits(const ts_case *job, ts_error *err)
{
    const ts_kernel *k = &job->kernel;
    if (job->problem.layout != TS_TN)
        return ts_fail_launch(err, "it needs K contiguous in A and B; use --layout tn");
    return (k->tile_m % 16 == 0 && k->tile_n % 64 == 0 && k->tile_k % TS_SCALE_BLOCK == 0) ||
           ts_fail_launch(err, "a tile is a multiple of 16 rows, of 64 columns and of 128 in K");
}

bool ts_tilesim_admits(const ts_case *job, ts_error *err)
{
    ts_variant variant;
    return ts_own_variant(job, &variant, err);
}

/* Clusters of over two CTAs leave SMs unused, which only a single wave can afford. Their rows must
 * come out even. */
static bool hopper_cluster_suits(const ts_case *job)
{
    const ts_problem *p = &job->problem;
    const ts_kernel *k = &job->kernel;
    uint32_t size = k->cluster_m * k->cluster_n;
    int64_t down = ts_tiles_over(p->m, k->tile_m), across = ts_tiles_over(p->n, k->tile_n);
    if (size <= 2)
        return true;
    double clusters = (double)down / k->cluster_m * (double)ts_tiles_over(across, k->cluster_n) *
                      (double)p->batch;
    return !p->group_count && p->m > WGMMA_ROWS && down % k->cluster_m == 0 &&
           clusters <= ts_gpu_max_clusters(job->gpu, size, 1);
}

/* Low tiles are for few rows, and those with exchanged operands for rows that a few of them cover
 * closely. Narrow ones, and those that TMA cannot store whole, are for outputs that wide ones would
 * cut into few waves. */
static bool hopper_tile_suits(const ts_case *job)
{
    enum {
        STORED_COLUMNS = 64,
        WIDE = 128,
        FEW_WAVES = 8,
        HEIGHT_STEP = 16,
        MOST_SWAPPED_TILES = 4
    };
    const ts_problem *p = &job->problem;
    const ts_kernel *k = &job->kernel;
    double rows = (double)p->m / ts_max_u32(p->group_count, 1);
    double waves = (double)p->m * (double)p->n * (double)p->batch / (WIDE * WIDE) / job->gpu->sms;
    if (TS_HOPPER_SWAPS(k->tile_m)) {
        double down = ceil(rows / k->tile_m);
        return down <= MOST_SWAPPED_TILES && rows / down > k->tile_m - HEIGHT_STEP;
    }
    /* The loads in flight of under 30% of the SMs cannot keep DRAM busy. */
    if (rows <= WGMMA_ROWS && k->tile_n > STORED_COLUMNS && !p->group_count &&
        (double)(ts_tiles_over(p->n, k->tile_n) * p->batch) < 0.3 * job->gpu->sms)
        return false;
    if (k->tile_m < WGMMA_ROWS)
        return rows <= k->tile_m && (p->group_count || k->tile_m == 16 || 2 * rows > k->tile_m);
    if (!p->group_count && 2 * rows <= k->tile_m)
        return false;
    return rows <= WGMMA_ROWS || p->group_count || waves < FEW_WAVES ||
           (k->tile_m >= WIDE && k->tile_n >= WIDE && k->tile_n % STORED_COLUMNS == 0);
}

bool ts_hopper_kernel_suits(const ts_case *job)
{
    return hopper_tile_suits(job) && hopper_cluster_suits(job);
}
