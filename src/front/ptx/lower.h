/* Turns a kernel's statements into the IR. What an instruction computes on the way is unguarded and
 * goes to fresh registers; only what it assigns or does takes its guard. */
#ifndef GM_SRC_FRONT_PTX_LOWER_H
#define GM_SRC_FRONT_PTX_LOWER_H

#include "src/front/ptx/syntax.h"

/* The kernel, or one inlined call. */
typedef struct gm_ptx_frame {
    gm_ptx_function *function;
    const struct gm_ptx_frame *caller;
    gm_place call_site;
    uint32_t end_label;
    gm_map instances; /* from its symbols to the IR's registers, labels and variables */
} gm_ptx_frame;

typedef struct gm_ptx_lowering {
    gm_builder builder;
    gm_task *scratch;
    gm_ptx_parser parser;
    const gm_ptx_function *kernel;
    gm_names bodies;
    gm_map instances;  /* those that every frame shares */
    gm_map parameters; /* from a register to the kernel parameter that was loaded into it */
    gm_value carry; /* as the hardware has it: after a subtraction, 1 where nothing was borrowed */
    size_t steps;
    gm_ptx_frame *frame;
    bool has_constant_buffers; /* a parameter is .ptr .const */

    /* The instruction that is being lowered. */
    const gm_ptx_statement *statement;
    const gm_ptx_mnemonic *mnemonic;
    gm_type type; /* its first */
    gm_value guard;
    jmp_buf *no_rule; /* where its rule gives up; NULL once that has happened */
} gm_ptx_lowering;

typedef GM_LIST(gm_value) gm_ptx_values;

typedef struct gm_ptx_register {
    gm_value value;
    gm_type type; /* as declared; GM_VOID for the sink, _ */
} gm_ptx_register;

typedef GM_LIST(gm_ptx_register) gm_ptx_registers;

typedef struct gm_ptx_address {
    gm_value base;
    int64_t offset;
    gm_space space;
    uint32_t variable; /* where it names one */
    const gm_ptx_symbol *symbol;
} gm_ptx_address;

/* symbol.c */
/* Of a name without its dotted ending. */
size_t gm_ptx_stem_length(const gm_ptx_token *name);
/* 1 for V.y or V.g, and so on; -1 for any other ending. */
int gm_ptx_element_named(const gm_ptx_token *name);
/* What a name stands for, or NULL. A dotted ending is not part of the name. */
const gm_ptx_symbol *gm_ptx_find(const gm_ptx_lowering *l, const gm_ptx_atom *atom,
                                 uint32_t *index);
const gm_ptx_symbol *gm_ptx_find_kind(const gm_ptx_lowering *l, const gm_ptx_atom *atom,
                                      gm_ptx_symbol_kind kind, const char *what);
/* A frame's slot for what a symbol has become; 0 until it is set. */
uint64_t *gm_ptx_instance(gm_ptx_lowering *l, gm_ptx_frame *frame, const gm_ptx_symbol *symbol,
                          uint32_t index, uint32_t part);
gm_value gm_ptx_register_of(gm_ptx_lowering *l, gm_ptx_frame *frame, const gm_ptx_symbol *symbol,
                            uint32_t index, uint32_t part);
uint32_t gm_ptx_label_of(gm_ptx_lowering *l, const gm_ptx_symbol *symbol);
uint32_t gm_ptx_variable_of(gm_ptx_lowering *l, const gm_ptx_symbol *symbol);
/* The dynamic shared memory that a kernel's .ptr .shared parameter holds an offset into. */
uint32_t gm_ptx_shared_array_of(gm_ptx_lowering *l, const gm_ptx_symbol *parameter);
/* Variables are added as they are first used, but ptxas lays shared memory out as it is declared.
 */
void gm_ptx_order_shared(gm_ptx_lowering *l);

/* special.c */
/* Whether it names all four elements of one, as %tid does. */
bool gm_ptx_is_special_vector(const gm_ptx_token *name);
gm_value gm_ptx_special_element(gm_ptx_lowering *l, const gm_ptx_token *name, uint32_t axis,
                                gm_type type);
gm_value gm_ptx_cluster_blocks(gm_ptx_lowering *l);
/* A special register's value; fails where the name is not one. */
gm_value gm_ptx_special(gm_ptx_lowering *l, const gm_ptx_atom *atom, gm_type type);

