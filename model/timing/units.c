/* Matrix products, shared memory, shuffles, asynchronous work and fences. */
#include "model/ir/product_cost.h"
#include "model/timing/sm.h"

static gm_product_cost cost_of(const gm_gpu *gpu, const gm_inst *mma) {
    gm_product product = gm_plan_product(gpu, mma);
    return gm_price_product(gpu, mma, &product);
}

double gm_issue_product(gm_sm *sm, gm_resident_warp *warp, double now, double weight) {
    const gm_machine_inst *inst = warp->next;
    gm_product_cost cost = cost_of(sm->gpu, inst->inst);
    warp->scheduler->free[warp->queue] = now + cost.pipe;
    gm_use_unit(sm, inst->pipe == GM_PIPE_FP64 ? GM_UNIT_FP64 : GM_UNIT_TENSOR, weight * cost.pipe);
    warp->scheduler->now += cost.issue - 1;
    gm_use_unit(sm, GM_UNIT_ISSUE, weight * (cost.issue - 1));
    return now + cost.latency + inst->delay;
}

static double wavefront_cycles(const gm_gpu *gpu) {
    return GM_BANKS * GM_BANK_BYTES / gpu->shared.bandwidth;
}

static double access_shared(gm_sm *sm, gm_resident_warp *warp, const gm_inst *inst,
                            const gm_pattern *pattern, double now, double weight) {
    const gm_gpu *gpu = sm->gpu;
    if (pattern->space != GM_SPACE_SHARED) {
        warp->ready = now + pattern->wavefronts;
        return now + gpu->l1.constant_latency +
               gpu->l1.constant_replay_cycles * (pattern->wavefronts - 1);
    }
    double cycles = pattern->bank_cycles *
                    (inst->op == GM_OP_ATOMIC ? gpu->shared.atomic_cycles : wavefront_cycles(gpu));
    double done = gm_use_load_store(sm, cycles, now, weight) + gpu->shared.latency - 1;
    if (pattern->rounds) {
        /* Each round loads, adds, swaps, tests and branches back. */
        double round =
            2 * gpu->shared.latency + 3 * gpu->pipes.alu.latency + gpu->pipes.branch_cycles;
        warp->ready = done = gm_later(done, now + pattern->rounds * round);
    }
    return done;
}

static double access(gm_sm *sm, gm_resident_warp *warp, const gm_machine_inst *inst, double now,
                     double weight) {
    const gm_request *request = &warp->requests[inst->request];
    /* An access that every lane's guard turns off still takes its turn in the pipe. */
    double done;
    if (!request->pattern)
        done = gm_use_load_store(sm, 1, now, weight) + sm->gpu->shared.latency - 1;
    else if (request->pattern->line_count)
        done = gm_access_global(sm, warp, inst->inst, request, now, weight);
    else
        done = access_shared(sm, warp, inst->inst, request->pattern, now, weight);
    if (inst->inst->op == GM_OP_COPY_ASYNC)
        warp->async[GM_ASYNC_COPY].open = gm_later(warp->async[GM_ASYNC_COPY].open, done);
    gm_publish_queues(sm);
    return done;
}

/* wgmma returns at once, and the tensor core takes its operands from shared memory as it goes. */
static double start_wgmma(gm_sm *sm, gm_resident_warp *warp, const gm_inst *mma, double now,
                          double weight) {
    double cycles = cost_of(sm->gpu, mma).pipe, *done = &warp->scheduler->tensor_done;
    double read =
        gm_use_load_store(sm, gm_operand_wavefronts(mma) * wavefront_cycles(sm->gpu), now, weight);
    warp->ready = gm_later(warp->ready, *done - cycles);
    *done = gm_later(gm_later(*done, now) + cycles, read);
    gm_use_unit(sm, GM_UNIT_TENSOR, weight * cycles);
    warp->async[GM_ASYNC_MMA].open = *done + sm->gpu->shared.latency + sm->gpu->pipes.mma_latency;
    gm_publish_queues(sm);
    return now + 1;
}

static uint64_t constant_operand(const gm_sm *sm, const gm_inst *inst) {
    return inst->source_count ? (uint32_t)gm_def(sm->question->plan->graph, inst->sources[0])->bits
                              : 0;
}

static void wait_for_groups(gm_resident_warp *warp, const gm_async_groups *groups,
                            uint64_t pending) {
    if (pending < groups->count && pending < GM_MAX_ASYNC_GROUPS)
        warp->ready = gm_later(warp->ready,
                               groups->closed[(groups->count - 1 - pending) % GM_MAX_ASYNC_GROUPS]);
}

/* Lanes trade values through the pipe of shared memory. */
static double exchange(gm_sm *sm, gm_pipe_figures pipe, double now, double weight) {
    double done = gm_use_load_store(sm, GM_WARP_SIZE / pipe.rate, now, weight);
    gm_publish_queues(sm);
    return done + pipe.latency - 1;
}

/* match.any takes a turn for each distinct word among the lanes, and at least two. */
static gm_pipe_figures match_figures(const gm_gpu *gpu, const gm_resident_warp *warp,
                                     const gm_machine_inst *inst) {
    const gm_inst *match = inst->inst;
    double turns =
        match->mode == GM_VOTE_ANY ? gm_later((double)warp->requests[inst->request].distinct, 2) : 1;
    double words = gm_types[match->from].bits == 64 ? 2 : 1;
    double turn_cycles = gpu->pipes.match.latency - GM_WARP_SIZE / gpu->pipes.match.rate;
    return (gm_pipe_figures){.rate = gpu->pipes.match.rate / (turns * words),
                             .latency = gpu->pipes.shuffle.latency + turns * turn_cycles};
}

double gm_issue_other(gm_sm *sm, gm_resident_warp *warp, const gm_machine_inst *inst, double now,
                      double weight) {
    const gm_gpu *gpu = sm->gpu;
    const gm_inst *source = inst->inst;
    gm_async_groups *groups = &warp->async[source->mode == GM_ASYNC_MMA];
    if (gm_is_access(source))
        return access(sm, warp, inst, now, weight);
    switch (source->op) {
    case GM_OP_MMA: /* or a shuffle of the routine that emulates it */
        return source->flags & GM_WARPGROUP ? start_wgmma(sm, warp, source, now, weight)
                                            : exchange(sm, gpu->pipes.shuffle, now, weight);
    case GM_OP_SHUFFLE: return exchange(sm, gpu->pipes.shuffle, now, weight);
    case GM_OP_REDUX: return exchange(sm, gpu->pipes.reduce, now, weight);
    case GM_OP_MATCH: return exchange(sm, match_figures(gpu, warp, inst), now, weight);
    case GM_OP_COMMIT: groups->closed[groups->count++ % GM_MAX_ASYNC_GROUPS] = groups->open; break;
    case GM_OP_WAIT: wait_for_groups(warp, groups, constant_operand(sm, source)); break;
    case GM_OP_FENCE:
        warp->ready = source->mode == GM_SCOPE_GPU ? gm_later(warp->stored, now) + gpu->l2.latency
                                                   : now + gpu->shared.latency;
        break;
    case GM_OP_SLEEP:
        warp->ready = now + 1 + (double)constant_operand(sm, source) * 1e-9 * sm->clock;
        break;
    case GM_OP_BARRIER: break;
    default:
        gm_fail(sm->task, source->place,
                "no unit of the model runs this instruction (operation %d)", source->op);
    }
    return warp->ready;
}
