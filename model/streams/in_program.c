/* A profiler runs a kernel alone, after emptying every cache and TLB, and starts its clock early.
 * The model's fixed costs are those, and they hide what a launch of a microsecond or two shows in a
 * program: that its code must be fetched, and that it ends with its slowest SM, not the mean one.
 */
#include "model/streams/in_program.h"

#include "model/timing/spread.h"

#include <math.h>

/* Of the cold start, only the last store's way to L2 is left. */
gm_gpu gm_gpu_in_program(const gm_gpu *gpu) {
    gm_gpu running = *gpu;
    running.launch.empty_kernel =
        gpu->launch.traced_kernel + gpu->l2.latency / 2 / gpu->sustained_clock;
    running.launch.cold_cycles = 0;
    return running;
}

/* Latencies of DRAM follow Gumbel's distribution, whose greatest of n grows with ln n. */
static double slowest_miss_cycles(const gm_gpu *gpu, const gm_analysis *analysis) {
    double lines = analysis->traffic.dram_read_bytes / GM_LINE_BYTES;
    double sms = fmin(fmin(analysis->blocks, gpu->sms), lines);
    return gpu->dram.latency_spread * GM_SCALE_OF_DEVIATION * log(fmax(sms, 1));
}

/* The SMs that lie furthest from a busy L2 fall behind the others, until they are a block's life
 * behind and take fewer blocks. While DRAM sets the pace, all wait alike. */
double gm_tail_seconds(const gm_gpu *gpu, const gm_analysis *analysis) {
    const gm_time *time = &analysis->time;
    if (gm_is_floor(analysis))
        return 0;
    double behind =
        fmin(time->busy[GM_UNIT_L2] * time->seconds * time->clock / 2, gpu->launch.tail_cycles);
    return fmax(behind, slowest_miss_cycles(gpu, analysis)) * (1 - time->busy[GM_UNIT_DRAM]) /
           time->clock;
}

double gm_fetch_seconds(const gm_gpu *gpu, const gm_analysis *analysis) {
    return analysis->code_instructions * gpu->launch.cold_code_cycles / analysis->time.clock;
}
