/* texture(BUFFER, KEY=VALUE, ...), checked as the runtime checks an array and an object. */
#include "model/base/units.h"
#include "src/input/kernel/descriptors.h"
#include "src/input/kernel/fill.h"
#include "src/input/kernel/keywords.h"

enum { SHAPE, TYPE, MEMORY, PITCH, FILTER, ADDRESS, COORDINATES, READ, LAYOUT };

static const char *const keys[] = {"shape",   "type",        "memory", "pitch", "filter",
                                   "address", "coordinates", "read",   "layout"};
static const gm_call_form form = {.name = "texture",
                                  .example = "texture(f32:1080*1920, shape=1080x1920)",
                                  .keys = keys,
                                  .key_count = GM_COUNT(keys)};
static const char *const memories[] = {"linear", "pitched", "array"};
static const char *const address_modes[] = {"wrap", "clamp", "mirror", "border"};

enum { START_ALIGNMENT = 512, PITCH_ALIGNMENT = 32, LONGEST_PITCH = (1 << 21) - 32, FACES = 6 };

bool gm_is_texture_text(const char *text) {
    return gm_is_call_of(text, form.name);
}

bool gm_can_normalize(gm_type channel) {
    return !gm_types[channel].is_float && gm_type_bytes(channel) < 4;
}

static void take_texel(const gm_keyword_call *call, gm_element_type element, gm_texture *texture) {
    const gm_type_info *info = &gm_types[element.scalar];
    texture->type = info->half ? info->half : element.scalar;
    texture->channels = element.count * (info->half ? 2 : 1);
    bool is_known = gm_types[texture->type].is_float
                        ? texture->type == GM_F16 || texture->type == GM_F32
                        : texture->type >= GM_U8 && texture->type <= GM_S32;
    if (!is_known || texture->channels == 3 || texture->channels > 4)
        GM_REFUSE_KEY(
            call, TYPE, "give its type, as in type=float4",
            "a texel has 1, 2 or 4 halves, floats or integers of up to 32 bits, so it cannot be "
            "%s",
            element.name);
}

/* CUDA has no name for four halves. */
static gm_element_type read_type(const gm_keyword_call *call) {
    if (gm_same_letters(call->values[TYPE].text, "half4"))
        return (gm_element_type){.name = "half4", .scalar = GM_F16, .count = 4};
    return gm_cudac_element_type(call->context->task, call->values[TYPE]);
}

static void read_sampling(const gm_keyword_call *call, gm_texture *texture) {
    static const char *const filters[] = {"point", "linear"};
    static const char *const coordinates[] = {"texels", "normalized"};
    static const char *const reads[] = {"element", "normalized"};
    static const char *const layouts[] = {"plain", "layered", "cubemap", "layered_cubemap"};
    size_t layout = GM_KEY_CHOICE(call, LAYOUT, layouts);
    texture->is_layered = layout & 1;
    texture->is_cubemap = layout & 2;
    texture->is_filtered = GM_KEY_CHOICE(call, FILTER, filters);
    texture->is_normalized = GM_KEY_CHOICE(call, COORDINATES, coordinates);
    texture->reads_floats = GM_KEY_CHOICE(call, READ, reads);
    if (texture->reads_floats && !gm_can_normalize(texture->type))
        GM_REFUSE_KEY(call, READ, NULL, "only integers of 8 or 16 bits can be read as normalized");
    if (texture->is_filtered && !texture->reads_floats && !gm_types[texture->type].is_float)
        GM_REFUSE_KEY(call, FILTER, "add read=normalized",
                      "only what is read as floats can be filtered");
}

/* Only normalised coordinates wrap or mirror: others are clamped, as the driver does it. */
static void read_address_modes(const gm_keyword_call *call, gm_texture *texture) {
    gm_snippets parts = {0};
    if (call->values[ADDRESS].text)
        parts = gm_split(call->context->task, call->values[ADDRESS], '/', SIZE_MAX);
    if (parts.count > 1 && parts.count != texture->rank)
        GM_REFUSE_KEY(call, ADDRESS, "give one mode, or one for each axis: wrap/clamp",
                      "'shape' has %u axes, but 'address' has %zu", texture->rank, parts.count);
    for (uint32_t axis = 0; axis < 3; axis++) {
        gm_address_mode mode = GM_ADDRESS_CLAMP;
        if (parts.count && axis < texture->rank)
            mode = (gm_address_mode)gm_keyword_choice(
                call, ADDRESS, parts.items[parts.count > 1 ? parts.count - 1 - axis : 0],
                address_modes, GM_COUNT(address_modes));
        bool holds = texture->is_normalized || mode == GM_ADDRESS_BORDER;
        texture->address[axis] = holds ? mode : GM_ADDRESS_CLAMP;
    }
}

