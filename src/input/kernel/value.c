#include "src/input/kernel/value.h"

#include "src/input/kernel/descriptors.h"
#include "src/input/kernel/fill.h"
#include "src/input/kernel/number.h"
#include "src/input/kernel/params.h"
#include "src/input/quantity/units.h"

#include <string.h>

enum {
    POINTER_BYTES = 8,
    DEEPEST_STRUCT = 16,
    LONGEST_VALUE = 1 << 18,
    LARGEST_PARAMETER = 1 << 20
};

typedef struct reading {
    const gm_kernel_context *context;
    const gm_parameter *parameter;
    gm_location location;
} reading;

/* A number, a pointer, a texture or a tensor map. */
typedef struct field {
    gm_snippet text;
    gm_type type; /* GM_VOID for a tensor map, and GM_U64 for a pointer to one */
    uint64_t offset;
    const char *name;
    const gm_parameter *declared; /* the parameter or member that it is, or is part of */
} field;

typedef struct layout {
    GM_LIST(field) fields;
    uint64_t bytes;
    uint32_t align;
    bool has_offsets; /* some are given, so what lies between and after the fields is zeros */
} layout;

static bool is_null(const char *text) {
    return gm_same_letters(text, "null") || gm_same_letters(text, "nullptr");
}

static bool is_address(const reading *in, const char *text) {
    return is_null(text) || gm_is_texture_text(text) || gm_is_pointer_text(in->context, text);
}

/* Bytes are often passed as char, and a sign changes no size. */
static void note_other_type(const reading *in, const field *at, gm_type given) {
    gm_task *task = in->context->task;
    const gm_type_info *wanted = &gm_types[at->declared->type];
    if (at->declared->is_pointer && wanted->bits > 8 && !wanted->half && !gm_types[given].half &&
        (wanted->is_float != gm_types[given].is_float || wanted->bits != gm_types[given].bits))
        gm_add_assumption(in->context,
                          "'%s' points to %s but is given %s: the bytes are read as they lie.",
                          at->name, gm_buffer_type_name(task, at->declared->type),
                          gm_buffer_type_name(task, given));
}

/* A pointer that is given a map points to a buffer that holds it. */
static void add_tensor_map(const reading *in, const field *at, gm_pointer_target target) {
    gm_launch *launch = &in->context->bound->launch;
    if (at->type) {
        gm_pointee holder = {.buffer = (uint32_t)launch->buffers.count};
        GM_PUSH(in->context->task, launch->buffers,
                (gm_buffer){.name = gm_format(in->context->task, "%s.map", at->name),
                            .bytes = GM_TENSOR_MAP_BYTES,
                            .fill = {.kind = GM_FILL_ZERO, .type = GM_U8, .text = "zero"}});
        gm_add_pointer(in->context, target.location, holder);
        target.location = (gm_location){.holder = GM_HELD_IN_BUFFER, .index = holder.buffer};
    }
    gm_add_tensor_map(in->context, at->text, target, at->declared->compiled_map);
}

/* Returns false for a number or null. */
static bool add_reference(const reading *in, const field *at) {
    gm_pointer_target target = {
        .name = at->name,
        .usual = at->declared->is_pointer && at->declared->type ? at->declared->type : GM_F32,
        .location = in->location};
    target.location.at = at->offset;
    if (gm_is_tensor_map_text(at->text.text)) {
        add_tensor_map(in, at, target);
    } else if (gm_is_texture_text(at->text.text)) {
        gm_add_texture(in->context, at->text, target);
    } else if (gm_is_pointer_text(in->context, at->text.text)) {
        gm_pointee pointee = gm_read_pointer(in->context, at->text, target);
        gm_add_pointer(in->context, target.location, pointee);
        note_other_type(in, at, in->context->bound->launch.buffers.items[pointee.buffer].fill.type);
    } else {
        return false;
    }
    return true;
}

static void write_field(const reading *in, const field *at, uint8_t *bytes) {
    if (!add_reference(in, at) && !is_null(at->text.text))
        gm_write_scalar(in->context, at->text, at->type, at->name, bytes + at->offset);
}

/* Takes a leading cast such as (double) off the text, and gives its type; else GM_VOID. */
static gm_type take_cast(const reading *in, gm_snippet *text) {
    gm_task *task = in->context->task;
    size_t close = strcspn(text->text, ")");
    if (*text->text != '(' || !text->text[close])
        return GM_VOID;
    gm_snippet inside = gm_snippet_part(task, *text, 1, close - 1);
    if (!gm_is_buffer_text(gm_format(task, "%s:", inside.text)) ||
        gm_find_param(in->context->bound->params, gm_split(task, inside, ' ', 2).items[0].text))
        return GM_VOID;
    gm_element_type element = gm_cudac_element_type(task, inside);
    if (element.count != 1)
        gm_fail_hint(task, inside.start, "write a vector as {x, y}", "'%s' is not a scalar type",
                     element.name);
    *text = gm_snippet_from(task, *text, close + 1);
    return element.scalar;
}

