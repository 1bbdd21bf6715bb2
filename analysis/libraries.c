#include "analysis/libraries.h"

#include "analysis/sm100_kernels.h"
#include "model/own_kernels.h"
#include "model/registry.h"
#include "model/workload/workload.h"

#include <math.h>
#include <string.h>

enum { WGMMA_ROWS = 64 };

const char *const ts_library_names[] = {"cutlass",  "triton",          "tilesim", "vllm", "sglang",
                                        "deepgemm", "flash_attention", "ck",      NULL};

/* clang-format off */
static const ts_tile_choice cooperative_tiles[] = {
    {128, 256, 128, 0}, {256, 128, 128, 0}, {128, 192, 128, 0}, {128, 128, 128, 0},
    {128, 64, 128, 0}, {128, 32, 128, 0}, {128, 16, 128, 0}, {0}};
static const ts_tile_choice pingpong_tiles[] = {
    {128, 128, 128, 0}, {64, 256, 128, 0}, {64, 128, 128, 0}, {64, 64, 128, 0}, {64, 32, 128, 0},
    {0}};
static const ts_tile_choice low_tiles[] = {
    {32, 128, 128, 0}, {32, 64, 128, 0}, {16, 128, 128, 0}, {16, 64, 128, 0},
    {8, 128, 128, 0}, {8, 64, 128, 0}, {0}};
static const ts_tile_choice blackwell_tiles[] = {
    {128, 256, 128, 0}, {128, 192, 128, 0}, {128, 128, 128, 0}, {128, 64, 128, 0}, {0}};
static const ts_tile_choice multistage_tiles[] = {
    {128, 256, 64, 8}, {256, 128, 64, 8}, {128, 256, 128, 8}, {256, 128, 128, 8},
    {128, 128, 64, 4}, {128, 128, 128, 4}, {64, 256, 64, 4}, {256, 64, 64, 4},
    {64, 128, 128, 4}, {128, 64, 128, 4}, {64, 64, 128, 4},
    {128, 256, 32, 8}, {256, 128, 32, 8}, {128, 128, 32, 8}, /* for fp32 */
    {128, 64, 32, 4}, {64, 128, 32, 4}, {64, 64, 32, 4}, {0}};
static const ts_tile_choice triton_tiles[] = {
    {128, 256, 128, 8}, {256, 128, 128, 8}, {128, 128, 128, 4}, {128, 128, 128, 8},
    {64, 256, 128, 4}, {64, 128, 128, 4}, {128, 64, 128, 4}, {64, 64, 128, 4},
    {64, 64, 256, 4}, {64, 32, 256, 4}, {32, 128, 256, 4}, {32, 64, 256, 4}, {32, 32, 256, 4},
    {16, 128, 256, 4}, {16, 64, 256, 4}, {16, 32, 256, 4}, {0}};
static const ts_tile_choice amd_triton_tiles[] = {
    {256, 256, 128, 8}, {128, 256, 128, 8}, {256, 128, 128, 8}, {128, 128, 128, 4},
    {128, 128, 128, 8}, {64, 256, 128, 4}, {64, 128, 128, 4}, {128, 64, 128, 4}, {64, 64, 128, 4},
    {64, 64, 256, 4}, {64, 32, 256, 4}, {32, 128, 256, 4}, {32, 64, 256, 4}, {32, 32, 256, 4},
    {16, 128, 256, 4}, {16, 64, 256, 4}, {16, 32, 256, 4}, {16, 16, 512, 2}, {0}};
/* The instances that AITER builds. */
static const ts_tile_choice ck_tiles[] = {
    {128, 128, 128, 0}, {128, 64, 128, 0}, {64, 256, 128, 0}, {64, 128, 128, 0}, {64, 128, 256, 0},
    {64, 64, 128, 0}, {64, 64, 256, 0}, {32, 256, 128, 0}, {32, 128, 128, 0}, {32, 128, 256, 0},
    {32, 64, 128, 0}, {32, 64, 256, 0}, {16, 256, 128, 0}, {16, 128, 128, 0}, {16, 128, 256, 0},
    {16, 64, 128, 0}, {16, 64, 256, 0}, {0}};
