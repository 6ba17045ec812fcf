/* The IR's operations. Those named as in PTX mean what they mean there. `a`, `b`, `c` and `d` are
 * the sources in order, and are read as `type` unless `from` is mentioned. */
#ifndef GM_MODEL_IR_OPCODES_H
#define GM_MODEL_IR_OPCODES_H

/* Pure operations of one lane, with one result: see gm_evaluate(). */
#define GM_ARITHMETIC_OPS(X)                                                                       \
    X(MOV)                                                                                         \
    X(ADD)                                                                                         \
    X(SUB)                                                                                         \
    X(MUL) /* for integers, the low half; a wide product is two CVTs and a MUL */                  \
    X(MUL_HI)                                                                                      \
    X(FMA) /* floating point only */                                                               \
    X(DIV)                                                                                         \
    X(REM) /* integers only */                                                                     \
    X(NEG)                                                                                         \
    X(ABS)                                                                                         \
    X(MIN)                                                                                         \
    X(MAX)                                                                                         \
    X(AND) /* the four logic operations also take predicates */                                    \
    X(OR)                                                                                          \
    X(XOR)                                                                                         \
    X(NOT)                                                                                         \
    X(SHL) /* b is a u32, and clamped to the width */                                              \
    X(SHR)                                                                                         \
    X(COMPARE) /* a and b of type `from`, by the gm_comparison in `mode`; `type` is GM_PRED */     \
    X(SELECT)  /* c ? a : b, where c is a predicate */                                             \
    X(CVT)     /* a of type `from` to `type`, both scalar */                                       \
    X(POPC)    /* a of type `from`; so too CLZ and BFIND */                                        \
    X(CLZ)                                                                                         \
    X(BFIND)                                                                                       \
    X(BREV)                                                                                        \
    X(BFE)                                                                                         \
    X(BFI)                                                                                         \
    X(BMSK)                                                                                        \
    X(SZEXT)                                                                                       \
    X(FNS)                                                                                         \
    X(PRMT) /* `mode` is a gm_permute */                                                           \
    X(LOP3) /* d is the truth table */                                                             \
    X(SHF_L)                                                                                       \
    X(SHF_R)                                                                                       \
    X(SAD)                                                                                         \
    X(MUL24)    /* GM_HIGH for .hi */                                                              \
    X(DP4A)     /* `type` gives the sign of a, and `from` that of b; so too DP2A */                \
    X(DP2A)     /* GM_HIGH for .hi */                                                              \
    X(CARRY)    /* 0 or 1: the carry out of a + b + c, where c is 0 or 1 */                        \
    X(BORROW)   /* 0 or 1: the borrow out of a - b - c */                                          \
    X(COPYSIGN) /* b with the sign of a */                                                         \
    X(TESTP)    /* a of type `from`, by the gm_float_test in `mode` */                             \
    X(RCP)                                                                                         \
    X(SQRT)                                                                                        \
    X(RSQRT)                                                                                       \
    X(SIN)                                                                                         \
    X(COS)                                                                                         \
    X(LG2)                                                                                         \
    X(EX2)                                                                                         \
    X(TANH)

