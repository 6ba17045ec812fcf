/* List scheduling. A warp issues in order, so ptxas moves loads up as far as registers allow: this
 * sets how many are in flight. Nothing moves across a barrier or the end of a block. */
#include "model/machine/stages.h"

#include <string.h>

enum { LOOKAHEAD = 192, ALIAS_REACH = 48, LEAST_HEADROOM = 10 };

typedef struct node {
    GM_LIST(uint32_t) users;
    uint32_t unmet;
    uint32_t height,
        earliest; /* cycles from its issue to the region's end, and until it can issue */
    bool is_placed;
} node;

typedef struct scheduler {
    gm_task scratch;
    const gm_machine_code *code;
    const gm_gpu *gpu;
    const gm_liveness *liveness;
    uint32_t *node_of;   /* by tag: its place in the region, from 1 */
    uint32_t *uses_left; /* by tag, in the region */
    gm_machine_inst *insts;
    node *nodes;
    uint32_t count, end; /* `end` is the position after the region */
    uint32_t registers, most;
} scheduler;

static uint32_t latency_of(const gm_gpu *gpu, const gm_machine_inst *inst) {
    if (inst->pipe != GM_PIPE_OTHER)
        return (uint32_t)gm_pipe_latency(gpu, inst->pipe);
    bool is_far = gm_is_access(inst->inst) &&
                  (inst->inst->space == GM_SPACE_GLOBAL || inst->inst->space == GM_SPACE_GENERIC);
    return !inst->inst->result_count ? 1
                                     : (uint32_t)(is_far ? gpu->l2.latency : gpu->shared.latency);
}

static bool accesses_memory(const gm_machine_inst *inst) {
    return inst->pipe == GM_PIPE_OTHER && gm_is_access(inst->inst);
}

static bool must_follow(const gm_graph *graph, const gm_inst *later, const gm_inst *earlier) {
    if (later->flags & earlier->flags & GM_VOLATILE ||
        (gm_writes_memory(later) && gm_writes_memory(earlier)))
        return true;
    return gm_writes_memory(later)
               ? gm_may_clobber(graph, later, earlier)
               : gm_writes_memory(earlier) && gm_may_clobber(graph, earlier, later);
}

static void add_edge(scheduler *pass, uint32_t from, uint32_t to) {
    GM_PUSH(&pass->scratch, pass->nodes[from].users, to);
    pass->nodes[to].unmet++;
}

/* `closer` ends the region, or is NULL. What it waits for must not be left to the last. */
static void connect(scheduler *pass, const gm_machine_inst *closer) {
    uint32_t *accesses = GM_NEW(&pass->scratch, uint32_t, pass->count), access_count = 0;
    for (uint32_t i = 0; i < pass->count; i++) {
        const gm_machine_inst *inst = &pass->insts[i];
        for (int s = 0; s < GM_MAX_DEPENDENCIES; s++) {
            pass->uses_left[inst->sources[s]]++;
            if (pass->node_of[inst->sources[s]])
                add_edge(pass, pass->node_of[inst->sources[s]] - 1, i);
        }
        pass->node_of[inst->tag] = i + 1;
        if (!accesses_memory(inst))
            continue;
        for (uint32_t a = access_count - GM_MIN(access_count, ALIAS_REACH); a < access_count; a++)
            if (must_follow(pass->code->graph, inst->inst, pass->insts[accesses[a]].inst))
                add_edge(pass, accesses[a], i);
        accesses[access_count++] = i;
    }
    for (int s = 0; closer && s < GM_MAX_DEPENDENCIES; s++)
        if (pass->node_of[closer->sources[s]])
            pass->nodes[pass->node_of[closer->sources[s]] - 1].height =
                (uint32_t)pass->gpu->pipes.branch_cycles;
    for (uint32_t i = pass->count; i--;) {
        GM_EACH (uint32_t, user, pass->nodes[i].users)
            pass->nodes[i].height = GM_MAX(pass->nodes[i].height, pass->nodes[*user].height);
        pass->nodes[i].height += latency_of(pass->gpu, &pass->insts[i]);
        pass->node_of[pass->insts[i].tag] = 0;
    }
}

