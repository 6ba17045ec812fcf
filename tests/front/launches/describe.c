#include "tests/front/launches/describe.h"

#include <stdlib.h>

typedef struct reading {
    const char *source, *settings;
    const gm_host_program *program;
} reading;

typedef struct writer {
    gm_text text;
    const gm_host_program *program;
} writer;

static gm_params read_settings(gm_task *task, const char *text) {
    GM_LIST(gm_param) settings = {0};
    while (text && *text) {
        size_t length = strcspn(text, "=");
        const char *end;
        double value = gm_read_double(task, text + length + 1, &end);
        gm_number number = {value != (double)(int64_t)value, (int64_t)value, value};
        GM_PUSH(task, settings, (gm_param){gm_substring(task, text, length), number});
        text = end + (*end == ' ');
    }
    return (gm_params){settings.items, settings.count};
}

static void read_source(gm_task *task, void *data) {
    static const gm_gpu gpu = {.major = 9, .sms = 100, .limits = {.block = {1024, 1024, 64}}};
    reading *it = data;
    gm_source *source = GM_NEW(task, gm_source, 1);
    *source = (gm_source){"test.cu", gm_format(task, KERNELS "%s", it->source)};
    source->size = strlen(source->text);
    it->program = gm_host_read(task, gm_cudac_host_tokens(task, source, (gm_cudac_options){0}),
                               (gm_host_options){read_settings(task, it->settings), &gpu});
}

const gm_host_program *read_host(const char *source, const char *settings, gm_error *error) {
    reading it = {source, settings};
    gm_run(test_task()->arena, read_source, &it, error);
    return it.program;
}

/* Returns whether there is any. */
static bool write_doubt(writer *out, gm_host_doubt doubt) {
    for (size_t i = 0; i < out->program->open_count; i++)
        if (doubt.open >> i & 1)
            gm_print(&out->text, "$%s", out->program->open[i].name);
    if (doubt.reason)
        gm_print(&out->text, "?");
    return !gm_host_is_known(doubt);
}

static void write_count(writer *out, const char *before, gm_host_count count) {
    gm_print(&out->text, "%s", before);
    if (!write_doubt(out, count.doubt))
        gm_print(&out->text, "%llu", (unsigned long long)count.value);
}

static bool is_count(gm_host_count count, uint64_t value) {
    return gm_host_is_known(count.doubt) && count.value == value;
}

static void write_extents(writer *out, const char *before, const gm_host_count *extents) {
    write_count(out, before, extents[0]);
    if (!is_count(extents[1], 1) || !is_count(extents[2], 1))
        write_count(out, "x", extents[1]);
    if (!is_count(extents[2], 1))
        write_count(out, "x", extents[2]);
}

static void write_contents(writer *out, gm_host_contents contents) {
    static const char *const fills[] = {
        [GM_HOST_ANY] = "",       [GM_HOST_ZERO] = "=zero",   [GM_HOST_REPEATED] = "=each ",
        [GM_HOST_IOTA] = "=iota", [GM_HOST_BELOW] = "=below", [GM_HOST_BYTES] = "=bytes "};
    gm_print(&out->text, "%s", fills[contents.fill]);
    if (contents.fill == GM_HOST_BELOW)
        write_count(out, "", (gm_host_count){contents.limit});
    for (size_t i = 0; i < contents.length; i++)
        gm_print(&out->text, "%02x", contents.bytes[i]);
    write_doubt(out, contents.doubt);
}

static void write_pointer(writer *out, const gm_host_value *pointer) {
    gm_print(&out->text, "%s", pointer->buffer ? pointer->buffer->name : "null");
    if (pointer->buffer && !pointer->buffer->bytes.doubt.reason)
        write_count(out, ":", pointer->buffer->bytes);
    if (pointer->offset)
        gm_print(&out->text, "%+lld", (long long)pointer->offset);
    write_contents(out, pointer->contents);
}

static void write_values(writer *out, const gm_host_value *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const gm_host_value *value = &values[i];
        gm_print(&out->text, "%s", i ? ", " : "");
        if (write_doubt(out, value->doubt))
            continue;
        if (value->kind == GM_HOST_STRUCT) {
            gm_print(&out->text, "{");
            write_values(out, value->members, value->member_count);
            gm_print(&out->text, "}");
        } else if (value->kind == GM_HOST_POINTER) {
            write_pointer(out, value);
        } else if (value->number.is_float) {
            gm_print(&out->text, "%gf", value->number.real);
        } else {
            gm_print(&out->text, "%lld", (long long)value->number.integer);
        }
    }
}

