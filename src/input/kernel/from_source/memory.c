/* The host code's buffers and variables, written as --arg, --buffer and --symbol take them. */
#include "src/input/kernel/from_source/lowering.h"

#include "model/ir/arithmetic/arithmetic.h"
#include "src/input/kernel/arguments.h"
#include "src/input/kernel/buffer.h"
#include "src/input/kernel/fill.h"
#include "src/input/kernel/params.h"

#include <math.h>
#include <string.h>

enum { MOST_WRITTEN_OUT = 64, DOUBLE_DIGITS = 17 };

/* With the fewest digits that read back as the same number. */
static const char *real_text(gm_task *task, double value, bool is_double) {
    if (!isfinite(value))
        return isnan(value) ? "nan" : value > 0 ? "inf" : "-inf";
    for (int digits = 6;; digits++) {
        const char *text = gm_format(task, "%.*g", digits, value), *end;
        double read = gm_read_double(task, text, &end);
        if (digits == DOUBLE_DIGITS || (is_double ? read == value : (float)read == (float)value))
            return text;
    }
}

const char *gm_number_text(gm_task *task, gm_number number, gm_type type) {
    if (number.is_float)
        return real_text(task, number.real, type == GM_F64 || !type);
    return number.integer == INT64_MIN ? gm_number_in_c(task, number)
                                       : gm_format(task, "%lld", (long long)number.integer);
}

/* The element at `position` of contents that repeat their bytes. */
static const char *element_text(gm_task *task, const gm_host_contents *contents, gm_type type,
                                size_t position) {
    uint64_t bits = 0;
    size_t size = gm_type_bytes(type);
    for (size_t i = 0; i < size; i++)
        bits |= (uint64_t)contents->bytes[(position * size + i) % contents->length] << 8 * i;
    if (gm_types[type].is_float)
        return real_text(task, gm_float_value(bits, type), type == GM_F64);
    return gm_number_text(task, (gm_number){.integer = gm_extend(bits, type)}, type);
}

static const char *bytes_text(gm_lowering *job, const gm_host_contents *contents, gm_type type,
                              const char *name) {
    size_t count = contents->length / gm_type_bytes(type);
    gm_text text = {job->task};
    if (count > MOST_WRITTEN_OUT) {
        const char *path = gm_format(job->task, "the host code's %s", name);
        GM_PUSH(job->task, job->files, (gm_memory_file){path, contents->bytes, contents->length});
        return gm_format(job->task, ":file=%s", path);
    }
    for (size_t i = 0; i < count; i++)
        gm_print(&text, "%s%s", i ? "," : "", element_text(job->task, contents, type, i));
    return count ? gm_format(job->task, ":{%s}", text.bytes) : "";
}

/* With its colon; empty where the contents are not known, or no fill makes them. */
static const char *fill_text(gm_lowering *job, const gm_host_contents *contents, gm_type type,
                             const char *name) {
    switch (contents->fill) {
    case GM_HOST_ZERO: return ":zero";
    case GM_HOST_IOTA: return type == contents->type ? ":iota" : "";
    case GM_HOST_BELOW:
        return type == contents->type
                   ? gm_format(job->task, ":below=%llu", (unsigned long long)contents->limit)
                   : "";
    case GM_HOST_REPEATED:
        return contents->length && gm_type_bytes(type) % contents->length == 0
                   ? gm_format(job->task, ":all=%s", element_text(job->task, contents, type, 0))
                   : "";
    case GM_HOST_BYTES: return bytes_text(job, contents, type, name);
    default: return "";
    }
}

/* The first of these that a buffer may have, and of which it holds a whole number. */
static gm_type element_type(const gm_host_contents *contents, gm_type wanted, uint64_t bytes) {
    bool is_typed = contents->fill == GM_HOST_IOTA || contents->fill == GM_HOST_BELOW;
    bool is_exact = contents->fill == GM_HOST_BYTES || contents->fill == GM_HOST_REPEATED;
    const gm_type types[] = {is_typed ? contents->type : GM_VOID, wanted,
                             is_exact ? GM_U32 : GM_F32};
    for (size_t i = 0; i < GM_COUNT(types); i++) {
        gm_type type = gm_types[types[i]].half ? gm_types[types[i]].half : types[i];
        type = type == GM_PRED ? GM_U8 : type;
        if (type && type <= GM_F64 && bytes % gm_type_bytes(type) == 0)
            return type;
    }
    return GM_U8;
}

