/* The TMA loads that a cluster issues together, on their way through its GPC's port.
 *
 * The port has MSHRs: a read of a box that another SM of the GPC has just asked for joins that
 * read, and so spares L2 and arrives with it. A line can be joined only while L2 works on it:
 * briefly for a hit, longer for a miss, and longer again if it sits in a busy slice's queue.
 *
 *     if the box has an MSHR with room, opened `late` ago, and late < window + queue window:
 *         leak = (1 - q) min(late / window, 1) + q late / (window + queue window)
 *         only the share `leak` of the bytes goes to L2; all arrive with the first read
 *     else:
 *         read it from L2, and open an MSHR with
 *         window = merge_window_ns + merge_miss_share * (its wait for DRAM or the link)
 *
 * Here q is merge_queued_lines, and the queue window is merge_queue_share of the wait for L2. */
#ifndef TS_LOADS_H
#define TS_LOADS_H

#include "model/workload/workload.h"
#include "sim/memory/fabric.h"
#include "sim/memory/fill.h"

#include <stdlib.h>

/* One panel that a cluster reads, once for all the CTAs that share it. */
typedef struct {
    const ts_access *access;
    uint64_t first_box; /* these two are the access's, kept at hand */
    double bytes;
    ts_ps slack_ps;    /* by which its box can be late without holding the k-block up */
    double mergeable;  /* the share of a read that can join another */
    double dram_bytes; /* in this work tile so far */
    bool merges;       /* multicast reads do not */
    uint8_t operand;
    uint8_t rank; /* of the first CTA that reads it */
} ts_stream;

#define TS_SHARE_BITS 10 /* binary places */

/* The GPU's constants, in the form that the event loop wants. */
typedef struct {
    uint32_t room;
    ts_ps window_ps;
    int64_t miss_share; /* in TS_SHARE_BITS */
    double queued_lines;
} ts_merge_rules;

typedef struct {
    ts_memory *memory;
    const ts_merge_rules *rules;
    ts_gpc_port *port;
    ts_ps now;
    uint32_t k_blocks;
    ts_path path;
    ts_ps late_ps; /* the slowest read, against a hit; negative if all joined earlier ones */
    double spared_bytes;
} ts_loads;

static inline uint32_t ts_box_hash(uint64_t box)
{
    return (uint32_t)box * 0x9E3779B1U;
}

static inline ts_mshr *ts_box_mshr(ts_gpc_port *port, uint64_t box)
{
    return &port->mshrs[ts_box_hash(box) >> (32 - TS_MERGE_SLOT_BITS)];
}

/* Joins `mshr`, which is the read of the same box `late` before. */
TS_IN_LOOP ts_ps ts_loads_join(ts_loads *loads, ts_mshr *mshr, double bytes, ts_ps late)
{
    double queued = loads->rules->queued_lines, window = (double)mshr->window_ps;
    double leak = (1 - queued) * ts_min((double)late / window, 1) +
                  queued * (double)late / (window + (double)loads->port->queue_window_ps);
    loads->spared_bytes += bytes * (1 - leak);
    mshr->tag += --mshr->room == 0; /* which closes it */
    return mshr->ready - loads->now;
}

/* Goes to L2, and returns the wait beyond a hit's. `fetch_ps` is the part for misses. */
TS_IN_LOOP ts_ps ts_loads_send(ts_loads *loads, ts_stream *stream, uint64_t box, double bytes,
                               ts_ps *fetch_ps)
{
    /* Jitter goes by the box, so that all of its readers have the same. */
    uint32_t hash = ts_box_hash(box);
    int32_t jitter = (int32_t)(hash * hash) >> (31 - TS_JITTER_BITS);
    ts_read read = {box, bytes, jitter, loads->port->partition, loads->now, &stream->dram_bytes};
    *fetch_ps =
        ts_max_ps(ts_fill(loads->memory, read, loads->k_blocks, loads->path) - loads->now, 0);
    return *fetch_ps + (loads->port->queue_jitter_ps * jitter >> TS_JITTER_BITS);
}

TS_IN_LOOP void ts_loads_read(ts_loads *loads, ts_stream *stream, uint64_t box, double bytes)
{
    const ts_merge_rules *rules = loads->rules;
    ts_mshr *mshr = ts_box_mshr(loads->port, box);
    ts_ps wait, fetch_ps, now = loads->now, late = llabs(now - mshr->opened);
    /* 0 for another box's MSHR, which makes one unpredictable branch of two. */
    ts_ps open_ps = (mshr->window_ps + loads->port->queue_window_ps) * (mshr->tag == (uint32_t)box);
    if (stream->merges && late < open_ps) {
        wait = ts_loads_join(loads, mshr, bytes * stream->mergeable, late);
    } else {
        wait = ts_loads_send(loads, stream, box, bytes, &fetch_ps);
        if (stream->merges)
            *mshr = (ts_mshr){(uint32_t)box, rules->room, now, now + wait,
                              rules->window_ps + (fetch_ps * rules->miss_share >> TS_SHARE_BITS)};
    }
    loads->late_ps = ts_max_ps(loads->late_ps, wait - stream->slack_ps);
}

#endif
