/* Random kernels, each as a sketch and as a tree that plain C evaluates. No result of theirs is
 * undefined, and threads meet only across barriers. */
#ifndef GM_TESTS_ROBUSTNESS_GENERATED_H
#define GM_TESTS_ROBUSTNESS_GENERATED_H

#include "model/base/text.h"
#include "tests/robustness/chance.h"

enum {
    THREADS = 48,
    VARIABLES = 4,
    DEEPEST_LOOP = 3,
    OWN_WORDS = 4,     /* that a thread has in each of local, shared and global memory */
    TABLE_WORDS = 256, /* which count up from 0 */
    STORE_WORDS = 64,  /* of `out`, for each store of each thread */
    MOST_STORES = 16,
    OUT_WORDS = MOST_STORES * THREADS * STORE_WORDS
};

/* Each is unsigned, as are a and b: its name, how a sketch writes it, and what it means. */
#define OPERATORS(X)                                                                               \
    X(ADD, "(%s + %s)", a + b)                                                                     \
    X(ADD_AGAIN, "(%s + 4 * %s)", a + 4 * b)                                                       \
    X(SUBTRACT, "(%s - %s)", a - b)                                                                \
    X(MULTIPLY, "(%s * %s)", a *b)                                                                 \
    X(AND, "(%s & %s)", a &b)                                                                      \
    X(OR, "(%s | %s)", a | b)                                                                      \
    X(XOR, "(%s ^ ~%s)", a ^ ~b)                                                                   \
    X(LEFT, "(%s << (%s & 31))", a << (b & 31))                                                    \
    X(RIGHT, "(%s >> (%s & 31))", a >> (b & 31))                                                   \
    X(SIGNED_RIGHT, "(unsigned)((int)%s >> (%s & 31))", (uint32_t)((int32_t)a >> (b & 31)))        \
    X(DIVIDE, "(%s / (%s %% 64 + 1))", a / (b % 64 + 1))                                           \
    X(REMAINDER, "(%s %% (%s %% 64 + 1))", a % (b % 64 + 1))                                       \
    X(SIGNED_DIVIDE, "(unsigned)((int)%s / (int)(%s %% 16 + 1))",                                  \
      (uint32_t)((int32_t)a / (int32_t)(b % 16 + 1)))                                              \
    X(SIGNED_REMAINDER, "(unsigned)((int)%s %% (int)(%s %% 16 + 1))",                              \
      (uint32_t)((int32_t)a % (int32_t)(b % 16 + 1)))                                              \
    X(HIGH, "(unsigned)((long long)(int)%s * %s >> 32)",                                           \
      (uint32_t)((int64_t)(int32_t)a * b >> 32))                                                   \
    X(WIDE_SUM, "(unsigned)(((size_t)%s + %s) >> 1)", (uint32_t)(((uint64_t)a + b) >> 1))          \
    X(NARROW, "(unsigned)((signed char)%s + (unsigned short)%s)",                                  \
      (uint32_t)((int8_t)a + (uint16_t)b))                                                         \
    X(LEAST, "min(%s, %s)", GM_MIN(a, b))                                                          \
    X(SIGNED_MOST, "(unsigned)max((int)%s, (int)%s)", (uint32_t)GM_MAX((int32_t)a, (int32_t)b))    \
    X(LESS, "(unsigned)(%s < %s)", a < b)                                                          \
    X(SIGNED_AT_LEAST, "(unsigned)((int)%s >= (int)%s)", (int32_t)a >= (int32_t)b)                 \
    X(EQUAL, "(unsigned)(%s %% 4 == %s %% 4)", a % 4 == b % 4)                                     \
    X(BOTH, "(unsigned)((%s & 1) && %s)", (a & 1) && b)                                            \
    X(EITHER, "(unsigned)(!%s || (%s & 2))", !a || (b & 2))

typedef enum node_kind {
#define OPERATOR_NAME(name, text, meaning) name,
    OPERATORS(OPERATOR_NAME)
    /* Other values */
    CHOICE,
    CONSTANT,
    THREAD,
    BLOCK,
    VARIABLE,
    COUNTER,
    TABLE,
    OWN_WORD,
    /* Statements */
    ASSIGN,
    ASSIGN_OWN_WORD,
    STORE,
    STORE_RUN,
    IF,
    LOOP,
    BREAK,
    CONTINUE,
    RETURN,
    EXCHANGE
} node_kind;

typedef struct loop_form {
    const char *text; /* of its head, where '#' is its counter and '$' its bound */
    int first, step;  /* a negative step starts at the bound, and ends at `first` */
    bool includes_end;
} loop_form;

typedef struct node {
    node_kind kind;
    uint32_t number; /* a constant, or which variable, counter, memory or store */
    struct node *a, *b, *c;
    const loop_form *form;
    const char *pragma; /* what follows "#pragma unroll", or NULL for none */
    struct node *next;  /* statement */
} node;

node *generate_kernel(gm_task *task, chance *dice);
const char *sketch_of(gm_task *task, const node *body, uint32_t blocks);
/* Sets the words of `out` that a block stores to. */
void evaluate_block(const node *body, uint32_t block, bool stored[OUT_WORDS]);

#endif
