/* tensor_map(BUFFER, KEY=VALUE, ...), checked as cuTensorMapEncodeTiled checks its parameters. */
#include "model/base/units.h"
#include "src/input/kernel/descriptors.h"
#include "src/input/kernel/keywords.h"

#include <string.h>

enum { SHAPE, BOX, STRIDES, SWIZZLE, TYPE, ELEMENT_STRIDES, INTERLEAVE, L2_PROMOTION, OFF_EDGE };

static const char *const keys[] = {"shape",      "box",          "strides",
                                   "swizzle",    "type",         "element_strides",
                                   "interleave", "l2_promotion", "off_edge"};
static const gm_call_form form = {
    .name = "tensor_map",
    .example = "tensor_map(f16:4096*4096, shape=4096x4096, box=128x64, swizzle=128)",
    .keys = keys,
    .key_count = GM_COUNT(keys)};
static const char *const swizzles[GM_SWIZZLE_COUNT] = {
    "0", "32", "64", "128", "128_atom_32", "128_atom_32_flip_8", "128_atom_64"};

enum { LONGEST_BOX = 256, LONGEST_ELEMENT_STRIDE = 8, PADDED_ROW = 128 };
#define LONGEST_EXTENT (UINT64_C(1) << 32)
#define STRIDE_LIMIT (UINT64_C(1) << 40)

bool gm_is_tensor_map_text(const char *text) {
    return gm_is_call_of(text, form.name);
}

static uint32_t bits_of(const gm_tensor_map *map) {
    return gm_tensor_types[map->type].bits;
}

static bool is_padded(const gm_tensor_map *map) {
    return bits_of(map) != gm_tensor_types[map->type].shared_bits;
}

/* Of the tensor's start, and of its strides. */
static uint32_t alignment_of(const gm_tensor_map *map) {
    return map->interleave == 32 || is_padded(map) ? 32 : 16;
}

/* A type that maps do not have is moved as unsigned integers of its size. */
static gm_tensor_type type_for(gm_type scalar) {
    for (gm_tensor_type type = 0; type < GM_TENSOR_TYPE_COUNT; type++)
        if (gm_tensor_types[type].scalar == scalar)
            return type;
    return gm_type_bytes(scalar) == 1   ? GM_TENSOR_U8
           : gm_type_bytes(scalar) == 2 ? GM_TENSOR_U16
                                        : GM_TENSOR_U32;
}

static gm_tensor_type read_type(const gm_keyword_call *call) {
    const char *names[GM_TENSOR_TYPE_COUNT];
    for (size_t i = 0; i < GM_COUNT(names); i++)
        names[i] = gm_tensor_types[i].name;
    return (gm_tensor_type)GM_KEY_CHOICE(call, TYPE, names);
}

static void read_modes(const gm_keyword_call *call, gm_tensor_map *map) {
    static const char *const interleaves[] = {"0", "16", "32"};
    static const char *const promotions[] = {"0", "64", "128", "256"};
    static const char *const fills[] = {"zero", "nan"};
    if (call->values[SWIZZLE].text)
        map->swizzle = (gm_swizzle)GM_KEY_CHOICE(call, SWIZZLE, swizzles);
    if (call->values[L2_PROMOTION].text) {
        size_t promotion = GM_KEY_CHOICE(call, L2_PROMOTION, promotions);
        map->l2_promotion = promotion ? 32U << promotion : 0;
    }
    map->interleave = 16 * (uint32_t)GM_KEY_CHOICE(call, INTERLEAVE, interleaves);
    map->fills_nan = GM_KEY_CHOICE(call, OFF_EDGE, fills);
}

static void read_shape(const gm_keyword_call *call, gm_tensor_map *map) {
    gm_require_keyword(call, SHAPE);
    map->rank = gm_keyword_extents(call, SHAPE, map->extents, GM_TENSOR_MAX_RANK);
    for (uint32_t axis = 0; axis < map->rank; axis++)
        if (!map->extents[axis] || map->extents[axis] > LONGEST_EXTENT)
            GM_REFUSE_KEY(call, SHAPE, NULL, "an extent of a tensor is from 1 to 2^32, not %llu",
                          (unsigned long long)map->extents[axis]);
}

