/* What an expression stands for, and the IR that reads, converts and stores it. */
#ifndef GM_SRC_FRONT_CUDAC_VALUE_H
#define GM_SRC_FRONT_CUDAC_VALUE_H

#include "model/ir/program.h"
#include "src/front/cudac/parser.h"

typedef struct gm_c_reader gm_c_reader;

typedef enum gm_c_storage {
    GM_C_TEMPORARY, /* constants, or registers that keep their values from here on */
    GM_C_REGISTERS, /* a variable whose address is never taken */
    GM_C_MEMORY
} gm_c_storage;

/* Where an address points. It is relative to `space`, and has 32 bits in shared memory. */
typedef struct gm_c_origin {
    gm_space space;
    bool is_read_only;
} gm_c_origin;

/* A variable in registers. A pointer keeps the origin of the first address that it is given. */
typedef struct gm_c_local {
    uint64_t serial;
    gm_c_origin origin;
    bool has_origin;
} gm_c_local;

/* A subscript, which is checked only if its element is accessed: `&a[n]` is no error. */
typedef struct gm_c_subscript {
    gm_value index;
    uint32_t variable, dimension;
    uint64_t length;
    const struct gm_c_subscript *outer;
} gm_c_subscript;

typedef struct gm_c_value {
    const gm_c_type *type;
    gm_c_storage storage;
    gm_value bits;         /* a temporary scalar, or the address of memory */
    const gm_value *parts; /* the scalars of any other temporary, or a variable's registers */
    gm_c_local *local;
    uint32_t half; /* 1 for .x and 2 for .y of a half2 in a register */
    /* The rest is about memory, or about what a pointer points to. */
    gm_c_origin origin;
    uint32_t variable; /* while this is a whole variable, or some of its dimensions */
    int64_t offset;
    uint32_t align; /* of the address, where that is of a struct around this; else 0 */
    const gm_c_subscript *subscripts;
    const gm_value *constants; /* the scalars of a constant array, or of a known part of one */
    const gm_c_node *node;     /* as written */
    bool is_expiring;          /* an object that was just constructed, and that nothing names */
} gm_c_value;

/* A constant with a name is kept as a temporary, but keeps its const. */
static inline bool gm_c_is_lvalue(gm_c_value value) {
    return value.storage == GM_C_TEMPORARY ? value.type->qualifiers & GM_C_CONST
                                           : !value.is_expiring;
}

static inline gm_c_value gm_c_temporary(gm_type type, gm_value bits) {
    return (gm_c_value){gm_c_scalar(type), .bits = bits};
}

static inline gm_type gm_c_address_type(gm_space space) {
    return space == GM_SPACE_SHARED ? GM_S32 : GM_U64;
}

/* emit.c */

