#include "sim/machine.h"

#include "model/launch_rules.h"

#include <stdlib.h>
#include <string.h>

ts_machine *ts_machine_create(const ts_gpu *gpu, ts_error *err)
{
    ts_machine *machine = calloc(1, sizeof *machine);
    if (!machine) {
        ts_fail_memory(err);
        return NULL;
    }
    ts_memory_start(&machine->memory, gpu);
    ts_clock_start(&machine->clock, gpu);
    return machine;
}

void ts_machine_free(ts_machine *machine)
{
    if (machine)
        ts_l2_free(&machine->memory.l2);
    free(machine);
}

void ts_machine_idle(ts_machine *machine, ts_ps time)
{
    machine->now += time;
    ts_clock_idle(&machine->clock, machine->now);
}

/* Linked partitions keep their lines from launch to launch, but not their copies of each other's.
 */
static void carry_read(ts_l2 *l2, const ts_operand *to, const ts_l2 *old, const ts_operand *from,
                       bool drops_copies)
{
    for (uint64_t panel = 0; panel < to->panels; panel++)
        for (uint64_t d = 0; d < to->depth; d++) {
            uint64_t box = from->first_box + panel * from->panels / to->panels * from->depth +
                           d * from->depth / to->depth;
            const ts_residence *held = ts_l2_peek(old, box);
            if (!held)
                continue;
            ts_residence *kept = ts_l2_find(l2, to->first_box + panel * to->depth + d);
            memcpy(kept, held, l2->partitions * sizeof *held);
            for (uint32_t p = 0; drops_copies && p < l2->partitions; p++)
                kept[p].copy_stamp = 0;
        }
}

bool ts_machine_bind(ts_machine *machine, const ts_workload *workload, ts_error *err)
{
    ts_l2 *l2 = &machine->memory.l2, old = *l2;
    double now = ts_memory_stamp(&machine->memory);
    bool ok = ts_l2_number(l2, ts_workload_boxes(workload), err);
    for (uint32_t i = 0; ok && machine->operand_count && i < workload->operand_count; i++) {
        const ts_operand *operand = &workload->operands[i];
        uint64_t boxes = operand->panels * operand->depth;
        /* Writes have no address, so an output is taken as written evenly from first to last. */
        for (uint64_t box = 0; operand->tensor == machine->output && box < boxes; box++)
            ts_l2_place(l2, operand->first_box + box,
                        (now - machine->started_stamp) * (double)(boxes - box) / (double)boxes);
        for (uint32_t j = 0; operand->tensor != machine->output && j < machine->operand_count; j++)
            if (machine->operands[j].tensor == operand->tensor)
                carry_read(l2, operand, &old, &machine->operands[j], machine->memory.linked);
    }
    ts_l2_free(&old);
    machine->operand_count = workload->operand_count;
    memcpy(machine->operands, workload->operands, sizeof machine->operands);
    machine->output = workload->output;
    machine->started_stamp = now;
    return ok;
}

void ts_machine_assume_repeats(ts_machine *machine, const ts_launch *launch, double time_us)
{
    const ts_workload *w = &launch->workload;
    ts_memory *memory = &machine->memory;
    double read_bytes = w->sizes.a_bytes + w->sizes.b_bytes;
    double pj = (w->cost.flop_pj + w->cost.smem_pj) * w->total_k_blocks +
                read_bytes * memory->gpu->dram_energy;
    machine->clock.watts = pj / (time_us * TS_PS_PER_US);
    double aged_bytes = ts_launch_streams_weights(launch)
                            ? 0
                            : ts_memory_assume_writes(memory, read_bytes, w->sizes.out_bytes);
    for (const ts_operand *a = w->operands; a < w->operands + w->operand_count; a++)
        for (uint64_t panel = a->panels; a->tensor == TS_TENSOR_A && panel-- > 0;) {
            double age_bytes = aged_bytes * (double)(a->panels - 1 - panel) / (double)a->panels;
            if (age_bytes >= memory->l2.pools->oldest_bytes)
                break;
            for (uint64_t d = 0; d < a->depth; d++)
                ts_l2_place(&memory->l2, a->first_box + panel * a->depth + d, age_bytes);
        }
}
