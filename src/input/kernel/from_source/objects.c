/* The tensor maps and textures that host code makes, as the texts that flags would give. Their
 * readers then check them. Only what no text could say is checked here. */
#include "src/input/kernel/descriptors.h"
#include "src/input/kernel/from_source/lowering.h"

#include <string.h>

static const gm_host_value *member(const gm_host_value *object, const char *name) {
    const gm_host_value *found = object->members;
    while (strcmp(found->name, name) != 0)
        found++;
    return found;
}

static uint64_t number(const gm_host_value *object, const char *name) {
    return (uint64_t)member(object, name)->number.integer;
}

static uint64_t element(const gm_host_value *object, const char *name, size_t index) {
    return (uint64_t)member(object, name)->members[index].number.integer;
}

_Noreturn static void refuse(const gm_lowering *job, const char *what, const char *problem) {
    gm_place place = job->context->launch ? job->context->launch->first->place : GM_NOWHERE;
    gm_fail(job->task, place, "%s of this launch %s, so CUDA would refuse it", what, problem);
}

static const char *tensor_map_text(gm_lowering *job, const gm_host_value *made) {
    gm_tensor_map map = {.type = (gm_tensor_type)number(made, "type"),
                         .rank = (uint32_t)number(made, "rank"),
                         .interleave = 16 * (uint32_t)number(made, "interleave"),
                         .swizzle = (gm_swizzle)number(made, "swizzle"),
                         .fills_nan = number(made, "fills_nan")};
    uint64_t promotion = number(made, "l2_promotion");
    if (!map.rank || map.rank > GM_TENSOR_MAX_RANK)
        refuse(job, "a tensor map", gm_format(job->task, "has a rank of %u", map.rank));
    if (map.type >= GM_TENSOR_TYPE_COUNT || map.swizzle >= GM_SWIZZLE_COUNT || promotion > 3)
        refuse(job, "a tensor map", "has an unknown type, swizzle or promotion");
    map.l2_promotion = promotion ? 32U << promotion : 0;
    for (uint32_t axis = 0; axis < map.rank; axis++) {
        map.extents[axis] = element(made, "extents", axis);
        map.strides[axis] = axis ? element(made, "strides", axis - 1) : 0;
        map.box[axis] = (uint32_t)element(made, "box", axis);
        map.element_strides[axis] = (uint32_t)element(made, "element_strides", axis);
        if (map.strides[axis] % 16)
            refuse(job, "a tensor map",
                   gm_format(job->task, "has a stride of %llu bytes, which is not a multiple of 16",
                             (unsigned long long)map.strides[axis]));
    }
    const gm_tensor_type_info *type = &gm_tensor_types[map.type];
    const char *pointer =
        gm_pointer_text(job, member(made, "memory"), type->bits < 8 ? GM_U8 : type->scalar);
    return gm_spell_tensor_map(job->task, pointer, &map);
}

static void take_format(const gm_lowering *job, const gm_host_value *format, gm_texture *texture) {
    static const gm_type types[3][3] = {
        {GM_S8, GM_S16, GM_S32}, {GM_U8, GM_U16, GM_U32}, {GM_VOID, GM_F16, GM_F32}};
    uint64_t bits = number(format, "x"), kind = number(format, "f");
    bool is_even = kind < GM_COUNT(types) && (bits == 8 || bits == 16 || bits == 32);
    for (size_t i = 0; i < 4; i++) {
        uint64_t own = (uint64_t)format->members[i].number.integer;
        is_even &= !own || (own == bits && texture->channels == i);
        texture->channels += own != 0;
    }
    texture->type = is_even ? types[kind][bits / 16] : GM_VOID;
    if (!texture->type)
        refuse(job, "a texture", "has channels that are not all of 8, 16 or 32 bits");
}

/* A layered row has layers for its depth, and no height. */
static void take_extents(const gm_host_value *extent, gm_texture *texture) {
    texture->extents[1] = texture->extents[2] = 1;
    for (size_t i = 0; i < 3; i++) {
        uint64_t texels = (uint64_t)extent->members[i].number.integer;
        if (texels || !i)
            texture->extents[texture->rank++] = (uint32_t)GM_MIN(texels, UINT32_MAX);
    }
}

static const char *texture_text(gm_lowering *job, const gm_host_value *made) {
    enum { OF_ROW = 2, OF_ROWS = 3, LAYERED = 1, CUBEMAP = 4 }; /* the runtime's numbers */
    uint64_t kind = number(made, "kind");
    gm_texture texture = {.memory = kind == OF_ROW    ? GM_TEXTURE_LINEAR
                                    : kind == OF_ROWS ? GM_TEXTURE_PITCHED
                                                      : GM_TEXTURE_ARRAY,
                          .pitch = number(made, "pitch"),
                          .is_layered = number(made, "flags") & LAYERED,
                          .is_cubemap = number(made, "flags") & CUBEMAP,
                          .is_filtered = number(made, "is_filtered"),
                          .is_normalized = number(made, "is_normalized"),
                          .reads_floats = number(made, "reads_floats")};
    take_format(job, member(made, "format"), &texture);
    if (texture.reads_floats && !gm_can_normalize(texture.type))
        refuse(job, "a texture", "normalizes values that are not integers of 8 or 16 bits");
    take_extents(member(made, "extent"), &texture);
    for (size_t axis = 0; axis < 3; axis++)
        texture.address[axis] =
            (gm_address_mode)GM_MIN(element(made, "address", axis), GM_ADDRESS_BORDER);
    const char *pointer = gm_pointer_text(job, member(made, "memory"), texture.type);
    return gm_spell_texture(job->task, pointer, &texture);
}

const char *gm_object_text(gm_lowering *job, const gm_host_value *object) {
    return object->kind == GM_HOST_TENSOR_MAP ? tensor_map_text(job, object)
                                              : texture_text(job, object);
}

const char *gm_held_text_of(gm_lowering *job, const gm_host_value *held, size_t count) {
    gm_text text = {job->task};
    for (size_t i = 0; i < count; i++)
        gm_print(&text, "%s@%llu=%s", i ? ", " : " with {", (unsigned long long)held[i].at,
                 held[i].kind == GM_HOST_POINTER ? gm_pointer_text(job, &held[i], GM_VOID)
                                                 : gm_object_text(job, &held[i]));
    gm_print(&text, "%s", count ? "}" : "");
    return gm_text_string(&text);
}
