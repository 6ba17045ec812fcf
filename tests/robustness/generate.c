#include "tests/robustness/generated.h"

#include <string.h>

enum { DEEPEST_STATEMENT = 4, MEMORIES = 3 };

typedef struct generator {
    gm_task *task;
    chance *dice;
    uint32_t stores;
    bool may_return; /* no barrier follows */
} generator;

static const loop_form forms[] = {
    {"for (int # = 0; # < $; #++)", 0, 1},
    {"for (unsigned # = 0; # != $; ++#)", 0, 1},
    {"for (int # = 1; # <= $; # += 2)", 1, 2, true},
    {"for (size_t # = 2; # < $; # += 3)", 2, 3},
    {"for (int # = $; # > 0; #--)", 0, -1},
    {"for (int # = $; # >= 0; # -= 2)", 0, -2, true},
};

static node *make(generator *g, node value) {
    return gm_copy(g->task, &value, 1, sizeof value);
}

static node *constant(generator *g, uint32_t value) {
    return make(g, (node){CONSTANT, value});
}

static node *leaf(generator *g, uint32_t loops) {
    static const uint32_t edges[] = {0,  1,  2,   3,         4,        7,         8,
                                     31, 32, 255, INT32_MAX, 1U << 31, UINT32_MAX};
    switch (below(g->dice, loops ? 12 : 9)) {
    case 0:
    case 1: return make(g, (node){THREAD});
    case 2: return below(g->dice, 2) ? make(g, (node){BLOCK}) : constant(g, below(g->dice, 100));
    case 3:
    case 4: return constant(g, ONE_OF(g->dice, edges));
    case 9:
    case 10:
    case 11: return make(g, (node){COUNTER, below(g->dice, loops)});
    default: return make(g, (node){VARIABLE, below(g->dice, VARIABLES)});
    }
}

/* Mostly constant, since only then does a local array go to registers. */
static node *own_index(generator *g, uint32_t loops) {
    return below(g->dice, 4) ? constant(g, below(g->dice, OWN_WORDS)) : leaf(g, loops);
}

static node *value(generator *g, uint32_t depth, uint32_t loops) {
    if (!depth || !below(g->dice, 5))
        return leaf(g, loops);
    uint32_t choice = below(g->dice, 12);
    if (choice < 2) {
        node *word = make(g, (node){OWN_WORD, below(g->dice, MEMORIES)});
        word->a = own_index(g, loops);
        return word;
    }
    node *result = make(g, (node){choice == 2   ? TABLE
                                  : choice == 3 ? CHOICE
                                                : below(g->dice, CHOICE)});
    result->a = value(g, depth - 1, loops);
    result->b = value(g, depth - 1, loops);
    result->c = leaf(g, loops);
    return result;
}

static node *statements(generator *g, uint32_t count, uint32_t depth, uint32_t loops);

static void make_loop(generator *g, node *loop, uint32_t depth, uint32_t loops) {
    static const char *const pragmas[] = {"", " 1", " 2", " 3", " 4"};
    loop->number = loops;
    loop->pragma = below(g->dice, 3) ? NULL : ONE_OF(g->dice, pragmas);
    loop->form = &ONE_OF(g->dice, forms);
    if (below(g->dice, 2))
        loop->a = constant(g, below(g->dice, loops ? 6 : 40));
    else
        loop->a = make(g, (node){REMAINDER, 0, value(g, 1, loops), constant(g, loops ? 4 : 18)});
    loop->b = statements(g, 1 + below(g->dice, 3), depth + 1, loops + 1);
}

static bool is_possible(const generator *g, node_kind kind, uint32_t depth, uint32_t loops) {
    switch (kind) {
    case STORE:
    case STORE_RUN: return g->stores < MOST_STORES - VARIABLES;
    case IF: return depth < DEEPEST_STATEMENT;
    case LOOP: return depth < DEEPEST_STATEMENT && loops < DEEPEST_LOOP;
    case BREAK:
    case CONTINUE: return loops > 0;
    case RETURN: return g->may_return;
    case EXCHANGE: return !depth && !g->may_return;
    default: return true;
    }
}

static node *statement(generator *g, uint32_t depth, uint32_t loops) {
    static const node_kind kinds[] = {ASSIGN,
                                      ASSIGN,
                                      ASSIGN,
                                      ASSIGN_OWN_WORD,
                                      ASSIGN_OWN_WORD,
                                      ASSIGN_OWN_WORD,
                                      STORE,
                                      STORE,
                                      STORE_RUN,
                                      IF,
                                      IF,
                                      LOOP,
                                      LOOP,
                                      LOOP,
                                      BREAK,
                                      CONTINUE,
                                      RETURN,
                                      EXCHANGE};
    node *result = make(g, (node){ONE_OF(g->dice, kinds)});
    if (!is_possible(g, result->kind, depth, loops))
        result->kind = ASSIGN;
    result->number = below(g->dice, VARIABLES);
    result->a = value(g, 1 + below(g->dice, 3), loops);
    switch (result->kind) {
    case ASSIGN_OWN_WORD:
        result->number %= MEMORIES;
        result->b = own_index(g, loops);
        break;
    case STORE_RUN:
        result->a = loops ? make(g, (node){COUNTER, loops - 1}) : constant(g, result->number);
        /* fall through */
    case STORE: result->number = g->stores++; break;
    case IF:
        result->b = statements(g, 1 + below(g->dice, 2), depth + 1, loops);
        result->c = statements(g, below(g->dice, 3), depth + 1, loops);
        break;
    case LOOP: make_loop(g, result, depth, loops); break;
    default: break;
    }
    return result;
}

