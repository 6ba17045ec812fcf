/* What a generated kernel means, with nothing of the model in it. */
#include "tests/robustness/generated.h"

typedef struct thread {
    uint32_t index, block;
    uint32_t variables[VARIABLES], own[3][OWN_WORDS];
    int counters[DEEPEST_LOOP];
    bool has_returned, *stored;
} thread;

static uint32_t value_of(const thread *t, const node *n) {
    uint32_t a = n->a ? value_of(t, n->a) : 0, b = n->b ? value_of(t, n->b) : 0;
    switch (n->kind) {
#define OPERATOR_CASE(name, text, meaning)                                                         \
    case name: return meaning;
        OPERATORS(OPERATOR_CASE)
    case CHOICE: return a & 1 ? b : value_of(t, n->c);
    case THREAD: return t->index;
    case BLOCK: return t->block;
    case VARIABLE: return t->variables[n->number];
    case COUNTER: return (uint32_t)t->counters[n->number];
    case TABLE: return a % TABLE_WORDS;
    case OWN_WORD: return t->own[n->number][a % OWN_WORDS];
    default: return n->number;
    }
}

/* These return the jump that leaves them, or ASSIGN for none. */
static node_kind run_statements(thread *t, const node *n);

static node_kind run_loop(thread *t, const node *loop, int bound) {
    const loop_form *form = loop->form;
    int *i = &t->counters[loop->number], end = form->step > 0 ? bound : form->first;
    for (*i = form->step > 0 ? form->first : bound;
         (end - *i) * form->step > 0 || (*i == end && form->includes_end); *i += form->step) {
        node_kind jump = run_statements(t, loop->b);
        if (jump == BREAK || jump == RETURN)
            return jump == RETURN ? RETURN : ASSIGN;
    }
    return ASSIGN;
}

static void store(const thread *t, const node *n, uint32_t word) {
    t->stored[(n->number * THREADS + t->index) * STORE_WORDS + word] = true;
}

static node_kind run_statement(thread *t, const node *n) {
    uint32_t a = value_of(t, n->a);
    switch (n->kind) {
    case ASSIGN: t->variables[n->number] = a; break;
    case ASSIGN_OWN_WORD: t->own[n->number][value_of(t, n->b) % OWN_WORDS] = a; break;
    case STORE: store(t, n, a % (STORE_WORDS - 3)); break;
    case STORE_RUN:
        store(t, n, a);
        store(t, n, a + 1);
        store(t, n, a + 3);
        break;
    case IF: return run_statements(t, a & 1 ? n->b : n->c);
    case LOOP: return run_loop(t, n, (int)a);
    default: return a % 8 == 1 ? n->kind : ASSIGN;
    }
    return ASSIGN;
}

static node_kind run_statements(thread *t, const node *n) {
    node_kind jump = ASSIGN;
    for (; n && jump == ASSIGN; n = n->next)
        jump = run_statement(t, n);
    return jump;
}

static void exchange(thread threads[THREADS], const node *n) {
    uint32_t passed[THREADS];
    for (uint32_t i = 0; i < THREADS; i++)
        passed[i] = value_of(&threads[i], n->a);
    for (thread *t = threads; t < threads + THREADS; t++)
        t->variables[n->number] = passed[t->variables[n->number] % THREADS];
}

void evaluate_block(const node *body, uint32_t block, bool stored[OUT_WORDS]) {
    thread threads[THREADS];
    for (uint32_t i = 0; i < THREADS; i++)
        threads[i] = (thread){i, block, {i, 1, i / 8, block}, .stored = stored};
    for (const node *n = body; n; n = n->next)
        if (n->kind == EXCHANGE)
            exchange(threads, n);
        else
            for (thread *t = threads; t < threads + THREADS; t++)
                t->has_returned = t->has_returned || run_statement(t, n) == RETURN;
}