static gm_type field_type(const reading *in, const gm_parameter *declared, gm_snippet *text) {
    if (is_address(in, text->text))
        return GM_U64;
    if (gm_is_tensor_map_text(text->text))
        return declared->is_pointer ? GM_U64 : GM_VOID;
    gm_type cast = take_cast(in, text);
    if (cast)
        return cast;
    if (declared->is_pointer || declared->type)
        return declared->is_pointer ? GM_U64 : declared->type;
    gm_number number = gm_read_number(in->context, *text, false);
    if (number.is_float)
        return GM_F32;
    bool is_long = gm_is_digit(text->text[0]) && strpbrk(text->text, "lL") &&
                   !text->text[gm_word_length(text->text)];
    return is_long || number.integer < INT32_MIN || number.integer > UINT32_MAX ? GM_S64 : GM_U32;
}

/* A map is aligned to 64 bytes before CUDA 13, and to 128 since. */
static layout lay_out_field(const reading *in, const gm_parameter *declared, gm_snippet text,
                            const char *name) {
    gm_type type = field_type(in, declared, &text);
    const gm_variable *variable = in->parameter->variable;
    layout alone = {.bytes = type ? gm_type_bytes(type) : GM_TENSOR_MAP_BYTES};
    alone.align = type || (variable && variable->align >= GM_TENSOR_MAP_BYTES)
                      ? (uint32_t)alone.bytes
                      : GM_TENSOR_MAP_ALIGNMENT;
    GM_PUSH(in->context->task, alone.fields,
            (field){.text = text, .type = type, .offset = 0, .name = name, .declared = declared});
    return alone;
}

/* Takes a leading @OFFSET= off the text, and gives the offset; else -1. */
static int64_t take_offset(const reading *in, gm_snippet *text, uint64_t least) {
    gm_task *task = in->context->task;
    if (*text->text != '@')
        return -1;
    size_t sign = strcspn(text->text, "=");
    if (!text->text[sign] || !text->text[sign + 1])
        gm_fail_hint(task, text->start, "write it as in @16=f32:1024", "expected @OFFSET=VALUE");
    int64_t offset =
        gm_read_whole(task, gm_snippet_part(task, *text, 1, sign - 1), GM_QUANTITY_NUMBER,
                      in->context->bound->params, 0, GM_MAX_BUFFER_BYTES, "a field's offset");
    if ((uint64_t)offset < least)
        gm_fail_hint(task, text->start, "give the fields in the order of their offsets",
                     "the field before this one ends at byte %llu, which is after %lld",
                     (unsigned long long)least, (long long)offset);
    *text = gm_snippet_from(task, *text, sign + 1);
    return offset;
}

static void append(gm_task *task, layout *whole, layout inner, int64_t offset) {
    uint64_t start = offset < 0 ? GM_ALIGN_UP(whole->bytes, inner.align) : (uint64_t)offset;
    GM_EACH (field, part, inner.fields) {
        part->offset += start;
        GM_PUSH(task, whole->fields, *part);
    }
    whole->bytes = start + inner.bytes;
    whole->align = GM_MAX(whole->align, inner.align);
    whole->has_offsets |= offset >= 0;
}

/* value: '{' member (',' member)* '}' | field, laid out by C's rules
 * member: ('@' offset '=')? value */
static layout lay_out(const reading *in, const gm_parameter *declared, gm_snippet text,
                      const char *name, int depth) {
    gm_task *task = in->context->task;
    layout whole = {.align = GM_MAX(declared->align, 1U)};
    size_t length = strlen(text.text);
    if (*text.text != '{')
        return lay_out_field(in, declared, text, name);
    if (text.text[length - 1] != '}')
        gm_fail_hint(task, text.start, "put it in quotes, so that the shell leaves it whole",
                     "the struct has no closing '}'");
    if (depth == DEEPEST_STRUCT)
        gm_fail(task, text.start, "structs are nested more than %d deep", DEEPEST_STRUCT);
    gm_snippets parts = gm_split(task, gm_snippet_part(task, text, 1, length - 2), ',', SIZE_MAX);
    for (size_t i = 0; i < parts.count; i++) {
        int64_t offset = take_offset(in, &parts.items[i], whole.bytes);
        bool is_declared =
            declared->members.count == parts.count && offset < 0 && !whole.has_offsets;
        const gm_parameter *member = is_declared ? &declared->members.items[i] : declared;
        const char *path = is_declared  ? gm_format(task, "%.100s.%.100s", name, member->name)
                           : offset < 0 ? gm_format(task, "%.100s.%zu", name, i)
                                        : gm_format(task, "%.100s@%lld", name, (long long)offset);
        append(task, &whole, lay_out(in, member, parts.items[i], path, depth + 1), offset);
    }
    if (!whole.has_offsets)
        whole.bytes = GM_ALIGN_UP(whole.bytes, whole.align);
    return whole;
}