static const ts_tile_choice swapped_tiles[] = {
    {32, 128, 256, 4}, {32, 64, 256, 4}, {16, 128, 256, 4}, {16, 64, 256, 4}, {0}};
/* The servers' tuners try these, and some fewer. */
static const ts_tile_grid server_tiles = {"16 32 64 128 256", "32 64 128 256", "64 128 256", "4 8"};
static const ts_tile_grid amd_server_tiles = {
    "16 32 64 128 256", "16 32 64 128 256", "32 64 128 256", "1 2 4 8"};
/* Unpacking takes registers for each weight of a k-block, so shallower ones are tried too. */
static const ts_tile_grid unpacking_tiles = {"16 32 64 128 256", "32 64 128 256", "32 64 128 256", "4 8"};
static const ts_tile_grid deepgemm_tiles = {
    "64 128 256", "16 32 48 64 80 96 112 128 144 160 176 192 208 224 240 256", "128", "0"};
#define OWN_TILE(m, n, k) {m, n, (k) * 2, 0},
static const ts_tile_choice hopper_tiles[] = {TS_HOPPER_TILES(OWN_TILE) {0}};
static const ts_tile_choice portable_tiles[] = {TS_PORTABLE_TILES(OWN_TILE) {0}};
/* clang-format on */

static bool is_attention(const ts_problem *problem)
{
    return problem->kind == TS_ATTENTION;
}

static bool is_not_fp4(const ts_problem *p)
{
    return p->dtype != TS_E2M1;
}

static bool is_moe(const ts_problem *p)
{
    return p->moe.tokens > 0;
}

static bool is_unpacked_moe(const ts_problem *p)
{
    return is_moe(p) && !p->mixed;
}

static bool is_packed_moe(const ts_problem *p)
{
    return is_moe(p) && p->mixed;
}

static bool is_plain(const ts_problem *p)
{
    return !is_moe(p) && !p->mixed && p->scaling != TS_BLOCK_SCALES;
}

static bool is_plain_gemm(const ts_problem *p)
{
    return is_plain(p) && p->kind == TS_GEMM && p->batch == 1;
}

/* Too few for a matrix instruction's rows, so that CUTLASS gains by multiplying the transposes. */
static bool has_few_rows(const ts_problem *p)
{
    return !p->mixed && p->kind == TS_GEMM && p->m < WGMMA_ROWS && p->layout == TS_TN &&
           p->scaling <= TS_ROW_SCALES;
}

static bool is_packed(const ts_problem *p)
{
    return !is_moe(p) && p->mixed;
}

static bool has_block_scales(const ts_problem *p)
{
    return p->scaling == TS_BLOCK_SCALES;
}

static bool is_block_scaled(const ts_problem *p)
{
    return !is_moe(p) && has_block_scales(p);
}

static bool is_block_scaled_gemm(const ts_problem *p)
{
    return p->kind == TS_GEMM && p->batch == 1 && has_block_scales(p) && p->dtype != TS_INT8;
}

#define FA3_ORDERS "fa3_dynamic_persistent fa3_single_tile fa3_static_persistent"
#define FA3_RAGGED_ORDERS "fa3_varlen_dynamic fa3_single_tile"
#define CLUSTERS "1x1 2x1 1x2 2x2"
#define WARPGROUPS (TS_WARPGROUP_MMA | TS_TMEM_MMA)
#define NVIDIA (TS_WARP_MMA | WARPGROUPS)
#define AMD TS_WAVEFRONT_MMA

/* clang-format off */
#define GROUPED_ORDER .clusters = "1x1", .schedulers = "triton_grouped", .group_schedulers = "triton_grouped"
#define TRITON(gpus, name, problems, depths) \
    .library = TS_FOR_TRITON, .generations = (gpus), .kind = (name), .takes = (problems), \
    .stages = (depths), GROUPED_ORDER, .on_request = "triton_persistent aiter_xcd", \
    .splits = "1 2 4 8 16", .admits = ts_triton_admits
