/* List scheduling, from the end of a region backwards. A warp issues in order, so ptxas starts a
 * load a latency before its use, or as early as registers allow: this sets how many are in flight.
 * Nothing moves across a barrier or the end of a block. */
#include "model/machine/stages.h"

enum { LOOKAHEAD = 192, ALIAS_REACH = 48, LEAST_HEADROOM = 10, MASK_BITS = 32 };

typedef struct edge {
    uint32_t from, cycles;
} edge;

/* A mask has a bit for each register of a result. */
typedef struct node {
    GM_LIST(edge) inputs;
    uint32_t reads[GM_MAX_DEPENDENCIES]; /* a mask for each source */
    uint32_t users;                      /* that are not placed yet */
    uint32_t lead;                       /* cycles before the region's end by which it must issue */
    bool is_placed;
} node;

typedef struct tag_state {
    uint32_t node; /* its place in the region, from 1 */
    uint32_t live; /* the mask of what placed instructions read */
} tag_state;

typedef struct scheduler {
    gm_task scratch;
    const gm_machine_code *code;
    const gm_gpu *gpu;
    const gm_liveness *liveness;
    tag_state *tags;
    gm_machine_inst *insts;
    node *nodes;
    uint32_t count, end; /* `end` is the position after the region */
    uint32_t registers, most;
} scheduler;

