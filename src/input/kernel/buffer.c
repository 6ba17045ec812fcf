#include "src/input/kernel/buffer.h"

#include "src/input/kernel/fill.h"
#include "src/input/kernel/params.h"
#include "src/input/quantity/units.h"

#include <string.h>

enum { MOST_NAMED_BUFFERS = 1024 };
/* Into a buffer of unstated size. It is far beyond any GPU, and well within the buffer's window. */
#define FURTHEST_OFFSET (UINT64_C(1) << 42)

bool gm_is_buffer_text(const char *text) {
    size_t length = gm_name_length(text);
    while (length && text[length] == ' ')
        length += 1 + gm_name_length(text + length + 1);
    return gm_same_letters(text, "buffer") ||
           (length && text[length] == ':' && !gm_starts_with(text, "std::"));
}

static gm_element_type buffer_element(gm_task *task, gm_snippet name) {
    if (gm_same_letters(name.text, "e4m3") || gm_same_letters(name.text, "f8") ||
        gm_same_letters(name.text, "fp8"))
        return (gm_element_type){"e4m3", GM_E4M3, 1, 1};
    if (gm_same_letters(name.text, "e5m2"))
        return (gm_element_type){"e5m2", GM_E5M2, 1, 1};
    if (gm_same_letters(name.text, "buffer"))
        gm_fail_hint(task, name.start, "write TYPE:COUNT or TYPE:COUNT:FILL, as in f32:1024:zero",
                     "'buffer' stands alone, for a buffer of unstated size");
    return gm_cudac_element_type(task, name);
}

static uint32_t size_of(gm_element_type element) {
    return gm_type_bytes(element.scalar) * element.count;
}

static gm_buffer read_buffer(const gm_kernel_context *context, gm_snippet text, gm_type usual,
                             uint64_t seed, gm_element_type *element) {
    gm_task *task = context->task;
    gm_snippet fill = {0};
    gm_fill_target target = {.type = usual, .seed = seed};
    bool is_unsized = gm_same_letters(text.text, "buffer");
    *element = (gm_element_type){.name = gm_types[usual].name, .scalar = usual, .count = 1};
    if (!is_unsized) {
        gm_snippets parts = gm_split(task, text, ':', 3);
        *element = buffer_element(task, parts.items[0]);
        int64_t count =
            gm_read_whole(task, parts.items[1], GM_QUANTITY_NUMBER, context->bound->params, 0,
                          (int64_t)(GM_MAX_BUFFER_BYTES / size_of(*element)), "a buffer's count");
        target.type = element->scalar;
        target.bytes = (uint64_t)count * size_of(*element);
        if (parts.count == 3)
            fill = parts.items[2];
    }
    return (gm_buffer){.bytes = target.bytes,
                       .fill = gm_read_fill(context, fill, target),
                       .is_unsized = is_unsized};
}

gm_buffer gm_read_buffer(const gm_kernel_context *context, gm_snippet text, gm_type usual,
                         uint64_t seed) {
    gm_element_type element;
    return read_buffer(context, text, usual, seed, &element);
}

gm_snippet gm_take_held(gm_task *task, gm_snippet *text) {
    const char *start = text->text;
    for (const char *word = start; (word = strstr(word, "with")); word++) {
        const char *open = word + strlen("with");
        open += gm_blank_length(open);
        if (*open != '{' || word == start || !gm_blank_length(word - 1))
            continue;
        gm_snippet held = gm_snippet_from(task, *text, (size_t)(open - start));
        *text = gm_snippet_from(task, gm_snippet_part(task, *text, 0, (size_t)(word - start)), 0);
        return held;
    }
    return (gm_snippet){0};
}

static gm_named_buffer *find_named(const gm_kernel_context *context, const char *name,
                                   size_t length) {
    GM_EACH (gm_named_buffer, buffer, context->buffers->named)
        if (strlen(buffer->name.text) == length && !memcmp(buffer->name.text, name, length))
            return buffer;
    return NULL;
}

static bool is_a_value(const char *name) {
    static const char *const values[] = {"buffer", "null", "nullptr",  "true",
                                         "false",  "inf",  "infinity", "nan"};
    for (size_t i = 0; i < GM_COUNT(values); i++)
        if (gm_same_letters(name, values[i]))
            return true;
    return false;
}