void gm_c_emit(gm_c_reader *reader, gm_inst inst);
/* The result of an instruction, which is a constant where it is arithmetic on constants. */
gm_value gm_c_compute(gm_c_reader *reader, gm_inst inst);
#define GM_C_OP(reader, op, type, ...)                                                             \
    gm_c_compute(reader, (gm_inst){GM_OP_##op, type, GM_SOURCES(__VA_ARGS__)})
void gm_c_move(gm_c_reader *reader, gm_type type, gm_value to, gm_value from);
gm_value gm_c_compare(gm_c_reader *reader, uint32_t relations, gm_type type, gm_value a,
                      gm_value b);
gm_value gm_c_bits(gm_c_reader *reader, uint64_t bits);
gm_c_value gm_c_integer(gm_c_reader *reader, gm_type type, int64_t value);
gm_c_value gm_c_real(gm_c_reader *reader, gm_type type, double value);
/* NULL where it is not a constant. Valid until the next value is made. */
const uint64_t *gm_c_known(const gm_c_reader *reader, gm_value value);

void gm_c_label(gm_c_reader *reader, uint32_t label);
void gm_c_jump(gm_c_reader *reader, uint32_t label);

/* A predicate, and the part of a condition that it stands for. */
typedef struct gm_c_test {
    gm_value predicate;
    const gm_c_token *first, *last;
} gm_c_test;

/* Jumps where the predicate equals `when`. */
void gm_c_branch(gm_c_reader *reader, gm_c_test test, bool when, uint32_t label);
const char *gm_c_node_text(gm_c_reader *reader, const gm_c_node *node);

/* Instructions taken off the end of the program, to be put back later or dropped. */
typedef struct gm_c_code {
    const gm_inst *insts;
    size_t count;
} gm_c_code;

size_t gm_c_mark(const gm_c_reader *reader);
gm_c_code gm_c_cut(gm_c_reader *reader, size_t mark);
void gm_c_paste(gm_c_reader *reader, gm_c_code code);

/* convert.c */

/* Between arithmetic types. */
gm_value gm_c_convert_bits(gm_c_reader *reader, gm_value bits, gm_type from, gm_type to);
/* Reads a value and converts it, as an assignment or as a cast does. */
gm_c_value gm_c_convert(gm_c_reader *reader, gm_c_value value, const gm_c_type *type);
gm_c_value gm_c_cast(gm_c_reader *reader, gm_c_value value, const gm_c_type *type);
gm_value gm_c_as(gm_c_reader *reader, gm_c_value value, gm_type type);
/* The same pointer with a generic address. Any other temporary stays as it is. */
gm_c_value gm_c_generic(gm_c_reader *reader, gm_c_value pointer);
gm_type gm_c_promoted(gm_type type);
/* C's usual arithmetic conversions. */
gm_type gm_c_common_type(gm_type a, gm_type b);
/* The same, where that may be long. */
const gm_c_type *gm_c_arithmetic_type(const gm_c_type *a, const gm_c_type *b);
gm_value gm_c_pack_halves(gm_c_reader *reader, gm_value low, gm_value high);
gm_value gm_c_unpack_half(gm_c_reader *reader, gm_value pair, bool is_high);

/* memory.c */

typedef struct gm_c_leaf {
    gm_type type;
    uint64_t offset;
} gm_c_leaf;

/* Room for the scalars of a type; fails where they are too many. */
gm_value *gm_c_new_parts(gm_c_reader *reader, const gm_c_type *type);
/* Where each of those lies. */
const gm_c_leaf *gm_c_leaves(gm_c_reader *reader, const gm_c_type *type);
/* An access to `memory`, without its operands. Emits the checks of its subscripts. */
gm_inst gm_c_access(gm_c_reader *reader, gm_op op, gm_c_value memory);
void gm_c_load(gm_c_reader *reader, gm_c_value memory, uint32_t flags, gm_value *parts);
void gm_c_store(gm_c_reader *reader, gm_c_value memory, const gm_value *parts);
/* Copies a struct with members of several sizes from memory to memory, as words. Returns false, and
 * does nothing, for any other assignment. */
bool gm_c_copy_whole(gm_c_reader *reader, gm_c_value target, gm_c_value source);

/* object.c */

static inline const gm_value *gm_c_parts(const gm_c_value *temporary) {
    return temporary->parts ? temporary->parts : &temporary->bits;
}

gm_c_value gm_c_from_parts(const gm_c_type *type, const gm_value *parts);
/* A variable of the program, still without its address. */
gm_c_value gm_c_new_variable(gm_c_reader *reader, const gm_c_type *type, gm_variable variable);
/* Gives such a variable its address here. */
gm_c_value gm_c_locate(gm_c_reader *reader, gm_c_value value);
/* A thread's own variable, in registers if it can be. */
gm_c_value gm_c_new_local(gm_c_reader *reader, const gm_c_type *type, const char *name,
                          uint32_t align);
/* A variable that holds a temporary's value; any other value itself. */
gm_c_value gm_c_materialised(gm_c_reader *reader, gm_c_value value);
/* The temporary that it holds now; of an array, the pointer to its first element. */
gm_c_value gm_c_read(gm_c_reader *reader, gm_c_value value);
/* `temporary` has the target's type. */
void gm_c_write(gm_c_reader *reader, gm_c_value target, gm_c_value temporary);
gm_c_value gm_c_in_memory(gm_c_reader *reader, gm_c_value value);
gm_c_value gm_c_address(gm_c_reader *reader, gm_c_value value);
gm_c_value gm_c_dereference(gm_c_reader *reader, gm_c_value pointer);

#endif
