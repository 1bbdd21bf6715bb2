/* The cost of a k-block and of an epilogue, in cycles of one SM.
 *
 *     math   = max(matrix instructions at their rate, their operands from shared memory)
 *     scalar = issuing loads + scaling + unpacking weights
 *
 * Where every warp loads and computes, they keep in step, and nothing overlaps within a CTA:
 *
 *     k-block = math + scalar * (1 + lone_warp_stall / warps a scheduler) + pauses
 *
 * However small the tile, its instructions along K follow one another, which sets a least time.
 * Other CTAs of the SM can fill the stalls and most of the pauses. Where further warps load, each
 * warpgroup goes its own way, and one's scalar work runs beside another's matrix instructions:
 *
 *     k-block = max(math, (math + scalar + its stalls) / warpgroups + pauses) */
#include "model/workload/mma.h"

#include "model/min_max.h"

#include <math.h>

enum { ACCUMULATOR_BYTES = 4, WARP_ROWS = 16, WIDEST_INSTRUCTION = 256 };

/* Two for each accumulator: the product of its row's and its column's scale, and a multiply-add. */
static const double SCALING_FLOPS = 4;
static const double GROUP_WARPS = 4;

static double padded(double extent, double grain)
{
    return ceil(extent / grain) * grain;
}

/* Matrix instructions side by side in a tile: as few as cover it with one of the common widths. */
static double instructions_across(const ts_kernel *kernel)
{
    static const uint32_t widths[] = {256, 192, 128, 96, 64, 32, 16, 8};
    for (size_t i = 0; !kernel->kind->any_width && i < sizeof widths / sizeof *widths; i++)
        if (kernel->tile_n % widths[i] == 0)
            return (double)kernel->tile_n / widths[i];
    return 1;
}

/* The tile as it is multiplied. */
typedef struct {
    const ts_gpu *gpu;
    const ts_kernel *kernel;
    const ts_kernel_kind *kind;
    ts_mma mma;
    double m, n, k, element_bytes;
    double flop_rate, instruction_rows, warpgroups;
} product;

static product product_of(const ts_case *job)
{
    const ts_kernel *k = &job->kernel;
    product t = {job->gpu, k, k->kind, ts_mma_of(job), .k = k->tile_k};
    t.m = t.mma.swapped ? k->tile_n : k->tile_m;
    t.n = t.mma.swapped ? k->tile_m : k->tile_n;
    t.element_bytes = ts_dtype_bits(t.mma.dtype) / 8.0;
    t.flop_rate = ts_gpu_flops(t.gpu, t.mma.dtype);
    t.instruction_rows = t.mma.warp_level ? WARP_ROWS : t.gpu->mma_m;
    t.warpgroups = ts_max(ts_min(ceil(t.m / t.gpu->mma_m), t.mma.warps / GROUP_WARPS), 1);
    return t;
}

/* Matrix instructions along K in a k-block. Each adds to the sums of the one before. */
static double instructions_along(const product *t)
{
    return t->k * t->element_bytes / t->gpu->mma_k_bytes;
}

/* What the matrix instructions of a k-block read from shared memory. */
static double operand_bytes(const product *t)
{
    double a_reads = instructions_across(t->kernel),
           b_reads = ceil(t->m / ts_max(t->kind->operand_rows, t->gpu->mma_m));
    if (t->kind->warp_mma) {
        a_reads = t->mma.warps_n;
        b_reads = t->mma.warp_level ? t->mma.warps_m : b_reads;
    }
    return (t->m * a_reads + t->n * b_reads) * t->k * t->element_bytes;
}

static double math_cycles(const product *t, double stage_bytes)
{
    const ts_gpu *gpu = t->gpu;
    double flops = 2 * padded(t->m, t->instruction_rows) * padded(t->n, gpu->mma_n) *
                   padded(t->k, gpu->mma_k_bytes / t->element_bytes);
    double rate = t->flop_rate * (t->instruction_rows < gpu->mma_m ? gpu->warp_mma_share : 1);
    double smem_bytes = operand_bytes(t) + t->kind->smem_write_cost * stage_bytes;
    return ts_max(flops / rate, smem_bytes / gpu->smem_bandwidth) / t->kind->tensor_efficiency;
}

/* Spilled registers are reloaded through L1 in the midst of the scalar work. */
static double scalar_cycles(const product *t, double spilled_registers)
{
    const ts_gpu *gpu = t->gpu;
    double cycles = t->kind->load_cycles * t->mma.scale_loads / gpu->warp_threads;
    if (t->mma.promotes) {
        /* Triton gives all of its warps a part of the tile, and CUTLASS one for each 16 rows. */
        double warps = t->kind->warp_mma ? t->mma.warps : t->m / WARP_ROWS;
        cycles += t->m * t->n * SCALING_FLOPS / gpu->fp32_flops + t->kind->scale_cycles * warps;
    }
    if (t->mma.unpacks)
        cycles += t->kind->unpack_cycles * t->kernel->tile_n * t->k;
    cycles *= 1 + gpu->spill_slowdown * ts_min(spilled_registers / gpu->spill_registers, 1);
    return cycles + t->kind->load_cycles * t->mma.copies / gpu->warp_threads;
}

