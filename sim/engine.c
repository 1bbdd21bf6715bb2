/* The event loop. Between events, at regular ticks, it serves the queues and moves the clock. */
#include "sim/mainloop.h"

enum {
    BUCKETS_PER_EVENT = 3,
    BUCKETS_PER_TICK = 2,
    STORE_BYTES = 16384 /* a CTA's writes reach L2 in parts of about this size */
};

static void on_slot(ts_run *run, ts_cluster_slot *slot, ts_ps now)
{
    if (slot->actor.k_block == slot->end_k_block) {
        ts_ps starts = ts_begin_work_tile(run, slot, now);
        if (starts == TS_NEVER)
            return;
        if (starts > now || slot->actor.k_block == slot->end_k_block) {
            ts_queue_push(&run->queue, &slot->actor.event, starts);
            return;
        }
    }
    ts_queue_push(&run->queue, &slot->actor.event, ts_mainloop_run(run, slot, TS_ANY_EVENT));
}

static void on_store(ts_run *run, ts_store *store, ts_ps now)
{
    double bytes = ts_min(store->bytes, STORE_BYTES * run->cluster_size * run->k_blocks_per_event);
    ts_ps next = now + (ts_ps)((double)ts_max_ps(store->ends - now, 0) * bytes / store->bytes);
    ts_memory_write(&run->machine->memory, bytes, now);
    store->bytes -= bytes;
    if (store->bytes > 0)
        ts_queue_push(&run->queue, &store->actor.event, next);
}

TS_APART void on_any_event(ts_run *run, ts_actor *actor)
{
    if (actor->k_block == TS_STORING)
        on_store(run, (ts_store *)actor, actor->event.time);
    else
        on_slot(run, (ts_cluster_slot *)actor, actor->event.time);
}

/* Runs a bucket's events in turn, each while the next one's data are fetched. Clusters in the
 * middle of a mainloop go back into the queue after all others. */
TS_IN_LOOP void run_bucket(ts_run *run, ts_event *event, ts_path path)
{
    ts_event_list stepped;
    ts_list_clear(&stepped);
    for (ts_event *next; event; event = next) {
        ts_actor *actor = (ts_actor *)event;
        next = event->next;
        if (next) {
            __builtin_prefetch(next->next);
            if (((ts_actor *)next)->k_block != TS_STORING)
                ts_mainloop_prefetch(run, (ts_cluster_slot *)next);
        }
        if (actor->k_block >= actor->plain_until) {
            on_any_event(run, actor);
            continue;
        }
        event->time = ts_mainloop_run(run, (ts_cluster_slot *)actor, path);
        ts_list_add(&stepped, event);
    }
    ts_queue_push_all(&run->queue, &stepped);
}

TS_APART void run_single_k_blocks(ts_run *run, ts_event *events)
{
    run_bucket(run, events, TS_ONE_K_BLOCK);
}

TS_APART void run_whole_events(ts_run *run, ts_event *events)
{
    run_bucket(run, events, TS_WHOLE_EVENT);
}

/* Takes the events in the same order as those two, so that recording changes nothing. */
TS_APART void run_recorded_events(ts_run *run, ts_event *events)
{
    ts_record_until(run, events->time);
    run_bucket(run, events, TS_ANY_EVENT);
}

static void serve_queues(ts_run *run, ts_ps now)
{
    ts_tick tick = {(double)(now - run->machine->memory.ticked), 1.0 / run->k_blocks_per_event};
    ts_memory *memory = &run->machine->memory;
    double blocked_ps = ts_memory_tick(memory, now, tick, run->fabric.wait_ps);
    memory->traffic.l2_read_bytes = ts_fabric_tick(&run->fabric, blocked_ps, tick);
}

/* Returns whether the run goes on. */
static bool tick(ts_run *run, ts_ps now)
{
    serve_queues(run, ts_queue_taken_from(&run->queue));
    run->next_tick = run->queue.current + BUCKETS_PER_TICK;
    if (now < run->machine->clock.next_update)
        return true;
    ts_clock_update(&run->machine->clock, &run->machine->memory.traffic, now);
    return !ts_run_stops_early(run, now);
}

static void start(ts_run *run)
{
    ts_memory *memory = &run->machine->memory;
    ts_ps now = run->machine->now;
    run->totals = (struct ts_totals){.start = now, .end = now};
    run->plain = !run->workload->box && memory->linked && !memory->l2.tags;
    ts_memory_reset(memory, now, ts_workload_runs(run->workload));
    ts_clock_idle(&run->machine->clock, now);
    serve_queues(run, now);
    ts_queue_start(&run->queue, now, run->k_block_ps * run->k_blocks_per_event / BUCKETS_PER_EVENT);
    run->next_tick = run->queue.current + BUCKETS_PER_TICK;
    for (uint32_t i = 0; i < run->slot_count; i++)
        ts_queue_push(&run->queue, &run->slots[i].actor.event, now);
}

void ts_run_launch(ts_run *run)
{
    start(run);
    for (ts_event *events; (events = ts_queue_take(&run->queue));) {
        if (run->queue.current >= run->next_tick && !tick(run, events->time))
            break;
        if (run->recorder)
            run_recorded_events(run, events);
        else if (run->k_blocks_per_event == 1)
            run_single_k_blocks(run, events);
        else
            run_whole_events(run, events);
    }
    serve_queues(run, ts_max_ps(run->totals.end, run->machine->memory.ticked));
    ts_run_stops_early(run, run->machine->memory.ticked);
    /* Slowed queues have let clusters run ahead of DRAM, which must still catch up. */
    run->totals.end += (ts_ps)(run->machine->memory.dram.backlog_ps * run->k_blocks_per_event);
    run->totals.end = ts_max_ps(run->totals.end, run->totals.least_end);
    ts_clock_update(&run->machine->clock, &run->machine->memory.traffic, run->totals.end);
    run->machine->now = run->totals.end;
}
