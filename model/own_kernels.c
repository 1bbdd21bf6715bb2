#include "model/own_kernels.h"
#include "model/workload/workload.h"

#include "model/sched/dispatch.h"

#include <string.h>

enum { FEWEST_STAGES = 2, WARP_THREADS = 32 };
/* Coordinates are 32-bit, and those of padding tiles lie beyond the output. */
#define MOST_EXTENT (INT64_C(1) << 30)

#define TILE_TEXT(m, n, k) " " #m "x" #n "x" #k
#define WIDTH_TEXT(n) " " #n

static bool hopper_has_tile(const ts_kernel *k, ts_dtype dtype)
{
    uint32_t k_bytes = k->tile_k * ts_dtype_bytes(dtype), m = k->tile_m, n = k->tile_n;
#define HAS_WIDTH(width) n == (width) ||
    if (m == 256)
        return n == 128 && k_bytes == 128;
    if (TS_HOPPER_SWAPS(m)) {
        m = k->tile_n;
        n = k->tile_m;
        if (m < 64)
            return false;
    }
    return (m == 16 || m == 32 || m == 64 || m == 128) && (TS_HOPPER_WIDTHS(HAS_WIDTH) false) &&
           (k_bytes == 128 || (k_bytes == 256 && n <= TS_HOPPER_WIDEST_AT_256) ||
            (k_bytes == 512 && n <= TS_HOPPER_WIDEST_AT_512));
}

static bool portable_has_tile(const ts_kernel *kernel, ts_dtype dtype)
{
    (void)dtype;
#define IS_TILE(m, n, k)                                                                           \
    (kernel->tile_m == (m) && kernel->tile_n == (n) && kernel->tile_k == (k)) ||
    return TS_PORTABLE_TILES(IS_TILE) false;
}

static const struct family {
    const char *name, *types, *tile_text;
    bool (*has_tile)(const ts_kernel *kernel, ts_dtype dtype);
    uint32_t threads, math_warps, max_stages, max_cluster, extra_smem_bytes;
} families[TS_OWN_COUNT] = {
    {"tilesim_hopper", "bf16, fp16 or e4m3",
     "256x128, or 16, 32, 64 or 128 rows by one of" TS_HOPPER_WIDTHS(
         WIDTH_TEXT) " columns, or such a number of rows that is no power of 2 by 64 or 128 "
                     "columns; with 128 bytes of K, or 256 where that number is up to 128, or 512 "
                     "up to 64",
     hopper_has_tile, TS_HOPPER_THREADS, TS_MAX_MATH_WARPS, TS_HOPPER_MAX_STAGES,
     TS_HOPPER_MAX_CLUSTER, TS_HOPPER_EXTRA_SMEM_BYTES},
    {"tilesim_portable", "bf16 or fp16", "one of" TS_PORTABLE_TILES(TILE_TEXT), portable_has_tile,
     TS_PORTABLE_THREADS, TS_PORTABLE_THREADS / WARP_THREADS, TS_PORTABLE_MAX_STAGES, 1,
     TS_PORTABLE_EXTRA_SMEM_BYTES},
    {.name = "tilesim_elementwise", .types = "bf16, fp16 or fp32", .max_cluster = 1},
    {.name = TS_OWN_ATTENTION_NAME},
};

static bool check_types(const ts_problem *p, ts_own_family family, ts_error *err)
{
    const char *name = families[family].name;
    bool is_fp8 = family == TS_OWN_HOPPER && p->dtype == TS_E4M3;
    if (p->dtype != TS_BF16 && p->dtype != TS_FP16 && !is_fp8 &&
        !(family == TS_OWN_ELEMENTWISE && p->dtype == TS_FP32))
        return ts_fail_launch(err, "%s has no %s; use %s", name, ts_dtype_names[p->dtype],
                              families[family].types);
    if (is_fp8 && p->out_dtype != TS_BF16 && p->out_dtype != TS_FP16)
        return ts_fail_launch(err, "%s makes bf16 or fp16 of e4m3; change out_dtype", name);
    if (!is_fp8 && p->out_dtype != p->dtype)
        return ts_fail_launch(err, "%s writes the type that it reads; remove out_dtype", name);
    const char *lacked = ts_weight_dtype(p) != p->dtype  ? "weight_dtype"
                         : p->scaling != TS_UNSCALED     ? "scaling"
                         : p->epilogue != TS_NO_EPILOGUE ? "epilogue"
                         : p->moe.gathered               ? "gathered"
                                                         : NULL;
    return !lacked || ts_fail_launch(err, "%s runs only plain products; remove %s", name, lacked);
}

