/* The sequence so far is a stack of parts. After each push its end is tried two ways: as one more
 * turn of a repeat that lies just before it, and as a copy of what lies just before it, which makes
 * a new repeat. Either changes the top, so both are tried again. A copy can only start after an
 * earlier part like the top one, and the nearest of those are tried. Stretches are compared in
 * constant time, by polynomial hashes of the stack's prefixes. */
#include "src/commands/capture/fold.h"

enum { MOST_TRIES = 64, DEEPEST = 10 };

static const uint64_t RADIX = 0x9e3779b97f4a7c15U;

typedef struct gm_fold_entry {
    gm_folded part;
    uint64_t hash;
    uint64_t prefix, power; /* the hash of the stack up to here, and RADIX to the position */
    size_t like, also_due;  /* what `latest` and `due` held before */
} entry;

static uint64_t hash_of(gm_folded part) {
    return gm_hash(gm_hash(part.item ? (uintptr_t)part.item : part.body->hash) + part.count);
}

static void push(gm_task *task, gm_fold *fold, gm_folded part) {
    size_t position = fold->entries.count;
    const entry *below = position ? &fold->entries.items[position - 1] : NULL;
    entry added = {.part = part, .hash = hash_of(part), .power = below ? below->power * RADIX : 1};
    added.prefix = (below ? below->prefix * RADIX : 0) + added.hash;
    uint64_t *latest = gm_map_at(task, &fold->latest, added.hash);
    added.like = *latest;
    *latest = position + 1;
    if (part.body && !part.body->is_graph) {
        uint64_t *due = gm_map_at(task, &fold->due, position + 1 + part.body->count);
        added.also_due = *due;
        *due = position + 1;
    }
    GM_PUSH(task, fold->entries, added);
    fold->weight += part.weight;
}

static void pop_to(gm_fold *fold, size_t length) {
    while (fold->entries.count > length) {
        size_t position = --fold->entries.count;
        const entry *top = &fold->entries.items[position];
        *gm_map_find(&fold->latest, top->hash) = top->like;
        if (top->part.body && !top->part.body->is_graph)
            *gm_map_find(&fold->due, position + 1 + top->part.body->count) = top->also_due;
        fold->weight -= top->part.weight;
    }
}

/* Each count of turns leaves a hash behind, so the table is now and then made anew. */
static void drop_stale_hashes(gm_task *task, gm_fold *fold) {
    const size_t slack = 4096;
    if (fold->latest.count < 4 * fold->entries.count + slack)
        return;
    gm_map_clear(&fold->latest);
    for (size_t i = 0; i < fold->entries.count; i++)
        *gm_map_at(task, &fold->latest, fold->entries.items[i].hash) = i + 1;
}

/* Of the parts from `start` up to `end`. */
static uint64_t hash_between(const gm_fold *fold, size_t start, size_t end) {
    const entry *entries = fold->entries.items;
    if (!start)
        return end ? entries[end - 1].prefix : 0;
    return entries[end - 1].prefix - entries[start - 1].prefix * entries[end - start].power;
}

static const gm_body *body_from(gm_task *task, gm_fold *fold, size_t start, bool is_graph) {
    size_t end = fold->entries.count;
    uint64_t hash = hash_between(fold, start, end) + is_graph;
    uint64_t *known = gm_map_at(task, &fold->bodies, hash);
    if (*known)
        return (const gm_body *)(uintptr_t)*known; /* NOLINT(performance-no-int-to-ptr) */
    gm_body *body = GM_NEW(task, gm_body, 1);
    *body = (gm_body){.parts = GM_NEW(task, gm_folded, end - start),
                      .count = end - start,
                      .hash = hash,
                      .weight = 1,
                      .is_graph = is_graph};
    for (size_t i = 0; i < body->count; i++) {
        gm_folded part = body->parts[i] = fold->entries.items[start + i].part;
        body->weight += part.weight;
        body->depth = GM_MAX(body->depth, part.body ? part.body->depth + 1 : 0);
    }
    *known = (uintptr_t)body;
    return body;
}

static bool add_turn(gm_task *task, gm_fold *fold) {
    size_t length = fold->entries.count;
    const uint64_t *due = gm_map_find(&fold->due, length);
    for (size_t after = due ? *due : 0; after; after = fold->entries.items[after - 1].also_due) {
        gm_folded repeat = fold->entries.items[after - 1].part;
        if (hash_between(fold, after, length) != repeat.body->hash)
            continue;
        repeat.count++;
        pop_to(fold, after - 1);
        push(task, fold, repeat);
        return true;
    }
    return false;
}

static bool start_repeat(gm_task *task, gm_fold *fold) {
    size_t length = fold->entries.count, middle = fold->entries.items[length - 1].like;
    for (int tries = 0; tries < MOST_TRIES && middle && 2 * middle >= length;
         tries++, middle = fold->entries.items[middle - 1].like) {
        size_t start = 2 * middle - length;
        if (hash_between(fold, start, middle) != hash_between(fold, middle, length))
            continue;
        const gm_body *body = body_from(task, fold, middle, false);
        if (body->depth >= DEEPEST)
            return false;
        pop_to(fold, start);
        push(task, fold, (gm_folded){.body = body, .count = 2, .weight = body->weight});
        return true;
    }
    return false;
}

/* A repeat that arrives whole takes in the turns that lie just before it. */
static gm_folded with_earlier_turns(gm_fold *fold, gm_folded repeat) {
    for (size_t length; (length = fold->entries.count);) {
        gm_folded top = fold->entries.items[length - 1].part;
        size_t turn = repeat.body->count;
        if (top.body && top.body->hash == repeat.body->hash) {
            repeat.count += top.count;
            pop_to(fold, length - 1);
        } else if (turn <= length &&
                   hash_between(fold, length - turn, length) == repeat.body->hash) {
            repeat.count++;
            pop_to(fold, length - turn);
        } else {
            break;
        }
    }
    return repeat;
}

void gm_fold_in(gm_task *task, gm_fold *fold, gm_folded part) {
    drop_stale_hashes(task, fold);
    push(task, fold, part.body ? with_earlier_turns(fold, part) : part);
    while (add_turn(task, fold) || start_repeat(task, fold))
        continue;
}

const gm_body *gm_take_folded(gm_task *task, gm_fold *fold, bool is_graph) {
    const gm_body *body = body_from(task, fold, 0, is_graph);
    pop_to(fold, 0);
    return body;
}
