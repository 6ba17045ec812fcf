#include "model/machine/stages.h"

#include <math.h>

/* ptxas keeps a few registers for itself, and takes up to 32 freely, since that costs no occupancy.
 * Where those are tight it takes about 20 more than it needs, to keep loads in flight. */
enum { RESERVED_REGISTERS = 4, FEWEST_REGISTERS = 16, FREE_REGISTERS = 32, TIGHT_REGISTERS = 28 };
/* Under pressure it also holds strength-reduced pointers, which selection folds into accesses. */
enum { SQUEEZED_RESERVE = 7 };
enum { SCHEDULING_SLACK = 20, THREADS_PER_STEP = 128, REGISTER_UNIT = 8 };

static gm_pipe_figures figures_of(const gm_gpu *gpu, gm_pipe pipe) {
    switch (pipe) {
    case GM_PIPE_ALU:
    case GM_PIPE_ALU_OR_IMAD: return gpu->pipes.alu;
    case GM_PIPE_IMAD: return gpu->pipes.imad;
    case GM_PIPE_WIDE_IMAD:
        return (gm_pipe_figures){gpu->pipes.imad.rate / 2, gpu->pipes.imad.latency + 1};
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

/* The most for each thread, where an SM holds this many. */
static uint32_t registers_for(const gm_gpu *gpu, uint64_t threads) {
    return GM_MIN(gpu->limits.registers_per_thread,
                  gpu->limits.registers / threads / REGISTER_UNIT * REGISTER_UNIT);
}

/* ptxas settles on a count at which one more would cost each scheduler a warp. */
static uint32_t register_target(const gm_gpu *gpu, uint32_t needed) {
    if (needed < TIGHT_REGISTERS)
        return FREE_REGISTERS;
    uint32_t best = gpu->limits.registers_per_thread;
    for (uint64_t threads = THREADS_PER_STEP; registers_for(gpu, threads) >= needed;
         threads += THREADS_PER_STEP)
        if (registers_for(gpu, threads) + best >= 2 * (needed + SCHEDULING_SLACK))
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
    return GM_MAX(program->max_registers ? GM_MIN(most, program->max_registers) : most,
                  FEWEST_REGISTERS);
}

/* FP32 instructions share the IMAD pipe with another of their own, so they count half. */
static void deal_out_integers(gm_machine_block *block) {
    double alu_lead = 0, open = 0, owed = 0.5;
    GM_EACH (gm_machine_inst, inst, block->insts) {
        alu_lead += (inst->pipe == GM_PIPE_ALU) - (inst->pipe == GM_PIPE_IMAD) -
                    2 * (inst->pipe == GM_PIPE_WIDE_IMAD) - 0.5 * (inst->pipe == GM_PIPE_FP32);
        open += inst->pipe == GM_PIPE_ALU_OR_IMAD;
    }
    GM_EACH (gm_machine_inst, inst, block->insts) {
        if (inst->pipe != GM_PIPE_ALU_OR_IMAD)
            continue;
        owed += (open + alu_lead) / (2 * open);
        inst->pipe = owed >= 1 ? GM_PIPE_IMAD : GM_PIPE_ALU;
        owed -= owed >= 1;
    }
}

/* A register that the instruction before read in the same place comes from the reuse cache. */
static uint32_t registers_read(const gm_machine_code *code, const gm_machine_inst *inst,
                               const gm_machine_inst *before) {
    uint32_t count = 0;
    for (int i = 0; i < GM_MAX_DEPENDENCIES; i++)
        count += code->tag_registers.items[inst->sources[i]] > 0;
    if (!inst->inst || inst->inst->op != GM_OP_FMA)
        return inst->pipe == GM_PIPE_ALU || inst->pipe == GM_PIPE_IMAD ? GM_MIN(count, 3) : 0;
    const gm_value *sources = inst->inst->sources;
    const gm_inst *earlier =
        before && before->inst && before->inst->op == GM_OP_FMA ? before->inst : NULL;
    count = 0;
    for (int i = 0; i < 3; i++)
        count += !gm_is_constant(code->graph, sources[i]) && !code->is_uniform[sources[i]] &&
                 (i < 1 || sources[i] != sources[0]) && (i < 2 || sources[i] != sources[1]) &&
                 (!earlier || earlier->sources[i] != sources[i]);
    return count * (inst->pipe == GM_PIPE_FP64 ? 2 : 1);
}

/* The register file's two banks each give one operand a cycle. */
static void set_issue_cycles(const gm_machine_code *code, const gm_gpu *gpu,
                             gm_machine_block *block) {
    GM_EACH (gm_machine_inst, inst, block->insts) {
        uint32_t reads = registers_read(code, inst, inst > block->insts.items ? inst - 1 : NULL);
        double cycles =
            1 + (reads > 2 ? reads - 2 : 0) * fmax(1 / gpu->pipes.mixed_issue_rate - 1, 0);
        if (inst->pipe == GM_PIPE_WIDE_IMAD)
            cycles = gpu->pipes.wide_issue_cycles;
        if (inst->pipe == GM_PIPE_SFU || inst->pipe == GM_PIPE_CONVERT)
            cycles += 1;
        inst->issue_cycles = (float)cycles;
    }
}

/* A count at one of the first steps of occupancy shows that ptxas held loads back to reach it. */
static bool was_squeezed(uint32_t registers) {
    return registers + 2 >= 32 && registers <= 40 && (registers + 2) % 8 <= 2;
}

gm_machine_code *gm_generate_code(gm_task *task, const gm_graph *graph, const gm_gpu *gpu) {
    gm_machine_code *code = GM_NEW(task, gm_machine_code, 1);
    *code = (gm_machine_code){graph, GM_NEW(task, gm_machine_block, graph->blocks.count),
                              .flops = GM_NEW(task, gm_lane_flops, graph->inst_count),
                              .registers = graph->launch->registers};
    gm_select_instructions(task, code, gpu);
    for (size_t i = 0; i < graph->blocks.count; i++)
        deal_out_integers(&code->blocks[i]);
    gm_set_delays(task, code, gpu);
    gm_liveness liveness = gm_find_liveness(task, code);
    uint32_t allowed = code->registers;
    if (!allowed)
        allowed = GM_MIN(register_target(gpu, liveness.most + RESERVED_REGISTERS),
                         register_ceiling(graph, gpu));
    uint32_t used =
        gm_schedule(task, code, gpu, &liveness,
                    GM_MAX(allowed, FEWEST_REGISTERS) -
                        (was_squeezed(allowed) ? SQUEEZED_RESERVE : RESERVED_REGISTERS));
    for (size_t i = 0; i < graph->blocks.count; i++)
        set_issue_cycles(code, gpu, &code->blocks[i]);
    if (!code->registers)
        code->registers = GM_MAX(GM_MIN(used + RESERVED_REGISTERS, allowed), FEWEST_REGISTERS);
    return code;
}
