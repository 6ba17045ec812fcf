/* The critical path, and how busy each part is. The path is walked back from the last end, through
 * what each operation waited for last. Busy time is the length of a union of intervals. */
#include "model/streams/schedule.h"

#include <math.h>
#include <stdlib.h>

typedef struct interval {
    double start, end;
} interval;

gm_activity gm_activity_of(const gm_pipeline_step *step) {
    return gm_is_on_host(step) ? GM_IN_HOST_WORK : gm_is_copy(step) ? GM_IN_COPIES : GM_IN_KERNELS;
}

/* The time between a cause and its effect is charged to the launch of the effect. */
static void trace_path(const gm_operations *all, gm_schedule *schedule, gm_schedule_usage *usage) {
    double reached = schedule->seconds;
    gm_step_usage *effect = NULL;
    for (gm_cause at = schedule->last; at.operation != GM_NO_OPERATION;) {
        gm_slot *slot = &schedule->slots[at.operation];
        const gm_pipeline_step *step = all->items[at.operation].step;
        gm_step_usage *own = &usage->steps[step->number];
        double start = at.is_call ? slot->call_start : slot->start;
        double end = at.is_call ? slot->call_end : slot->end;
        effect = effect ? effect : own;
        effect->critical_launches += reached - end;
        usage->critical[GM_IN_LAUNCHES] += reached - end;
        if (at.is_call) {
            own->critical_launches += end - start;
            usage->critical[GM_IN_LAUNCHES] += end - start;
            slot->call_critical = true;
            at = slot->call_cause;
        } else {
            own->critical += end - start;
            usage->critical[gm_activity_of(step)] += end - start;
            slot->critical = true;
            at = slot->cause;
        }
        reached = start;
        effect = own;
    }
}

static int compare_starts(const void *a, const void *b) {
    double first = ((const interval *)a)->start, second = ((const interval *)b)->start;
    return (first > second) - (first < second);
}

static double time_in(gm_task *task, const gm_operations *all, const gm_slot *slots,
                      gm_activity activity) {
    gm_task scratch = gm_scratch(task);
    interval *intervals = GM_NEW(&scratch, interval, all->count);
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++)
        if (gm_activity_of(all->items[i].step) == activity)
            intervals[count++] = (interval){slots[i].start, slots[i].end};
    qsort(intervals, count, sizeof *intervals, compare_starts);
    double covered = 0, reached = 0;
    for (size_t i = 0; i < count; i++) {
        covered += fmax(intervals[i].end - fmax(intervals[i].start, reached), 0);
        reached = fmax(reached, intervals[i].end);
    }
    gm_release(scratch.arena);
    return covered;
}

static void add_operation(gm_schedule_usage *usage, const gm_operation *operation,
                          const gm_slot *slot) {
    gm_step_usage *step = &usage->steps[operation->step->number];
    if (step->runs == 0)
        step->start = slot->start;
    step->runs++;
    step->warm_runs += gm_occasion_of(operation)->is_warm;
    step->seconds += slot->end - slot->start;
    step->end = slot->end;
    usage->busy[GM_IN_LAUNCHES] += slot->call_end - slot->call_start;
    if (operation->step->kind != GM_STEP_KERNEL)
        return;
    const gm_kernel_cost *cost = gm_cost_of(operation);
    if (isnan(cost->flops)) {
        usage->unknown_kernels++;
        return;
    }
    usage->known_kernels++;
    usage->flops += cost->flops;
    usage->arithmetic_seconds += cost->arithmetic_seconds;
    usage->dram_bytes += cost->dram_bytes;
}

gm_schedule_usage gm_usage_of(gm_task *task, const gm_operations *all, gm_schedule *schedule,
                              uint32_t step_count) {
    gm_schedule_usage usage = {.steps = GM_NEW(task, gm_step_usage, step_count)};
    for (size_t i = 0; i < all->count; i++)
        add_operation(&usage, &all->items[i], &schedule->slots[i]);
    for (gm_activity activity = 0; activity < GM_IN_LAUNCHES; activity++)
        usage.busy[activity] = time_in(task, all, schedule->slots, activity);
    trace_path(all, schedule, &usage);
    return usage;
}