#define SM100(name, problems, choices, shapes) \
    {.library = TS_FOR_CUTLASS, .generations = TS_TMEM_MMA, .kind = (name), .takes = (problems), \
     .tiles = (choices), .stages = "0", .clusters = (shapes), \
     .schedulers = "sm100_clc sm100_stream_k", .group_schedulers = "sm90_grouped", \
     .on_request = "", .admits = ts_sm100_admits}
#define SERVER(server, gpus, name, problems, choices, depths, bands) \
    {.library = (server), .generations = (gpus), .kind = (name), .takes = (problems), \
     .grid = &(choices), .stages = (depths), GROUPED_ORDER, .on_request = "", \
     .group_size_m = (bands), .admits = ts_triton_admits}
#define FUSED_MOE(server) \
    SERVER(server, NVIDIA, "triton_moe", is_unpacked_moe, server_tiles, "2 3 4 5", "1 16 32 64"), \
    SERVER(server, NVIDIA, "triton_moe", is_packed_moe, unpacking_tiles, "2 3 4 5", "1 16 32 64"), \
    SERVER(server, AMD, "triton_moe", is_moe, amd_server_tiles, "2", "1 4 8 16 32")
#define BLOCK_FP8(server) \
    SERVER(server, NVIDIA, "triton", is_block_scaled_gemm, server_tiles, "2 3 4 5", "1 16 32 64"), \
    SERVER(server, AMD, "triton", is_block_scaled_gemm, amd_server_tiles, "2", "1 4 8 16 32")