static void check_offsets(const reading *in, layout whole, uint64_t bytes) {
    GM_EACH (const field, member, whole.fields) {
        uint32_t size = member->type ? gm_type_bytes(member->type) : GM_TENSOR_MAP_BYTES;
        uint32_t align = GM_MIN(size, (uint32_t)GM_TENSOR_MAP_ALIGNMENT);
        if (member->offset + size > bytes)
            gm_fail(in->context->task, member->text.start,
                    "'%s' has %llu bytes, but this field ends at byte %llu", in->parameter->name,
                    (unsigned long long)bytes, (unsigned long long)member->offset + size);
        if (member->offset % align && (!member->type || is_address(in, member->text.text)))
            gm_fail(in->context->task, member->text.start,
                    "this field lies at byte %llu, which is not a multiple of %u",
                    (unsigned long long)member->offset, align);
    }
}

static const char *field_kind(const reading *in, const field *member) {
    if (!member->type)
        return "tensor map";
    if (gm_is_texture_text(member->text.text))
        return "texture";
    if (is_address(in, member->text.text) || gm_is_tensor_map_text(member->text.text))
        return "pointer";
    return member->type == GM_U32 || member->type == GM_S32
               ? "int"
               : gm_buffer_type_name(in->context->task, member->type);
}

static const char *struct_hint(gm_task *task, const gm_parameter *parameter) {
    if (parameter->handle == GM_HANDLE_TENSOR_MAP)
        return gm_format(task, "write '%s'",
                         gm_tensor_map_placeholder(task, parameter->compiled_map));
    return "give every field in '{...}', in quotes, with a cast on those that are not an int or a "
           "float: '{f32:n, (long)n, (double)0.5}'; or give some by their offsets: '{@8=n}'";
}

static layout struct_layout(const reading *in, gm_snippet text) {
    const gm_variable *variable = in->parameter->variable;
    if (in->parameter->handle == GM_HANDLE_TENSOR_MAP && *text.text != '{' &&
        !gm_is_tensor_map_text(text.text))
        gm_fail_hint(in->context->task, text.start, struct_hint(in->context->task, in->parameter),
                     "'%s' is a tensor map, so it cannot be %.80s", in->parameter->name, text.text);
    layout whole = lay_out(in, in->parameter, text, in->parameter->name, 0);
    if (whole.has_offsets) {
        check_offsets(in, whole, variable->bytes);
        return whole;
    }
    gm_text types = {in->context->task};
    GM_EACH (const field, member, whole.fields)
        if (types.length < 200)
            gm_print(&types, "%s%s", types.length ? ", " : "", field_kind(in, member));
    if (GM_ALIGN_UP(whole.bytes, GM_MAX(variable->align, 1U)) != variable->bytes)
        gm_fail_hint(types.task, text.start, struct_hint(types.task, in->parameter),
                     "'%s' has %llu bytes, but {%s} has %llu", in->parameter->name,
                     (unsigned long long)variable->bytes, gm_text_string(&types),
                     (unsigned long long)whole.bytes);
    check_offsets(in, whole, variable->bytes);
    bool is_guessed = false;
    GM_EACH (const field, member, whole.fields)
        is_guessed |= member->type && !member->declared->type && !member->declared->is_pointer;
    if (whole.bytes < variable->bytes)
        gm_add_assumption(
            in->context,
            "The fields of '%s' are taken to be {%s}, and its last %llu bytes to be padding.",
            in->parameter->name, gm_text_string(&types),
            (unsigned long long)(variable->bytes - whole.bytes));
    else if (is_guessed)
        gm_add_assumption(in->context, "The fields of '%s' are taken to be {%s}.",
                          in->parameter->name, gm_text_string(&types));
    return whole;
}

/* PTX may hold a float in untyped bits, and calls every integer unsigned. */
static gm_type number_type(const gm_parameter *parameter) {
    const gm_variable *variable = parameter->variable;
    if (parameter->is_pointer)
        return GM_U64;
    if (parameter->type && gm_type_bytes(parameter->type) == variable->bytes)
        return parameter->type;
    if (variable->type && gm_type_bytes(variable->type) == variable->bytes)
        return variable->type == GM_PRED ? GM_U8 : variable->type;
    return GM_VOID;
}