/* An address is source a plus the instruction's `offset`, in its `space`. */
#define GM_OTHER_OPS(X)                                                                            \
    X(SPECIAL)      /* the gm_special in `mode` */                                                 \
    X(ADDRESS)      /* of `variable`, in the variable's own space */                               \
    X(TO_GENERIC)   /* a, from `space` */                                                          \
    X(FROM_GENERIC) /* a, to `space` */                                                            \
    X(IN_SPACE)     /* whether the generic address a lies in `space` */                            \
    X(LOAD)         /* one result of `type` per element of the vector */                           \
    X(STORE)        /* the sources after a are the elements */                                     \
    X(ATOMIC) /* a gm_atomic in `mode`, with b (CAS: compare b, store c); a result is optional. */ \
              /* A vector has its elements after a, and as many results or none */                 \
    X(COPY_ASYNC)   /* `bytes` to shared address a + `offset` from global address b; c are read */ \
    X(LOAD_MATRIX)  /* ldmatrix: one u32 result per matrix */                                      \
    X(STORE_MATRIX) /* stmatrix: the sources after a are the matrices */                           \
    X(PREFETCH)                                                                                    \
    X(MMA)     /* see `shape`; operands are `from`, the accumulator `type`; values are unknown */  \
    X(COMMIT)  /* closes a group of the gm_async kind in `mode` */                                 \
    X(WAIT)    /* until at most a (a constant) groups of that kind are pending */                  \
    X(SHUFFLE) /* a gm_shuffle of a, by lane b, clamp c; optional second result: in range */       \
    X(VOTE)    /* a gm_vote of predicate a among the lanes in mask b */                            \
    X(MATCH)   /* a of type `from` among mask b; GM_VOTE_ANY or _ALL; optional predicate result */ \
    X(REDUX)   /* a gm_atomic of a among the lanes in mask b */                                    \
    X(ACTIVE_MASK)                                                                                 \
    X(WARP_SYNC)                                                                                   \
    X(BARRIER) /* a gm_barrier: number a, b threads (0 for all), and predicate c to reduce */      \
    X(FENCE)   /* a gm_scope in `mode` */                                                          \
    X(SLEEP)   /* a nanoseconds */                                                                 \
    X(HINT)    /* only takes a slot to issue; for setmaxnreg, `mode` is the count of registers */  \
    X(LABEL)                                                                                       \
    X(BRANCH) /* to `label`; `mode` is a gm_branch */                                              \
    X(EXIT)                                                                                        \
    X(TRAP) /* `text` says why, or is NULL */                                                      \
    /* Refuses an s64 index a outside [0, b) of dimension `mode` of `variable`. With a `space`, it \
     * refuses what an access of `bytes` at a + `offset` would, which writes if `mode` is 1. */    \
    X(CHECK_INDEX)                                                                                 \
    X(RESULT)     /* the s64 value a of an index expression */                                     \
    X(UNMODELLED) /* `text` names it, and `mode` holds gm_effects; its results are unknown */      \
    X(PHI)        /* made by the passes only */

#define GM_OP_ENUMERATOR(name) GM_OP_##name,
typedef enum gm_op {
    GM_ARITHMETIC_OPS(GM_OP_ENUMERATOR) GM_OTHER_OPS(GM_OP_ENUMERATOR) GM_OP_COUNT
} gm_op;
#undef GM_OP_ENUMERATOR

static inline int gm_is_arithmetic(gm_op op) {
    return op < GM_OP_SPECIAL;
}

/* The relations for which a comparison is true. Integers take their sign from the type. */
typedef enum gm_comparison {
    GM_LESS = 1,
    GM_EQUAL = 2,
    GM_GREATER = 4,
    GM_UNORDERED = 8 /* so C's != on floats is GM_LESS | GM_GREATER | GM_UNORDERED */
} gm_comparison;

typedef enum gm_rounding {
    GM_ROUND_NEAREST,
    GM_ROUND_ZERO,
    GM_ROUND_DOWN,
    GM_ROUND_UP,
    GM_ROUND_AWAY /* to nearest, ties away from zero */
} gm_rounding;

typedef enum gm_flag {
    GM_FTZ = 1 << 0,
    GM_SATURATE = 1 << 1,
    GM_APPROXIMATE = 1 << 2,  /* .approx */
    GM_FULL_RANGE = 1 << 3,   /* div.full */
    GM_CONTRACTIBLE = 1 << 4, /* a floating ADD, SUB or MUL that may become part of an FMA */
    GM_NO_WRAP = 1 << 5,      /* signed overflow is undefined here, as in C */
    GM_INTEGRAL = 1 << 6,     /* CVT between floats: round to a whole number */
    GM_RELU = 1 << 7,
    GM_FINITE = 1 << 8,   /* .satfinite */
    GM_KEEP_NAN = 1 << 9, /* .NaN */
    GM_XORSIGN_ABS = 1 << 10,
    GM_HIGH = 1 << 11,     /* also BFIND's .shiftamt */
    GM_CLAMP = 1 << 12,    /* SHF, BMSK and SZEXT: .clamp, not .wrap */
    GM_VOLATILE = 1 << 13, /* also relaxed, acquire and release: never merged, moved or reused */
    /* ld.global.nc, or through a const __restrict__ pointer. Also what is UNMODELLED, but neither
     * writes memory nor waits for another thread. */
    GM_READ_ONLY = 1 << 14,
    GM_BYPASS_L1 = 1 << 15, /* .cg, .cv and L1::no_allocate */
    GM_TRANSPOSE = 1 << 16, /* ldmatrix and stmatrix */
    GM_WARPGROUP = 1 << 17, /* wgmma: asynchronous, and B is read from shared memory */
    GM_SHARED_A = 1 << 18,  /* wgmma: so is A */
    GM_SPARSE = 1 << 19,    /* MMA: `shape` has the logical k */
    GM_FREE = 1 << 20,      /* only spells out part of another instruction, and costs nothing */
    GM_SPILL = 1 << 21,     /* an access that stands for a spill */
    GM_OPAQUE = 1 << 22     /* an access that nvcc sees as inline PTX, which __restrict__ misses */
} gm_flag;