/* operand.c. Operands count from 0. */
_Noreturn void gm_ptx_refuse(const gm_ptx_lowering *l, const gm_ptx_atom *atom, const char *what);
const gm_ptx_operand *gm_ptx_operand_at(const gm_ptx_lowering *l, uint32_t operand);
const gm_ptx_atom *gm_ptx_atom_at(const gm_ptx_lowering *l, uint32_t operand);
/* With GM_VOID, a register of any type will do. */
gm_value gm_ptx_read(gm_ptx_lowering *l, const gm_ptx_atom *atom, gm_type type);
gm_value gm_ptx_source(gm_ptx_lowering *l, uint32_t operand, gm_type type);
/* The elements of a vector or 128-bit register that is named as a whole, else none. */
gm_ptx_registers gm_ptx_whole_vector(gm_ptx_lowering *l, const gm_ptx_atom *atom);
/* Appends what an atom holds: one value, or a whole vector's elements. */
void gm_ptx_read_all(gm_ptx_lowering *l, const gm_ptx_atom *atom, gm_type type,
                     gm_ptx_values *values);
/* Appends the elements of a vector, or a scalar, and returns how many there are. */
uint32_t gm_ptx_sources(gm_ptx_lowering *l, uint32_t operand, gm_type type, gm_ptx_values *values);
/* Whatever the operands from `first` on hold. */
gm_ptx_values gm_ptx_sources_from(gm_ptx_lowering *l, uint32_t first);
uint64_t gm_ptx_immediate(const gm_ptx_lowering *l, uint32_t operand);
gm_ptx_register gm_ptx_written(gm_ptx_lowering *l, const gm_ptx_atom *atom, gm_type type);
/* The elements of the first operand, or both parts of d|p. */
gm_ptx_registers gm_ptx_destinations(gm_ptx_lowering *l, gm_type type);
gm_ptx_values gm_ptx_results(gm_ptx_lowering *l, gm_type type);
gm_ptx_address gm_ptx_address_at(gm_ptx_lowering *l, uint32_t operand, gm_space space);
/* The same as one value, with its offset added. */
gm_value gm_ptx_whole_address(gm_ptx_lowering *l, uint32_t operand, gm_space space);
/* [object, {coordinates}] of a tensor map, a texture or a surface: all its values, at least one. */
gm_ptx_values gm_ptx_object_at(gm_ptx_lowering *l, uint32_t operand);
/* Fails unless the instruction has as many of `what` as its modifiers call for. */
void gm_ptx_expect_count(const gm_ptx_lowering *l, size_t found, uint32_t wanted, const char *what);
/* Notes that a value is used as a global address. */
void gm_ptx_note_pointer(gm_ptx_lowering *l, gm_value value);

/* emit.c */
/* The opcode's operation, with all that the modifiers say. */
gm_inst gm_ptx_inst(const gm_ptx_lowering *l);
/* Emits under the guard. */
void gm_ptx_do(gm_ptx_lowering *l, gm_inst inst);
void gm_ptx_do_with(gm_ptx_lowering *l, gm_inst inst, gm_ptx_values results, gm_ptx_values sources);
/* The same with `result`, which takes the sign where it is wider than the instruction's type. */
void gm_ptx_assign(gm_ptx_lowering *l, gm_ptx_register result, gm_inst inst);
/* The same with the first operand as the result. */
void gm_ptx_finish(gm_ptx_lowering *l, gm_inst inst);
void gm_ptx_copy(gm_ptx_lowering *l, gm_ptx_register result, gm_type type, gm_value value);
/* Steps on the way, with one source where b is GM_NO_VALUE. A part is GM_FREE. */
gm_value gm_ptx_step(gm_ptx_lowering *l, gm_op op, gm_type type, gm_value a, gm_value b);
gm_value gm_ptx_part(gm_ptx_lowering *l, gm_op op, gm_type type, gm_value a, gm_value b);
gm_value gm_ptx_part_of(gm_ptx_lowering *l, gm_inst inst);
gm_value gm_ptx_resize(gm_ptx_lowering *l, gm_value value, gm_type from, gm_type to,
                       uint32_t flags);
/* Equal pieces of a value of type `whole`, the lowest first. Both are free. */
gm_value gm_ptx_piece(gm_ptx_lowering *l, gm_value value, gm_type whole, uint32_t bits,
                      uint32_t index);
gm_value gm_ptx_pack(gm_ptx_lowering *l, const gm_value *pieces, uint32_t count, uint32_t bits);
gm_type gm_ptx_unsigned(uint32_t bits);
gm_value gm_ptx_lane(gm_ptx_lowering *l);
/* A value that the model cannot know, named by `text`. */
gm_value gm_ptx_unknown(gm_ptx_lowering *l, const char *text, uint32_t effects);

