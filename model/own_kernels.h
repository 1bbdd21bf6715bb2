/* What the kernels in kernels/ can run. tilesim_portable is compiled for each of its tiles, and
 * tilesim_hopper for each width; the rest is chosen at run time. */
#ifndef TS_OWN_KERNELS_H
#define TS_OWN_KERNELS_H

#include "model/case.h"

/* clang-format off */
#define TS_HOPPER_WIDTHS(X) \
    X(16) X(32) X(48) X(64) X(80) X(96) X(112) X(128) X(144) X(160) X(176) X(192) X(208) X(224) X(256)

/* X(tile_m, tile_n, tile_k), for 16-bit types. Hopper's are those worth trying. */
#define TS_HOPPER_TILES(X) \
    X(128, 256, 64) X(128, 224, 64) X(128, 208, 64) X(128, 192, 64) X(128, 176, 64) \
    X(128, 160, 64) X(128, 144, 64) X(128, 128, 64) X(128, 112, 64) X(128, 96, 64) X(128, 80, 64) \
    X(128, 64, 64) X(128, 48, 128) \
    X(64, 256, 64) X(64, 192, 64) X(64, 144, 64) X(64, 128, 64) X(64, 112, 64) X(64, 96, 64) \
    X(64, 80, 64) X(64, 64, 128) X(64, 48, 128) X(64, 32, 128) \
    X(32, 128, 128) X(32, 112, 128) X(32, 64, 128) X(32, 48, 128) X(32, 32, 256) \
    X(16, 128, 128) X(16, 112, 128) X(16, 64, 128) X(16, 48, 256) X(16, 32, 256) \
    X(224, 128, 64) X(208, 128, 64) X(192, 128, 64) X(176, 128, 64) X(160, 128, 64) \
    X(144, 128, 64) X(112, 128, 64) X(96, 128, 64) X(80, 128, 64) \
    X(112, 64, 128) X(96, 64, 128) X(80, 64, 128)
#define TS_PORTABLE_TILES(X) X(128, 128, 32) X(128, 128, 64) X(64, 64, 64)
#define TS_ATTENTION_TILES(X) X(128, 128, 128) X(192, 128, 64) /* tile_k is the head size */
/* clang-format on */

enum {
    TS_HOPPER_THREADS = 384,
    TS_HOPPER_MAX_STAGES = 48,
    TS_HOPPER_MAX_CLUSTER = 8,
    TS_HOPPER_EXTRA_SMEM_BYTES = 33 * 1024, /* the barriers, and the epilogue's buffers */
    TS_HOPPER_WIDEST_AT_256 = 128,          /* columns, with so many bytes of K */
    TS_HOPPER_WIDEST_AT_512 = 64,

    TS_PORTABLE_THREADS = 128,
    TS_PORTABLE_MAX_STAGES = 6,
    TS_PORTABLE_EXTRA_SMEM_BYTES = 128,

    TS_ATTENTION_TILE_N = 128,
    TS_ATTENTION_STAGES = 2,
    TS_ATTENTION_CONTROL_BYTES = 1024,

    TS_ELEMENTWISE_SMEM_BYTES = 512,
    TS_MAX_MATH_WARPS = 8
};

/* A warpgroup for each 64 rows, and one that loads. Two Q tiles, an output tile, and K and V. */
#define TS_ATTENTION_THREADS(tile_m) (((tile_m) / 64 + 1) * 128)
#define TS_ATTENTION_SMEM_BYTES(tile_m, head_dim)                                                  \
    (TS_ATTENTION_CONTROL_BYTES +                                                                  \
     (3 * (tile_m) + 2 * TS_ATTENTION_STAGES * TS_ATTENTION_TILE_N) * (head_dim)*2)

/* Whether it multiplies the transposes, so that the tile's rows are wgmma's columns. */
#define TS_HOPPER_SWAPS(tile_m) (((tile_m) & ((tile_m)-1)) != 0)

typedef enum {
    TS_OWN_HOPPER,
    TS_OWN_PORTABLE,
    TS_OWN_ELEMENTWISE,
    TS_OWN_ATTENTION,
    TS_OWN_COUNT
} ts_own_family;

typedef struct {
    ts_own_family family;
    ts_dtype dtype;
    uint32_t tile_m, tile_n, tile_k, stages, smem_bytes;
    const void *cubin; /* NULL, or that kernel compiled with the user's own order */
} ts_variant;

/* Finds the kernel for a case by its kind's name. Fails with TS_CANNOT_LAUNCH, saying what to
 * change, if there is none. Whether it fits the GPU is for ts_launch_plan to say. */
bool ts_own_variant(const ts_case *job, ts_variant *variant, ts_error *err);

/* own_attention.c: the same for tilesim_attention. */
#define TS_OWN_ATTENTION_NAME "tilesim_attention"
bool ts_own_attention_variant(const ts_case *job, ts_variant *variant, ts_error *err);

#endif