static uint32_t latency_of(const gm_gpu *gpu, const gm_machine_inst *inst) {
    if (inst->pipe != GM_PIPE_OTHER)
        return (uint32_t)(gm_pipe_latency(gpu, inst->pipe) + inst->delay);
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

static uint32_t mask_of(uint32_t registers) {
    return registers < MASK_BITS ? (1U << registers) - 1 : UINT32_MAX;
}

/* Each part of a vector load is free after its own last use. */
static uint32_t part_read(const scheduler *pass, const gm_inst *reader, uint32_t tag) {
    uint32_t registers = pass->code->tag_registers.items[tag], part = 0;
    const gm_inst *maker = pass->tags[tag].node ? pass->insts[pass->tags[tag].node - 1].inst : NULL;
    if (!maker || !reader || maker->op != GM_OP_LOAD || registers >= MASK_BITS)
        return mask_of(registers);
    for (uint32_t i = 0; i < maker->result_count; i++) {
        uint32_t each = registers / maker->result_count;
        for (uint32_t s = 0; s < reader->source_count; s++)
            part |= reader->sources[s] == maker->results[i] ? mask_of(each) << i * each : 0;
    }
    return part ? part : mask_of(registers);
}

static void add_edge(scheduler *pass, uint32_t from, uint32_t to, uint32_t cycles) {
    GM_PUSH(&pass->scratch, pass->nodes[to].inputs, (edge){from, cycles});
    pass->nodes[from].users++;
}

static bool outlives_region(const scheduler *pass, uint32_t tag) {
    return pass->liveness->last_use[tag] >= pass->end;
}

static void connect_sources(scheduler *pass, uint32_t at) {
    const gm_machine_inst *inst = &pass->insts[at];
    for (int s = 0; s < GM_MAX_DEPENDENCIES && inst->sources[s]; s++) {
        tag_state *source = &pass->tags[inst->sources[s]];
        pass->nodes[at].reads[s] = part_read(pass, inst->inst, inst->sources[s]);
        source->live = 0;
        if (source->node)
            add_edge(pass, source->node - 1, at,
                     latency_of(pass->gpu, &pass->insts[source->node - 1]));
    }
    pass->tags[inst->tag] = (tag_state){at + 1};
    if (outlives_region(pass, inst->tag))
        pass->nodes[at].lead = latency_of(pass->gpu, inst);
}

static void connect(scheduler *pass) {
    uint32_t *accesses = GM_NEW(&pass->scratch, uint32_t, pass->count), access_count = 0;
    for (uint32_t i = 0; i < pass->count; i++) {
        connect_sources(pass, i);
        if (!accesses_memory(&pass->insts[i]))
            continue;
        for (uint32_t a = access_count - GM_MIN(access_count, ALIAS_REACH); a < access_count; a++)
            if (must_follow(pass->code->graph, pass->insts[i].inst, pass->insts[accesses[a]].inst))
                add_edge(pass, accesses[a], i, 1);
        accesses[access_count++] = i;
    }
    for (uint32_t i = 0; i < pass->count; i++)
        pass->tags[pass->insts[i].tag].node = 0;
}

static uint32_t live_part(const scheduler *pass, uint32_t tag) {
    return outlives_region(pass, tag) ? mask_of(pass->code->tag_registers.items[tag])
                                      : pass->tags[tag].live;
}

/* Above an instruction its sources take registers, and its result does not. */
static int pressure_change(const scheduler *pass, uint32_t at) {
    const gm_machine_inst *inst = &pass->insts[at];
    int change = -__builtin_popcount(live_part(pass, inst->tag));
    for (int s = 0; s < GM_MAX_DEPENDENCIES && inst->sources[s]; s++)
        change += __builtin_popcount(pass->nodes[at].reads[s] & ~live_part(pass, inst->sources[s]));
    return change;
}

/* Where nothing fits, the last in program order goes: the program needs its registers anyway. */
static uint32_t pick(const scheduler *pass, uint32_t last, uint32_t now, int headroom) {
    uint32_t best = last, best_lead = UINT32_MAX;
    for (uint32_t i = last + 1; best_lead > now && i-- > last - GM_MIN(last, LOOKAHEAD);) {
        const node *candidate = &pass->nodes[i];
        if (!candidate->users && !candidate->is_placed && candidate->lead < best_lead &&
            pressure_change(pass, i) <= GM_MAX(headroom, 0)) {
            best = i;
            best_lead = candidate->lead;
        }
    }
    return best;
}

static void place(scheduler *pass, uint32_t chosen, uint32_t now) {
    node *placed = &pass->nodes[chosen];
    placed->is_placed = true;
    for (int s = 0; s < GM_MAX_DEPENDENCIES; s++)
        pass->tags[pass->insts[chosen].sources[s]].live |= placed->reads[s];
    GM_EACH (edge, input, placed->inputs) {
        node *earlier = &pass->nodes[input->from];
        earlier->lead = GM_MAX(earlier->lead, now + input->cycles);
        earlier->users--;
    }
}

static void schedule_region(scheduler *pass, gm_machine_inst *insts, uint32_t count,
                            uint32_t position) {
    pass->insts = gm_copy(&pass->scratch, insts, count, sizeof *insts);
    pass->nodes = GM_NEW(&pass->scratch, node, count);
    pass->count = count;
    pass->end = position + count;
    connect(pass);
    int live = (int)pass->liveness->pressure[pass->end],
        limit = (int)GM_MAX(pass->registers, pass->liveness->pressure[position] + LEAST_HEADROOM);
    for (uint32_t left = count, last = count - 1, now = 0; left; left--) {
        while (pass->nodes[last].is_placed)
            last--;
        uint32_t chosen = pick(pass, last, now, limit - live);
        now = GM_MAX(now, pass->nodes[chosen].lead);
        live += pressure_change(pass, chosen);
        pass->most = GM_MAX((int)pass->most, live);
        place(pass, chosen, now++);
        insts[left - 1] = pass->insts[chosen];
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
    pass.tags = GM_NEW(&pass.scratch, tag_state, code->tag_registers.count);
    uint32_t position = 0;
    for (gm_machine_block *block = code->blocks; block < code->blocks + code->graph->blocks.count;
         block++) {
        for (uint32_t start = 0, at = 0; at <= block->insts.count; at++) {
            if (at < block->insts.count && !ends_region(block, at))
                continue;
            if (at > start + 1)
                schedule_region(&pass, block->insts.items + start, at - start, position + start);
            start = at + 1;
        }
        position += block->insts.count;
    }
    gm_release(pass.scratch.arena);
    return pass.most;
}
