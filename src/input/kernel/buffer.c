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
                             uint64_t seed, uint32_t *element_bytes) {
    gm_task *task = context->task;
    gm_snippet fill = {0};
    gm_fill_target target = {.type = usual, .seed = seed};
    bool is_unsized = gm_same_letters(text.text, "buffer");
    *element_bytes = gm_type_bytes(usual);
    if (!is_unsized) {
        gm_snippets parts = gm_split(task, text, ':', 3);
        gm_element_type element = buffer_element(task, parts.items[0]);
        *element_bytes = size_of(element);
        int64_t count =
            gm_read_whole(task, parts.items[1], GM_QUANTITY_NUMBER, context->bound->params, 0,
                          (int64_t)(GM_MAX_BUFFER_BYTES / *element_bytes), "a buffer's count");
        target.type = element.scalar;
        target.bytes = (uint64_t)count * *element_bytes;
        if (parts.count == 3)
            fill = parts.items[2];
    }
    return (gm_buffer){.bytes = target.bytes,
                       .fill = gm_read_fill(context, fill, target),
                       .is_unsized = is_unsized};
}

gm_buffer gm_read_buffer(const gm_kernel_context *context, gm_snippet text, gm_type usual,
                         uint64_t seed) {
    uint32_t element_bytes;
    return read_buffer(context, text, usual, seed, &element_bytes);
}

static gm_named_buffer *find_named(gm_named_buffers named, const char *name, size_t length) {
    GM_EACH (gm_named_buffer, buffer, named)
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

static void declare(const gm_kernel_context *context, gm_named_buffers *named, gm_assignments given,
                    bool is_from_flag) {
    GM_EACH (const gm_assignment, buffer, given) {
        gm_snippet name = buffer->name;
        check_declaration(context, buffer);
        const gm_named_buffer *known = find_named(*named, name.text, strlen(name.text));
        if (known && known->is_from_flag == is_from_flag)
            gm_fail(context->task, name.start, "'%s' is given twice", name.text);
        if (named->count == MOST_NAMED_BUFFERS)
            gm_fail(context->task, name.start, "more than %d buffers are named",
                    MOST_NAMED_BUFFERS);
        if (!known)
            GM_PUSH(context->task, *named,
                    (gm_named_buffer){
                        .name = name, .text = buffer->value, .is_from_flag = is_from_flag});
    }
}

gm_named_buffers gm_name_buffers(const gm_kernel_context *context, gm_assignments flags,
                                 gm_assignments file) {
    gm_named_buffers named = {0};
    declare(context, &named, flags, true);
    declare(context, &named, file, false);
    return named;
}

/* A kernel file's buffer may be left over where flags replace its arguments. */
void gm_check_unused_buffers(const gm_kernel_context *context, gm_named_buffers named) {
    GM_EACH (const gm_named_buffer, buffer, named) {
        const char *name = buffer->name.text;
        if (!buffer->number && buffer->is_from_flag)
            gm_fail_hint(
                context->task, buffer->name.start,
                gm_format(context->task, "pass it as --arg %s or --arg %s+OFFSET", name, name),
                "no argument points into the buffer '%s'", name);
        if (!buffer->number)
            gm_read_buffer(context, buffer->text, GM_F32, 0); /* for its errors */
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

static pointer_text take_apart(gm_named_buffers named, const char *text) {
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
        parts.named = find_named(named, text + start, length);
    return parts;
}

bool gm_is_pointer_text(gm_named_buffers named, const char *text) {
    return gm_is_buffer_text(text) || take_apart(named, text).named;
}

static uint64_t read_offset(const gm_kernel_context *context, gm_snippet text, pointer_text parts) {
    gm_task *task = context->task;
    const gm_buffer *buffer = &context->bound->launch.buffers.items[parts.named->number - 1];
    uint64_t each = parts.named->element_bytes;
    if (parts.star)
        each = size_of(buffer_element(
            task, gm_snippet_from(task, gm_snippet_part(task, text, 1, parts.star - 1), 0)));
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
    gm_launch *launch = &context->bound->launch;
    uint64_t seed = ((uint64_t)target.at << 32) + target.parameter + 1;
    gm_buffer buffer =
        read_buffer(context, source->text, target.usual, seed, &source->element_bytes);
    buffer.is_named = source->name.text != NULL;
    buffer.name = buffer.is_named ? source->name.text : target.name;
    GM_PUSH(context->task, launch->buffers, buffer);
    source->number = (uint32_t)launch->buffers.count;
}

const gm_buffer *gm_add_pointer(const gm_kernel_context *context, gm_named_buffers named,
                                gm_snippet text, gm_pointer_target target) {
    gm_launch *launch = &context->bound->launch;
    pointer_text parts = take_apart(named, text.text);
    gm_named_buffer own = {.text = text}, *source = parts.named ? parts.named : &own;
    if (!source->number)
        add_buffer(context, source, target);
    gm_pointer pointer = {.parameter = target.parameter,
                          .at = target.at,
                          .buffer = source->number - 1,
                          .offset = parts.named ? read_offset(context, text, parts) : 0};
    GM_PUSH(context->task, launch->pointers, pointer);
    return &launch->buffers.items[pointer.buffer];
}