/* One for each axis, from 1 to `most`. Where the key is not given, they stay as they are. */
static void read_small_extents(const gm_keyword_call *call, size_t key, uint32_t rank,
                               uint32_t most, uint32_t *extents) {
    uint64_t given[GM_TENSOR_MAX_RANK];
    uint32_t count = gm_keyword_extents(call, key, given, GM_TENSOR_MAX_RANK);
    if (count && count != rank)
        GM_REFUSE_KEY(call, key, NULL, "'shape' has %u axes, but '%s' has %u", rank, keys[key],
                      count);
    for (uint32_t axis = 0; axis < count; axis++) {
        if (!given[axis] || given[axis] > most)
            GM_REFUSE_KEY(call, key, NULL, "each number of '%s' is from 1 to %u, not %llu",
                          keys[key], most, (unsigned long long)given[axis]);
        extents[axis] = (uint32_t)given[axis];
    }
}

/* The innermost stride is always 1, and may be left out. With none, the rows have no gaps. */
static void read_strides(const gm_keyword_call *call, gm_tensor_map *map) {
    uint64_t given[GM_TENSOR_MAX_RANK];
    uint32_t count = gm_keyword_extents(call, STRIDES, given, GM_TENSOR_MAX_RANK);
    if (count && count != map->rank && count != map->rank - 1)
        GM_REFUSE_KEY(call, STRIDES, NULL, "'shape' has %u axes, but 'strides' has %u", map->rank,
                      count);
    if (count == map->rank && given[0] != 1)
        GM_REFUSE_KEY(call, STRIDES, "list the axes with the contiguous one last",
                      "the last stride of a tensor map must be 1, not %llu",
                      (unsigned long long)given[0]);
    double elements = 1;
    for (uint32_t axis = 1; axis < map->rank; axis++) {
        elements = count ? (double)given[axis - (map->rank - count)]
                         : elements * (double)map->extents[axis - 1];
        double bytes = elements * bits_of(map) / 8;
        if (bytes >= (double)STRIDE_LIMIT)
            GM_REFUSE_KEY(call, count ? STRIDES : SHAPE, NULL, "a stride must be under 2^40 bytes");
        map->strides[axis] = (uint64_t)bytes;
        if (map->strides[axis] % alignment_of(map) || (double)map->strides[axis] != bytes)
            GM_REFUSE_KEY(
                call, count ? STRIDES : SHAPE, "pad the rows, and give their length in 'strides'",
                "a stride of %.0f elements has %.15g bytes, which is not a multiple of %u",
                elements, bytes, alignment_of(map));
    }
}

static void check_box(const gm_keyword_call *call, const gm_tensor_map *map) {
    uint32_t bits = map->box[0] * gm_tensor_types[map->type].shared_bits;
    uint32_t span = gm_swizzle_span(map->swizzle);
    if (bits % 128)
        GM_REFUSE_KEY(call, BOX, "the last extent is the contiguous one",
                      "a row of the box has %g bytes, which is not a multiple of 16", bits / 8.0);
    if (!map->interleave && span && bits / 8 > span)
        GM_REFUSE_KEY(
            call, BOX, "the last extent is the contiguous one; a wider tile takes several copies",
            "a row of the box has %u bytes, which is more than the swizzle's %u", bits / 8, span);
}

static void check_modes(const gm_keyword_call *call, const gm_tensor_map *map) {
    if (map->interleave && map->rank < 3)
        GM_REFUSE_KEY(call, INTERLEAVE, NULL, "an interleaved tensor needs at least 3 axes");
    if (map->fills_nan && !gm_types[gm_tensor_types[map->type].scalar].is_float)
        GM_REFUSE_KEY(call, OFF_EDGE, NULL, "%s has no NaN", gm_tensor_types[map->type].name);
    if (map->offset % alignment_of(map))
        gm_fail(call->context->task, call->buffer.start,
                "a tensor must start at a multiple of %u bytes, but this is %llu into its buffer",
                alignment_of(map), (unsigned long long)map->offset);
}

