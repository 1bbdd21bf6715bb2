/* The state of one simulated launch, shared by the engine's files. Not for use outside sim/.
 *
 * The actor is a cluster slot: room on the GPU for one cluster, which runs the grid's clusters in
 * turn. A cluster's CTAs wait for each other in every k-block, so one event stands for all of them:
 * "issue the loads of my next k-block", or of several. Since a read knows at once when it will
 * arrive, that event also settles when the k-block computes, and so when its stage is free again.
 */
#ifndef TS_RUN_H
#define TS_RUN_H

#include "sim/bound.h"
#include "sim/machine.h"
#include "sim/memory/loads.h"
#include "sim/placement.h"
#include "sim/power.h"
#include "sim/queue.h"
#include "sim/result.h"

typedef struct {
    ts_cursor cursor;
    ts_work work; /* with the k-blocks that it really runs */
    bool busy;
    bool partial; /* other work tiles do the rest of its K */
    ts_tile_plan plan;
    double load_bytes;
} ts_cta;

typedef struct {
    ts_ps port_free, tensor_free;
    uint32_t slots;            /* that still have work, or may get some */
    ts_ps real_until, real_ps; /* time in which it holds a real tile */
    ts_ps busy_until, busy_ps;
} ts_sm;

#define TS_STORING UINT32_MAX

typedef struct {
    ts_event event;
    uint32_t k_block;     /* a slot's next; TS_STORING for a store */
    uint32_t plain_until; /* events that begin before this k-block need not be TS_ANY_EVENT */
} ts_actor;

/* Trickles an epilogue's writes into L2. */
typedef struct {
    ts_actor actor;
    double bytes;
    ts_ps ends;
} ts_store;

typedef struct {
    _Alignas(TS_HOST_LINE_BYTES) ts_actor actor;
    ts_stream *streams, *streams_end; /* of the mainloop */
    ts_cpc *cpc;
    ts_gpc_port *port;
    ts_sm *sm; /* of rank 0, which stands for all */
    const double *ps_per_cycle;
    ts_ps *stage_free;
    uint32_t stage, random;
    uint32_t k_flip, k_offset; /* step k reads k-block (k ^ k_flip) + k_offset */
    ts_ps math_free;
    ts_ps stall_ps, miss_stall_ps; /* of this work tile: all of it, and that for DRAM or the link */
    /* Of each k-block. The bytes are those that the cluster asks for, those that go to L2 unless
     * they join another's, and what out-of-bounds bytes cost L2 on top of that. */
    ts_ps port_ps;
    double k_block_cycles, tensor_cycles, contention_cycles, k_block_pj;
    double asked_bytes, sent_bytes, oob_load_bytes;

    uint32_t end_k_block;    /* of the work tile being loaded */
    uint32_t ragged_k_block; /* the next one at a ragged end of K */
    ts_ps tile_start, other_consumer_free, last_end;
    uint32_t work_tiles;
    bool running; /* it holds a cluster */
    ts_cta *ctas;
    ts_place place;
    ts_store store;
} ts_cluster_slot;

/* A tile whose K range is split. */
typedef struct {
    ts_ps free;
    double stamp;
    uint32_t k_blocks_done;
    uint32_t stored; /* parts whose sums wait in the workspace, under gather_cycles */
} ts_reduction;

typedef struct {
    const ts_launch *launch;
    const ts_workload *workload;
    ts_machine *machine;
    uint32_t cluster_size, k_blocks_per_event;
    double k_block_ps;   /* of a CTA that waits for nothing but its port */
    double start_cycles; /* until the first load of a cluster that takes another's place */
    /* A k-block's loads wait until the one `ahead` before it is `release_lag` of the way through.
     * That one is in the event `ring` before, which then has so many more k-blocks to run. */
    uint32_t ahead, ring;
    double release_lag, k_blocks_after_release;
    double blocking_reads; /* as in ts_cost */
    ts_ps slack_ps[TS_MAX_OPERANDS];
    bool shares_sms; /* CTAs, or the warps of one, compete for an SM */
    bool plain;      /* events need not all be TS_ANY_EVENT */
    ts_merge_rules merging;

    ts_queue queue;
    int64_t next_tick; /* a bucket of the queue */
    ts_fabric fabric;
    ts_sm sms[TS_MAX_SMS];
    ts_cluster_slot *slots;
    uint32_t slot_count, cluster_count;
    uint32_t dies, started[TS_MAX_PARTITIONS]; /* cluster i waits for a slot on die i % dies */
    ts_reduction *reductions;
    void *storage[4];

    /* The caller may set these four before the launch. */
    struct ts_recorder *recorder;
    ts_limit limit;
    bool stop_if_congested;
    void (*progress)(double share);
    double reported_k_blocks;
    ts_ps next_limit_check;
    bool gave_up, congested;

    struct ts_totals {
        ts_ps start, end, least_end;
        double spent_ps[TS_SPENT_COUNT]; /* summed over CTAs */
        double tensor_ps, stall_ps;      /* likewise; the first of real tiles alone */
        double port_ps;
        double load_bytes, dram_bytes[TS_MAX_OPERANDS], k_blocks, turns;
        uint64_t padding_tiles;
    } totals;
} ts_run;

/* Readies the machine's next launch. NULL when memory runs out. */
ts_run *ts_run_create(ts_machine *machine, const ts_launch *launch, uint32_t k_blocks_per_event,
                      ts_error *err);
void ts_run_free(ts_run *run);

void ts_run_launch(ts_run *run);

/* Before the machine goes on to anything else. */
void ts_run_summarise(const ts_run *run, ts_result *result);
void ts_run_find_causes(const ts_run *run, ts_result *result);
void ts_run_find_range(const ts_run *run, ts_result *result); /* given all else */
ts_draw ts_run_draw(const ts_run *run);

/* The time so far of the busiest part of L2: a partition, the link, or a GPC's port. */
double ts_run_l2_busy_ps(const ts_run *run);

/* Sets `gave_up` if the run can no longer end within its limit, and `congested` if it was to stop
 * so. Returns whether it is to stop. */
bool ts_run_stops_early(ts_run *run, ts_ps now);

/* Takes the slot's next work tile. Returns when its loads may start, or TS_NEVER if there is none.
 */
ts_ps ts_begin_work_tile(ts_run *run, ts_cluster_slot *slot, ts_ps now);

/* Finds what the work tile just taken reads in its mainloop, and what each k-block costs. */
void ts_open_streams(ts_run *run, ts_cluster_slot *slot);

/* Reads the operands of a prologue or an epilogue, and returns how long they take to come. */
ts_ps ts_read_phase(ts_run *run, ts_cluster_slot *slot, ts_phase phase, ts_ps now);

/* Settles the epilogue of a work tile whose last k-block is issued. */
void ts_end_work_tile(ts_run *run, ts_cluster_slot *slot);

static inline ts_ps ts_slot_ps(const ts_cluster_slot *slot, double cycles)
{
    return (ts_ps)(cycles * *slot->ps_per_cycle);
}

/* From -1 to 1. Each slot has its own seeded sequence. */
static inline double ts_slot_noise(ts_cluster_slot *slot)
{
    slot->random = slot->random * 1664525U + 1013904223U;
    return (int32_t)slot->random * 0x1p-31;
}

#endif
