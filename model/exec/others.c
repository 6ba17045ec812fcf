/* What a block sees of the other blocks, although each is run alone. The others are taken to have
 * their turns in launch order, and to do as this one does.
 *
 * Counters. Each block that shares a counter adds as much as this one, some before it and the rest
 * after. Where the block's index picks the counter, every block is run as far as its first such
 * update, to find which share one. A word that all try to claim goes to the first block.
 *
 * Published words. A block may wait for a word that another writes at its end, as in a scan by
 * decoupled look-back. The first three blocks are run in turn, each seeing what those before it
 * left. What the second and third leave shows how each such word's address and value go on from
 * block to block: flags stay, and running totals grow. Any block then finds the others finished. */
#include "model/exec/state.h"
#include "model/exec/thresholds.h"
#include "model/ir/arithmetic/wide.h"

#include <stdlib.h>

/* What the second block left, and how it changes with each further one. */
typedef struct published_word {
    uint64_t address, value, next_value;
    uint64_t stride; /* 0 for a word that stands alone */
    uint32_t bytes;
} published_word;

typedef GM_LIST(published_word) word_list;

typedef struct gm_others {
    word_list published, written;
    bool is_learning, is_ranking;
    uint64_t counter;   /* while ranking: the one that the block updated, or 0 */
    uint64_t *counters; /* by block */
    uint32_t *ranks;    /* by block: how many earlier ones share its counter */
    gm_map sharers;     /* by counter */
} gm_others;

static uint64_t value_of_block(const published_word *word, int64_t blocks_on) {
    uint64_t value = 0, steps = (uint64_t)GM_MAX(blocks_on, 0);
    for (int shift = 0; shift < 64; shift += 32) { /* a total does not carry into a flag */
        uint64_t first = word->value >> shift, second = word->next_value >> shift;
        value |= (uint64_t)(uint32_t)(first + steps * (second - first)) << shift;
    }
    return value;
}

uint64_t gm_with_published(gm_executor *executor, uint64_t address, uint64_t word) {
    int64_t blocks = (int64_t)GM_MIN(gm_grid_blocks(executor->graph->launch), INT64_MAX);
    GM_EACH (const published_word, known, executor->others->published) {
        if (known->address >> GM_GLOBAL_WINDOW_BITS != address >> GM_GLOBAL_WINDOW_BITS)
            continue;
        for (uint32_t at = 0; at < sizeof word; at += known->bytes) {
            int64_t offset = (int64_t)(address + at - known->address),
                    stride = (int64_t)known->stride, blocks_on = stride ? offset / stride : 0,
                    writer = blocks_on + 1;
            if (offset != blocks_on * stride ||
                (stride && (writer < -PADDING || writer >= blocks ||
                            (uint64_t)writer == executor->home->block)))
                continue;
            uint64_t mask = gm_low_bits(8 * known->bytes) << 8 * at;
            word = (word & ~mask) | (value_of_block(known, blocks_on) << 8 * at & mask);
            executor->notes.met_predecessors = true;
        }
    }
    return word;
}

static bool is_counter(const gm_inst *inst) {
    return inst->op == GM_OP_ATOMIC && gm_is_integer(inst->type) &&
           (inst->mode == GM_ATOMIC_ADD || inst->mode == GM_ATOMIC_INC ||
            inst->mode == GM_ATOMIC_DEC);
}

static bool is_picked_by_block(const gm_plan *plan, const gm_inst *access) {
    return plan->values[access->sources[0]].taint & (GM_FROM_BLOCK_INDEX | GM_FROM_OTHER_BLOCKS);
}

/* The access with which a loop waits for a word of global memory to change, or NULL. */
static const gm_inst *watcher_of(const gm_loop_plan *loop) {
    const gm_step *step = loop->wait == GM_WAIT_FLAG ? loop->poll : loop->walker;
    bool only_reads = step && (loop->wait == GM_WAIT_FLAG || step->inst->op == GM_OP_LOAD);
    return only_reads && step->inst->space != GM_SPACE_SHARED ? step->inst : NULL;
}

static bool is_polled(const gm_plan *plan, const gm_inst *write) {
    for (size_t i = 0; i < plan->graph->loops.count; i++) {
        const gm_inst *watcher = watcher_of(&plan->loops[i]);
        if (watcher && write->variable && gm_is_same_memory(plan->graph, watcher, write))
            return true;
    }
    return false;
}

void gm_note_write(gm_executor *executor, const gm_inst *inst, uint64_t address, uint32_t bytes,
                   uint64_t value) {
    gm_others *others = executor->others;
    if (!others->is_learning || gm_space_of(address) != GM_SPACE_GLOBAL ||
        (is_counter(inst) && !is_picked_by_block(executor->plan, inst)) ||
        !(gm_is_coherent(inst) || is_polled(executor->plan, inst)))
        return;
    published_word word = {.address = address, .value = value, .bytes = bytes};
    GM_EACH (published_word, earlier, others->written)
        if (earlier->address == address) {
            *earlier = word;
            return;
        }
    if (others->written.count < MOST_PUBLISHED)
        GM_PUSH(executor->task, others->written, word);
}

