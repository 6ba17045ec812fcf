/* The contents of all objects on one path, as a persistent trie over their ids. A snapshot starts a
 * new epoch, and a write copies what an earlier epoch made. So a snapshot costs nothing, and a join
 * looks only at what differs. */
#include "src/front/launches/reader.h"

enum { BITS = 3, WIDTH = 1 << BITS, LEVELS = 7 };

typedef struct h_trie {
    uint32_t epoch;
    void *children[WIDTH]; /* contents, at the last level */
} h_trie;

static size_t digit(uint32_t id, int level) {
    return id >> (BITS * level) & (WIDTH - 1);
}

h_object *gm_h_new_object(h_reader *in, const h_type *type) {
    gm_h_spend(in, in->objects.count >> (BITS * LEVELS - 1) ? SIZE_MAX : 2);
    h_object *object = GM_NEW(in->task, h_object, 1);
    *object = (h_object){.id = (uint32_t)in->objects.count,
                         .token = in->site,
                         .type = type,
                         .bytes = type ? gm_h_size(type) : 0,
                         .memory = GM_HOST_PAGEABLE};
    GM_PUSH(in->task, in->objects, object);
    gm_h_change_contents(in, object)->written = NULL;
    return object;
}

h_object *gm_h_allocate(h_reader *in, const h_type *type, h_value bytes) {
    h_object *object = gm_h_new_object(in, type);
    object->bytes = bytes.bits;
    object->bytes_doubt = bytes.doubt;
    object->bytes_settings = bytes.settings;
    return object;
}

const h_contents *gm_h_contents(const h_reader *in, const h_object *object) {
    static const h_contents nothing;
    const void *at = in->state.root;
    for (int level = LEVELS - 1; at && level >= 0; level--)
        at = ((const h_trie *)at)->children[digit(object->id, level)];
    return at ? at : object->initial ? object->initial : &nothing;
}

static h_trie *own(h_reader *in, h_trie *node) {
    if (node && node->epoch == in->epoch)
        return node;
    node = node ? gm_copy(in->task, node, 1, sizeof *node) : GM_NEW(in->task, h_trie, 1);
    node->epoch = in->epoch;
    return node;
}

h_contents *gm_h_change_contents(h_reader *in, h_object *object) {
    const h_contents *old = gm_h_contents(in, object);
    h_trie *node = in->state.root = own(in, in->state.root);
    for (int level = LEVELS - 1; level > 0; level--) {
        void **child = &node->children[digit(object->id, level)];
        node = *child = own(in, *child);
    }
    h_contents *contents = node->children[digit(object->id, 0)];
    if (!contents || contents->epoch != in->epoch) {
        gm_h_spend(in, 1 + old->runs.count / 4);
        contents = node->children[digit(object->id, 0)] = gm_copy(in->task, old, 1, sizeof *old);
        contents->epoch = in->epoch;
        contents->runs.items = gm_copy(in->task, old->runs.items, old->runs.count, sizeof(h_run));
        contents->runs.capacity = old->runs.count;
    }
    contents->written = in->site;
    return contents;
}

h_state gm_h_snapshot(h_reader *in) {
    in->epoch++;
    return in->state;
}

typedef struct joining {
    h_reader *in;
    const h_doubt *why;
    bool has_lost;
} joining;

/* An object that only one path has met keeps what it has there, unless it has initial contents. */
static void *join_nodes(joining *join, void *a, void *b, int level, uint32_t id) {
    h_reader *in = join->in;
    if (a == b)
        return a;
    if (level < 0) {
        h_contents *initial = in->objects.items[id]->initial;
        return gm_h_join_contents(in, a ? a : initial, b ? b : initial, join->why, &join->has_lost);
    }
    gm_h_spend(in, 1);
    const h_trie *x = a, *y = b;
    h_trie joined = {0};
    for (uint32_t i = 0; i < WIDTH; i++)
        joined.children[i] = join_nodes(join, x ? x->children[i] : NULL, y ? y->children[i] : NULL,
                                        level - 1, id << BITS | i);
    if (y && memcmp(joined.children, y->children, sizeof joined.children) == 0)
        return b;
    return gm_copy(in->task, &joined, 1, sizeof joined);
}

h_state gm_h_join(h_reader *in, h_state a, h_state b, const h_doubt *why, bool *has_lost) {
    if (!a.is_live || !b.is_live)
        return a.is_live ? a : b;
    joining join = {in, why};
    h_state joined = {join_nodes(&join, a.root, b.root, LEVELS - 1, 0), true,
                      a.released | b.released};
    if (has_lost)
        *has_lost = join.has_lost || joined.released != a.released;
    return joined;
}

void gm_h_make_initial(h_reader *in, size_t first_id) {
    in->epoch++;
    gm_h_spend(in, in->objects.count - first_id);
    for (size_t id = first_id; id < in->objects.count; id++) {
        h_object *object = in->objects.items[id];
        object->initial = gm_copy(in->task, gm_h_contents(in, object), 1, sizeof(h_contents));
    }
}
