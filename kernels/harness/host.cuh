/* What the CUDA files share: the kernels' arguments, and each file's functions for the others. */
#ifndef TS_HOST_CUH
#define TS_HOST_CUH

#include <cuda.h>
#include <cuda_runtime.h>

extern "C" {
#include "kernels/harness/device.h"
#include "model/launch_rules.h"
}

/* Returns false, with `err` filled, if a CUDA call fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        if (!succeeded(call, #call, err))                                                          \
            return false;                                                                          \
    } while (0)
bool succeeded(cudaError_t status, const char *call, ts_error *err);

/* `batch` times `lines` of `length` contiguous elements. `pitch` and `stride` are in elements. */
struct matrix {
    void *data;
    uint32_t length, lines, batch;
    uint64_t pitch, stride;
};

constexpr uint32_t SEATS = 256;
constexpr int ROW_BYTES = 128, CHUNK_ROWS = 16; /* of every TMA box; of a box of the output */

struct problem_args {
    matrix a, b, out;
    uint32_t m, n, k;
    ts_dtype dtype, out_dtype;
    ts_layout layout;
    const uint32_t *group_starts; /* each group's first row, and then m; NULL unless grouped */
};

struct box_rows {
    uint32_t all, piece; /* that are fetched; in one TMA instruction */
};

/* How tilesim_hopper's stages are cut into boxes. Pairs are for A, then B. */
struct box_args {
    uint32_t math_warps, stage_bytes;
    uint32_t align_cycles;             /* 0, or a power of 2; see wait_in_step */
    uint32_t depth, pair_bytes, box_k; /* boxes along a stage's K; one of A and one of B; their K */
    box_rows boxes[2][2];              /* of each: a whole tile's, and the last tile's */
    uint32_t mma_rows, mma_cols;       /* the tile as wgmma sees it */
    bool swapped;                      /* wgmma multiplies the transposes, B A^T */
    bool streams_weights;              /* B is loaded evict-first */
    bool spares_rows;                  /* a warpgroup whose rows are all past the edge idles */
};

/* A launch leaves its counters and its workspace ready for the next, so that launches can follow
 * each other with nothing between. What a CTA needs at once lies together. */
struct kernel_args : problem_args, box_args {
    bool dynamic, placed;
    uint32_t cluster_size, tiles_m, tiles_n, k_blocks, tile_m, tile_n, tile_k, stages;
    /* The first `known_turns` of each CTA of so many positions, which the host has worked out. */
    uint32_t first_turn_count, known_turns;
    const struct hopper_turn *first_turns;
    uint32_t *draws, *tickets; /* one; and one for each tile and math warp, if tiles are split */
    /* One for each grid position: its claim, or its successor. A post counts only if its high half
     * is that of `epoch`, which differs from one launch to the next. */
    unsigned long long *posts, epoch;
    const uint32_t *first_partial;
    uint4 *partials;    /* at first all ones, as though from an odd launch */
    ts_record *records; /* NULL unless traced */
    uint32_t *record_count, record_room;
    uint32_t cluster_m, cluster_n, cluster_count, started_clusters;
    ts_dim3 grid, cluster; /* the schedule's; a dynamic one starts only part of that grid */
    const uint32_t *table;
    ts_sched_params params;
    uint8_t positions[SEATS]; /* that each SM asks for, if placed */
};

struct hopper_args : kernel_args {
    CUtensorMap maps[2][2], out_map; /* as `boxes` */
};

/* Device memory that only grows, so that a run of cases allocates little. */
struct buffer {
    void *data;
    size_t bytes;

    bool reserve(size_t wanted, ts_error *err);
    bool upload(const void *from, size_t size, ts_error *err);
    void release();
};

/* hopper.cu, portable.cu, elementwise.cu */
const void *hopper_function();
const void *portable_function(const ts_variant &variant);
const void *elementwise_function(ts_dtype dtype);

/* hopper_plan.cu. Each fills a part of the arguments that is Hopper's own, from the rest. */
bool describe_for_tma(hopper_args &args, ts_error *err);
bool prepare_first_turns(hopper_args &args, const ts_launch &launch, buffer &memory, ts_error *err);

/* cublas.cu. It takes no groups. */
bool run_cublas(const problem_args &p, ts_error *err);

/* operands.cu. `weights` gives a copy of B, the first of which is B itself. */
bool fill_with_normals(void *data, ts_dtype dtype, size_t count, ts_error *err);
bool make_operands(const ts_problem &problem, bool checked, problem_args &args, ts_error *err);
bool copy_weights(uint32_t copies, ts_error *err);
void *weights(uint32_t copy);
bool poison_output(ts_error *err);
bool compare_output(ts_verdict *verdict, ts_error *err);
void release_operands();

/* probe_kernels.cu */
bool idle(double time_us, ts_error *err);
bool flush_l2(ts_error *err);
bool probe_place(uint32_t cluster_size, uint32_t blocks, uint32_t *sms, uint32_t *resident,
                 ts_error *err);
bool probe_sweep(ts_sweep sweep, double *time_us, double *cycles, ts_error *err);
bool probe_latencies(ts_probe_access access, uint32_t sm, uint32_t *cycles, ts_error *err);

/* runtime.cu */
extern ts_card this_card;
bool open_card(ts_card *card, ts_error *err);

/* Times what runs on the thread's stream between `begin` and `end`, without waiting for it. */
struct stopwatch {
    cudaEvent_t events[2] = {};

    ~stopwatch();
    bool begin(ts_error *err);
    bool end(ts_error *err);
    bool read(double *time_us, ts_error *err);
};

/* How to start a kernel. A cluster of one CTA is a launch without clusters. */
struct launch_shape {
    dim3 grid, cluster;
    uint32_t threads, smem_bytes;
    bool overlaps; /* it waits for the launch before by itself */
};
bool start(const void *function, const launch_shape &shape, void **arguments, ts_error *err);
bool load_function(const void *cubin, const void **function, ts_error *err);
bool grant_smem(const void *function, uint32_t bytes, ts_error *err);
uint32_t resident_clusters(const void *function, const launch_shape &shape);

#endif