typedef enum gm_permute {
    GM_PRMT_DEFAULT,
    GM_PRMT_F4E,
    GM_PRMT_B4E,
    GM_PRMT_RC8,
    GM_PRMT_ECL,
    GM_PRMT_ECR,
    GM_PRMT_RC16
} gm_permute;

typedef enum gm_float_test {
    GM_TEST_FINITE,
    GM_TEST_INFINITE,
    GM_TEST_NUMBER,
    GM_TEST_NOT_A_NUMBER,
    GM_TEST_NORMAL,
    GM_TEST_SUBNORMAL
} gm_float_test;

/* The first four take + 1 for y and + 2 for z. */
typedef enum gm_special {
    GM_THREAD_INDEX = 0,
    GM_BLOCK_DIM = 3,
    GM_BLOCK_INDEX = 6,
    GM_GRID_DIM = 9,
    GM_LANE = 12,
    GM_WARP,
    GM_LANE_MASK_EQ,
    GM_LANE_MASK_LT,
    GM_LANE_MASK_LE,
    GM_LANE_MASK_GT,
    GM_LANE_MASK_GE,
    GM_SM_INDEX,
    GM_SM_COUNT,
    GM_DYNAMIC_SMEM,
    GM_TOTAL_SMEM,
    GM_CLOCK /* any clock or timer: its value is unknown */
} gm_special;

typedef enum gm_atomic {
    GM_ATOMIC_ADD,
    GM_ATOMIC_MIN,
    GM_ATOMIC_MAX,
    GM_ATOMIC_AND,
    GM_ATOMIC_OR,
    GM_ATOMIC_XOR,
    GM_ATOMIC_INC,
    GM_ATOMIC_DEC,
    GM_ATOMIC_EXCHANGE,
    GM_ATOMIC_CAS
} gm_atomic;

typedef enum gm_branch { GM_BRANCH_PLAIN, GM_BRANCH_CASE /* of a switch */ } gm_branch;
typedef enum gm_async { GM_ASYNC_COPY, GM_ASYNC_MMA } gm_async;
typedef enum gm_shuffle {
    GM_SHUFFLE_INDEX,
    GM_SHUFFLE_UP,
    GM_SHUFFLE_DOWN,
    GM_SHUFFLE_XOR
} gm_shuffle;
typedef enum gm_vote { GM_VOTE_ALL, GM_VOTE_ANY, GM_VOTE_UNIFORM, GM_VOTE_BALLOT } gm_vote;
typedef enum gm_scope { GM_SCOPE_BLOCK, GM_SCOPE_GPU } gm_scope;

typedef enum gm_barrier {
    GM_BARRIER_SYNC,
    GM_BARRIER_ARRIVE,
    GM_BARRIER_POPC,
    GM_BARRIER_AND,
    GM_BARRIER_OR
} gm_barrier;

/* The figures that an unmodelled instruction could change. Time and the instruction count always.
 */
typedef enum gm_effects {
    GM_AFFECTS_GLOBAL = 1,
    GM_AFFECTS_SHARED = 2,
    GM_AFFECTS_FLOPS = 4,
    GM_AFFECTS_TIME = 8,
    GM_AFFECTS_ALL = 15
} gm_effects;

#endif