static bool waits_for_blocks(const gm_plan *plan) {
    for (size_t i = 0; i < plan->graph->loops.count; i++) {
        const gm_inst *watcher = watcher_of(&plan->loops[i]);
        if (watcher && is_picked_by_block(plan, watcher))
            return true;
    }
    return false;
}

static int by_address(const void *first, const void *second) {
    const published_word *a = first, *b = second;
    return (a->address > b->address) - (a->address < b->address);
}

static void learn_published_words(gm_executor *executor) {
    gm_others *others = executor->others;
    word_list left[LEARNERS] = {0};
    others->is_learning = executor->has_published = true;
    for (uint64_t block = 0; block < GM_MIN(gm_grid_blocks(executor->graph->launch), LEARNERS);
         block++) {
        others->written = (word_list){0};
        gm_run_block(executor, &(gm_block_run){.block = block, .quota = LEARNING_QUOTA});
        left[block] = others->written;
        if (left[block].count)
            qsort(left[block].items, left[block].count, sizeof(published_word), by_address);
        GM_EACH (const published_word, word, left[block])
            GM_PUSH(executor->task, others->published, *word);
    }
    others->is_learning = false;
    executor->notes.abandoned_wait = NULL;
    if (!left[1].count || left[1].count != left[2].count)
        return;
    others->published.count = 0;
    for (size_t i = 0; i < left[1].count; i++) {
        published_word word = left[1].items[i];
        word.stride = left[2].items[i].address - word.address;
        word.next_value = left[2].items[i].value;
        if (word.stride)
            GM_PUSH(executor->task, others->published, word);
    }
}

/* As in `if (!atomicExch(claimed, 1))`. Where a loop waits, such a word may be given back. */
static bool is_claim(const gm_plan *plan, const gm_inst *inst) {
    for (size_t i = 0; i < plan->graph->loops.count; i++)
        if (plan->loops[i].wait)
            return false;
    return inst->op == GM_OP_ATOMIC &&
           (inst->mode == GM_ATOMIC_CAS || inst->mode == GM_ATOMIC_EXCHANGE ||
            inst->mode == GM_ATOMIC_OR);
}

gm_turns gm_turns_at_counter(gm_executor *executor, const gm_inst *inst, uint64_t address) {
    gm_others *others = executor->others;
    uint64_t block = executor->home->block;
    uint32_t taint = executor->plan->values[inst->sources[0]].taint;
    if (gm_space_of(address) != GM_SPACE_GLOBAL ||
        !(is_counter(inst) || (!(taint & GM_FROM_DATA) && is_claim(executor->plan, inst))))
        return (gm_turns){0};
    if (!(taint & GM_FROM_BLOCK_INDEX))
        return (gm_turns){.before = block,
                          .after = gm_grid_blocks(executor->graph->launch) - 1 - block};
    if (taint != GM_FROM_BLOCK_INDEX)
        return (gm_turns){0};
    if (others->is_ranking) {
        others->counter = others->counter ? others->counter : address;
        executor->is_broken_off = true;
    }
    if (others->is_ranking || !others->ranks || !others->counters[block])
        return (gm_turns){0};
    uint64_t sharers = *gm_map_find(&others->sharers, others->counters[block]);
    return (gm_turns){.before = others->ranks[block], .after = sharers - 1 - others->ranks[block]};
}

static bool reads_picked_counter(const gm_plan *plan) {
    GM_EACH_BLOCK (block, plan->graph)
        GM_EACH_INST (inst, block)
            if (inst->op == GM_OP_ATOMIC && (is_counter(inst) || is_claim(plan, inst)) &&
                inst->space != GM_SPACE_SHARED && inst->result_count &&
                plan->values[inst->results[0]].is_needed &&
                plan->values[inst->sources[0]].taint == GM_FROM_BLOCK_INDEX)
                return true;
    return false;
}

static void rank_blocks(gm_executor *executor) {
    gm_others *others = executor->others;
    uint64_t blocks = gm_grid_blocks(executor->graph->launch);
    gm_executor *scout =
        gm_new_scout(executor, NULL, GM_NEW(executor->task, bool, executor->graph->loops.count));
    if (!reads_picked_counter(scout->plan))
        return;
    uint32_t *ranks = GM_NEW(executor->task, uint32_t, blocks);
    others->counters = GM_NEW(executor->task, uint64_t, blocks);
    others->is_ranking = true;
    uint64_t block = 0;
    for (; block < blocks && scout->notes.work < gm_max_work; block++) {
        others->counter = 0;
        gm_run_block(scout, &(gm_block_run){.block = block, .quota = 1});
        others->counters[block] = others->counter;
        ranks[block] = (uint32_t)(*gm_map_at(executor->task, &others->sharers, others->counter))++;
    }
    others->is_ranking = false;
    others->ranks = block == blocks ? ranks : NULL;
}

void gm_study_others(gm_executor *executor) {
    executor->others = GM_NEW(executor->task, gm_others, 1);
    if (gm_grid_blocks(executor->graph->launch) <= MOST_RANKED_BLOCKS &&
        reads_picked_counter(executor->plan))
        rank_blocks(executor);
    if (waits_for_blocks(executor->plan))
        learn_published_words(executor);
}
