#include "sim/memory/memory.h"

#include <math.h>

void ts_memory_start(ts_memory *memory, const ts_gpu *gpu)
{
    memory->gpu = gpu;
    memory->linked = gpu->l2_linked != 0;
    memory->per_whole_wait = 1 / gpu->whole_wait_share;
    memory->has_l3 = gpu->l3_bytes != 0;
    memory->link_latency_ps = gpu->link_latency_ns * TS_PS_PER_NS;
    memory->write_share = gpu->l2_write_share / gpu->l2_partitions;
    memory->dirty_life_bytes =
        gpu->l2_dirty_life * gpu->l2_usable * gpu->l2_bytes / gpu->l2_partitions;
    ts_l2_start(&memory->l2, gpu);
}

/* Writes are spread evenly over the partitions, so the first one's LRU clock stands for all. */
double ts_memory_stamp(const ts_memory *memory)
{
    return memory->l2.pools[0].lru_clock;
}

void ts_memory_reset(ts_memory *memory, ts_ps now, ts_runs runs)
{
    /* A run leaves part of a line for later if it is short, or if it starts inside one. */
    double runs_a_line = runs.runs_a_line,
           part_lines = ts_max(runs_a_line - 1, 0) + runs.mid_line * ts_min(runs_a_line, 1);
    memory->read_cost = 1 + memory->gpu->dram_run_cost * runs_a_line +
                        memory->gpu->dram_part_line_cost * part_lines +
                        memory->gpu->short_run_cost * ts_min(ts_max(2 * runs_a_line - 1, 0), 1);
    memory->wait_cost = 1 + memory->gpu->short_run_wait * runs_a_line;
    memory->traffic = (ts_traffic){0};
    memory->link = ts_channel_of(memory->gpu->link_gbps);
    memory->dram = ts_channel_of(memory->gpu->dram_gbps);
    memory->dram_use = 0;
    memory->ticked = now;
}

/* Sends to DRAM the written data that have aged enough. */
static void write_back(ts_memory *memory)
{
    for (; memory->dirty_count; memory->dirty_count--) {
        const ts_dirty_batch *oldest = &memory->dirty[memory->dirty_first];
        if (oldest->due > ts_memory_stamp(memory))
            return;
        memory->traffic.dram_write_bytes += oldest->bytes;
        memory->dirty_first = (memory->dirty_first + 1) % TS_DIRTY_BATCHES;
    }
}

static double dram_load_bytes(const ts_memory *memory)
{
    double read = memory->traffic.dram_read_bytes, written = memory->traffic.dram_write_bytes;
    return read * memory->read_cost + written * memory->gpu->dram_write_cost +
           memory->gpu->dram_turn_cost * read * written / (read + written + 1);
}

double ts_memory_tick(ts_memory *memory, ts_ps now, ts_tick tick, double l2_wait_ps)
{
    const ts_gpu *gpu = memory->gpu;
    write_back(memory);
    double counted = memory->dram.counted_bytes, room_ps = gpu->miss_queue_ns * TS_PS_PER_NS;
    double dram_ps = ts_channel_tick(&memory->dram, dram_load_bytes(memory), tick);
    double link_ps = ts_channel_tick(&memory->link, memory->traffic.link_bytes, tick);
    double busy_ps = (memory->dram.counted_bytes - counted) * memory->dram.ps_per_byte;
    memory->dram_use += (busy_ps / (tick.elapsed_ps + 1) - memory->dram_use) / gpu->dram_use_ticks;
    /* Banks conflict, and so delay a miss, well before DRAM as a whole has a backlog. A backlog in
     * L2 spaces the misses out, and that delay then shows only where it is the longer. */
    double use = ts_min(memory->dram_use, 1), most_ps = gpu->dram_busy_ns * TS_PS_PER_NS;
    /* The power is at least 1, so there is often no need for pow. */
    double conflict_ps = most_ps * use > l2_wait_ps ? most_ps * pow(use, gpu->dram_busy_power) : 0;
    double latency_ps = gpu->dram_latency_ns * TS_PS_PER_NS + ts_max(conflict_ps - l2_wait_ps, 0);
    memory->dram_wait_ps = ts_min(dram_ps, room_ps) + latency_ps * memory->wait_cost;
    memory->dram_jitter_ps = memory->dram_wait_ps * gpu->miss_jitter / (1 << TS_JITTER_BITS);
    memory->link_wait_ps = ts_min(link_ps, room_ps);
    memory->ticked = now;
    memory->damping = tick.damping;
    return ts_max(ts_max(dram_ps, link_ps) - room_ps, 0);
}

