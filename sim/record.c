#include "sim/record.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    MOST_SAMPLES = 256,
    FEWEST_SAMPLES = 8,
    EVENTS_PER_SAMPLE = 2, /* at least; shorter samples would show only the beat of the loads */
    PROBES_PER_BIN = 32,
    FULL = 255
};

/* A timeline shows the first operand of each side. NULL if that side has none. */
static const ts_operand *shown(const ts_workload *workload, bool by_column)
{
    for (uint32_t i = 0; i < workload->operand_count; i++)
        if (workload->operands[i].by_column == by_column)
            return &workload->operands[i];
    return NULL;
}

static uint32_t bin_count(const ts_operand *operand)
{
    return operand ? (uint32_t)ts_min((double)operand->panels, TS_MAX_PANEL_BINS) : 1;
}

bool ts_record_start(ts_recorder *recorder, const ts_run *run, ts_ps duration, uint64_t work_tiles,
                     ts_timeline *timeline, ts_error *err)
{
    /* At most so many CTAs are dead. */
    if (run->launch->dead_rows && !run->launch->geometry.persistent)
        work_tiles += (uint64_t)run->cluster_count * run->cluster_size;
    if (work_tiles > TS_MAX_SPANS)
        return ts_fail(err, TS_NOWHERE,
                       "a timeline of this run has %" PRIu64
                       " work tiles, over the limit of %" PRIu32
                       "; use a smaller problem or larger tiles",
                       work_tiles, TS_MAX_SPANS);
    if (!ts_timeline_begin(timeline, run->launch, err))
        return false;
    *recorder = (ts_recorder){
        .timeline = timeline, .span_room = (uint32_t)work_tiles, .duration = duration};
    double k_block_ps =
        run->workload->cost.k_block_cycles * TS_PS_PER_US / ts_clock_mhz(run->launch->job.gpu, 0);
    double samples = (double)duration / (EVENTS_PER_SAMPLE * run->k_blocks_per_event * k_block_ps);
    timeline->duration_ns = duration / TS_PS_PER_NS;
    if (run->launch->job.timing == TS_SUSTAINED)
        timeline->power_limit_w = ts_power_limit_w(&run->launch->job);
    timeline->sample_count = (uint32_t)ts_min(ts_max(samples, FEWEST_SAMPLES), MOST_SAMPLES);
    timeline->a_bins = bin_count(shown(run->workload, false));
    timeline->b_bins = bin_count(shown(run->workload, true));
    timeline->spans = calloc(work_tiles + 1, sizeof *timeline->spans);
    timeline->samples = calloc(timeline->sample_count, sizeof *timeline->samples);
    timeline->panels =
        calloc((size_t)timeline->sample_count * (timeline->a_bins + timeline->b_bins),
               sizeof *timeline->panels);
    if (timeline->spans && timeline->samples && timeline->panels &&
        ts_record_reuse_start(recorder, run))
        return true;
    ts_timeline_free(timeline);
    return ts_fail_memory(err);
}

static int64_t since_start_ns(const ts_run *run, ts_ps time)
{
    return (time - run->totals.start) / TS_PS_PER_NS;
}

void ts_record_span(ts_run *run, const ts_cluster_slot *slot, uint32_t rank, ts_ps ends)
{
    ts_timeline *timeline = run->recorder->timeline;
    const ts_cta *cta = &slot->ctas[rank];
    uint32_t consumers = (uint32_t)run->launch->job.kernel.kind->consumers;
    assert(timeline->span_count < run->recorder->span_room);
    double dram_bytes[2] = {0, 0};
    for (const ts_stream *s = slot->streams; s < slot->streams_end; s++)
        if (s->rank == rank)
            dram_bytes[run->workload->operands[s->operand].by_column] += s->dram_bytes;
    timeline->spans[timeline->span_count++] = (ts_span){
        .work = cta->work,
        .block = ts_launch_block_index(run->launch, cta->cursor.block),
        .wave = slot->work_tiles,
        .sm = slot->place.sms[rank],
        .slot = (uint16_t)(slot->place.depth * consumers + slot->work_tiles % consumers),
        .start_ns = since_start_ns(run, slot->tile_start),
        .loop_end_ns = since_start_ns(run, slot->math_free),
        .end_ns = since_start_ns(run, ends),
        .stall_ns = slot->stall_ps / TS_PS_PER_NS,
        .load_bytes = (uint64_t)cta->load_bytes,
        .dram_a_bytes = (uint64_t)dram_bytes[false],
        .dram_b_bytes = (uint64_t)dram_bytes[true],
    };
}

void ts_record_exit(ts_run *run, const ts_cluster_slot *slot, ts_ps starts, ts_ps ends)
{
    const ts_launch *launch = run->launch;
    ts_timeline *timeline = run->recorder->timeline;
    uint32_t consumers = (uint32_t)launch->job.kernel.kind->consumers;
    if (!launch->dead_rows || launch->geometry.persistent)
        return;
    for (uint32_t rank = 0; rank < run->cluster_size; rank++) {
        const ts_cta *cta = &slot->ctas[rank];
        if (cta->work.padding != TS_SKIPPED || timeline->span_count == run->recorder->span_room)
            continue;
        timeline->spans[timeline->span_count++] = (ts_span){
            .work = cta->work,
            .block = ts_launch_block_index(launch, cta->cursor.block),
            .wave = slot->work_tiles ? slot->work_tiles - 1 : 0,
            .sm = slot->place.sms[rank],
            .slot = (uint16_t)(slot->place.depth * consumers),
            .start_ns = since_start_ns(run, starts),
            .loop_end_ns = since_start_ns(run, ends),
            .end_ns = since_start_ns(run, ends),
        };
    }
}