bool gm_can_name_buffer(const gm_kernel_context *context, const char *name) {
    return gm_is_name(name) && !is_a_value(name) && !gm_find_param(context->bound->params, name);
}

static void check_declaration(const gm_kernel_context *context, const gm_assignment *given) {
    gm_task *task = context->task;
    gm_snippet name = given->name;
    if (!name.text || !gm_is_name(name.text) || !gm_is_buffer_text(given->value.text))
        gm_fail_hint(task, name.text ? name.start : given->value.start,
                     "write it as in all=f32:1024", "expected NAME=BUFFER, not '%.80s%s%.80s'",
                     name.text ? name.text : "", name.text ? "=" : "", given->value.text);
    if (!gm_can_name_buffer(context, name.text))
        gm_fail_hint(task, name.start, "give the buffer another name", "'%s' is already %s",
                     name.text, is_a_value(name.text) ? "a value of an argument" : "a param");
}

static void declare(const gm_kernel_context *context, gm_assignments given, bool is_from_flag) {
    GM_EACH (const gm_assignment, buffer, given) {
        gm_snippet name = buffer->name;
        check_declaration(context, buffer);
        const gm_named_buffer *known = find_named(context, name.text, strlen(name.text));
        if (known && known->is_from_flag == is_from_flag)
            gm_fail(context->task, name.start, "'%s' is given twice", name.text);
        if (context->buffers->named.count == MOST_NAMED_BUFFERS)
            gm_fail(context->task, name.start, "more than %d buffers are named",
                    MOST_NAMED_BUFFERS);
        if (!known)
            GM_PUSH(context->task, context->buffers->named,
                    (gm_named_buffer){
                        .name = name, .text = buffer->value, .is_from_flag = is_from_flag});
    }
}

void gm_name_buffers(const gm_kernel_context *context, gm_assignments flags, gm_assignments file) {
    declare(context, flags, true);
    declare(context, file, false);
}

/* A kernel file's buffer may be left over where flags replace its arguments. */
void gm_check_unused_buffers(const gm_kernel_context *context) {
    GM_EACH (const gm_named_buffer, buffer, context->buffers->named) {
        const char *name = buffer->name.text;
        if (!buffer->number && buffer->is_from_flag)
            gm_fail_hint(
                context->task, buffer->name.start,
                gm_format(context->task, "pass it as --arg %s or --arg %s+OFFSET", name, name),
                "no argument points into the buffer '%s'", name);
        if (buffer->number)
            continue;
        gm_snippet text = buffer->text;
        gm_take_held(context->task, &text);
        gm_read_buffer(context, text, GM_F32, 0); /* for its errors */
    }
}

/* [(TYPE *)]NAME[+EXPR], as positions in its text. */
typedef struct pointer_text {
    size_t star;            /* of the cast; 0 for none */
    gm_named_buffer *named; /* NULL where the text is not of this form */
    size_t sign;            /* of the offset, or the end of the text */
} pointer_text;

static size_t after_blanks(const char *text, size_t at) {
    return at + gm_blank_length(text + at);
}

static pointer_text take_apart(const gm_kernel_context *context, const char *text) {
    pointer_text parts = {0};
    size_t start = 0;
    if (*text == '(') {
        parts.star = strcspn(text, "*)");
        if (text[parts.star] != '*' || text[start = after_blanks(text, parts.star + 1)] != ')')
            return parts;
        start = after_blanks(text, start + 1);
    }
    size_t length = gm_word_length(text + start);
    parts.sign = after_blanks(text, start + length);
    if (!text[parts.sign] || text[parts.sign] == '+' || text[parts.sign] == '-')
        parts.named = find_named(context, text + start, length);
    return parts;
}

bool gm_is_pointer_text(const gm_kernel_context *context, const char *text) {
    return gm_is_buffer_text(text) || take_apart(context, text).named;
}

