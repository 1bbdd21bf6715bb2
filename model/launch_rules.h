/* What tilesim's own kernel does in some launches and not in others. The simulator and the harness
 * of the real kernel both go by these rules. */
#ifndef TS_LAUNCH_RULES_H
#define TS_LAUNCH_RULES_H

#include "model/launch.h"
#include "model/min_max.h"

/* The share of the GPU's SMs that hold a CTA. */
static inline double ts_launch_sm_share(const ts_launch *launch)
{
    ts_dim3 grid = launch->geometry.grid, cluster = launch->geometry.cluster;
    double resident = (double)launch->resident_clusters * cluster.x * cluster.y;
    return ts_min((double)grid.x * grid.y * grid.z, resident) / launch->job.gpu->sms;
}

/* Whether it uses programmatic dependent launch. Early CTAs take the SMs that the launch before
 * left idle. If those are nearly enough for all of them, launches come to crowd one side of the
 * chip after the other, and lose up to a quarter. */
static inline bool ts_launch_overlaps(const ts_launch *launch)
{
    return launch->job.kernel.kind->overlaps_launches && ts_case_repeats(&launch->job) &&
           (ts_launch_sm_share(launch) <= 0.5 || ts_launch_sm_share(launch) > 0.7);
}

/* Until a cluster's first load. `order` runs from 0 to 1 over the clusters that start the launch,
 * and is 1 for later ones. Under overlap, those that find idle SMs are set up when the launch
 * before ends; the others follow as it leaves its SMs, so that only the last has all of that to do.
 */
static inline double ts_launch_start_cycles(const ts_launch *launch, double order)
{
    const ts_kernel_kind *kind = launch->job.kernel.kind;
    double setup = (ts_launch_cluster_size(launch) > 1 ? kind->cluster_cycles : 0) +
                   (launch->geometry.placed ? kind->claim_cycles : 0);
    if (ts_launch_overlaps(launch))
        setup *= ts_max(order + 1 - 1 / ts_launch_sm_share(launch), 0);
    else if (kind->overlaps_launches && ts_case_repeats(&launch->job))
        setup += kind->gap_cycles;
    return kind->prologue_cycles + setup;
}

/* Whether B is loaded evict-first, so that it displaces nothing else from L2. A larger A or output
 * would fill L2, and B would be gone before its last reader came. */
static inline bool ts_launch_streams_weights(const ts_launch *launch)
{
    const ts_case *job = &launch->job;
    ts_sizes sizes = launch->workload.sizes;
    return job->cache == TS_COLD && sizes.b_bytes > sizes.a_bytes &&
           sizes.a_bytes + sizes.out_bytes <= job->kernel.kind->kept_l2_share * job->gpu->l2_bytes;
}

/* Loads that are not multicast leave at multiples of so many cycles, or with 0 at once. That merges
 * more of them where a GPC's clusters share a panel, and needs a k-block that can spare the wait.
 */
static inline double ts_launch_align_cycles(const ts_launch *launch)
{
    double cycles = launch->job.kernel.kind->align_cycles;
    return launch->geometry.placed && launch->workload.cost.k_block_cycles >= 2 * cycles ? cycles
                                                                                         : 0;
}

#endif
