/* The types of CUDA C, laid out as on 64-bit Linux. */
#ifndef GM_SRC_FRONT_CUDAC_TYPE_H
#define GM_SRC_FRONT_CUDAC_TYPE_H

#include "model/base/map.h"
#include "model/base/text.h"
#include "model/ir/types.h"

typedef enum gm_c_type_kind {
    GM_C_VOID,
    GM_C_ARITHMETIC, /* bool, enums and the packed half2 too */
    GM_C_POINTER,
    GM_C_REFERENCE,
    GM_C_ARRAY,
    GM_C_RECORD, /* a struct, a union or a vector */
    GM_C_AUTO
} gm_c_type_kind;

enum { GM_C_CONST = 1, GM_C_VOLATILE = 2, GM_C_RESTRICT = 4 };

/* What tells integer types of one size and sign apart. A type without one is char, long long, or
 * the only one of its size. */
typedef struct gm_c_variety {
    const char *name;
    struct gm_c_scope *home; /* where an enum is declared; NULL for any other */
    bool is_scoped;
    const struct gm_c_type *underlying; /* of an enum, where it is written */
} gm_c_variety;

typedef struct gm_c_type {
    gm_c_type_kind kind;
    gm_type scalar;                 /* what a register holds; GM_VOID for arrays and records */
    unsigned qualifiers;            /* an array's are on its elements */
    uint32_t depth;                 /* of the types that it is made of */
    const struct gm_c_type *target; /* of a pointer or a reference; an array's element */
    uint64_t length;                /* of an array; 0 where it is not given */
    struct gm_c_record *record;
    bool is_rvalue; /* of a reference */
    const gm_c_variety *variety;
} gm_c_type;

typedef struct gm_c_field {
    const char *name;
    const gm_c_type *type;
    uint64_t offset, first_scalar;
    const struct gm_c_token *initial; /* its default value, or NULL */
    bool is_base;                     /* a base class, whose name is "" as an unnamed union's is */
} gm_c_field;

typedef struct gm_c_record {
    const char *name;
    bool is_defined, is_complete, is_union, is_builtin;
    bool needs_memory; /* it is a union, or holds one or an array */
    gm_type scalar;    /* see gm_c_sole_scalar() */
    uint64_t bytes, scalar_count;
    uint32_t align, depth;
    GM_LIST(gm_c_field) fields;
    gm_names field_numbers;   /* from 1 */
    struct gm_c_class *class; /* NULL in one of CUDA's */
} gm_c_record;

/* GM_VOID gives void, and GM_PRED bool. */
const gm_c_type *gm_c_scalar(gm_type scalar);
/* signed char, long or unsigned long where the scalar has that size and sign; else gm_c_scalar().
 */
const gm_c_type *gm_c_twin(gm_type scalar);
/* A type that CUDA's or C's headers name with one word (size_t, half, float4), or NULL. */
const gm_c_type *gm_c_builtin_type(gm_task *task, const char *name);
void gm_c_suggest_type(gm_task *task, gm_suggestion *suggestion);

/* A pointer, a reference or an array of `length`. */
const gm_c_type *gm_c_derive(gm_task *task, gm_c_type_kind kind, const gm_c_type *target,
                             uint64_t length);
const gm_c_type *gm_c_qualify(gm_task *task, const gm_c_type *type, unsigned qualifiers);
const gm_c_type *gm_c_unqualified(gm_task *task, const gm_c_type *type);
/* What is left of an array without its dimensions. */
const gm_c_type *gm_c_innermost(const gm_c_type *type);

const gm_c_type *gm_c_new_record(gm_task *task, const char *name);
void gm_c_add_field(gm_task *task, gm_c_record *record, gm_c_field field, uint32_t align);
void gm_c_complete_record(gm_c_record *record, uint32_t align);
const gm_c_field *gm_c_find_field(const gm_c_record *record, const char *name);

/* 0 where the type is incomplete. */
uint64_t gm_c_bytes(const gm_c_type *type);
uint32_t gm_c_align(const gm_c_type *type);
/* How many registers hold a value of it. */
uint64_t gm_c_scalar_count(const gm_c_type *type);
/* The type of every number in it as memory holds them, or GM_VOID where they differ. */
gm_type gm_c_sole_scalar(const gm_c_type *type);
bool gm_c_fits_registers(const gm_c_type *type);
/* Qualifiers and varieties do not count. */
bool gm_c_same_type(const gm_c_type *a, const gm_c_type *b);
/* Of two types that gm_c_same_type() holds for. */
bool gm_c_same_variety(const gm_c_type *a, const gm_c_type *b);
/* Only the outermost qualifiers do not count. */
bool gm_c_identical_types(const gm_c_type *a, const gm_c_type *b);
/* Whether each is dim3 or uint3, which convert to each other. */
bool gm_c_are_index_vectors(const gm_c_type *a, const gm_c_type *b);
const char *gm_c_type_text(gm_task *task, const gm_c_type *type);

static inline bool gm_c_is_enum(const gm_c_type *type) {
    return type->variety && type->variety->home;
}

static inline bool gm_c_is_integer(const gm_c_type *type) {
    return type->kind == GM_C_ARITHMETIC && !gm_types[type->scalar].is_float;
}

#endif