static const char *sized_text(gm_lowering *job, const gm_host_contents *contents, gm_type type,
                              uint64_t bytes, const char *name) {
    return gm_format(job->task, "%s:%llu%s", gm_buffer_type_name(job->task, type),
                     (unsigned long long)(bytes / gm_type_bytes(type)),
                     fill_text(job, contents, type, name));
}

static gm_used_buffer *find_used(const gm_lowering *job, const gm_host_buffer *buffer) {
    GM_EACH (gm_used_buffer, used, job->used)
        if (used->buffer == buffer)
            return used;
    return NULL;
}

static bool is_free_name(const gm_lowering *job, const char *name) {
    GM_EACH (const gm_used_buffer, used, job->used)
        if (strcmp(used->name, name) == 0)
            return false;
    return gm_can_name_buffer(job->context, name);
}

/* "d_a" for d_a, and "tiles_2" for tiles[2]. */
static const char *name_for(const gm_lowering *job, const char *written) {
    gm_text stem = {job->task};
    for (const char *at = written ? written : ""; *at;) {
        size_t length = gm_word_length(at);
        if (length)
            gm_print(&stem, "%s%.*s", stem.length ? "_" : "", (int)length, at);
        at += GM_MAX(length, 1U);
    }
    const char *first = gm_is_name(gm_text_string(&stem)) ? stem.bytes : "memory", *name = first;
    for (unsigned number = 2; !is_free_name(job, name); number++)
        name = gm_format(job->task, "%s_%u", first, number);
    return name;
}

void gm_note_buffers(gm_lowering *job, const gm_host_value *value) {
    for (size_t i = 0; i < value->member_count; i++)
        gm_note_buffers(job, &value->members[i]);
    if (value->kind != GM_HOST_POINTER || !value->buffer)
        return;
    gm_used_buffer *used = find_used(job, value->buffer);
    if (used) {
        used->needs_name = true;
        return;
    }
    gm_used_buffer first = {.buffer = value->buffer, .name = name_for(job, value->buffer->name)};
    first.is_written = gm_is_given(job->context, "buffers", first.name);
    if (first.is_written)
        GM_PUSH(job->task, job->context->bound->origin.overridden, first.name);
    first.needs_name = first.is_written || value->offset;
    GM_PUSH(job->task, job->used, first);
}

void gm_share_buffers(gm_lowering *job, const char *argument) {
    GM_EACH (gm_used_buffer, used, job->used)
        used->needs_name |= gm_mentions(argument, used->name);
}

static void note_memory(const gm_lowering *job, const gm_used_buffer *used) {
    gm_host_memory memory = used->buffer->memory;
    if (memory == GM_HOST_PINNED || memory == GM_HOST_PAGEABLE)
        GM_PUSH(job->task, job->context->bound->launch.omissions,
                (gm_omission){.what = "a kernel's traffic to the host's memory",
                              .place = used->buffer->place});
    else if (memory == GM_HOST_MANAGED)
        gm_add_assumption(job->context,
                          "'%s' is managed memory, whose pages are taken to be on the GPU already.",
                          used->name);
}

/* A size that no setting would give stays unstated. */
static const char *buffer_text(gm_lowering *job, gm_used_buffer *used, const gm_host_value *pointer,
                               gm_type target) {
    gm_host_count bytes = used->buffer->bytes;
    used->is_written = true;
    note_memory(job, used);
    if (!bytes.doubt.reason)
        job->wants.open |= bytes.doubt.open;
    if (!gm_host_is_known(bytes.doubt))
        return "buffer";
    used->type = element_type(&pointer->contents, target ? target : pointer->type, bytes.value);
    if (!pointer->member_count)
        return sized_text(job, &pointer->contents, used->type, bytes.value, used->name);
    used->type = GM_U8;
    return gm_format(job->task, "u8:%llu:zero%s", (unsigned long long)bytes.value,
                     gm_held_text_of(job, pointer->members, pointer->member_count));
}

