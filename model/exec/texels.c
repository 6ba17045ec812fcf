/* Texture addressing: coordinates are scaled, split between neighbours by a linear filter, and
 * brought into range by each axis's address mode. */
#include "model/exec/texels.h"

#include "model/ir/arithmetic/arithmetic.h"

#include <math.h>

enum { WEIGHT_STEPS = 256, FACES = 6 };
/* An array is made of tiles of 64 bytes by 8 rows. A sector is 16 bytes of two rows, and a line is
 * 32 bytes of four. */
enum { TILE_WIDTH = 64, TILE_ROWS = 8, TILE_BYTES = TILE_WIDTH * TILE_ROWS };

/* Along one axis: one texel, or two that are blended. Below 0 for one in the border. */
typedef struct taps {
    int64_t index[2];
    float further_weight;
    uint32_t count;
} taps;

static int64_t in_range(int64_t index, int64_t extent, gm_address_mode mode) {
    if (index >= 0 && index < extent)
        return index;
    int64_t folded = (index % (2 * extent) + 2 * extent) % (2 * extent);
    switch (mode) {
    case GM_ADDRESS_WRAP: return folded % extent;
    case GM_ADDRESS_MIRROR: return folded < extent ? folded : 2 * extent - 1 - folded;
    case GM_ADDRESS_CLAMP: return index < 0 ? 0 : extent - 1;
    default: return -1;
    }
}

/* Only normalised coordinates wrap or mirror. Past the end of linear memory lie zeros. */
static gm_address_mode mode_along(const gm_texture *texture, const gm_inst *inst, int axis) {
    gm_address_mode mode = texture->address[axis];
    if (texture->memory == GM_TEXTURE_LINEAR || inst->mode >= GM_SURFACE_STORE)
        return GM_ADDRESS_BORDER;
    bool repeats = mode == GM_ADDRESS_WRAP || mode == GM_ADDRESS_MIRROR;
    return inst->mode == GM_SURFACE_LOAD || (repeats && !texture->is_normalized) ? GM_ADDRESS_CLAMP
                                                                                 : mode;
}

static taps taps_at(double position, bool blends, int64_t extent, gm_address_mode mode) {
    position = isnan(position) ? 0 : fmin(fmax(position - (blends ? 0.5 : 0), -0x1p40), 0x1p40);
    int64_t nearer = (int64_t)floor(position);
    taps found = {.index = {in_range(nearer, extent, mode)}, .count = 1};
    if (!blends)
        return found;
    found.index[found.count++] = in_range(nearer + 1, extent, mode);
    found.further_weight =
        (float)(round((position - (double)nearer) * WEIGHT_STEPS) / WEIGHT_STEPS);
    return found;
}

/* Turns a direction into normalised coordinates on a face, and the face's number. */
static void project_on_cube(double position[3]) {
    double x = position[0], y = position[1], z = position[2];
    int major = fabs(x) >= fabs(y) && fabs(x) >= fabs(z) ? 0 : fabs(y) >= fabs(z) ? 1 : 2;
    int face = 2 * major + (position[major] < 0);
    const double across[FACES] = {-z, z, x, x, x, -x}, down[FACES] = {-y, -y, z, -z, -y, -y};
    double length = fmax(fabs(position[major]), 0x1p-126);
    position[0] = (across[face] / length + 1) / 2;
    position[1] = (down[face] / length + 1) / 2;
    position[2] = face;
}

static void find_taps(const gm_texture *texture, const gm_inst *inst, const uint64_t coordinates[3],
                      taps along[3]) {
    bool is_float = inst->from == GM_F32, is_surface = inst->mode >= GM_SURFACE_LOAD;
    int layer = inst->flags & GM_LAYERED ? inst->rank - 1 : -1;
    double position[3];
    for (int axis = 0; axis < 3; axis++)
        position[axis] = is_float && axis != layer ? gm_float_value(coordinates[axis], GM_F32)
                                                   : (int32_t)coordinates[axis];
    if (is_surface)
        position[0] /= gm_texel_bytes(texture);
    bool is_cube = texture->is_cubemap && !is_surface;
    if (is_cube) {
        project_on_cube(position);
        layer = 2;
    }
    for (int axis = 0; axis < 3; axis++) {
        int64_t extent = GM_MAX(texture->extents[axis], 1);
        if (axis == 0 && texture->memory == GM_TEXTURE_LINEAR)
            extent *= (int64_t)GM_MAX(texture->extents[1], 1) * GM_MAX(texture->extents[2], 1);
        bool is_sampled =
            is_float && axis != layer && axis < inst->rank && texture->memory != GM_TEXTURE_LINEAR;
        bool is_scaled = is_sampled && (texture->is_normalized || is_cube);
        along[axis] =
            taps_at(position[axis] * (is_scaled ? (double)extent : 1),
                    is_sampled && (texture->is_filtered || inst->mode == GM_TEXTURE_GATHER), extent,
                    axis == layer || is_cube ? GM_ADDRESS_CLAMP : mode_along(texture, inst, axis));
    }
}

void gm_find_texels(const gm_texture *texture, const gm_inst *inst, const uint64_t coordinates[3],
                    gm_texel_set *set) {
    taps along[3];
    find_taps(texture, inst, coordinates, along);
    set->count = 0;
    uint32_t blended = (along[0].count - 1) | (along[1].count - 1) << 1 | (along[2].count - 1) << 2;
    for (uint32_t corner = 0; corner <= blended; corner++) {
        gm_texel texel = {.weight = 1, .corner = (uint8_t)corner};
        bool is_read = !(corner & ~blended);
        for (int axis = 0; is_read && axis < 3; axis++) {
            uint32_t side = corner >> axis & 1;
            is_read = along[axis].index[side] >= 0;
            texel.at[axis] = (uint32_t)along[axis].index[side];
            texel.weight *= side ? along[axis].further_weight : 1 - along[axis].further_weight;
        }
        if (is_read)
            set->texels[set->count++] = texel;
    }
}

uint64_t gm_texel_offset(const gm_texture *texture, const uint32_t at[3]) {
    return ((uint64_t)at[2] * texture->extents[1] + at[1]) * texture->pitch +
           (uint64_t)at[0] * gm_texel_bytes(texture);
}

uint64_t gm_tiled_offset(const gm_texture *texture, const uint32_t at[3]) {
    if (texture->memory != GM_TEXTURE_ARRAY || texture->extents[1] <= 1)
        return gm_texel_offset(texture, at);
    uint64_t x = (uint64_t)at[0] * gm_texel_bytes(texture), y = at[1];
    uint64_t across = ((uint64_t)texture->extents[0] * gm_texel_bytes(texture) + TILE_WIDTH - 1) /
                      TILE_WIDTH,
             down = (texture->extents[1] + TILE_ROWS - 1) / TILE_ROWS;
    uint64_t tile = (at[2] * down + y / TILE_ROWS) * across + x / TILE_WIDTH;
    return tile * TILE_BYTES + x / 32 % 2 * 256 + y / 2 % 4 * 64 + x / 16 % 2 * 32 + y % 2 * 16 +
           x % 16;
}