static bool check_problem(const ts_problem *p, ts_own_family family, ts_error *err)
{
    const char *name = families[family].name;
    bool elementwise = family == TS_OWN_ELEMENTWISE;
    if (p->kind == TS_CONV || p->kind == TS_ATTENTION || elementwise != (p->kind == TS_ELEMENTWISE))
        return ts_fail_launch(err, "%s does not run %s problems", name,
                              ts_problem_kind_names[p->kind]);
    if (!check_types(p, family, err))
        return false;
    if (family == TS_OWN_HOPPER && p->layout != TS_TN)
        return ts_fail_launch(err, "%s takes only layout tn; tilesim_portable takes all four",
                              name);
    if (p->kind == TS_GROUPED && !ts_layout_a_k_major(p->layout))
        return ts_fail_launch(err, "%s needs a grouped A stored by rows; use layout tn or tt",
                              name);
    if (p->m > MOST_EXTENT || p->n > MOST_EXTENT || p->k > MOST_EXTENT ||
        (elementwise && p->m * p->n * p->batch > MOST_EXTENT))
        return ts_fail_launch(err, "%s takes extents up to 2^30; use a smaller problem", name);
    return true;
}

static bool size_gemm(const ts_case *job, ts_variant *variant, ts_error *err)
{
    const struct family *family = &families[variant->family];
    const ts_kernel *k = &job->kernel;
    if (!family->has_tile(k, job->problem.dtype))
        return ts_fail_launch(err, "%s has no tile %ux%ux%u; use %s", family->name, k->tile_m,
                              k->tile_n, k->tile_k, family->tile_text);
    if ((k->num_warps && k->num_warps != family->math_warps) ||
        (k->threads && k->threads != family->threads))
        return ts_fail_launch(err,
                              "%s has %u threads and %u math warps; remove threads and num_warps",
                              family->name, family->threads, family->math_warps);
    ts_occupancy occupancy;
    if (!ts_case_occupancy(job, &occupancy, err))
        return false;
    if (occupancy.stages < FEWEST_STAGES || occupancy.stages > family->max_stages)
        return ts_fail_launch(err, "%s takes %d to %u stages, not %u", family->name, FEWEST_STAGES,
                              family->max_stages, occupancy.stages);
    variant->stages = occupancy.stages;
    variant->smem_bytes = family->extra_smem_bytes + variant->stages * (k->tile_m + k->tile_n) *
                                                         k->tile_k * ts_dtype_bytes(variant->dtype);
    return true;
}

bool ts_own_variant(const ts_case *job, ts_variant *variant, ts_error *err)
{
    const ts_kernel *k = &job->kernel;
    ts_own_family family = TS_OWN_HOPPER;
    while (family < TS_OWN_COUNT && strcmp(families[family].name, k->kind->name) != 0)
        family++;
    if (family == TS_OWN_COUNT)
        return ts_fail_launch(
            err,
            "%s is not one of tilesim's own kernels; use tilesim_hopper, "
            "tilesim_portable, tilesim_attention or tilesim_elementwise, as with --kernel",
            k->kind->name);
    if (family == TS_OWN_ATTENTION)
        return ts_own_attention_variant(job, variant, err);
    if (!check_problem(&job->problem, family, err))
        return false;
    if (k->cluster_m * k->cluster_n > families[family].max_cluster)
        return ts_fail_launch(err, "%s takes clusters of at most %u; use a smaller one",
                              k->kind->name, families[family].max_cluster);
    *variant = (ts_variant){.family = family,
                            .dtype = job->problem.dtype,
                            .tile_m = k->tile_m,
                            .tile_n = k->tile_n,
                            .tile_k = k->tile_k,
                            .stages = 1,
                            .smem_bytes = TS_ELEMENTWISE_SMEM_BYTES};
    if (family != TS_OWN_ELEMENTWISE)
        return size_gemm(job, variant, err);
    return (job->order.scheduler == TS_SCHED_ID_tvm_bind && k->stages <= 1) ||
           ts_fail_launch(err, "%s has one stage and the scheduler tvm_bind", k->kind->name);
}
