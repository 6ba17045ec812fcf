/* The model takes tensor x (busy - mma_share) + l2 x (L2's busy share) off the clock of mma.sync.
 * wgmma alone gives the first factor, and wgmma beside reads of L2 then gives the second. */
#include "src/commands/card/probes.h"
#include "src/commands/card/units.h"

enum { STEPS = 160, THREADS = 288, READ_BYTES = 60 << 10 };

typedef struct load {
    double lost;       /* of the clock of mma.sync */
    double tensor, l2; /* busy shares */
} load;

static load draw(const gm_bench *bench, const gm_gpu *gpu, uint32_t bytes) {
    uint32_t sms = (uint32_t)bench->facts->sms;
    double flops;
    gm_reading mma = gm_take_mma(bench, sms, GM_MMA_ROUNDS, &flops);
    gm_reading wgmma =
        gm_take_probe(bench, (gm_probe){{.kernel = "power/draw",
                                         .grid = sms,
                                         .block = THREADS,
                                         .settings = {.rounds = STEPS, .width = bytes},
                                         .dynamic_smem = 3 * GM_POWER_STAGE_BYTES}});
    double clock = wgmma.cycles / wgmma.nanoseconds;
    double read = (double)bytes * STEPS * sms / wgmma.cycles * gpu->clock;
    return (load){.lost = 1 - clock / (mma.cycles / mma.nanoseconds),
                  .tensor = (double)STEPS * GM_POWER_STEP_CYCLES / wgmma.cycles,
                  .l2 = read / gpu->l2.read_bandwidth};
}

/* NaN stays NaN. */
static double at_least_zero(double value) {
    return value < 0 ? 0 : value;
}

gm_droop gm_measure_droop(const gm_bench *bench, const gm_gpu *gpu) {
    load alone = draw(bench, gpu, 0), reading = draw(bench, gpu, READ_BYTES);
    double tensor = alone.lost / (alone.tensor - gpu->pipes.mma_share);
    double more = reading.lost - alone.lost - tensor * (reading.tensor - alone.tensor);
    return (gm_droop){at_least_zero(tensor), at_least_zero(more / reading.l2)};
}
