/* Strength reduction. An address that lies a multiple of some value beyond an earlier one, or
 * beyond itself in the last iteration, is reached from there with one multiply-add. */
#include "model/passes/passes.h"

#include <string.h>

enum { MAX_FACTORS = 3, MAX_TERMS = 12, MAX_STEPS = 192, MAX_BASES = 24 };

/* Twice a value, and 1 more where it has 32 bits and is sign-extended. */
typedef uint32_t factor;

typedef struct term {
    factor factors[MAX_FACTORS]; /* descending, then zeros */
    uint64_t scale;
} term;

/* A 64-bit number as a sum of products. */
typedef struct polynomial {
    term terms[MAX_TERMS];
    size_t count;
    bool is_too_large;
} polynomial;

typedef struct expander {
    const gm_graph *graph;
    const gm_loop *next_of; /* if set, its PHIs stand for their values in the next iteration */
    int steps;
    bool is_uneven; /* something else changes in that loop */
} expander;

static void add_term(polynomial *sum, term added) {
    for (term *own = sum->terms; own < sum->terms + sum->count; own++)
        if (!memcmp(own->factors, added.factors, sizeof added.factors)) {
            own->scale += added.scale;
            if (!own->scale)
                *own = sum->terms[--sum->count];
            return;
        }
    sum->is_too_large |= sum->count == MAX_TERMS;
    if (added.scale && !sum->is_too_large)
        sum->terms[sum->count++] = added;
}

static polynomial combined(polynomial a, const polynomial *b, uint64_t sign) {
    a.is_too_large |= b->is_too_large;
    for (size_t i = 0; i < b->count; i++) {
        term added = b->terms[i];
        added.scale *= sign;
        add_term(&a, added);
    }
    return a;
}

static void add_product(polynomial *sum, term a, const term *b) {
    a.scale *= b->scale;
    for (int i = 0; i < MAX_FACTORS && b->factors[i]; i++) {
        int at = MAX_FACTORS - 1;
        sum->is_too_large |= a.factors[at] != 0;
        for (; at && a.factors[at - 1] < b->factors[i]; at--)
            a.factors[at] = a.factors[at - 1];
        a.factors[at] = b->factors[i];
    }
    add_term(sum, a);
}

static polynomial multiplied(const polynomial *a, const polynomial *b) {
    polynomial product = {.is_too_large = a->is_too_large || b->is_too_large};
    for (size_t i = 0; i < a->count; i++)
        for (size_t j = 0; j < b->count; j++)
            add_product(&product, a->terms[i], &b->terms[j]);
    return product;
}

/* Whether the result is the true sum or product, which 32 bits are only where they cannot wrap. */
static bool is_exact(const gm_inst *inst, bool is_narrow) {
    return inst && (inst->op == GM_OP_ADD || inst->op == GM_OP_SUB || inst->op == GM_OP_MUL) &&
           !inst->guard && gm_is_integer(inst->type) && !(inst->flags & GM_SATURATE) &&
           (is_narrow ? gm_result_bits(inst) == 32 && inst->flags & GM_NO_WRAP
                      : gm_result_bits(inst) == 64);
}

static polynomial expand(expander *pass, gm_value value, bool is_narrow) {
    const gm_definition *def = gm_def(pass->graph, value);
    const gm_inst *inst = --pass->steps > 0 ? def->inst : NULL;
    const gm_loop *loop = pass->next_of;
    if (def->is_constant)
        return (polynomial){{{.scale = gm_extend(def->bits, is_narrow ? GM_S32 : GM_S64)}}, 1};
    if (inst && !is_narrow && gm_made_by(pass->graph, value, GM_OP_CVT) && inst->from == GM_S32 &&
        gm_is_integer(inst->type) && gm_result_bits(inst) == 64)
        return expand(pass, inst->sources[0], true);
    if (inst && loop && inst->op == GM_OP_PHI && def->block == loop->header)
        return expand(&(expander){pass->graph, .steps = MAX_STEPS}, gm_next_value(loop, inst),
                      is_narrow);
    if (!is_exact(inst, is_narrow)) {
        pass->is_uneven |= loop && !gm_is_invariant(pass->graph, loop, value);
        return (polynomial){{{{2 * value + is_narrow}, 1}}, 1};
    }
    polynomial a = expand(pass, inst->sources[0], is_narrow),
               b = expand(pass, inst->sources[1], is_narrow);
    return inst->op == GM_OP_MUL ? multiplied(&a, &b)
                                 : combined(a, &b, inst->op == GM_OP_ADD ? 1 : UINT64_MAX);
}

/* `to` less `from`, where that is a multiple of one value; else a term of scale 0. */
static term stride_between(const polynomial *from, const polynomial *to) {
    polynomial distance = combined(*to, from, UINT64_MAX);
    const factor *factors = distance.terms[0].factors;
    return distance.count == 1 && !distance.is_too_large && factors[0] && !factors[1]
               ? distance.terms[0]
               : (term){0};
}