static int pressure_change(const scheduler *pass, const gm_machine_inst *inst) {
    const uint8_t *registers = pass->code->tag_registers.items;
    int change = pass->liveness->last_use[inst->tag] ? registers[inst->tag] : 0;
    for (int s = 0; s < GM_MAX_DEPENDENCIES; s++) {
        uint32_t tag = inst->sources[s];
        if (pass->uses_left[tag] == 1 && pass->liveness->last_use[tag] < pass->end)
            change -= registers[tag];
    }
    return change;
}

/* The first in program order is always allowed, since the program needs its registers anyway. */
static uint32_t pick(const scheduler *pass, uint32_t first, uint32_t now, int headroom) {
    uint32_t best = first;
    for (uint32_t i = first + 1; i < GM_MIN(pass->count, first + LOOKAHEAD); i++) {
        const node *candidate = &pass->nodes[i], *leader = &pass->nodes[best];
        if (candidate->unmet || candidate->is_placed)
            continue;
        uint32_t starts = GM_MAX(candidate->earliest, now),
                 leader_starts = GM_MAX(leader->earliest, now);
        if ((starts < leader_starts ||
             (starts == leader_starts && candidate->height > leader->height)) &&
            pressure_change(pass, &pass->insts[i]) <= GM_MAX(headroom, 0))
            best = i;
    }
    return best;
}

static void place(scheduler *pass, uint32_t chosen, uint32_t now) {
    const gm_machine_inst *inst = &pass->insts[chosen];
    pass->nodes[chosen].is_placed = true;
    for (int s = 0; s < GM_MAX_DEPENDENCIES; s++)
        pass->uses_left[inst->sources[s]]--;
    GM_EACH (uint32_t, user, pass->nodes[chosen].users) {
        bool reads = false;
        for (int s = 0; s < GM_MAX_DEPENDENCIES; s++)
            reads |= pass->insts[*user].sources[s] == inst->tag;
        node *next = &pass->nodes[*user];
        next->earliest = GM_MAX(next->earliest, now + (reads ? latency_of(pass->gpu, inst) : 1));
        next->unmet--;
    }
}

static void schedule_region(scheduler *pass, gm_machine_inst *insts, uint32_t count,
                            uint32_t position, bool is_closed) {
    pass->insts = gm_copy(&pass->scratch, insts, count, sizeof *insts);
    pass->nodes = GM_NEW(&pass->scratch, node, count);
    pass->count = count;
    pass->end = position + count;
    connect(pass, is_closed ? insts + count : NULL);
    int live = (int)pass->liveness->pressure[position],
        limit = GM_MAX((int)pass->registers, live + LEAST_HEADROOM);
    for (uint32_t placed = 0, first = 0, now = 0; placed < count; placed++) {
        while (pass->nodes[first].is_placed)
            first++;
        uint32_t chosen = pick(pass, first, now, limit - live);
        now = GM_MAX(now, pass->nodes[chosen].earliest);
        live += pressure_change(pass, &pass->insts[chosen]);
        pass->most = GM_MAX((int)pass->most, live);
        place(pass, chosen, now++);
        insts[placed] = pass->insts[chosen];
    }
}

static bool ends_region(const gm_machine_block *block, uint32_t at) {
    const gm_inst *inst = block->insts.items[at].inst;
    bool is_jump = at + 1 == block->insts.count && block->insts.items[at].pipe == GM_PIPE_NONE;
    return is_jump || block->insts.items[at].pipe == GM_PIPE_BRANCH ||
           (inst && gm_orders_memory(inst));
}

uint32_t gm_schedule(gm_task *task, gm_machine_code *code, const gm_gpu *gpu,
                     const gm_liveness *liveness, uint32_t registers) {
    scheduler pass = {gm_scratch(task), code, gpu, liveness, .registers = registers};
    pass.node_of = GM_NEW(&pass.scratch, uint32_t, code->tag_registers.count);
    pass.uses_left = GM_NEW(&pass.scratch, uint32_t, code->tag_registers.count);
    uint32_t position = 0;
    for (gm_machine_block *block = code->blocks; block < code->blocks + code->graph->blocks.count;
         block++) {
        for (uint32_t start = 0, at = 0; at <= block->insts.count; at++) {
            if (at < block->insts.count && !ends_region(block, at))
                continue;
            if (at > start + 1)
                schedule_region(&pass, block->insts.items + start, at - start, position + start,
                                at < block->insts.count);
            start = at + 1;
        }
        position += block->insts.count;
    }
    gm_release(pass.scratch.arena);
    return pass.most;
}