/* Among equal times, the earlier family, tile and scheduler is picked. */
const ts_kernel_family ts_kernel_families[] = {
    {.library = TS_FOR_CUTLASS, .generations = TS_WARPGROUP_MMA, .kind = "cutlass_cooperative",
     .tiles = cooperative_tiles, .stages = "0", .clusters = CLUSTERS,
     .schedulers = "sm90_persistent sm90_stream_k", .group_schedulers = "sm90_grouped",
     .on_request = "", .admits = ts_cooperative_admits},
    {.library = TS_FOR_CUTLASS, .generations = TS_WARPGROUP_MMA, .kind = "cutlass_pingpong",
     .tiles = pingpong_tiles, .stages = "0", .clusters = CLUSTERS,
     .schedulers = "sm90_persistent", .group_schedulers = "sm90_grouped",
     .on_request = "", .admits = ts_pingpong_admits},
    {.library = TS_FOR_CUTLASS, .generations = TS_WARPGROUP_MMA, .kind = "cutlass_swap_ab",
     .takes = has_few_rows, .tiles = low_tiles, .stages = "0", .clusters = "1x1",
     .schedulers = "sm90_persistent", .group_schedulers = "", .on_request = "",
     .admits = ts_swap_ab_admits},
    SM100("cutlass_sm100_2sm", ts_sm100_takes, ts_sm100_pair_tiles, "2x1 2x2 4x1"),
    SM100("cutlass_sm100", ts_sm100_takes, ts_sm100_tiles, "1x1 1x2 2x1"),
    SM100("cutlass_sm100", has_few_rows, low_tiles, "1x1"),
    {.library = TS_FOR_CUTLASS, .generations = TS_TMEM_MMA, .kind = "cutlass_cooperative",
     .tiles = blackwell_tiles, .stages = "0", .clusters = CLUSTERS,
     .schedulers = "sm100_clc", .group_schedulers = "sm90_grouped",
     .on_request = "", .only_if_held = true, .admits = ts_cooperative_admits},
    {.library = TS_FOR_CUTLASS, .generations = TS_WARP_MMA, .kind = "cutlass_multistage",
     .takes = is_not_fp4, .tiles = multistage_tiles, .stages = "3 4 5", .clusters = "1x1",
     .schedulers = "cutlass_identity", .group_schedulers = "cutlass_grouped",
     .on_request = "cutlass_horizontal", .admits = ts_multistage_admits},

    {TRITON(NVIDIA, "triton", is_plain, "3 4 5"), .tiles = triton_tiles},
    {TRITON(WARPGROUPS, "triton_swap_ab", is_plain_gemm, "3 4 5"), .tiles = swapped_tiles},
    {TRITON(NVIDIA, "triton", is_block_scaled, "2 3 4 5"), .grid = &server_tiles},
    {TRITON(WARPGROUPS, "triton_swap_ab", is_block_scaled_gemm, "3 4 5"), .grid = &server_tiles},
    {TRITON(NVIDIA, "triton", is_packed, "3 4"), .grid = &unpacking_tiles},
    {TRITON(AMD, "triton", is_plain, "2"), .tiles = amd_triton_tiles},
    /* K is split only on request: vLLM's kernel cannot, and AITER's published winners do not. */
    {.library = TS_FOR_TRITON, .generations = AMD, .kind = "triton", .takes = is_block_scaled,
     .grid = &amd_server_tiles, .stages = "2", GROUPED_ORDER,
     .on_request = "triton_persistent aiter_xcd", .splits = "1", .admits = ts_triton_admits},
    {TRITON(AMD, "triton", is_packed, "2"), .grid = &amd_server_tiles},
    FUSED_MOE(TS_FOR_TRITON),

    {.library = TS_FOR_FLASH_ATTENTION, .generations = TS_WARPGROUP_MMA,
     .kind = "flash_attention_3", .takes = is_attention, .stages = "2", .clusters = "1x1 2x1",
     .schedulers = FA3_ORDERS, .group_schedulers = FA3_RAGGED_ORDERS,
     .on_request = "fa3_varlen_dynamic", .splits = "1 2 3 4 5 6 8 12 16 24 32 48 64 128",
     .admits = ts_flash_attention_admits},

    {.library = TS_FOR_TILESIM, .generations = TS_WARPGROUP_MMA, .kind = "tilesim_hopper",
     .tiles = hopper_tiles, .stages = "0", .clusters = CLUSTERS " 4x1 1x4 4x2 2x4",
     .schedulers = "sm90_persistent triton_persistent sm90_stream_k",
     .group_schedulers = "sm90_grouped triton_persistent", .persistent = true,
     .admits = ts_tilesim_admits, .suits = ts_hopper_kernel_suits},
    {.library = TS_FOR_TILESIM, .generations = NVIDIA, .kind = "tilesim_portable",
     .tiles = portable_tiles, .stages = "3 4", .clusters = "1x1",
     .schedulers = "triton_grouped cutlass_identity",
     .group_schedulers = "cutlass_grouped triton_grouped", .admits = ts_tilesim_admits},
    {.library = TS_FOR_TILESIM, .generations = TS_WARPGROUP_MMA, .kind = TS_OWN_ATTENTION_NAME,
     .takes = is_attention, .stages = "2", .clusters = "1x1", .schedulers = FA3_ORDERS,
     .group_schedulers = FA3_RAGGED_ORDERS, .admits = ts_tilesim_admits},

    FUSED_MOE(TS_FOR_VLLM), BLOCK_FP8(TS_FOR_VLLM),
    FUSED_MOE(TS_FOR_SGLANG), BLOCK_FP8(TS_FOR_SGLANG),

    {.library = TS_FOR_DEEPGEMM, .generations = TS_WARPGROUP_MMA, .kind = "deepgemm",
     .takes = is_block_scaled_gemm, .grid = &deepgemm_tiles, .stages = "0", .clusters = "1x1 2x1 1x2",
     .schedulers = "deepgemm", .group_schedulers = "", .on_request = "",
     .admits = ts_deepgemm_admits},
    {.library = TS_FOR_CK, .generations = AMD, .kind = "composable_kernel",
     .takes = is_block_scaled_gemm, .tiles = ck_tiles, .stages = "2", .clusters = "1x1",
     .schedulers = "ck_grouped_m01_adapt", .group_schedulers = "", .on_request = "ck_m01_adapt",
     .admits = ts_ck_admits},
    {0}};