/* Time in which all warps wait for matrix instructions that are still in flight. */
static double drain_cycles(const product *t)
{
    double steps = instructions_along(t);
    double instruction =
        2 * t->instruction_rows * padded(t->n, t->gpu->mma_n) * t->k / steps / t->flop_rate;
    return t->kind->drain * instruction * t->warpgroups +
           (t->n >= WIDEST_INSTRUCTION ? t->kind->serial_cycles * t->mma.warps : 0);
}

/* For which the whole CTA pauses in a k-block whose matrix instructions it waits for. Triton's wait
 * for block scales, which scale_misses counts, covers all of that but the last instruction. */
static double wait_cycles(const product *t)
{
    const ts_kernel_kind *kind = t->kind;
    if (!kind->warp_mma || !t->mma.promotes)
        return kind->wait_cycles;
    if (kind->sorts_rows)
        return t->mma.warp_level ? kind->wait_cycles : 0;
    return kind->instruction_cycles;
}

static void cost_k_block(const product *t, double spilled_registers, ts_cost *cost)
{
    const ts_kernel_kind *kind = t->kind;
    double math = math_cycles(t, (t->m + t->n) * t->k * (t->mma.widens ? 1 : t->element_bytes)),
           scalar = scalar_cycles(t, spilled_registers);
    double stalls = scalar * t->gpu->lone_warp_stall * GROUP_WARPS / t->mma.warps;
    bool awaited = (t->mma.warp_level && !kind->multistage) || t->mma.promotes || t->mma.unpacks;
    double wait = awaited ? wait_cycles(t) : 0;
    if (kind->load_warps > 0) {
        double groups =
            ts_min(t->warpgroups, ts_max(t->mma.warps / GROUP_WARPS / kind->consumers, 1));
        if (scalar > 0)
            math = ts_max(math, (math + scalar + stalls) / groups + wait);
        scalar = stalls = wait = 0;
        awaited = false;
    }
    double pauses = kind->copy_cycles * cost->k_block_bytes / TS_KIB +
                    (awaited ? 0 : drain_cycles(t)) +
                    ts_max(math / t->warpgroups + kind->issue_cycles - math, 0);
    double least =
        kind->warp_mma ? kind->instruction_cycles * instructions_along(t) : kind->loader_cycles;
    cost->k_block_cycles = ts_max(math + scalar + pauses + stalls, least) + wait;
    cost->tensor_cycles = math + scalar + kind->blocking_share * pauses;
    cost->scalar_share = 1 - 2 * t->m * t->n * t->k / t->flop_rate / cost->k_block_cycles;
    cost->release_lag = awaited ? kind->release_lag * (1 - wait / cost->k_block_cycles) : 0;
}

/* Triton loads scales in the mainloop, and a sector holds those of eight k-blocks. vLLM's MoE
 * kernel has its one scale of B at hand when the products end. */
static double scale_misses(const product *t)
{
    if (!t->mma.promotes || !t->kind->warp_mma || t->kind->sorts_rows || ts_gpu_has_waves(t->gpu))
        return 0;
    return t->k / TS_SCALE_BLOCK * sizeof(float) / t->gpu->sector_bytes;
}

static void cost_epilogue(const ts_case *job, bool swapped, ts_cost *cost)
{
    const ts_kernel_kind *kind = job->kernel.kind;
    ts_epilogue epilogue = job->problem.epilogue;
    double sums = (double)job->kernel.tile_m * job->kernel.tile_n;
    double outputs = epilogue == TS_SWIGLU ? sums / 2 : sums;
    cost->out_bytes = outputs * ts_dtype_bytes(job->problem.out_dtype);
    cost->partial_bytes = sums * ACCUMULATOR_BYTES;
    double storing = kind->store_cycles * cost->out_bytes / TS_KIB;
    double activating =
        epilogue == TS_BIAS_GELU || epilogue == TS_SWIGLU ? kind->activation_cycles * outputs : 0;
    /* A warp writes a transposed tile itself, and so waits for the stores of every one. */
    double draining = kind->last_store_cycles * cost->out_bytes / TS_KIB;
    cost->epilogue_cycles = kind->tile_cycles + storing + activating + (swapped ? draining : 0);
    cost->last_epilogue_cycles = swapped ? 0 : draining;
    cost->tile_busy_cycles =
        kind->warp_mma ? kind->setup_cycles + kind->blocking_share * storing + activating : 0;
}

ts_cost ts_mma_cost(const ts_launch *launch)
{
    const ts_case *job = &launch->job;
    const ts_gpu *gpu = job->gpu;
    const ts_problem *p = &job->problem;
    product t = product_of(job);
    ts_cost cost = {.k_block_bytes = (job->kernel.tile_m * ts_dtype_bits(p->dtype) +
                                      job->kernel.tile_n * ts_dtype_bits(ts_weight_dtype(p))) *
                                     t.k / 8};
    cost.flop_pj = 2 * t.m * t.n * t.k / t.flop_rate * gpu->fp16_flops * gpu->flop_energy *
                   (t.element_bytes <= 1 ? gpu->narrow_energy : 1);
    cost.smem_pj = (cost.k_block_bytes + operand_bytes(&t)) * gpu->smem_energy;
    cost_k_block(&t, launch->occupancy.spilled_registers, &cost);
    cost.blocking_reads = scale_misses(&t);
    cost_epilogue(job, t.mma.swapped, &cost);
    return cost;
}
