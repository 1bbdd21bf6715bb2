#include "sim/memory/fabric.h"

#include <math.h>
#include <stdlib.h>

/* From -1 to 1, evenly over any run of numbers. */
static double position(uint32_t number)
{
    double golden = (sqrt(5) - 1) / 2;
    return 2 * fmod(number * golden, 1) - 1;
}

bool ts_fabric_start(ts_fabric *fabric, const ts_gpu *gpu, uint32_t cluster_size)
{
    /* A cluster of more than one SM pair spans CPCs, so it draws on the whole GPC's window. */
    uint32_t cpcs = (uint32_t)gpu->cpcs, count = cluster_size > 2 ? 1 : cpcs;
    double window_bytes =
        gpu->cpc_window_bytes * cpcs / count / (cluster_size > 1 ? gpu->cluster_read_cost : 1);
    fabric->gpu = gpu;
    fabric->cpcs_end = fabric->cpcs;
    for (uint32_t p = 0; p < (uint32_t)gpu->l2_partitions; p++)
        fabric->l2[p] = ts_channel_of(gpu->l2_gbps / gpu->l2_partitions);
    fabric->ports = ts_calloc_lines(gpu->gpc_count, sizeof *fabric->ports);
    for (uint32_t g = 0; fabric->ports && g < gpu->gpc_count; g++) {
        ts_gpc_port *port = &fabric->ports[g];
        port->mshrs[0].tag = 1; /* zeroed, it would pass for a read of box 0 */
        port->channel = ts_channel_of(gpu->gpc_gbps);
        port->partition = gpu->gpc_partitions[g];
        port->idle_ps = (gpu->l2_latency_ns + gpu->reload_ns) * TS_PS_PER_NS;
        port->farness = 1 + gpu->gpc_spread * position(g);
        port->cpcs = fabric->cpcs_end;
        fabric->cpcs_end += count;
        port->cpcs_end = fabric->cpcs_end;
        for (uint32_t i = 0; i < count; i++)
            port->cpcs[i].per_window_byte =
                (1 + gpu->cpc_spread * position(g * cpcs + i)) / window_bytes;
    }
    return fabric->ports != NULL;
}

/* Lets each CPC's bytes leave at the pace of its wait. Returns the share of all that remain which
 * lie within their CPC's window: the wait of those is that share of the mean wait. */
static double drain_groups(ts_fabric *fabric, ts_tick tick, double window_share)
{
    double windows = 0, within = 0, elapsed_ps = tick.elapsed_ps * tick.damping + 1;
    double per_share = 1 / window_share;
    for (ts_cpc *cpc = fabric->cpcs; cpc < fabric->cpcs_end; cpc++) {
        cpc->queued_bytes *= cpc->wait_ps / (cpc->wait_ps + elapsed_ps);
        double filled = cpc->queued_bytes * cpc->per_window_byte * per_share;
        windows += filled;
        within += ts_min(filled, 1);
        cpc->crowding = ts_max(filled, 1);
    }
    return windows > within ? within / windows : 1;
}

static void set_waits(const ts_gpu *gpu, ts_gpc_port *port, double queued_ps)
{
    double idle_ps = port->idle_ps, farness = port->farness;
    port->queued_ps = (ts_ps)queued_ps;
    port->queue_window_ps = (ts_ps)(queued_ps * gpu->merge_queue_share);
    port->queue_jitter_ps = (ts_ps)(queued_ps * gpu->queue_jitter);
    for (ts_cpc *cpc = port->cpcs, *end = port->cpcs_end; cpc < end; cpc++) {
        double wait_ps = queued_ps * cpc->crowding;
        cpc->wait_ps = wait_ps;
        cpc->latency_ps = (ts_ps)((idle_ps + wait_ps) * farness);
    }
}

double ts_fabric_tick(ts_fabric *fabric, double blocked_ps, ts_tick tick)
{
    const ts_gpu *gpu = fabric->gpu;
    ts_gpc_port *end = fabric->ports + gpu->gpc_count;
    double joined[TS_MAX_PARTITIONS] = {0}, sent_bytes = 0,
           within = drain_groups(fabric, tick, blocked_ps > 0 ? gpu->miss_window_share : 1);
    for (const ts_gpc_port *port = fabric->ports; port < end; port++) {
        joined[port->partition] += port->sent_bytes + port->oob_load_bytes;
        sent_bytes += port->sent_bytes;
    }
    for (uint32_t p = 0; p < (uint32_t)gpu->l2_partitions; p++)
        ts_channel_tick(&fabric->l2[p], joined[p], tick);
    fabric->wait_ps = 0;
    for (ts_gpc_port *port = fabric->ports; port < end; port++) {
        double own_ps = ts_max(ts_channel_tick(&port->channel, port->sent_bytes, tick),
                               fabric->l2[port->partition].backlog_ps);
        fabric->wait_ps += own_ps / gpu->gpc_count;
        port->blame_ps = (ts_ps)(own_ps - blocked_ps);
        set_waits(gpu, port, ts_max(own_ps, blocked_ps) * within);
    }
    return sent_bytes;
}