/* clang-format on */

const char *ts_library_name(ts_library library)
{
    return library == TS_FOR_ANY ? "several libraries" : ts_library_names[library];
}

bool ts_has_word(const char *words, const char *wanted)
{
    char word[TS_KNOB_TEXT_BYTES];
    for (uint32_t i = 0; ts_knob_word(words, i, word); i++)
        if (strcmp(word, wanted) == 0)
            return true;
    return false;
}

bool ts_family_serves(const ts_kernel_family *family, ts_library library, const ts_case *shape)
{
    return family->library == library && (family->generations & ts_gpu_generation(shape->gpu)) &&
           (family->takes == is_attention) == is_attention(&shape->problem) &&
           (!family->takes || family->takes(&shape->problem));
}

bool ts_library_serves(ts_library library, const ts_case *shape)
{
    const ts_kernel_family *family = ts_kernel_families;
    while (family->kind && (family->only_if_held || !ts_family_serves(family, library, shape)))
        family++;
    return family->kind != NULL;
}

ts_library ts_library_suiting(const ts_case *shape)
{
    const ts_problem *p = &shape->problem;
    unsigned generation = ts_gpu_generation(shape->gpu);
    if (is_attention(p))
        return TS_FOR_FLASH_ATTENTION;
    if (is_moe(p))
        return TS_FOR_VLLM;
    if (p->layout == TS_TN && ts_library_serves(TS_FOR_DEEPGEMM, shape))
        return TS_FOR_DEEPGEMM;
    if (p->layout == TS_TN && ts_library_serves(TS_FOR_CK, shape))
        return TS_FOR_CK;
    bool beyond_cutlass_2 = generation == TS_WARP_MMA && (p->mixed || has_block_scales(p));
    return beyond_cutlass_2 || !ts_library_serves(TS_FOR_CUTLASS, shape) ? TS_FOR_TRITON
                                                                         : TS_FOR_CUTLASS;
}

/* Stated resources take the place of the estimates, and so of the checks on those. */
static bool resources_suffice(const ts_case *job, ts_error *err)
{
    const ts_kernel *k = &job->kernel;
    ts_occupancy o;
    ts_error unused;
    if (!(k->registers || k->smem_bytes || k->threads) || !ts_case_occupancy(job, &o, &unused))
        return true;
    ts_footprint needs = ts_workload_kind_of(&job->problem)->footprint(job);
    double warp = job->gpu->warp_threads, accumulators = needs.accumulators * k->kind->consumers;
    if (o.threads < o.math_warps * warp)
        return ts_fail_launch(err, "%u threads are fewer than %u warps", o.threads, o.math_warps);
    /* Warps that only load can hand their registers to the others. */
    double each = fmin((double)o.registers * o.threads / (o.math_warps * warp),
                       job->gpu->max_thread_registers);
    if (k->registers && ts_gpu_generation(job->gpu) != TS_TMEM_MMA &&
        accumulators / (o.math_warps * warp) >= each)
        return ts_fail_launch(err, "a thread has %.0f accumulators and only %u registers",
                              accumulators / (o.math_warps * warp), o.registers);
    /* Triton may keep one buffer fewer than it has stages. */
    return !k->smem_bytes || k->smem_bytes >= (o.stages - 1) * needs.stage_bytes ||
           ts_fail_launch(err, "%u bytes of shared memory cannot hold %u stages", k->smem_bytes,
                          o.stages);
}

bool ts_family_admits(const ts_kernel_family *family, const ts_case *job, ts_error *err)
{
    return family->admits(job, err) && resources_suffice(job, err);
}

bool ts_kernel_possible(const ts_case *job, const char *kind, ts_error *err)
{
    const ts_kernel_family *found = NULL;
    for (const ts_kernel_family *family = ts_kernel_families; family->kind; family++)
        if (strcmp(family->kind, kind) == 0 &&
            (!found || family->generations & ts_gpu_generation(job->gpu)))
            found = family;
    return found ? ts_family_admits(found, job, err) : resources_suffice(job, err);
}