static ts_ps drained_at(const ts_memory *memory, const ts_channel *channel, double joined)
{
    return memory->ticked + (ts_ps)ts_channel_drain_ps(channel, joined, memory->damping);
}

ts_ps ts_memory_dram_free(const ts_memory *memory)
{
    return drained_at(memory, &memory->dram, dram_load_bytes(memory));
}

static void remember_dirty(ts_memory *memory, double bytes)
{
    double due = ts_memory_stamp(memory) + memory->dirty_life_bytes;
    uint32_t end = memory->dirty_first + memory->dirty_count;
    ts_dirty_batch *newest = &memory->dirty[(end + TS_DIRTY_BATCHES - 1) % TS_DIRTY_BATCHES];
    /* Batches are so far apart that a lifetime's worth fills half the ring. */
    if (memory->dirty_count &&
        due - newest->due < 2 * memory->dirty_life_bytes / TS_DIRTY_BATCHES) {
        newest->bytes += bytes;
        return;
    }
    memory->dirty[end % TS_DIRTY_BATCHES] = (ts_dirty_batch){due, bytes};
    memory->dirty_count++;
}

/* Passes data that are spread over all homes through the partitions and the link. */
static ts_ps spread(ts_memory *memory, double bytes, double taken_share, ts_ps now)
{
    for (uint32_t p = 0; p < memory->l2.partitions; p++)
        memory->l2.pools[p].lru_clock += bytes * taken_share * memory->write_share;
    if (!memory->linked && !memory->has_l3)
        return now;
    memory->l2.pools[memory->l2.partitions].lru_clock += bytes * taken_share;
    memory->traffic.link_bytes += memory->linked ? bytes / 2 : bytes;
    return ts_max_ps(drained_at(memory, &memory->link, memory->traffic.link_bytes), now);
}

ts_ps ts_memory_write(ts_memory *memory, double bytes, ts_ps now)
{
    memory->traffic.written_bytes += bytes;
    ts_ps taken = spread(memory, bytes, 1, now);
    remember_dirty(memory, bytes);
    write_back(memory);
    return taken;
}

double ts_memory_assume_writes(ts_memory *memory, double read_bytes, double written_bytes)
{
    enum { PARTS = 16 };
    /* Of linked partitions, the reader's takes all of a box, and the other one half. */
    double aged_bytes = read_bytes * (memory->linked ? 1.5 : 1) / memory->l2.partitions +
                        written_bytes * memory->write_share;
    double life = memory->dirty_life_bytes;
    for (int part = 0; aged_bytes > life && part < PARTS; part++)
        memory->dirty[memory->dirty_count++] =
            (ts_dirty_batch){ts_memory_stamp(memory) + life * (part + 0.5) / PARTS,
                             written_bytes * life / aged_bytes / PARTS};
    return aged_bytes;
}

ts_ps ts_memory_read_back(ts_memory *memory, double stamp, double bytes, ts_ps now)
{
    const ts_l2 *l2 = &memory->l2;
    double gone = ts_l2_gone(l2, ts_l2_age(&l2->pools[0], stamp));
    memory->traffic.dram_read_bytes += bytes * gone;
    return ts_max_ps(spread(memory, bytes, gone, now), ts_memory_dram_free(memory));
}