const char *gm_pointer_text(gm_lowering *job, const gm_host_value *pointer, gm_type target) {
    gm_task *task = job->task;
    gm_used_buffer *used = pointer->buffer ? find_used(job, pointer->buffer) : NULL;
    if (!used)
        return "null";
    if (!used->needs_name)
        return buffer_text(job, used, pointer, target);
    if (!used->is_written) {
        const char *text = buffer_text(job, used, pointer, target); /* which may add others */
        GM_PUSH(task, job->buffers, gm_format(task, "%s=%s", used->name, text));
    }
    if (!pointer->offset)
        return used->name;
    int64_t size = used->type ? (int64_t)gm_type_bytes(used->type) : 0;
    if (size && pointer->offset % size == 0)
        return gm_format(task, "%s%+lld", used->name, (long long)(pointer->offset / size));
    return gm_format(task, "(char*)%s%+lld", used->name, (long long)pointer->offset);
}

static const gm_variable *variable_for(const gm_program *program, const char *name) {
    const char *scope = strrchr(name, ':');
    GM_EACH (const gm_variable, variable, program->variables)
        if ((variable->space == GM_SPACE_GLOBAL || variable->space == GM_SPACE_CONSTANT) &&
            variable->name &&
            (!strcmp(variable->name, name) || (scope && !strcmp(variable->name, scope + 1))))
            return variable;
    return NULL;
}

/* An array of unknown data is random, as a buffer is. A single whole number may be a bound or a
 * stride, so it is asked for. */
static void lower_symbol(gm_lowering *job, const gm_host_symbol *symbol,
                         const gm_variable *variable) {
    gm_task *task = job->task;
    const gm_host_contents *contents = &symbol->contents;
    gm_type declared = variable->type && variable->type != GM_U8 ? variable->type : contents->type;
    gm_type type = element_type(contents, declared, variable->bytes);
    gm_unknown_part part = {.what = gm_format(task, "the variable '%s'", variable->name),
                            .flag = "--symbol",
                            .placeholder = gm_format(task, "%s=VALUE", variable->name),
                            .doubt = contents->doubt};
    if (!part.doubt.open && !part.doubt.reason)
        part.doubt = (gm_host_doubt){.reason = "what is written to it", .place = contents->place};
    bool is_whole_number = variable->bytes == gm_type_bytes(type) && !gm_types[type].is_float;
    if (contents->fill == GM_HOST_ANY && (is_whole_number || !part.doubt.reason))
        gm_is_settled(task, &job->wants, part);
    GM_PUSH(task, job->symbols,
            gm_format(task, "%s=%s", variable->name,
                      sized_text(job, contents, type, variable->bytes, variable->name)));
}

static void lower_holder(gm_lowering *job, gm_host_held held, const gm_variable *variable) {
    gm_host_value all = {.members = held.items, .member_count = held.count};
    job->wants.open |= gm_doubt_of_value(&all).open;
    if (!job->wants.open)
        GM_PUSH(job->task, job->symbols,
                gm_format(job->task, "%s=u8:%llu:zero%s", variable->name,
                          (unsigned long long)variable->bytes,
                          gm_held_text_of(job, held.items, held.count)));
}

void gm_note_symbols(gm_lowering *job, const gm_host_launch *launch) {
    for (size_t i = 0; i < launch->symbol_count; i++)
        for (size_t k = 0; k < launch->symbols[i].held.count; k++)
            gm_note_buffers(job, &launch->symbols[i].held.items[k]);
}

void gm_lower_symbols(gm_lowering *job, const gm_host_launch *launch) {
    for (size_t i = 0; i < launch->symbol_count; i++) {
        const gm_host_symbol *symbol = &launch->symbols[i];
        const gm_variable *variable =
            variable_for(job->context->bound->program, symbol->buffer->name);
        if (variable && gm_is_given(job->context, "symbols", variable->name))
            GM_PUSH(job->task, job->context->bound->origin.overridden, variable->name);
        else if (variable && symbol->held.count)
            lower_holder(job, symbol->held, variable);
        else if (variable && variable->bytes)
            lower_symbol(job, symbol, variable);
    }
}