void ts_record_miss(ts_run *run, const ts_stream *stream, double bytes)
{
    const ts_operand *operand = &run->workload->operands[stream->operand];
    uint64_t bin = stream->access->panel * bin_count(operand) / operand->panels;
    if (operand == shown(run->workload, operand->by_column))
        run->recorder
            ->missed_bytes[(operand->by_column ? run->recorder->timeline->a_bins : 0) + bin] +=
            bytes;
}

/* Judges a bin by a few boxes, spread evenly over its panels and their depth. */
static ts_panel_state bin_state(const ts_run *run, const ts_operand *operand, uint32_t bin,
                                double missed_bytes)
{
    if (!operand)
        return (ts_panel_state){0, 0};
    uint64_t panels = operand->panels, bins = bin_count(operand), depth = operand->depth;
    uint64_t first = (bin * panels + bins - 1) / bins, end = ((bin + 1) * panels + bins - 1) / bins;
    uint64_t boxes = (end - first) * depth,
             probes = boxes < PROBES_PER_BIN ? boxes : PROBES_PER_BIN;
    double resident = 0;
    for (uint64_t i = 0; i < probes; i++) {
        uint64_t box = (2 * i + 1) * boxes / (2 * probes);
        /* The first box of an event stands for all of them. */
        box -= box % depth % run->k_blocks_per_event;
        resident +=
            ts_l2_resident(&run->machine->memory.l2, operand->first_box + first * depth + box);
    }
    double missed = missed_bytes / ts_max(operand->box_bytes * (double)boxes, 1);
    return (ts_panel_state){(uint8_t)lround(FULL * resident / (double)probes),
                            (uint8_t)ceil(FULL * ts_min(missed, 1))};
}

/* What CTAs have asked for so far, work tiles under way included. */
static double load_bytes_so_far(const ts_run *run)
{
    double bytes = run->totals.load_bytes;
    for (const ts_cluster_slot *slot = run->slots; slot < run->slots + run->slot_count; slot++)
        for (uint32_t rank = 0; slot->actor.k_block < slot->end_k_block && rank < run->cluster_size;
             rank++) {
            const ts_cta *cta = &slot->ctas[rank];
            if (cta->busy)
                bytes +=
                    cta->load_bytes * (slot->actor.k_block - cta->work.k_begin) / cta->work.k_count;
        }
    return bytes;
}

static uint64_t gain(double *before, double now)
{
    uint64_t gained = (uint64_t)ts_max(now - *before, 0);
    *before += (double)gained;
    return gained;
}

void ts_record_until(ts_run *run, ts_ps now)
{
    ts_recorder *r = run->recorder;
    ts_timeline *timeline = r->timeline;
    for (; r->samples_taken < timeline->sample_count; r->samples_taken++) {
        ts_ps due = r->duration * (r->samples_taken + 1) / timeline->sample_count;
        if (now - run->totals.start <= due)
            return;
        ts_sample *sample = &timeline->samples[r->samples_taken];
        *sample =
            (ts_sample){due / TS_PS_PER_NS,
                        gain(&r->load_bytes, load_bytes_so_far(run)),
                        gain(&r->dram_read_bytes, run->machine->memory.traffic.dram_read_bytes),
                        gain(&r->dram_write_bytes, run->machine->memory.traffic.dram_write_bytes),
                        .clock_mhz = (uint64_t)lround(run->machine->clock.fastest_mhz),
                        .watts = (uint64_t)lround(run->machine->clock.watts)};
        ts_record_working_set(run, sample);
        uint32_t bins = timeline->a_bins + timeline->b_bins;
        for (uint32_t i = 0; i < bins; i++) {
            bool is_a = i < timeline->a_bins;
            timeline->panels[(size_t)r->samples_taken * bins + i] =
                bin_state(run, shown(run->workload, !is_a), is_a ? i : i - timeline->a_bins,
                          r->missed_bytes[i]);
            r->missed_bytes[i] = 0;
        }
    }
}

/* Bytes are counted as they join DRAM's queue. What a sample could not move belongs to the next. */
static void drain_queue(ts_timeline *timeline)
{
    for (uint32_t i = 0; i + 1 < timeline->sample_count; i++) {
        ts_sample *s = &timeline->samples[i];
        double room = timeline->dram_gbps * (double)(s->time_ns - (i ? s[-1].time_ns : 0));
        double asked = (double)(s->dram_read_bytes + s->dram_write_bytes);
        double late = asked > room ? 1 - room / asked : 0;
        uint64_t reads = (uint64_t)(late * (double)s->dram_read_bytes);
        uint64_t writes = (uint64_t)(late * (double)s->dram_write_bytes);
        s->dram_read_bytes -= reads;
        s->dram_write_bytes -= writes;
        s[1].dram_read_bytes += reads;
        s[1].dram_write_bytes += writes;
    }
}

/* Until now a sample has held only the chip's switching power. */
static void add_board_power(ts_timeline *timeline, const ts_gpu *gpu)
{
    for (uint32_t i = 0; i < timeline->sample_count; i++) {
        ts_sample *s = &timeline->samples[i];
        double ps = TS_PS_PER_NS * ts_max((double)(s->time_ns - (i ? s[-1].time_ns : 0)), 1);
        ts_draw draw = {(double)s->watts * ps, (double)(s->dram_read_bytes + s->dram_write_bytes),
                        ps / TS_PS_PER_US, (double)s->clock_mhz};
        s->watts = (uint64_t)lround(ts_board_watts(gpu, draw));
    }
}

void ts_record_finish(ts_run *run)
{
    ts_record_until(run, TS_NEVER);
    free(run->recorder->marks);
    drain_queue(run->recorder->timeline);
    add_board_power(run->recorder->timeline, run->launch->job.gpu);
    ts_timeline_sort(run->recorder->timeline);
}
