/* A kernel as a reader hands it over: one list of instructions with labels and branches, over
 * registers that may be assigned many times. Calls are already inlined. Running off the end exits.
 *
 * A reader need not optimise. Keeping a struct, an array or a call's parameters in a local variable
 * is free where every access has a constant offset, and generic addresses are resolved to their
 * space where it can be told. */
#ifndef GM_MODEL_IR_PROGRAM_H
#define GM_MODEL_IR_PROGRAM_H

#include "model/base/map.h"
#include "model/ir/buffer.h"
#include "model/ir/opcodes.h"

/* A register or a constant: an index into the program's values. Both are plain bits, which the
 * instruction's types give a meaning. An instruction reads only the bits that its types cover, and
 * a register that was never assigned holds 0. */
typedef uint32_t gm_value;
#define GM_NO_VALUE 0U

typedef struct gm_value_info {
    bool is_constant;
    uint64_t bits;
} gm_value_info;

enum { GM_UNROLL_FULLY = UINT16_MAX, GM_MAX_RANK = 8 };

typedef struct gm_inst {
    gm_op op;
    gm_type type, from;
    gm_space space;
    gm_rounding rounding;
    uint32_t mode, flags;
    uint32_t result_count, source_count;
    gm_value *results, *sources;
    gm_value guard; /* a predicate, or GM_NO_VALUE; lanes where it is false do nothing */
    /* ADDRESS and CHECK_INDEX: the variable, from 1. The passes set an access's region here. */
    uint32_t variable;
    int64_t offset;
    /* COPY_ASYNC: its size. LOAD and STORE of a struct's member: the struct's alignment, with the
     * address modulo that in `mode`. */
    uint32_t bytes;
    uint32_t label;    /* LABEL and BRANCH, from gm_new_label() */
    uint16_t unroll;   /* the LABEL that heads a loop: the pragma's count, or 0 for none */
    uint16_t shape[3]; /* MMA: m, n and k of the whole instruction */
    uint8_t rank;      /* BULK_COPY, SET_TENSOR_MAP and TEXTURE */
    uint8_t box;       /* BULK_COPY: a gm_box */
    uint8_t reduction; /* BULK_COPY and TEXTURE: a gm_atomic */
    /* Instructions with one place and kind are reported as one site. For inlined code, the place
     * is the innermost one in the user's own files. */
    gm_place place;
    const char *text; /* an access or a condition as the user wrote it, or NULL */
    uint32_t number;  /* its position in a finished graph */
} gm_inst;

/* What a parameter is seen to be, where that is an object of the driver's. */
typedef enum gm_handle { GM_HANDLE_NONE, GM_HANDLE_TENSOR_MAP, GM_HANDLE_TEXTURE } gm_handle;

typedef struct gm_variable {
    const char *name;   /* as the user wrote it */
    const char *symbol; /* in PTX, or NULL */
    gm_space space;
    uint64_t bytes;
    uint32_t align;
    bool is_dynamic;  /* the launch's dynamic shared memory */
    bool is_pointer;  /* a parameter that is known to be one */
    bool is_restrict; /* a pointer parameter or a global array that nothing else aliases */
    gm_handle handle;
    gm_type type;                 /* of its scalars, or GM_VOID where they differ or are unknown */
    uint32_t element_bytes, rank; /* 0 where unknown */
    uint64_t shape[GM_MAX_RANK];
    gm_fill fill; /* what a global or constant variable holds */
    gm_place place;
} gm_variable;

/* What a kernel's declaration asks of its launches. */
typedef struct gm_launch_bounds {
    uint32_t required_block[3];                      /* .reqntid, or zeros */
    uint32_t max_threads, min_blocks, max_registers; /* or 0 */
    uint32_t required_cluster[3];                    /* .reqnctapercluster, or zeros */
    uint32_t max_cluster_blocks;                     /* .maxclusterrank, or 0 */
    bool needs_cluster; /* .explicitcluster: a launch must give its size, if this does not */
} gm_launch_bounds;

typedef struct gm_program {
    const char *name;
    GM_LIST(gm_inst) insts;
    GM_LIST(gm_value_info) values;
    GM_LIST(gm_variable) variables; /* those in GM_SPACE_PARAM are the parameters, in order */
    uint32_t label_count;
    gm_map constants;
    /* PTX: a compiler has optimised it, and every operation is defined. Otherwise it is C, where a
     * zero divisor is an error. */
    bool is_compiled;
    gm_launch_bounds bounds;
    bool elects;              /* it uses elect.sync, by which ptxas knows that one lane is active */
    bool is_cooperative;      /* it has a grid's barrier, so all its blocks must be resident */
    bool takes_over_clusters; /* it asks to do the work of clusters that have not started */
} gm_program;

/* Appends to a program. Instructions take the builder's place and guard unless they have their own.
 */
typedef struct gm_builder {
    gm_task *task;
    gm_program *program;
    gm_place place;
    gm_value guard;
} gm_builder;

gm_builder gm_new_program(gm_task *task, const char *name);
gm_value gm_new_register(gm_builder *builder);
gm_value gm_constant(gm_builder *builder, uint64_t bits);
uint32_t gm_new_label(gm_builder *builder);
/* Returns its number, from 1. */
uint32_t gm_add_variable(gm_builder *builder, gm_variable variable);

/* Copies the instruction with its operand lists. Fails where the program grows past its limit. */
void gm_emit(gm_builder *builder, gm_inst inst);
/* Emits `inst` with a fresh register as its one result, and returns that. */
gm_value gm_emit_value(gm_builder *builder, gm_inst inst);

/* In a gm_inst's initialiser: {GM_OP_ADD, GM_S32, GM_SOURCES(a, b)}. */
#define GM_SOURCES(...)                                                                            \
    .sources = (gm_value[]){__VA_ARGS__},                                                          \
    .source_count = sizeof((gm_value[]){__VA_ARGS__}) / sizeof(gm_value)
#define GM_RESULTS(...)                                                                            \
    .results = (gm_value[]){__VA_ARGS__},                                                          \
    .result_count = sizeof((gm_value[]){__VA_ARGS__}) / sizeof(gm_value)

#endif