static node *statements(generator *g, uint32_t count, uint32_t depth, uint32_t loops) {
    if (!count)
        return NULL;
    g->may_return |= !depth && count <= 2;
    node *first = statement(g, depth, loops);
    first->next = statements(g, count - 1, depth, loops);
    return first;
}

node *generate_kernel(gm_task *task, chance *dice) {
    generator g = {task, dice};
    node *body = statements(&g, 4 + below(dice, 8), 0, 0);
    node *last = body;
    while (last->next)
        last = last->next;
    for (uint32_t i = 0; i < VARIABLES; i++) {
        node *store = make(&g, (node){STORE, g.stores++, make(&g, (node){VARIABLE, i})});
        last->next = store;
        last = store;
    }
    return body;
}

static const char *text_of(gm_task *task, const node *n);

static const char *own_word(gm_task *task, uint32_t memory, const node *index) {
    static const char *const words[] = {"local[%s %% 4]", "shared[t][%s %% 4]", "own[%s %% 4]"};
    return gm_format(task, words[memory], text_of(task, index));
}

static const char *text_of(gm_task *task, const node *n) {
#define OPERATOR_TEXT(name, text, meaning) text,
    static const char *const operators[] = {OPERATORS(OPERATOR_TEXT)};
    switch (n->kind) {
    case CONSTANT: return gm_format(task, "%uu", n->number);
    case THREAD: return "t";
    case BLOCK: return "blockIdx.x";
    case VARIABLE: return gm_format(task, "v%u", n->number);
    case COUNTER: return gm_format(task, "(unsigned)i%u", n->number);
    case TABLE: return gm_format(task, "table[%s %% %d]", text_of(task, n->a), TABLE_WORDS);
    case OWN_WORD: return own_word(task, n->number, n->a);
    case CHOICE:
        return gm_format(task, "(%s & 1 ? %s : %s)", text_of(task, n->a), text_of(task, n->b),
                         text_of(task, n->c));
    default: return gm_format(task, operators[n->kind], text_of(task, n->a), text_of(task, n->b));
    }
}

static void write_statements(gm_text *out, const node *n, int indent);

static void write_block(gm_text *out, const node *body, int indent) {
    gm_print(out, " {\n");
    write_statements(out, body, indent + 2);
    gm_print(out, "%*s}", indent, "");
}

static void write_loop(gm_text *out, const node *loop, int indent) {
    gm_print(out, "{ const int n%u = %s;\n%*s", loop->number, text_of(out->task, loop->a), indent,
             "");
    if (loop->pragma)
        gm_print(out, "#pragma unroll%s\n%*s", loop->pragma, indent, "");
    for (const char *at = loop->form->text; *at; at++)
        if (strchr("#$", *at))
            gm_print(out, "%c%u", *at == '#' ? 'i' : 'n', loop->number);
        else
            gm_write(out, at, 1);
    write_block(out, loop->b, indent);
    gm_print(out, "}");
}

static void write_statement(gm_text *out, const node *n, int indent) {
    const char *a = text_of(out->task, n->a);
    switch (n->kind) {
    case ASSIGN: gm_print(out, "v%u = %s;", n->number, a); break;
    case ASSIGN_OWN_WORD: gm_print(out, "%s = %s;", own_word(out->task, n->number, n->b), a); break;
    case STORE: gm_print(out, "out[%u][t][%s %% %d] = 1;", n->number, a, STORE_WORDS - 3); break;
    case STORE_RUN:
        gm_print(out, "{ unsigned *p = &out[%u][t][0] + %s; p[0] = 1; p[1] = 2; p[3] = 3; }",
                 n->number, a);
        break;
    case IF:
        gm_print(out, "if (%s & 1)", a);
        write_block(out, n->b, indent);
        gm_print(out, " else");
        write_block(out, n->c, indent);
        break;
    case LOOP: write_loop(out, n, indent); break;
    case EXCHANGE:
        gm_print(out, "passed[t] = %s; __syncthreads(); v%u = passed[v%u %% %d]; __syncthreads();",
                 a, n->number, n->number, THREADS);
        break;
    default:
        gm_print(out, "if (%s %% 8 == 1) %s;", a,
                 n->kind == BREAK    ? "break"
                 : n->kind == RETURN ? "return"
                                     : "continue");
    }
}

static void write_statements(gm_text *out, const node *n, int indent) {
    for (; n; n = n->next) {
        gm_print(out, "%*s", indent, "");
        write_statement(out, n, indent);
        gm_print(out, "\n");
    }
}

const char *sketch_of(gm_task *task, const node *body, uint32_t blocks) {
    gm_text out = {task};
    gm_print(&out,
             "format: 1\nkernel: generated\ngrid: %u\nblock: %d\narrays:\n"
             "  out: {type: unsigned, shape: [%d, %d, %d]}\n"
             "  table: {type: unsigned, shape: %d, fill: iota}\n"
             "  scratch: {type: unsigned, shape: %u, fill: zero}\n"
             "  shared: {type: unsigned, shape: [%d, 4], space: shared}\n"
             "  passed: {type: unsigned, shape: %d, space: shared}\n"
             "body: |\n"
             "  const unsigned t = threadIdx.x;\n"
             "  unsigned v0 = t, v1 = 1, v2 = t / 8, v3 = blockIdx.x, local[4] = {0};\n"
             "  unsigned *own = scratch + (blockIdx.x * blockDim.x + t) * 4;\n"
             "  for (int i = 0; i < 4; i++) shared[t][i] = 0;\n",
             blocks, THREADS, MOST_STORES, THREADS, STORE_WORDS, TABLE_WORDS,
             blocks * THREADS * OWN_WORDS, THREADS, THREADS);
    write_statements(&out, body, 2);
    return gm_text_string(&out);
}
