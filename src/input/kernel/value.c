#include "src/input/kernel/value.h"

#include "src/input/kernel/fill.h"
#include "src/input/kernel/number.h"
#include "src/input/kernel/params.h"
#include "src/input/quantity/units.h"

#include <string.h>

enum {
    POINTER_BYTES = 8,
    DEEPEST_STRUCT = 16,
    LONGEST_VALUE = 1 << 16,
    LARGEST_PARAMETER = 1 << 20
};

typedef struct reading {
    const gm_kernel_context *context;
    const gm_parameter *parameter;
    uint32_t index;
    gm_named_buffers named;
} reading;

/* A number, or a pointer. */
typedef struct field {
    gm_snippet text;
    gm_type type;
    uint32_t offset;
    const char *name;
    const gm_parameter *declared; /* the parameter or member that it is, or is part of */
} field;

typedef struct layout {
    GM_LIST(field) fields;
    uint32_t bytes, align;
} layout;

static bool is_null(const char *text) {
    return gm_same_letters(text, "null") || gm_same_letters(text, "nullptr");
}

static bool is_address(const reading *in, const char *text) {
    return is_null(text) || gm_is_pointer_text(in->named, text);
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

static void add_pointer(const reading *in, const field *at) {
    gm_pointer_target target = {
        .name = at->name,
        .usual = at->declared->is_pointer && at->declared->type ? at->declared->type : GM_F32,
        .parameter = in->index,
        .at = at->offset};
    note_other_type(in, at, gm_add_pointer(in->context, in->named, at->text, target)->fill.type);
}

static void write_field(const reading *in, const field *at, uint8_t *bytes) {
    if (gm_is_pointer_text(in->named, at->text.text))
        add_pointer(in, at);
    else if (!is_null(at->text.text))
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

/* value: '{' value (',' value)* '}' | field, laid out by C's rules */
static layout lay_out(const reading *in, const gm_parameter *declared, gm_snippet text,
                      const char *name, int depth) {
    gm_task *task = in->context->task;
    layout whole = {.align = GM_MAX(declared->align, 1U)};
    size_t length = strlen(text.text);
    if (*text.text != '{') {
        gm_type type = field_type(in, declared, &text);
        GM_PUSH(
            task, whole.fields,
            (field){.text = text, .type = type, .offset = 0, .name = name, .declared = declared});
        whole.bytes = whole.align = gm_type_bytes(type);
        return whole;
    }
    if (text.text[length - 1] != '}')
        gm_fail_hint(task, text.start, "put it in quotes, so that the shell leaves it whole",
                     "the struct has no closing '}'");
    if (depth == DEEPEST_STRUCT)
        gm_fail(task, text.start, "structs are nested more than %d deep", DEEPEST_STRUCT);
    gm_snippets parts = gm_split(task, gm_snippet_part(task, text, 1, length - 2), ',', SIZE_MAX);
    for (size_t i = 0; i < parts.count; i++) {
        const gm_parameter *member =
            declared->members.count == parts.count ? &declared->members.items[i] : NULL;
        const char *path = member ? gm_format(task, "%.100s.%.100s", name, member->name)
                                  : gm_format(task, "%.100s.%zu", name, i);
        layout inner = lay_out(in, member ? member : declared, parts.items[i], path, depth + 1);
        uint32_t start = GM_ALIGN_UP(whole.bytes, inner.align);
        GM_EACH (field, part, inner.fields) {
            part->offset += start;
            GM_PUSH(task, whole.fields, *part);
        }
        whole.bytes = start + inner.bytes;
        whole.align = GM_MAX(whole.align, inner.align);
    }
    whole.bytes = GM_ALIGN_UP(whole.bytes, whole.align);
    return whole;
}

static layout struct_layout(const reading *in, gm_snippet text) {
    const gm_variable *variable = in->parameter->variable;
    layout whole = lay_out(in, in->parameter, text, in->parameter->name, 0);
    gm_text types = {in->context->task};
    GM_EACH (const field, member, whole.fields)
        if (types.length < 200)
            gm_print(&types, "%s%s", types.length ? ", " : "",
                     is_address(in, member->text.text) ? "pointer"
                     : member->type == GM_U32 || member->type == GM_S32
                         ? "int"
                         : gm_buffer_type_name(types.task, member->type));
    if (GM_ALIGN_UP(whole.bytes, GM_MAX(variable->align, 1U)) != variable->bytes)
        gm_fail_hint(types.task, text.start,
                     "give every field in '{...}', in quotes, with a cast on those that are not "
                     "an int or a float: '{f32:n, (long)n, (double)0.5}'",
                     "'%s' has %llu bytes, but {%s} has %u", in->parameter->name,
                     (unsigned long long)variable->bytes, gm_text_string(&types), whole.bytes);
    bool is_guessed = false;
    GM_EACH (const field, member, whole.fields)
        is_guessed |= !member->declared->type && !member->declared->is_pointer;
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

static const char *pointer_hint(const reading *in, gm_snippet text) {
    gm_task *task = in->context->task;
    const char *name = gm_format(task, "%.*s", (int)gm_name_length(text.text), text.text);
    if (!*name || gm_find_param(in->context->bound->params, name))
        return "give a buffer as TYPE:COUNT, such as f32:1048576, or 'buffer' or 'null'";
    gm_suggestion suggestion = {name};
    GM_EACH (const gm_named_buffer, buffer, in->named) {
        if (strcmp(buffer->name.text, name) == 0)
            return gm_format(task, "write %s or %s+OFFSET", name, name);
        gm_suggest(&suggestion, buffer->name.text);
    }
    return gm_suggestion_hint(task, &suggestion,
                              gm_format(task,
                                        "give a buffer as TYPE:COUNT, such as f32:1048576, or name "
                                        "one with --buffer %.80s=TYPE:COUNT",
                                        name));
}

static field single_field(const reading *in, gm_snippet text) {
    gm_task *task = in->context->task;
    const gm_parameter *parameter = in->parameter;
    field only = {.text = text,
                  .type = number_type(parameter),
                  .offset = 0,
                  .name = parameter->name,
                  .declared = parameter};
    if (is_address(in, text.text)) {
        if (gm_type_bytes(only.type) != POINTER_BYTES || gm_types[only.type].is_float)
            gm_fail_hint(task, text.start, "check the order of the arguments",
                         "'%s' is a number, so it cannot be %.80s", only.name, text.text);
        return only;
    }
    gm_type cast = take_cast(in, &only.text);
    if (parameter->is_pointer && !cast && strcmp(text.text, "0") != 0)
        gm_fail_hint(task, text.start, pointer_hint(in, text),
                     "'%s' is a pointer, so it cannot be %.80s", only.name, text.text);
    if (cast && gm_type_bytes(cast) != gm_type_bytes(only.type))
        gm_fail(task, text.start, "'%s' has %u bytes, and this type has %u", only.name,
                gm_type_bytes(only.type), gm_type_bytes(cast));
    if (cast)
        only.type = cast;
    return only;
}

const uint8_t *gm_read_value(const gm_kernel_context *context, gm_named_buffers named,
                             gm_snippet text, const gm_parameter *parameter, uint32_t index) {
    gm_task *task = context->task;
    const reading in = {context, parameter, index, named};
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
