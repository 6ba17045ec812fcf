/* Scalar types and address spaces. */
#ifndef GM_MODEL_IR_TYPES_H
#define GM_MODEL_IR_TYPES_H

#include <stdbool.h>
#include <stdint.h>

/* A value is held in 64 bits, zero-extended from its type's width whatever its sign. A predicate is
 * 0 or 1. PTX's bit types are the unsigned ones. */
typedef enum gm_type {
    GM_VOID,
    GM_PRED,
    GM_U8,
    GM_S8,
    GM_U16,
    GM_S16,
    GM_U32,
    GM_S32,
    GM_U64,
    GM_S64,
    GM_F16,
    GM_BF16,
    GM_F32,
    GM_F64,
    GM_F16X2,
    GM_BF16X2,
    GM_U16X2,
    GM_S16X2,
    /* Only for conversions, matrix operands and buffers. */
    GM_TF32,
    GM_E4M3,
    GM_E5M2,
    GM_E2M3,
    GM_E3M2,
    GM_E2M1,
    GM_UE8M0,
    GM_U4,
    GM_S4,
    GM_B1,
    GM_TYPE_COUNT
} gm_type;

typedef struct gm_type_info {
    const char *name; /* as in PTX */
    uint8_t bits;
    bool is_float, is_signed;
    gm_type half; /* of a packed pair, else GM_VOID */
} gm_type_info;

extern const gm_type_info gm_types[GM_TYPE_COUNT];

static inline uint32_t gm_type_bytes(gm_type type) {
    return (gm_types[type].bits + 7U) / 8;
}

static inline uint64_t gm_type_mask(gm_type type) {
    return gm_types[type].bits >= 64 ? UINT64_MAX : (UINT64_C(1) << gm_types[type].bits) - 1;
}

/* Of an integer type; 0 where it is unsigned. */
static inline uint64_t gm_sign_bit(gm_type type) {
    return gm_types[type].is_signed ? gm_type_mask(type) / 2 + 1 : 0;
}

/* An integer's value: sign-extended where the type is signed. */
static inline int64_t gm_extend(uint64_t bits, gm_type type) {
    uint64_t mask = gm_type_mask(type), sign = gm_sign_bit(type);
    return (int64_t)(((bits & mask) ^ sign) - sign);
}

typedef enum gm_space {
    GM_SPACE_GENERIC,
    GM_SPACE_GLOBAL,
    GM_SPACE_SHARED,
    GM_SPACE_LOCAL,
    GM_SPACE_CONSTANT,
    GM_SPACE_PARAM, /* a kernel's parameters */
    GM_SPACE_COUNT
} gm_space;

const char *gm_space_name(gm_space space);

#endif
