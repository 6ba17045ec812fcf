#include "model/machine/stages.h"

/* ptxas keeps a few registers for itself, and takes up to 32 freely, since that costs no occupancy.
 */
enum { RESERVED_REGISTERS = 4, FREE_REGISTERS = 32, FEWEST_REGISTERS = 16, SCHEDULING_SLACK = 8 };

static gm_pipe_figures figures_of(const gm_gpu *gpu, gm_pipe pipe) {
    switch (pipe) {
    case GM_PIPE_ALU:
    case GM_PIPE_ALU_OR_IMAD: return gpu->pipes.alu;
    case GM_PIPE_IMAD: return gpu->pipes.imad;
    case GM_PIPE_FP32: return gpu->pipes.fp32;
    case GM_PIPE_FP16: /* its rate counts both halves of a pair */
        return gpu->pipes.fp16.rate > 0
                   ? (gm_pipe_figures){gpu->pipes.fp16.rate / 2, gpu->pipes.fp16.latency}
                   : gpu->pipes.fp32;
    case GM_PIPE_FP64: return gpu->pipes.fp64;
    case GM_PIPE_SFU: return gpu->pipes.sfu;
    case GM_PIPE_CONVERT: return gpu->pipes.convert;
    case GM_PIPE_TENSOR: return (gm_pipe_figures){0, gpu->pipes.mma_latency};
    case GM_PIPE_CONSTANT: return (gm_pipe_figures){0, gpu->l1.constant_latency};
    default: return (gm_pipe_figures){0, gpu->pipes.alu.latency};
    }
}

double gm_pipe_latency(const gm_gpu *gpu, gm_pipe pipe) {
    return figures_of(gpu, pipe).latency;
}

double gm_pipe_rate(const gm_gpu *gpu, gm_pipe pipe) {
    return figures_of(gpu, pipe).rate;
}

/* The most that still lets the launch bounds' blocks fit an SM. */
static uint32_t register_ceiling(const gm_graph *graph, const gm_gpu *gpu) {
    const gm_program *program = graph->program;
    const uint32_t *block = graph->launch->block;
    uint32_t threads = GM_MAX(program->max_threads, block[0] * block[1] * block[2]);
    uint64_t resident = (uint64_t)(threads + 127) / 128 * 128 * GM_MAX(program->min_blocks, 1);
    uint32_t most =
        GM_MIN(gpu->limits.registers_per_thread, gpu->limits.registers / resident / 8 * 8);
    return GM_MAX(program->max_registers ? GM_MIN(most, program->max_registers) : most,
                  FEWEST_REGISTERS);
}

gm_machine_code *gm_generate_code(gm_task *task, const gm_graph *graph, const gm_gpu *gpu) {
    gm_machine_code *code = GM_NEW(task, gm_machine_code, 1);
    *code = (gm_machine_code){graph, GM_NEW(task, gm_machine_block, graph->blocks.count),
                              .flops = GM_NEW(task, gm_lane_flops, graph->inst_count),
                              .registers = graph->launch->registers};
    gm_select_instructions(task, code, gpu);
    gm_liveness liveness = gm_find_liveness(task, code);
    uint32_t allowed = code->registers;
    if (!allowed) {
        uint32_t needed = liveness.most + RESERVED_REGISTERS;
        allowed = GM_MIN(needed <= FREE_REGISTERS ? FREE_REGISTERS : needed + SCHEDULING_SLACK,
                         register_ceiling(graph, gpu));
    }
    uint32_t used = gm_schedule(task, code, gpu, &liveness,
                                GM_MAX(allowed, FEWEST_REGISTERS) - RESERVED_REGISTERS);
    if (!code->registers)
        code->registers = GM_MAX(GM_MIN(used + RESERVED_REGISTERS, allowed), FEWEST_REGISTERS);
    return code;
}