static void write_condition(writer *out, gm_host_doubt condition) {
    if (!gm_host_is_known(condition))
        gm_print(&out->text, " if ");
    write_doubt(out, condition);
}

static void write_launch(writer *out, const gm_host_launch *launch) {
    gm_print(&out->text, "%s", launch->instance ? launch->instance : "");
    write_doubt(out, launch->instance_doubt);
    write_extents(out, "<<<", launch->grid);
    write_extents(out, ",", launch->block);
    if (!is_count(launch->dynamic_smem, 0))
        write_count(out, ",", launch->dynamic_smem);
    if (!is_count(launch->cluster[0], 0))
        write_extents(out, " in ", launch->cluster);
    gm_print(&out->text, ">>>(");
    write_values(out, launch->arguments, launch->argument_count);
    gm_print(&out->text, ")%s", launch->is_cooperative ? " cooperative" : "");
    for (size_t i = 0; i < launch->symbol_count; i++) {
        gm_print(&out->text, " @%s", launch->symbols[i].buffer->name);
        write_contents(out, launch->symbols[i].contents);
    }
    write_condition(out, launch->condition);
    if (gm_host_is_known(launch->condition) && !is_count(launch->times, 1))
        write_count(out, " x", launch->times);
}

const char *describe_launches(const gm_host_program *program) {
    writer out = {{test_task()}, program};
    for (size_t i = 0; i < program->launch_count; i++) {
        gm_print(&out.text, "%s", i ? "; " : "");
        write_launch(&out, program->launches[i]);
    }
    return gm_text_string(&out.text);
}

static void write_step(writer *out, const gm_host_step *step) {
    static const char *const directions[] = {"to device ", "to host ", "on device "};
    switch (step->action) {
    case GM_HOST_LAUNCH: gm_print(&out->text, "%s", step->launch->kernel); break;
    case GM_HOST_COPY: write_count(out, directions[step->direction], step->bytes); break;
    case GM_HOST_MEMSET: write_count(out, "set ", step->bytes); break;
    case GM_HOST_SYNCHRONIZE: gm_print(&out->text, step->all_streams ? "sync all" : "sync"); break;
    case GM_HOST_RECORD: gm_print(&out->text, "record"); break;
    case GM_HOST_WAIT: gm_print(&out->text, "wait"); break;
    case GM_HOST_LOOP: write_count(out, "loop ", step->count); break;
    case GM_HOST_UNREAD: gm_print(&out->text, "unread %s", step->what); break;
    }
    if ((step->from && step->from->memory == GM_HOST_PINNED) ||
        (step->to && step->to->memory == GM_HOST_PINNED))
        gm_print(&out->text, " pinned");
    gm_print(&out->text, "%s", step->is_async ? " async" : "");
    if (!is_count(step->event, 0))
        write_count(out, " e", step->event);
    if (!is_count(step->stream, 0))
        write_count(out, step->is_non_blocking ? " non-blocking s" : " s", step->stream);
    write_condition(out, step->condition);
}

static void write_steps(writer *out, const gm_host_step *steps, size_t count) {
    for (size_t i = 0; i < count; i++) {
        gm_print(&out->text, "%s", i ? "; " : "");
        write_step(out, &steps[i]);
        if (steps[i].body) {
            gm_print(&out->text, " [");
            write_steps(out, steps[i].body, steps[i].body_count);
            gm_print(&out->text, "]");
        }
    }
}

const char *describe_steps(const gm_host_program *program) {
    writer out = {{test_task()}, program};
    write_steps(&out, program->entries[0].steps, program->entries[0].step_count);
    return gm_text_string(&out.text);
}

void expect_launches(const host_case *test) {
    gm_error error;
    const gm_host_program *program = read_host(test->source, test->settings, &error);
    ck_assert_msg(program, "%s\nfails: %s", test->source, error.message);
    const char *found = describe_launches(program);
    ck_assert_msg(strcmp(found, test->expected) == 0, "%s\ngives  %s\nwanted %s", test->source,
                  found, test->expected);
}