static uint64_t read_offset(const gm_kernel_context *context, gm_snippet text, pointer_text parts,
                            uint64_t each) {
    gm_task *task = context->task;
    const gm_buffer *buffer = &context->bound->launch.buffers.items[parts.named->number - 1];
    if (!text.text[parts.sign])
        return 0;
    gm_snippet offset = gm_snippet_from(task, text, parts.sign + (text.text[parts.sign] == '+'));
    int64_t count = gm_read_whole(task, offset, GM_QUANTITY_NUMBER, context->bound->params,
                                  -INT64_MAX, INT64_MAX, "an offset");
    uint64_t most = (buffer->is_unsized ? FURTHEST_OFFSET : buffer->bytes) / each;
    if (count < 0 || (uint64_t)count > most)
        gm_fail_hint(
            task, offset.start,
            gm_format(task,
                      "an offset counts elements of %llu bytes, from 0 to %llu, which is the end",
                      (unsigned long long)each, (unsigned long long)most),
            "element %lld is outside the buffer '%s'", (long long)count, buffer->name);
    if (buffer->is_unsized && !parts.star)
        gm_add_assumption(context, "'%s' has no stated type, so %.80s counts elements of %s.",
                          buffer->name, text.text, gm_buffer_type_name(task, buffer->fill.type));
    return (uint64_t)count * each;
}

/* Its contents are seeded by the first pointer to it, so that naming it does not change them. */
static void add_buffer(const gm_kernel_context *context, gm_named_buffer *source,
                       gm_pointer_target target) {
    gm_task *task = context->task;
    gm_launch *launch = &context->bound->launch;
    gm_location from = target.location;
    uint64_t seed = (from.at << 32) + ((uint64_t)from.holder << 24) + from.index + 1;
    gm_snippet text = source->text;
    gm_held_text held = {.text = gm_take_held(task, &text)};
    gm_buffer buffer = read_buffer(context, text, target.usual, seed, &source->element);
    buffer.is_named = source->name.text != NULL;
    buffer.name = buffer.is_named ? source->name.text : target.name;
    GM_PUSH(task, launch->buffers, buffer);
    source->number = (uint32_t)launch->buffers.count;
    if (!held.text.text)
        return;
    if (!buffer.is_named && from.holder == GM_HELD_IN_BUFFER)
        gm_fail_hint(task, held.text.start, "name it with --buffer NAME=BUFFER",
                     "a buffer inside 'with' needs a name to have a 'with' of its own");
    held.name = buffer.name;
    held.location = (gm_location){.holder = GM_HELD_IN_BUFFER, .index = source->number - 1};
    held.bytes = buffer.bytes;
    GM_PUSH(task, context->buffers->held, held);
}

const char *gm_pointer_hint(const gm_kernel_context *context, const char *text) {
    gm_task *task = context->task;
    const char *name = gm_format(task, "%.*s", (int)gm_name_length(text), text);
    if (!*name || gm_find_param(context->bound->params, name))
        return "give a buffer as TYPE:COUNT, such as f32:1048576, or 'buffer' or 'null'";
    gm_suggestion suggestion = {name};
    GM_EACH (const gm_named_buffer, buffer, context->buffers->named) {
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

gm_pointee gm_read_pointer(const gm_kernel_context *context, gm_snippet text,
                           gm_pointer_target target) {
    gm_task *task = context->task;
    if (!gm_is_pointer_text(context, text.text))
        gm_fail_hint(task, text.start,
                     is_a_value(text.text) ? NULL : gm_pointer_hint(context, text.text),
                     "expected a buffer, not '%.80s'", text.text);
    pointer_text parts = take_apart(context, text.text);
    gm_named_buffer own = {.text = text}, *source = parts.named ? parts.named : &own;
    if (!source->number)
        add_buffer(context, source, target);
    gm_pointee pointee = {.buffer = source->number - 1, .element = source->element};
    if (!parts.named)
        return pointee;
    if (parts.star)
        pointee.element = buffer_element(
            task, gm_snippet_from(task, gm_snippet_part(task, text, 1, parts.star - 1), 0));
    pointee.offset = read_offset(context, text, parts, size_of(pointee.element));
    return pointee;
}

void gm_add_pointer(const gm_kernel_context *context, gm_location location, gm_pointee pointee) {
    gm_launch *launch = &context->bound->launch;
    if (location.holder == GM_HELD_IN_ARGUMENT)
        GM_PUSH(context->task, launch->pointers,
                (gm_pointer){.parameter = location.index,
                             .at = (uint32_t)location.at,
                             .buffer = pointee.buffer,
                             .offset = pointee.offset});
    else
        GM_PUSH(context->task, launch->stored_pointers,
                (gm_stored_pointer){
                    .location = location, .buffer = pointee.buffer, .offset = pointee.offset});
}