static gm_texture_memory read_memory(const gm_keyword_call *call, const gm_texture *texture) {
    if (call->values[MEMORY].text)
        return (gm_texture_memory)GM_KEY_CHOICE(call, MEMORY, memories);
    if (call->values[PITCH].text)
        return GM_TEXTURE_PITCHED;
    bool is_sampled = texture->is_filtered || texture->is_normalized || call->values[ADDRESS].text;
    return texture->rank > 1 || is_sampled ? GM_TEXTURE_ARRAY : GM_TEXTURE_LINEAR;
}

static void check_memory(const gm_keyword_call *call, const gm_texture *texture) {
    static const uint32_t ranks[] = {[GM_TEXTURE_LINEAR] = 1, [GM_TEXTURE_PITCHED] = 2};
    const char *name = memories[texture->memory];
    if (call->values[PITCH].text && texture->memory != GM_TEXTURE_PITCHED)
        GM_REFUSE_KEY(call, PITCH, NULL, "only pitched memory has a pitch");
    if (texture->memory == GM_TEXTURE_ARRAY)
        return;
    if (texture->rank != ranks[texture->memory])
        GM_REFUSE_KEY(call, SHAPE, "use memory=array", "%s memory has %s", name,
                      texture->memory == GM_TEXTURE_LINEAR ? "one axis" : "two axes");
    if (texture->is_layered || texture->is_cubemap)
        GM_REFUSE_KEY(call, LAYOUT, "use memory=array", "%s memory has no layers or faces", name);
    if (texture->offset % START_ALIGNMENT)
        gm_fail(call->context->task, call->buffer.start,
                "a texture must start at a multiple of %d bytes, but this is %llu into its buffer",
                START_ALIGNMENT, (unsigned long long)texture->offset);
}

/* The most texels along each axis, on any GPU since Pascal. Linear memory is limited
 * by its bytes. */
static const uint32_t *limits_of(const gm_texture *texture) {
    static const uint32_t linear[3] = {INT32_MAX}, pitched[3] = {131072, 65000},
                          flat[3] = {131072, 65536}, volume[3] = {16384, 16384, 32768},
                          rows[3] = {32768, 2048}, layers[3] = {32768, 32768, 2048},
                          faces[3] = {32768, 32768, 2046 * FACES};
    if (texture->memory != GM_TEXTURE_ARRAY)
        return texture->memory == GM_TEXTURE_LINEAR ? linear : pitched;
    if (texture->is_cubemap)
        return faces;
    if (texture->is_layered)
        return texture->rank == 2 ? rows : layers;
    return texture->rank == 3 ? volume : flat;
}

static void take_extents(const gm_keyword_call *call, const uint64_t extents[3],
                         gm_texture *texture) {
    static const char *const axes[] = {"width", "height", "depth"};
    bool has_faces = extents[0] == extents[1] && texture->rank == 3 &&
                     (texture->is_layered ? extents[2] % FACES == 0 : extents[2] == FACES);
    if (texture->is_cubemap && !has_faces)
        GM_REFUSE_KEY(call, SHAPE, "write shape=6xNxN",
                      "a cubemap has 6 square faces in each layer");
    if (texture->is_layered && texture->rank == 1)
        GM_REFUSE_KEY(call, SHAPE, "write shape=LAYERSxHxW",
                      "the first extent must count the layers");
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t most = axis < texture->rank ? limits_of(texture)[axis] : 1;
        if (!extents[axis] || extents[axis] > most)
            GM_REFUSE_KEY(call, SHAPE, NULL, "the %s of such a texture is from 1 to %u, not %llu",
                          axes[axis], most, (unsigned long long)extents[axis]);
        texture->extents[axis] = (uint32_t)extents[axis];
    }
}

static void read_pitch(const gm_keyword_call *call, gm_texture *texture) {
    const gm_kernel_context *context = call->context;
    uint64_t row = (uint64_t)texture->extents[0] * gm_texel_bytes(texture);
    texture->pitch = row;
    if (call->values[PITCH].text)
        texture->pitch =
            (uint64_t)gm_read_whole(context->task, call->values[PITCH], GM_QUANTITY_SHARED_BYTES,
                                    context->bound->params, 1, LONGEST_PITCH, "'pitch'");
    if (texture->pitch < row)
        GM_REFUSE_KEY(call, PITCH, "a pitch counts bytes",
                      "a row has %llu bytes, but the pitch is %llu", (unsigned long long)row,
                      (unsigned long long)texture->pitch);
    if (texture->memory == GM_TEXTURE_PITCHED && texture->pitch % PITCH_ALIGNMENT)
        GM_REFUSE_KEY(call, PITCH, "pad the rows, and give their bytes in 'pitch'",
                      "a pitch of %llu bytes is not a multiple of %d",
                      (unsigned long long)texture->pitch, PITCH_ALIGNMENT);
}

