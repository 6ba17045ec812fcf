/* The objects through which a kernel reaches memory without a pointer: tensor maps, textures and
 * surfaces. Their fields are those that the driver's calls take, with the innermost axis first, and
 * their enumerations have the driver's order. */
#ifndef GM_MODEL_IR_DESCRIPTORS_H
#define GM_MODEL_IR_DESCRIPTORS_H

#include "model/ir/types.h"

typedef enum gm_holder { GM_HELD_IN_ARGUMENT, GM_HELD_IN_SYMBOL, GM_HELD_IN_BUFFER } gm_holder;

/* Where a launch keeps an object. */
typedef struct gm_location {
    gm_holder holder;
    uint32_t index; /* a parameter or a buffer, from 0; or a variable, from 1 */
    uint64_t at;    /* in that one's bytes */
} gm_location;

enum {
    GM_TENSOR_MAP_BYTES = 128,
    GM_TENSOR_MAP_ALIGNMENT = 64,
    GM_TENSOR_MAX_RANK = 5,
    GM_TEXTURE_HANDLE_BYTES = 8
};

typedef enum gm_tensor_type {
    GM_TENSOR_U8,
    GM_TENSOR_U16,
    GM_TENSOR_U32,
    GM_TENSOR_S32,
    GM_TENSOR_U64,
    GM_TENSOR_S64,
    GM_TENSOR_F16,
    GM_TENSOR_F32,
    GM_TENSOR_F64,
    GM_TENSOR_BF16,
    GM_TENSOR_F32_FTZ,
    GM_TENSOR_TF32,
    GM_TENSOR_TF32_FTZ,
    GM_TENSOR_U4,        /* packed in shared memory too */
    GM_TENSOR_U4_PADDED, /* 16 values take 16 bytes of shared memory */
    GM_TENSOR_U6_PADDED, /* likewise */
    GM_TENSOR_TYPE_COUNT
} gm_tensor_type;

typedef struct gm_tensor_type_info {
    const char *name;
    uint8_t bits, shared_bits; /* of an element in global memory, and in shared */
    gm_type scalar;            /* what a reduction computes in */
} gm_tensor_type_info;

extern const gm_tensor_type_info gm_tensor_types[GM_TENSOR_TYPE_COUNT];

typedef enum gm_swizzle {
    GM_SWIZZLE_NONE,
    GM_SWIZZLE_32,
    GM_SWIZZLE_64,
    GM_SWIZZLE_128,
    GM_SWIZZLE_128_ATOM_32,
    GM_SWIZZLE_128_ATOM_32_FLIP_8,
    GM_SWIZZLE_128_ATOM_64,
    GM_SWIZZLE_COUNT
} gm_swizzle;

/* The bytes within which a swizzle moves data; 0 for none. */
static inline uint32_t gm_swizzle_span(gm_swizzle swizzle) {
    return swizzle >= GM_SWIZZLE_128 ? 128 : 32 * (uint32_t)swizzle;
}

/* A CUtensorMap of tiles. */
typedef struct gm_tensor_map {
    gm_location location;
    uint32_t buffer; /* from 0 */
    uint64_t offset; /* of the tensor in that buffer, in bytes */
    gm_tensor_type type;
    uint32_t rank;
    uint64_t extents[GM_TENSOR_MAX_RANK]; /* in elements */
    uint64_t strides[GM_TENSOR_MAX_RANK]; /* in bytes, along the same axes; strides[0] is unused */
    uint32_t box[GM_TENSOR_MAX_RANK];     /* in elements */
    uint32_t element_strides[GM_TENSOR_MAX_RANK]; /* 1 takes every element of the box */
    uint32_t interleave;                          /* 0, 16 or 32 bytes */
    gm_swizzle swizzle;
    uint32_t l2_promotion; /* 0, 64, 128 or 256 bytes */
    bool fills_nan;        /* what lies off the edge reads as NaN, and not as zero */
} gm_tensor_map;

typedef enum gm_texture_memory {
    GM_TEXTURE_LINEAR,  /* one row, fetched by index */
    GM_TEXTURE_PITCHED, /* rows of a buffer */
    GM_TEXTURE_ARRAY    /* a CUDA array, which the hardware tiles */
} gm_texture_memory;

typedef enum gm_address_mode {
    GM_ADDRESS_WRAP,
    GM_ADDRESS_CLAMP,
    GM_ADDRESS_MIRROR,
    GM_ADDRESS_BORDER
} gm_address_mode;

/* A texture or surface object. Which of them it is follows from the instructions that use it, and
 * a surface is always an array. The buffer of an array holds its texels row by row, with no gaps.
 */
typedef struct gm_texture {
    gm_location location;
    uint32_t buffer; /* from 0 */
    uint64_t offset; /* of the first texel in that buffer, in bytes */
    gm_texture_memory memory;
    gm_type type;        /* of a channel */
    uint32_t channels;   /* 1, 2 or 4 */
    uint32_t rank;       /* 1 to 3, with the layers */
    uint32_t extents[3]; /* width, height and depth in texels; 1 beyond the rank */
    uint64_t pitch;      /* bytes from one row of the buffer to the next */
    bool is_layered;     /* the last extent counts layers */
    bool is_cubemap;     /* the last extent counts faces, six to a layer */
    gm_address_mode address[3];
    bool is_filtered;   /* linearly; else the nearest texel is read */
    bool is_normalized; /* coordinates run from 0 to 1 */
    bool reads_floats;  /* integers are read as fractions of their range */
} gm_texture;

static inline uint32_t gm_texel_bytes(const gm_texture *texture) {
    return gm_type_bytes(texture->type) * texture->channels;
}

#endif
