/* The way from the SMs to L2, and the waits on it.
 *
 * Every read waits for the slowest of its GPC's port, its L2 partition, and whatever blocks L2.
 * That queue holds only so many bytes from each CPC, and a CPC with more waits longer in
 * proportion. So under saturation the CPCs get equal shares, whatever their size. */
#ifndef TS_FABRIC_H
#define TS_FABRIC_H

#include "sim/host_cache.h"
#include "sim/memory/memory.h"

#define TS_MERGE_SLOT_BITS 8

/* A read that others of its GPC may still join. */
typedef struct {
    uint32_t tag, room;
    ts_ps opened;
    ts_ps ready;     /* but for the latency that all reads have */
    ts_ps window_ps; /* in which all of its lines are open */
} ts_mshr;

typedef struct {
    double queued_bytes; /* before they merge */
    ts_ps latency_ps;    /* of a hit */
    double crowding;     /* those bytes over its window; at least 1 */
    double wait_ps, per_window_byte;
} ts_cpc;

typedef struct {
    /* As of the last tick: */
    ts_ps queued_ps, queue_window_ps, queue_jitter_ps;
    ts_ps blame_ps; /* a wait for a miss above this counts as DRAM's, not L2's */
    uint32_t partition;
    double sent_bytes, oob_load_bytes; /* the latter is what zeros cost L2 on top of their bytes */
    double idle_ps, farness; /* a hit's latency in the mean GPC, and this one's over that */
    ts_channel channel;
    ts_cpc *cpcs, *cpcs_end;
    _Alignas(TS_HOST_LINE_BYTES) ts_mshr mshrs[1 << TS_MERGE_SLOT_BITS];
} ts_gpc_port;

typedef struct {
    const ts_gpu *gpu;
    ts_cpc cpcs[TS_MAX_GPCS * TS_MAX_CPCS], *cpcs_end;
    ts_channel l2[TS_MAX_PARTITIONS];
    ts_gpc_port *ports; /* to be freed */
    double wait_ps;     /* in the queues of L2 and the GPCs' ports: the mean as of the last tick */
} ts_fabric;

/* False when memory runs out. */
bool ts_fabric_start(ts_fabric *fabric, const ts_gpu *gpu, uint32_t cluster_size);

/* Brings the queues up to date, and returns the bytes that L2 has been asked for. */
double ts_fabric_tick(ts_fabric *fabric, double blocked_ps, ts_tick tick);

#endif