bool gm_is_struct_parameter(const gm_parameter *parameter) {
    return number_type(parameter) == GM_VOID;
}

static field single_field(const reading *in, gm_snippet text) {
    gm_task *task = in->context->task;
    const gm_parameter *parameter = in->parameter;
    field only = {.text = text,
                  .type = number_type(parameter),
                  .offset = 0,
                  .name = parameter->name,
                  .declared = parameter};
    if (parameter->handle == GM_HANDLE_TEXTURE && gm_is_pointer_text(in->context, text.text))
        gm_fail_hint(
            task, text.start,
            gm_format(task, "write 'texture(%.80s)', with shape=HxW for an image", text.text),
            "'%s' is a texture or surface, so it cannot be a buffer", only.name);
    if (is_address(in, text.text) || gm_is_tensor_map_text(text.text)) {
        if (gm_type_bytes(only.type) != POINTER_BYTES || gm_types[only.type].is_float)
            gm_fail_hint(task, text.start, "check the order of the arguments",
                         "'%s' is a number, so it cannot be %.80s", only.name, text.text);
        return only;
    }
    if (parameter->handle == GM_HANDLE_TEXTURE)
        gm_add_assumption(in->context,
                          "'%s' is a texture or surface of which nothing is known: give it as "
                          "--arg '%s=texture(TYPE:COUNT, shape=HEIGHTxWIDTH)'.",
                          only.name, only.name);
    gm_type cast = take_cast(in, &only.text);
    if (parameter->is_pointer && !cast && strcmp(text.text, "0") != 0)
        gm_fail_hint(task, text.start, gm_pointer_hint(in->context, text.text),
                     "'%s' is a pointer, so it cannot be %.80s", only.name, text.text);
    if (cast && gm_type_bytes(cast) != gm_type_bytes(only.type))
        gm_fail(task, text.start, "'%s' has %u bytes, and this type has %u", only.name,
                gm_type_bytes(only.type), gm_type_bytes(cast));
    if (cast)
        only.type = cast;
    return only;
}

const uint8_t *gm_read_value(const gm_kernel_context *context, gm_snippet text,
                             const gm_parameter *parameter, gm_location location) {
    gm_task *task = context->task;
    const reading in = {.context = context, .parameter = parameter, .location = location};
    if (!*text.text)
        gm_fail(task, text.start, "'%s' has no value", parameter->name);
    if (strlen(text.text) > LONGEST_VALUE)
        gm_fail(task, text.start, "the value of '%s' is longer than the limit of %d characters",
                parameter->name, LONGEST_VALUE);
    if (parameter->variable->bytes > LARGEST_PARAMETER)
        gm_fail(task, text.start, "'%s' is too large to be written out", parameter->name);
    uint8_t *bytes = GM_NEW(task, uint8_t, parameter->variable->bytes);
    if (*text.text == '{' || gm_is_struct_parameter(parameter)) {
        layout whole = struct_layout(&in, text);
        GM_EACH (const field, member, whole.fields)
            write_field(&in, member, bytes);
    } else {
        field only = single_field(&in, text);
        write_field(&in, &only, bytes);
    }
    return bytes;
}

static void read_held(const gm_kernel_context *context, gm_held_text held) {
    const gm_parameter holder = {.name = held.name};
    const reading in = {.context = context, .parameter = &holder, .location = held.location};
    if (strlen(held.text.text) > LONGEST_VALUE)
        gm_fail(context->task, held.text.start,
                "what '%s' holds is longer than the limit of %d characters", held.name,
                LONGEST_VALUE);
    layout whole = lay_out(&in, &holder, held.text, held.name, 0);
    check_offsets(&in, whole, held.bytes);
    GM_EACH (const field, member, whole.fields)
        if (!add_reference(&in, member))
            gm_fail_hint(context->task, member->text.start, "give numbers in the buffer's fill",
                         "'with' takes pointers, tensor maps and textures, not '%.80s'",
                         member->text.text);
}

void gm_resolve_held(const gm_kernel_context *context) {
    for (size_t i = 0; i < context->buffers->held.count; i++)
        read_held(context, context->buffers->held.items[i]);
}

uint64_t gm_read_shared_size(const gm_kernel_context *context, gm_snippet text,
                             const gm_parameter *parameter) {
    if (is_null(text.text))
        return 0;
    uint64_t bytes = gm_is_buffer_text(text.text)
                         ? gm_read_buffer(context, text, GM_F32, 0).bytes
                         : gm_read_scalar(context, text, GM_S64, parameter->name);
    if (bytes > LARGEST_PARAMETER)
        gm_fail_hint(
            context->task, text.start, "give its size in bytes, or as a buffer such as f32:256",
            "'%s' points to shared memory, which cannot hold %.80s", parameter->name, text.text);
    return bytes;
}
