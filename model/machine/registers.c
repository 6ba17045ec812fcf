/* How many registers ptxas gives a thread, and the schedule within them. */
#include "model/machine/stages.h"

/* A count includes the stack pointer and two that no code is seen to use. */
enum { RESERVED_REGISTERS = 3, FEWEST_REGISTERS = 16, THREADS_PER_STEP = 128, REGISTER_UNIT = 8 };
/* Pairs and vectors have to be aligned, which leaves about this many unused, and one even where
 * they are scarce. */
enum { ALIGNMENT_GAPS = 3, LEAST_GAPS = 1, FREE_REGISTERS = 32 };

/* The most for each thread, where an SM holds this many. */
static uint32_t registers_for(const gm_gpu *gpu, uint64_t threads) {
    return GM_MIN(gpu->limits.registers_per_thread,
                  gpu->limits.registers / threads / REGISTER_UNIT * REGISTER_UNIT);
}

/* ptxas takes up to 32 freely. Beyond that it settles on a count at which one more would cost each
 * scheduler a warp, the first that holds what it needs. */
static uint32_t register_target(const gm_gpu *gpu, uint32_t needed) {
    uint32_t best = gpu->limits.registers_per_thread;
    for (uint64_t threads = THREADS_PER_STEP;
         registers_for(gpu, threads) >= GM_MAX(needed, FREE_REGISTERS); threads += THREADS_PER_STEP)
        best = registers_for(gpu, threads);
    return best;
}

/* The most that still lets the launch bounds' blocks fit an SM. */
static uint32_t register_ceiling(const gm_graph *graph, const gm_gpu *gpu) {
    const gm_program *program = graph->program;
    const uint32_t *block = graph->launch->block;
    uint32_t threads = GM_MAX(program->max_threads, block[0] * block[1] * block[2]);
    uint64_t steps = ((uint64_t)threads + THREADS_PER_STEP - 1) / THREADS_PER_STEP;
    uint32_t most = registers_for(gpu, steps * THREADS_PER_STEP * GM_MAX(program->min_blocks, 1));
    return program->max_registers ? GM_MIN(most, program->max_registers) : most;
}

void gm_allocate_registers(gm_task *task, gm_machine_code *code, const gm_gpu *gpu) {
    const gm_block_liveness *liveness = gm_find_liveness(task, code);
    uint32_t allowed = code->registers;
    if (!allowed) {
        uint32_t needed = gm_schedule(task, code, gpu, liveness, 0) + RESERVED_REGISTERS;
        allowed = GM_MIN(register_target(gpu, needed), register_ceiling(code->graph, gpu));
    }
    allowed = GM_MAX(allowed, FEWEST_REGISTERS);
    uint32_t used =
        gm_schedule(task, code, gpu, liveness, allowed - RESERVED_REGISTERS - LEAST_GAPS);
    if (!code->registers)
        code->registers =
            GM_MAX(GM_MIN(used + RESERVED_REGISTERS + ALIGNMENT_GAPS, allowed), FEWEST_REGISTERS);
}
