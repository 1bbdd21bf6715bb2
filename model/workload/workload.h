/* A workload is all that the simulator knows of a problem: operands that are cut into TMA boxes,
 * and for each work tile the boxes that it reads and what its k-blocks cost. Each kind of problem
 * lowers itself to one; see docs/adding-a-workload.md. */
#ifndef TS_WORKLOAD_H
#define TS_WORKLOAD_H

#include "model/case.h"

#define TS_MAX_OPERANDS 4
#define TS_KIB 1024

/* When a work tile reads an operand: a box in every k-block, or one box before or after them. */
typedef enum { TS_IN_MAINLOOP, TS_IN_PROLOGUE, TS_IN_EPILOGUE } ts_phase;

/* Names data across launches: what one launch leaves in L2, the next finds under the same name. */
typedef enum { TS_TENSOR_A, TS_TENSOR_B, TS_TENSOR_C, TS_TENSOR_D, TS_TENSOR_OTHER } ts_tensor;

/* A panel is the part of an operand that one tile reads. Box d of panel p has the id
 * first_box + p * depth + d, so equal data have equal ids. */
typedef struct {
    ts_tensor tensor;
    ts_phase phase;
    bool by_column; /* reported and drawn as B, beside the tiles' columns; otherwise as A */
    uint64_t first_box, panels;
    uint32_t depth;
    double box_bytes, last_box_bytes; /* away from the edges; the second at a ragged end of K */
    double reread_bytes, hot_bytes;   /* with each such box; see ts_access */
    double stage_share;               /* of a k-block's bytes */
    double partner_share;             /* of each box, that only the other CTA of a pair takes in */
    double line_share;                /* of a cache line, that each contiguous run covers */
    double runs_a_line;               /* a line's bytes over a run's; 0 is taken as 1 */
    double mid_line;                  /* the share of its runs that start inside a line */
    double port_cost; /* the SM's further time to take in its bytes, over TMA's time */
} ts_operand;

/* What one work tile reads of one operand. K-block k reads box first_box + k. */
typedef struct {
    uint64_t panel, first_box;
    double bytes, last_bytes; /* as in ts_operand; 0 for a padding tile */
    double oob_bytes;         /* zeros that TMA fills in past the tensor's edge, with each box */
    /* Read again with each box, so never from DRAM: rows that wrap round, or sectors that
     * misaligned rows share. The second is what they cost L2 beyond their bytes. */
    double reread_bytes, hot_bytes;
} ts_access;

/* What a CTA's work costs on an SM that never waits for memory. */
typedef struct {
    double k_block_cycles; /* as the CTA itself sees it */
    double tensor_cycles;  /* of those, the ones in which no other CTA can use the tensor cores */
    double k_block_bytes;
    double flop_pj, smem_pj;         /* of a k-block */
    double epilogue_cycles;          /* without its wait for memory */
    double last_epilogue_cycles;     /* further, after a CTA's last tile */
    double out_bytes, partial_bytes; /* of a whole tile, and of its accumulators if K is split */
    double tile_busy_cycles;         /* of a prologue and epilogue, those that hold up other CTAs */
    double release_lag;              /* where it is not the kind's; otherwise 0 */
    double blocking_reads;           /* from DRAM, outside the pipeline, that a k-block waits for */
    double scalar_share; /* of k_block_cycles, all but matrix instructions at their peak rate */
} ts_cost;

typedef struct {
    ts_cost cost;  /* no less than the workload's */
    double filled; /* the share of the tile that lies inside the output */
    ts_access access[TS_MAX_OPERANDS];
} ts_tile_plan;

/* Useful operations, and each tensor's bytes counted once. */
typedef struct {
    double flops, a_bytes, b_bytes, out_bytes;
} ts_sizes;

struct ts_launch;

typedef struct {
    uint32_t operand_count;
    ts_operand operands[TS_MAX_OPERANDS]; /* in the order in which a stage's loads are issued */
    ts_tensor output;
    ts_cost cost;           /* of the cheapest tile */
    uint32_t ragged_period; /* the last of every so many k-blocks reads last_bytes */
    bool hot_rows;          /* all CTAs read the same few rows again and again */
    double lookups;         /* round trips to L2 before a CTA knows where its boxes are */
    ts_sizes sizes;
    /* The least that real tiles do together, and that the shortest one does. They give bounds. */
    double total_k_blocks, load_bytes, dram_bytes;
    uint32_t fewest_k_blocks;
    uint32_t k_blocks_ahead; /* of the one that is computed, that loads run; 0 for stages - 1 */
    /* Small kernels that prepare the launch, or reduce its results. Only their time is counted. */
    double before_us, after_us;

    /* `plan->cost` starts as the workload's. */
    void (*plan)(const struct ts_launch *launch, const ts_work *work, ts_tile_plan *plan);
    /* Optional. Narrows the scheduler's range of k-blocks to those that the tile runs, if any. */
    void (*clip)(const struct ts_launch *launch, ts_work *work);
    /* Optional. The box that a k-block reads, for operands whose boxes are not consecutive. */
    uint64_t (*box)(const struct ts_launch *launch, uint32_t operand, const ts_access *access,
                    uint32_t k_block);
    void *data; /* the kind's own; freed with the launch */
} ts_workload;

/* The steps from a problem to its workload, in order. */
typedef struct {
    /* Optional. Checks the kind's own keys, and derives m, n and k where they follow from those. */
    bool (*finish)(ts_problem *problem, ts_error *err);
    ts_sizes (*sizes)(const ts_problem *problem);
    /* Counts the launch's tiles, usually through ts_launch_tile. It may rewrite the case. */
    bool (*tile)(struct ts_launch *launch, ts_error *err);
    ts_footprint (*footprint)(const ts_case *job);
    /* Fills the launch's workload, whose `sizes` are set. Its occupancy and grid are known. */
    bool (*lower)(struct ts_launch *launch, ts_error *err);
    /* Optional, for a kind whose schedulers count the tiles themselves. It runs before `lower`, and
     * calls ts_launch_schedule. */
    bool (*schedule)(struct ts_launch *launch, ts_error *err);
} ts_workload_kind;

#define TS_DECLARE_KIND(id, name) extern const ts_workload_kind ts_##name##_kind;
TS_PROBLEM_KINDS(TS_DECLARE_KIND)

const ts_workload_kind *ts_workload_kind_of(const ts_problem *problem);

/* Derives what follows from the problem's keys, and checks every size for overflow. */
bool ts_problem_finish(ts_problem *problem, ts_error *err);

/* Each requires a finished problem. The second fails as ts_kernel_occupancy does. */
ts_sizes ts_problem_sizes(const ts_problem *problem);
bool ts_case_occupancy(const ts_case *job, ts_occupancy *occupancy, ts_error *err);

/* Adds an operand, whose boxes are numbered after all earlier ones. */
void ts_workload_add(ts_workload *workload, ts_operand operand);
uint64_t ts_workload_boxes(const ts_workload *workload);

/* How the operands lie in DRAM: the means of the first two, by their bytes. */
typedef struct {
    double runs_a_line, mid_line; /* as in ts_operand */
} ts_runs;

ts_runs ts_workload_runs(const ts_workload *workload);

/* Whole boxes of one panel. */
static inline ts_access ts_operand_access(const ts_operand *operand, uint64_t panel)
{
    ts_access access = {.panel = panel,
                        .first_box = operand->first_box + panel * operand->depth,
                        .bytes = operand->box_bytes,
                        .last_bytes = operand->last_box_bytes,
                        .reread_bytes = operand->reread_bytes,
                        .hot_bytes = operand->hot_bytes};
    return access;
}

#endif
