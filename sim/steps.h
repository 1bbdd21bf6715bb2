/* A main loop's K steps: their loads, the pipeline of stages, and the tensor cores. */
#ifndef TS_STEPS_H
#define TS_STEPS_H

#include "sim/record.h"
#include "sim/run.h"

TS_IN_LOOP void ts_steps_read(ts_run *run, ts_team *team, ts_loads *loads, ts_stream *s,
                              bool ragged)
{
    bool any = loads->path == TS_ANY_EVENT;
    double missing = ragged ? s->panel.bytes - s->panel.short_bytes : 0, before = s->dram_bytes;
    uint64_t slab = any && run->windows && s->operand == TS_OPERAND_A
                        ? ts_window_slab(&run->operands, s->index, team->actor.step)
                        : s->panel.first_slab + team->actor.step;
    if (ragged)
        loads->spared_bytes += missing;
    ts_loads_read(loads, s, slab, s->panel.bytes * loads->stride - missing);
    if (any && run->recorder && s->dram_bytes > before)
        ts_record_miss(run, team, s, s->dram_bytes - before);
}

/* Returns how much later than a hit the slowest read is. */
TS_IN_LOOP ts_ps ts_steps_load(ts_run *run, ts_team *team, uint32_t steps, ts_path path)
{
    ts_gpc_port *port = team->port;
    bool ragged = path == TS_ANY_EVENT && team->actor.step + steps > team->short_step;
    ts_loads loads = {.memory = &run->memory,
                      .rules = &run->merging,
                      .port = port,
                      .now = team->actor.event.time,
                      .stride = steps,
                      .path = path,
                      .late_ps = -port->queued_ps};
    ts_stream *s = team->streams;
    /* The usual two get code of their own, whose branches are predicted apart. */
    if (path == TS_SINGLE_STEP && team->streams_end - s >= 2) {
        ts_steps_read(run, team, &loads, s++, false);
        ts_steps_read(run, team, &loads, s++, false);
    }
    for (; s < team->streams_end; s++)
        ts_steps_read(run, team, &loads, s, ragged);
    if (ragged)
        team->short_step += run->operands.run_steps;
    /* One step's bytes, since a long stride slows the queues by as much. */
    team->group->queued_bytes += team->asked_bytes;
    port->sent_bytes += team->sent_bytes * steps - loads.spared_bytes;
    port->zero_load_bytes += team->zero_load_bytes * steps;
    return loads.late_ps;
}

/* When the last of several steps can be done, given that its loads wait for the `pace` of those
 * before it, and for a free stage. `trip` is from a stage's loads until its step lets others go. */
static inline ts_ps ts_steps_last_done(const ts_run *run, uint32_t steps, ts_ps ready, ts_ps start,
                                       double step_ps, double pace, double trip)
{
    double later = (steps - 1) * pace + step_ps;
    ts_ps done = ready + (ts_ps)later;
    if (steps > run->ahead)
        done = ts_later(done, start + (ts_ps)(later + trip - run->ahead * pace));
    return done;
}

/* Runs the team's next K steps, and returns when it can issue the loads of those after. */
TS_IN_LOOP ts_ps ts_steps_run(ts_run *run, ts_team *team, ts_path path)
{
    uint32_t steps = path == TS_SINGLE_STEP ? 1
                     : path == TS_WHOLE_STRIDE
                         ? run->stride
                         : ts_min_u32(run->stride, team->end_step - team->actor.step);
    ts_ps now = team->actor.event.time, late_ps = ts_steps_load(run, team, steps, path);
    ts_ps latency = team->group->latency_ps + late_ps + team->port_ps;
    double step_ps = run->costs.step_cycles * *team->ps_per_cycle;

    ts_sm *sm = team->sm;
    ts_ps port_start = ts_later(sm->port_free, now);
    ts_ps next = sm->port_free = port_start + team->port_ps * steps;
    ts_ps ready = ts_later(port_start + team->port_ps, now + latency);
    ts_ps start = ts_later(team->math_free, ready), work = (ts_ps)(step_ps * steps);
    ts_ps done = start + work;
    if (path != TS_SINGLE_STEP && steps > 1) {
        double trip = (double)latency + step_ps * run->release_lag;
        double pace = ts_most(trip / run->ahead, (double)team->port_ps);
        done = ts_later(done, ts_steps_last_done(run, steps, ready, start, step_ps, pace, trip));
        next = ts_later(next, now + (ts_ps)(pace * steps));
    }
    ts_ps stall = done - work - team->math_free;
    team->stall_ps += stall;
    team->miss_stall_ps += stall * (late_ps > team->port->blame_ps);

    double steps_after_release = run->steps_after_release;
    if (run->shares_sms) {
        /* Charged on issue, so that a block far ahead with its loads leaves no holes for others. */
        sm->tensor_free = ts_later(sm->tensor_free, now) +
                          (ts_ps)(run->costs.tensor_cycles * *team->ps_per_cycle * steps);
        done = ts_later(done, sm->tensor_free);
        steps_after_release += run->launch->job.gpu->sharing_jitter * ts_team_noise(team);
    }
    run->clock.sm_energy_pj += team->step_pj * steps;
    team->math_free = done;
    team->stage_free[team->stage] = done - (ts_ps)(step_ps * steps_after_release);
    team->stage = team->stage + 1 == run->ring ? 0 : team->stage + 1;
    team->actor.step += steps;
    if (path == TS_ANY_EVENT && team->actor.step == team->end_step)
        ts_end_piece(run, team);
    return ts_later(team->stage_free[team->stage], next);
}

#endif