static void check_packing(const gm_keyword_call *call, const gm_tensor_map *map) {
    const char *name = gm_tensor_types[map->type].name;
    uint32_t unit = is_padded(map) ? PADDED_ROW : map->type == GM_TENSOR_U4 ? 2 : 1;
    if (map->extents[0] % unit)
        GM_REFUSE_KEY(call, SHAPE, NULL, "with %s, the last extent must be a multiple of %u", name,
                      unit);
    if (!is_padded(map))
        return;
    if (map->box[0] != PADDED_ROW)
        GM_REFUSE_KEY(call, BOX, NULL, "with %s, the last extent of the box must be %d", name,
                      PADDED_ROW);
    bool is_six = map->type == GM_TENSOR_U6_PADDED;
    if (is_six && map->interleave)
        GM_REFUSE_KEY(call, INTERLEAVE, NULL, "%s cannot be interleaved", name);
    if (map->swizzle && map->swizzle != GM_SWIZZLE_128 && map->swizzle != GM_SWIZZLE_128_ATOM_32 &&
        !(is_six && map->swizzle == GM_SWIZZLE_128_ATOM_64))
        GM_REFUSE_KEY(call, SWIZZLE, NULL, "%s cannot have swizzle=%s", name,
                      swizzles[map->swizzle]);
}

static void spell_box(gm_text *text, const char *key, const uint32_t *box, uint32_t rank) {
    uint64_t wide[GM_TENSOR_MAX_RANK] = {0};
    for (uint32_t axis = 0; axis < rank; axis++)
        wide[axis] = box[axis];
    gm_spell_extents(text, key, wide, rank);
}

/* The kernel waits for as many bytes as that box has, and reads them by that swizzle. */
static void check_as_compiled(const gm_keyword_call *call, const gm_tensor_map *map,
                              const gm_triton_descriptor *compiled) {
    if (map->rank == compiled->rank && map->swizzle == compiled->swizzle &&
        bits_of(map) == gm_tensor_types[compiled->type].bits &&
        memcmp(map->box, compiled->box, map->rank * sizeof *map->box) == 0)
        return;
    gm_text wanted = {call->context->task};
    spell_box(&wanted, keys[BOX], compiled->box, compiled->rank);
    gm_fail_hint(wanted.task, call->whole.start, "leave out 'box' and 'swizzle' to take Triton's",
                 "Triton compiled the kernel for a map of %s with %u axes%s, swizzle=%s",
                 gm_tensor_types[compiled->type].name, compiled->rank, wanted.bytes,
                 swizzles[compiled->swizzle]);
}

/* The driver does not know the allocation, and a kernel may never copy from beyond it. */
static void note_overhang(const gm_kernel_context *context, const gm_tensor_map *map) {
    const gm_buffer *buffer = &context->bound->launch.buffers.items[map->buffer];
    double end = (double)map->offset + (double)map->extents[0] * bits_of(map) / 8;
    for (uint32_t axis = 1; axis < map->rank; axis++)
        end += (double)(map->extents[axis] - 1) * (double)map->strides[axis];
    if (!buffer->is_unsized && !map->interleave && end > (double)buffer->bytes)
        gm_add_assumption(context, "A tensor map spans %s bytes of '%s', which has only %s.",
                          gm_show_count(context->task, end), buffer->name,
                          gm_show_count(context->task, (double)buffer->bytes));
}

static void take_compiled(gm_tensor_map *map, const gm_triton_descriptor *compiled) {
    enum { TRITONS_PROMOTION = 128 };
    map->type = compiled->type;
    map->swizzle = compiled->swizzle;
    map->l2_promotion = TRITONS_PROMOTION;
    memcpy(map->box, compiled->box, sizeof map->box);
}