static void check_size(const gm_keyword_call *call, const gm_texture *texture,
                       const gm_buffer *buffer) {
    gm_task *task = call->context->task;
    uint64_t rows = (uint64_t)texture->extents[1] * texture->extents[2];
    uint64_t end = texture->offset + (rows - 1) * texture->pitch +
                   (uint64_t)texture->extents[0] * gm_texel_bytes(texture);
    if (texture->memory == GM_TEXTURE_LINEAR && end - texture->offset > UINT64_C(1) << 32)
        GM_REFUSE_KEY(call, SHAPE, NULL, "a texture of linear memory has at most 4 GiB");
    if (!buffer->is_unsized && end > buffer->bytes)
        GM_REFUSE_KEY(call, SHAPE, "raise the buffer's count",
                      "the texture spans %s bytes of '%s', which has only %s",
                      gm_show_count(task, (double)end), buffer->name,
                      gm_show_count(task, (double)buffer->bytes));
}

void gm_add_texture(const gm_kernel_context *context, gm_snippet text, gm_pointer_target target) {
    const gm_keyword_call call = gm_read_call(context, text, &form);
    gm_element_type typed = call.values[TYPE].text ? read_type(&call) : (gm_element_type){0};
    target.usual = typed.scalar ? typed.scalar : GM_F32;
    gm_pointee memory = gm_read_pointer(context, call.buffer, target);
    const gm_buffer *buffer = &context->bound->launch.buffers.items[memory.buffer];
    gm_texture texture = {
        .location = target.location, .buffer = memory.buffer, .offset = memory.offset};
    take_texel(&call, typed.scalar ? typed : memory.element, &texture);
    if (buffer->is_unsized)
        gm_require_keyword(&call, SHAPE);
    uint64_t extents[3] = {(buffer->bytes - memory.offset) / gm_texel_bytes(&texture), 1, 1};
    uint32_t rank = gm_keyword_extents(&call, SHAPE, extents, 3);
    texture.rank = GM_MAX(rank, 1U);
    read_sampling(&call, &texture);
    read_address_modes(&call, &texture);
    texture.memory = read_memory(&call, &texture);
    check_memory(&call, &texture);
    if (texture.memory == GM_TEXTURE_LINEAR) /* it is fetched by index, whatever the object says */
        texture.is_filtered = texture.is_normalized = false;
    take_extents(&call, extents, &texture);
    read_pitch(&call, &texture);
    check_size(&call, &texture, buffer);
    GM_PUSH(context->task, context->bound->launch.textures, texture);
}

static void spell_texel(gm_text *text, const gm_texture *texture) {
    static const char *const names[GM_TYPE_COUNT] = {
        [GM_U8] = "uchar", [GM_S8] = "char", [GM_U16] = "ushort", [GM_S16] = "short",
        [GM_U32] = "uint", [GM_S32] = "int", [GM_F16] = "half",   [GM_F32] = "float"};
    if (texture->channels == 1 || !names[texture->type])
        gm_print(text, ", type=%s", gm_buffer_type_name(text->task, texture->type));
    else
        gm_print(text, ", type=%s%u", names[texture->type], texture->channels);
}

static void spell_sampling(gm_text *text, const gm_texture *texture) {
    bool is_clamped = true, is_alike = true;
    for (uint32_t axis = 0; axis < texture->rank; axis++) {
        gm_address_mode mode = texture->address[axis];
        is_clamped &=
            mode == GM_ADDRESS_CLAMP || (!texture->is_normalized && mode != GM_ADDRESS_BORDER);
        is_alike &= mode == texture->address[0];
    }
    for (uint32_t count = is_alike ? 1 : texture->rank, i = 0; !is_clamped && i < count; i++)
        gm_print(text, "%s%s",
                 i ? "/" : ", address=", address_modes[texture->address[count - 1 - i]]);
    gm_print(text, "%s%s", texture->is_filtered ? ", filter=linear" : "",
             texture->is_normalized ? ", coordinates=normalized" : "");
}

const char *gm_spell_texture(gm_task *task, const char *pointer, const gm_texture *texture) {
    const uint64_t extents[3] = {texture->extents[0], texture->extents[1], texture->extents[2]};
    gm_text text = {task};
    gm_print(&text, "%s(%s", form.name, pointer);
    spell_texel(&text, texture);
    gm_spell_extents(&text, keys[SHAPE], extents, texture->rank);
    if (texture->memory == GM_TEXTURE_PITCHED)
        gm_print(&text, ", pitch=%llu", (unsigned long long)texture->pitch);
    if (texture->memory == GM_TEXTURE_ARRAY && texture->rank == 1)
        gm_print(&text, ", memory=array");
    if (texture->is_layered || texture->is_cubemap)
        gm_print(&text, ", layout=%s",
                 !texture->is_cubemap  ? "layered"
                 : texture->is_layered ? "layered_cubemap"
                                       : "cubemap");
    if (texture->memory != GM_TEXTURE_LINEAR)
        spell_sampling(&text, texture);
    gm_print(&text, "%s)",
             texture->reads_floats && gm_can_normalize(texture->type) ? ", read=normalized" : "");
    return text.bytes;
}