static inline gm_value gm_ptx_number(gm_ptx_lowering *l, uint64_t bits) {
    return gm_constant(&l->builder, bits);
}

static inline uint32_t gm_ptx_pair_flag(const gm_ptx_lowering *l) {
    return gm_ptx_has(l->mnemonic, "cta_group::2") ? GM_BLOCK_PAIR : 0;
}

/* lower.c */
void gm_ptx_lower_body(gm_ptx_lowering *l, gm_ptx_frame *frame, const gm_ptx_body *body);
void gm_ptx_lower_frame(gm_ptx_lowering *l, gm_ptx_frame *frame);
/* Gives the rule up, and leaves the instruction as not modelled. */
_Noreturn void gm_ptx_give_up(const gm_ptx_lowering *l);
/* Fails, as no PTX that the tables cover has such an instruction; in a newer one, gives up. */
_Noreturn void gm_ptx_misfit(const gm_ptx_lowering *l, gm_place place, const char *why);

/* These fail where the module's target is too old for the instruction, or of another family. */
_Noreturn void gm_ptx_fail_target(const gm_ptx_lowering *l, const char *needed);
void gm_ptx_require_architecture(const gm_ptx_lowering *l, uint32_t since);

/* Gives up unless the rule knows these modifiers, types and operands together. */
static inline void gm_ptx_require(const gm_ptx_lowering *l, bool is_known) {
    if (!is_known)
        gm_ptx_give_up(l);
}

/* matrix.c: an 8 x 8 matrix of 16-bit elements, transposed across the warp. */
gm_value gm_ptx_transpose(gm_ptx_lowering *l, gm_value fragment);

/* mbarrier.c: an MBARRIER with no result. GM_NO_VALUE stands for a source that it does not have. */
void gm_ptx_signal(gm_ptx_lowering *l, gm_mbarrier action, gm_value barrier, gm_value b,
                   gm_value c);

/* How each opcode is lowered. */
typedef void gm_ptx_rule(gm_ptx_lowering *l);
gm_ptx_rule gm_ptx_plain, gm_ptx_count_bits, gm_ptx_add, gm_ptx_multiply, gm_ptx_multiply_add,
    gm_ptx_fused, gm_ptx_extreme, gm_ptx_dot_product, gm_ptx_lop3;
gm_ptx_rule gm_ptx_setp, gm_ptx_set, gm_ptx_slct, gm_ptx_cnot, gm_ptx_testp;
gm_ptx_rule gm_ptx_video, gm_ptx_mov, gm_ptx_cvt, gm_ptx_cvt_pack;
gm_ptx_rule gm_ptx_load, gm_ptx_store, gm_ptx_atomic, gm_ptx_reduction, gm_ptx_prefetch,
    gm_ptx_cvta, gm_ptx_isspacep, gm_ptx_copy_async, gm_ptx_async_group, gm_ptx_wait_all;
gm_ptx_rule gm_ptx_shuffle, gm_ptx_collective, gm_ptx_elect, gm_ptx_barrier, gm_ptx_fence,
    gm_ptx_sleep, gm_ptx_action;
gm_ptx_rule gm_ptx_ldmatrix, gm_ptx_stmatrix, gm_ptx_movmatrix, gm_ptx_mma, gm_ptx_wgmma,
    gm_ptx_wmma_load, gm_ptx_wmma_store, gm_ptx_wmma_mma;
gm_ptx_rule gm_ptx_branch, gm_ptx_branch_indexed, gm_ptx_call, gm_ptx_return;
gm_ptx_rule gm_ptx_hint, gm_ptx_policy, gm_ptx_set_registers;
gm_ptx_rule gm_ptx_bulk_copy, gm_ptx_replace_in_map, gm_ptx_copy_map;
gm_ptx_rule gm_ptx_change_barrier, gm_ptx_arrive, gm_ptx_test_barrier, gm_ptx_pending_count,
    gm_ptx_arrive_after_copies, gm_ptx_async_write, gm_ptx_try_cancel, gm_ptx_query_cancel;
gm_ptx_rule gm_ptx_cluster_barrier, gm_ptx_map_to_rank, gm_ptx_rank_of;
gm_ptx_rule gm_ptx_texture, gm_ptx_surface, gm_ptx_query_texture;
gm_ptx_rule gm_ptx_allocate_columns, gm_ptx_load_columns, gm_ptx_store_columns, gm_ptx_copy_columns,
    gm_ptx_tensor_product, gm_ptx_commit_products;
gm_ptx_rule gm_ptx_unmodelled;

#endif
