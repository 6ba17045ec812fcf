/* The texels that one lane's fetch touches, and where each lies. */
#ifndef GM_MODEL_EXEC_TEXELS_H
#define GM_MODEL_EXEC_TEXELS_H

#include "model/ir/descriptors.h"
#include "model/ir/program.h"

typedef struct gm_texel {
    uint32_t at[3];
    float weight;
    uint8_t corner; /* bit d: it is the further of two along axis d */
} gm_texel;

/* Those that lie in a border are left out: they are zero, and are not read. */
typedef struct gm_texel_set {
    gm_texel texels[8];
    uint32_t count;
} gm_texel_set;

/* `coordinates` are the bits of the instruction's x, y and z. */
void gm_find_texels(const gm_texture *texture, const gm_inst *inst, const uint64_t coordinates[3],
                    gm_texel_set *set);
/* From the texture's start: where the launch's buffer holds a texel's value. */
uint64_t gm_texel_offset(const gm_texture *texture, const uint32_t at[3]);
/* The same for where the hardware holds it, which differs for an array. */
uint64_t gm_tiled_offset(const gm_texture *texture, const uint32_t at[3]);

#endif