static gm_value advance(gm_graph *graph, gm_block *block, gm_value address, term stride,
                        gm_place place) {
    gm_value step = stride.factors[0] / 2;
    if (stride.factors[0] % 2)
        step = gm_append_value(
            graph, block, (gm_inst){GM_OP_CVT, GM_U64, GM_S32, GM_SOURCES(step), .place = place});
    step = gm_append_value(graph, block,
                           (gm_inst){GM_OP_MUL, GM_U64,
                                     GM_SOURCES(step, gm_graph_constant(graph, stride.scale)),
                                     .place = place});
    return gm_append_value(graph, block,
                           (gm_inst){GM_OP_ADD, GM_U64, GM_SOURCES(address, step), .place = place});
}

typedef struct base {
    polynomial sum;
    gm_value original, address;
} base;

/* An address that the loop carries in a PHI. */
typedef struct carried {
    const gm_loop *loop;
    gm_inst phi;
    term stride;
} carried;

typedef struct reducer {
    gm_graph *graph;
    gm_block *block; /* being rebuilt */
    base *bases;     /* the latest MAX_BASES of it, as a ring */
    size_t base_count;
    GM_LIST(carried) carried;
} reducer;

static gm_value from_earlier(reducer *pass, const base *wanted, gm_place place) {
    size_t count = GM_MIN(pass->base_count, MAX_BASES);
    for (size_t i = 0; i < count; i++)
        if (pass->bases[i].original == wanted->original)
            return pass->bases[i].address;
    for (size_t age = 1; age <= count; age++) {
        const base *earlier = &pass->bases[(pass->base_count - age) % MAX_BASES];
        term stride = stride_between(&earlier->sum, &wanted->sum);
        const gm_definition *step = gm_def(pass->graph, stride.factors[0] / 2);
        if (stride.scale && !step->region && gm_dominates(step->block, pass->block))
            return advance(pass->graph, pass->block, earlier->address, stride, place);
    }
    return GM_NO_VALUE;
}

static gm_value from_last_iteration(reducer *pass, const base *wanted, gm_place place) {
    gm_graph *graph = pass->graph;
    const gm_loop *loop = pass->block->loop;
    if (!loop || gm_made_by(graph, wanted->original, GM_OP_PHI))
        return GM_NO_VALUE;
    expander next = {graph, loop, MAX_STEPS};
    polynomial later = expand(&next, wanted->original, false);
    term stride = stride_between(&wanted->sum, &later);
    if (next.is_uneven || !stride.scale || !gm_is_invariant(graph, loop, stride.factors[0] / 2))
        return GM_NO_VALUE;
    gm_value first = gm_compute_in(graph, loop->preheader, wanted->original),
             address = gm_graph_register(graph);
    gm_inst phi = {GM_OP_PHI, GM_U64, GM_RESULTS(address), GM_SOURCES(first, first),
                   .place = place};
    GM_PUSH(graph->task, pass->carried, (carried){loop, *gm_copy_inst(graph->task, &phi), stride});
    return address;
}

static bool reduce(reducer *pass, gm_inst *access) {
    base wanted = {expand(&(expander){pass->graph, .steps = MAX_STEPS}, access->sources[0], false),
                   access->sources[0]};
    wanted.address = from_earlier(pass, &wanted, access->place);
    if (!wanted.address)
        wanted.address = from_last_iteration(pass, &wanted, access->place);
    if (wanted.address)
        access->sources[0] = wanted.address;
    wanted.address = access->sources[0];
    pass->bases[pass->base_count++ % MAX_BASES] = wanted;
    return wanted.address != wanted.original;
}

bool gm_reduce_strides(gm_graph *graph) {
    reducer pass = {graph, .bases = GM_NEW(graph->task, base, MAX_BASES)};
    bool changed = false;
    GM_EACH_BLOCK (block, graph) {
        gm_inst_list insts = block->insts;
        block->insts = (gm_inst_list){0};
        pass.block = block;
        pass.base_count = 0;
        GM_EACH_OF (gm_inst, inst, insts) {
            changed |= gm_is_access(inst) && inst->space == GM_SPACE_GLOBAL && reduce(&pass, inst);
            GM_PUSH(graph->task, block->insts, inst);
        }
    }
    GM_EACH (carried, each, pass.carried) {
        const gm_loop *loop = each->loop;
        each->phi.sources[gm_edge_index(loop->latch, loop->header)] =
            advance(graph, loop->latch, each->phi.results[0], each->stride, each->phi.place);
        gm_insert(graph, loop->header, 0, each->phi);
    }
    return changed;
}
