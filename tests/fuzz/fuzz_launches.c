/* Host code, through the reader of launches. An input of odd length is read with settings. */
#include "src/front/launches/launches.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

static void require(bool promise) {
    if (!promise)
        abort();
}

static void check_doubt(const gm_host_program *program, gm_host_doubt doubt) {
    require(program->open_count == GM_HOST_MAX_OPEN || !(doubt.open >> program->open_count));
    require(!doubt.reason || strlen(doubt.reason) > 0);
}

static void check_values(const gm_host_program *program, const gm_host_value *values,
                         size_t count) {
    for (size_t i = 0; i < count; i++) {
        const gm_host_value *value = &values[i];
        check_doubt(program, value->doubt);
        require(value->kind != GM_HOST_OPAQUE || !gm_host_is_known(value->doubt));
        require(!value->buffer || strlen(value->buffer->name) > 0);
        require(value->contents.fill != GM_HOST_BYTES ||
                (value->buffer && value->contents.length == value->buffer->bytes.value));
        check_values(program, value->members, value->member_count);
    }
}

static void check_steps(const gm_host_program *program, const gm_host_step *steps, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const gm_host_launch *launch = steps[i].launch;
        check_doubt(program, steps[i].condition);
        check_doubt(program, steps[i].bytes.doubt);
        check_steps(program, steps[i].body, steps[i].body_count);
        require((steps[i].action == GM_HOST_LAUNCH) == (launch != NULL));
        if (!launch)
            continue;
        require(launch->instance || !gm_host_is_known(launch->instance_doubt));
        check_doubt(program, launch->grid[0].doubt);
        check_values(program, steps[i].arguments, launch->argument_count);
    }
}

static void check_program(const gm_host_program *program) {
    for (size_t i = 0; i < program->open_count; i++)
        require(strlen(program->open[i].name) + strlen(program->open[i].origin) > 1);
    for (size_t i = 0; i < program->kernel_count; i++)
        check_values(program, program->kernels[i].defaults, program->kernels[i].parameter_count);
    for (size_t i = 0; i < program->entry_count; i++)
        check_steps(program, program->entries[i].steps, program->entries[i].step_count);
}

void fuzz(gm_task *task, gm_bytes input) {
    static const gm_gpu gpu = {.major = 9, .sms = 4};
    static const gm_param settings[] = {{"n", {false, 4096, 4096}}, {"b", {false, 3, 3}}};
    const gm_source *source = gm_source_from_memory(task, "fuzz", input.bytes, input.size);
    const gm_c_token *tokens = gm_cudac_host_tokens(task, source, (gm_cudac_options){0});
    gm_params given = {settings, input.size % 2 ? GM_COUNT(settings) : 0};
    check_program(gm_host_read(task, tokens, (gm_host_options){given, &gpu}));
}