void gm_add_tensor_map(const gm_kernel_context *context, gm_snippet text, gm_pointer_target target,
                       const gm_triton_descriptor *compiled) {
    const gm_keyword_call call = gm_read_call(context, text, &form);
    gm_tensor_map map = {
        .location = target.location, .type = GM_TENSOR_F32, .element_strides = {1, 1, 1, 1, 1}};
    if (compiled)
        take_compiled(&map, compiled);
    else
        gm_require_keyword(&call, BOX);
    if (call.values[TYPE].text)
        map.type = read_type(&call);
    target.usual = bits_of(&map) < 8 ? GM_U8 : gm_tensor_types[map.type].scalar;
    gm_pointee memory = gm_read_pointer(context, call.buffer, target);
    map.buffer = memory.buffer;
    map.offset = memory.offset;
    if (!call.values[TYPE].text && !(compiled && memory.element.scalar == GM_U8))
        map.type = type_for(memory.element.scalar);
    read_modes(&call, &map);
    read_shape(&call, &map);
    read_small_extents(&call, BOX, map.rank, LONGEST_BOX, map.box);
    read_small_extents(&call, ELEMENT_STRIDES, map.rank, LONGEST_ELEMENT_STRIDE,
                       map.element_strides);
    if (compiled)
        check_as_compiled(&call, &map, compiled);
    check_modes(&call, &map);
    check_packing(&call, &map);
    read_strides(&call, &map);
    check_box(&call, &map);
    note_overhang(context, &map);
    GM_PUSH(context->task, context->bound->launch.tensor_maps, map);
}

static void spell_strides(gm_text *text, const gm_tensor_map *map) {
    uint64_t strides[GM_TENSOR_MAX_RANK] = {1};
    bool has_gaps = false;
    for (uint32_t axis = 1; axis < map->rank; axis++) {
        strides[axis] = map->strides[axis] * 8 / bits_of(map);
        has_gaps |= strides[axis] != strides[axis - 1] * map->extents[axis - 1];
    }
    if (has_gaps)
        gm_spell_extents(text, keys[STRIDES], strides, map->rank);
}

const char *gm_spell_tensor_map(gm_task *task, const char *pointer, const gm_tensor_map *map) {
    gm_text text = {task};
    gm_print(&text, "%s(%s, type=%s", form.name, pointer, gm_tensor_types[map->type].name);
    gm_spell_extents(&text, keys[SHAPE], map->extents, map->rank);
    spell_strides(&text, map);
    spell_box(&text, keys[BOX], map->box, map->rank);
    bool skips = false;
    for (uint32_t axis = 0; axis < map->rank; axis++)
        skips |= map->element_strides[axis] != 1;
    if (skips)
        spell_box(&text, keys[ELEMENT_STRIDES], map->element_strides, map->rank);
    if (map->swizzle)
        gm_print(&text, ", swizzle=%s", swizzles[map->swizzle]);
    if (map->interleave)
        gm_print(&text, ", interleave=%u", map->interleave);
    if (map->l2_promotion)
        gm_print(&text, ", l2_promotion=%u", map->l2_promotion);
    gm_print(&text, "%s)", map->fills_nan ? ", off_edge=nan" : "");
    return text.bytes;
}

const char *gm_tensor_map_placeholder(gm_task *task, const gm_triton_descriptor *compiled) {
    static const char *const shapes[GM_TENSOR_MAX_RANK] = {"COUNT", "ROWSxCOLUMNS", "AxBxC",
                                                           "AxBxCxD", "AxBxCxDxE"};
    if (!compiled)
        return "tensor_map(TYPE:COUNT, shape=ROWSxCOLUMNS, box=ROWSxCOLUMNS)";
    const gm_tensor_type_info *type = &gm_tensor_types[compiled->type];
    return gm_format(task, "tensor_map(%s:COUNT, shape=%s)",
                     type->bits < 8 ? "u8" : gm_tensor_types[type_for(type->scalar)].name,
                     shapes[compiled->rank - 1]);
}
