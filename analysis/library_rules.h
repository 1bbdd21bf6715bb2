/* Which kernels each library can build, for the families in libraries.c. Each function fails,
 * saying why, on one that it cannot. Blackwell's are in sm100_kernels.h. */
#ifndef TS_LIBRARY_RULES_H
#define TS_LIBRARY_RULES_H

#include "model/case.h"

/* GPUs by their matrix instructions. */
enum {
    TS_WARP_MMA = 1,      /* Ampere and Ada */
    TS_WARPGROUP_MMA = 2, /* Hopper */
    TS_TMEM_MMA = 4,      /* Blackwell */
    TS_WAVEFRONT_MMA = 8  /* AMD */
};
unsigned ts_gpu_generation(const ts_gpu *gpu);

bool ts_pingpong_admits(const ts_case *job, ts_error *err);
bool ts_swap_ab_admits(const ts_case *job, ts_error *err);
bool ts_cooperative_admits(const ts_case *job, ts_error *err);
bool ts_multistage_admits(const ts_case *job, ts_error *err);
bool ts_triton_admits(const ts_case *job, ts_error *err);
bool ts_deepgemm_admits(const ts_case *job, ts_error *err);
bool ts_flash_attention_admits(const ts_case *job, ts_error *err);
bool ts_ck_admits(const ts_case *job, ts_error *err);
bool ts_tilesim_admits(const ts_case *job, ts_error *err);

/* Whether `tune` tries this tile and cluster of tilesim_hopper unasked. */
bool ts_hopper_kernel_suits(const ts_case *job);

#endif
