/* Hopper's instructions, one function each. Shared memory is named by its 32-bit address. */
#ifndef TS_HOPPER_PTX_CUH
#define TS_HOPPER_PTX_CUH

#include "kernels/work_tile.cuh"

__device__ inline uint32_t cluster_rank()
{
    uint32_t rank;
    asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
    return rank;
}

__device__ inline void cluster_arrive()
{
    asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}

__device__ inline void cluster_wait()
{
    asm volatile("barrier.cluster.wait;" ::: "memory");
}

/* Barrier 0 is the whole CTA's. */
__device__ inline void meet_in_warpgroup(uint32_t group)
{
    asm volatile("bar.sync %0, 128;" ::"r"(1 + group) : "memory");
}

/* As first_position, without its divisions. */
__device__ inline uint32_t cluster_number()
{
    dim3 at = __clusterIdx(), count = __clusterGridDimInClusters();
    return at.x + count.x * (at.y + count.y * at.z);
}

/* Programmatic dependent launch: the next kernel's CTAs may start as SMs come free, and set
 * themselves up. They touch no operand until this kernel has finished. */
__device__ inline void let_next_launch_start()
{
    asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
}

__device__ inline void wait_for_earlier_launch()
{
    asm volatile("griddepcontrol.wait;" ::: "memory");
}

/* The same place in another CTA of the cluster. */
__device__ inline uint32_t in_block(uint32_t address, uint32_t rank)
{
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
    return address;
}

/* Counts four bytes at the barrier, which lies in the same CTA as the word. */
__device__ inline void send_word(uint32_t address, uint32_t value, uint32_t barrier)
{
    asm volatile(
        "st.async.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], %1, [%2];" ::"r"(address),
        "r"(value), "r"(barrier)
        : "memory");
}

__device__ inline bool elected()
{
    uint32_t chosen;
    asm volatile("{.reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p;}"
                 : "=r"(chosen));
    return chosen;
}

__device__ inline void barrier_init(uint64_t *barrier, uint32_t arrivals)
{
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(barrier)),
                 "r"(arrivals)
                 : "memory");
}

__device__ inline void publish_barriers()
{
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

__device__ inline void arrive(uint64_t *barrier)
{
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(barrier))
                 : "memory");
}

__device__ inline void arrive_in_cluster(uint32_t barrier)
{
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(barrier) : "memory");
}

__device__ inline void arrive_expecting(uint64_t *barrier, uint32_t bytes)
{
    asm volatile(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(barrier)),
        "r"(bytes)
        : "memory");
}

__device__ inline bool has_passed(uint64_t *barrier, uint32_t parity)
{
    uint32_t done;
    asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
                 "selp.u32 %0, 1, 0, p;}"
                 : "=r"(done)
                 : "r"(shared_address(barrier)), "r"(parity)
                 : "memory");
    return done;
}

/* Unlike has_passed, it never suspends the warp. */
__device__ inline bool has_already_passed(uint64_t *barrier, uint32_t parity)
{
    uint32_t done;
    asm volatile("{.reg .pred p; mbarrier.test_wait.parity.shared::cta.b64 p, [%1], %2;"
                 "selp.u32 %0, 1, 0, p;}"
                 : "=r"(done)
                 : "r"(shared_address(barrier)), "r"(parity)
                 : "memory");
    return done;
}

__device__ inline void wait(uint64_t *barrier, uint32_t parity)
{
    spin_until([=] { return has_passed(barrier, parity); });
}

/* For math warps, where a trap makes the compiler spill registers. If one of them is stuck, so is
 * the loader, which traps. */
__device__ inline void wait_unbounded(uint64_t *barrier, uint32_t parity)
{
    while (!has_passed(barrier, parity))
        ;
}

__device__ inline void prefetch_map(const CUtensorMap *map)
{
    asm volatile("prefetch.tensormap [%0];" ::"l"(map) : "memory");
}

/* What L2 is to make of the lines that a load brings. The default is the descriptor that CUTLASS
 * passes. Under createpolicy's evict_normal, loads that a GPC could merge took up to 1.7 times as
 * long. */
__device__ inline uint64_t eviction_policy(bool evict_first)
{
    uint64_t policy = 1ULL << 60;
    if (evict_first)
        asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
    return policy;
}

/* Loads a box into each of the cluster's CTAs in `ranks`, or without MULTICAST into this one. */
template <bool MULTICAST>
__device__ inline void tma_load(uint32_t to, const CUtensorMap *map, uint3 at, uint64_t *barrier,
                                uint16_t ranks, uint64_t policy)
{
    if (MULTICAST)
        asm volatile(
            "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
            ".multicast::cluster.L2::cache_hint [%0], [%1, {%2, %3, %4}], [%5], %6, %7;" ::"r"(to),
            "l"(map), "r"(at.x), "r"(at.y), "r"(at.z), "r"(shared_address(barrier)), "h"(ranks),
            "l"(policy)
            : "memory");
    else
        asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
                     ".L2::cache_hint [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to),
                     "l"(map), "r"(at.x), "r"(at.y), "r"(at.z), "r"(shared_address(barrier)),
                     "l"(policy)
                     : "memory");
}

/* Lets TMA see this thread's earlier writes to shared memory. */
__device__ inline void publish_to_tma()
{
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

__device__ inline void tma_store(const CUtensorMap *map, uint3 at, uint32_t from)
{
    asm volatile(
        "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];" ::"l"(
            map),
        "r"(at.x), "r"(at.y), "r"(at.z), "r"(from)
        : "memory");
}

__device__ inline void commit_stores()
{
    asm volatile("cp.async.bulk.commit_group;" ::: "memory");
}

__device__ inline void wait_until_stores_are_read()
{
    asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
}

__device__ inline void store_matrices(uint32_t to, const uint32_t *pairs)
{
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(to),
                 "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3])
                 : "memory");
}

__device__ inline void store_transposed_matrices(uint32_t to, const uint32_t *pairs)
{
    asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(to),
                 "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3])
                 : "memory");
}

template <int COUNT> __device__ inline void shrink_registers()
{
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(COUNT));
}

template <int COUNT> __device__ inline void grow_registers()
{
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(COUNT));
}

#endif
