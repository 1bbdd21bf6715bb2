/* What outlives a launch: L2's contents and dirty lines, the clock, and the energy spent. */
#ifndef TS_MACHINE_H
#define TS_MACHINE_H

#include "model/launch.h"
#include "sim/clock.h"

typedef struct {
    ts_memory memory;
    ts_clock clock;
    ts_ps now;
    /* Of the last launch: how L2's boxes are numbered, and the LRU clock at its start. */
    uint32_t operand_count;
    ts_operand operands[TS_MAX_OPERANDS];
    ts_tensor output;
    double started_stamp;
} ts_machine;

/* An idle GPU with an empty L2. NULL when memory runs out. */
ts_machine *ts_machine_create(const ts_gpu *gpu, ts_error *err);
void ts_machine_free(ts_machine *machine);

/* Lets time pass between launches, in which the clock recovers. */
void ts_machine_idle(ts_machine *machine, ts_ps time);

/* Readies L2 for a launch. Its operands find there what the last launch read or wrote of the same
 * tensors. Where the two cut a tensor into different boxes, equal shares of it correspond. */
bool ts_machine_bind(ts_machine *machine, const ts_workload *workload, ts_error *err);

/* Leaves a machine, just bound, as a run of such launches would, each with its own copy of B: the
 * clock has drooped, and the tails of A and of the output are in L2. Simulating one of those would
 * double the cost, so it is taken as `time_us` long, and as using both evenly from first to last.
 */
void ts_machine_assume_repeats(ts_machine *machine, const ts_launch *launch, double time_us);

#endif
