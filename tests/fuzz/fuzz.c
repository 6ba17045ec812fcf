#include "tests/fuzz/fuzz.h"

#include "model/analysis/analysis.h"
#include "src/input/device/device.h"

#include <gpumodel/report.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(bool holds, const char *promise, const gm_error *error) {
    if (holds)
        return;
    fprintf(stderr, "broken promise: %s (%s)\n", promise, error->message);
    abort();
}

void attempt(gm_work *work, const void *data) {
    gm_arena arena = {0};
    gm_error error;
    if (gm_run(&arena, work, (void *)data, &error) != GM_OK)
        check_error(&error);
    gm_release(&arena);
}

static void run_target(gm_task *task, void *data) {
    const gm_bytes *input = data;
    const char *copy = gm_substring(task, (const char *)input->bytes, input->size);
    fuzz(task, (gm_bytes){(const uint8_t *)copy, input->size});
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size)
        attempt(run_target, &(gm_bytes){bytes, size});
    return 0;
}

gm_bytes next_part(gm_task *task, gm_bytes *input) {
    static const char divider[] = "\n===\n";
    const size_t length = sizeof divider - 1;
    size_t size = 0;
    while (size < input->size && (input->bytes[size] != '\n' ||
                                  strncmp((const char *)input->bytes + size, divider, length) != 0))
        size++;
    const char *part = gm_substring(task, (const char *)input->bytes, size);
    size_t taken = GM_MIN(size + length, input->size);
    *input = (gm_bytes){input->bytes + taken, input->size - taken};
    return (gm_bytes){(const uint8_t *)part, size};
}

const char *next_text(gm_task *task, gm_bytes *input) {
    return input->size ? (const char *)next_part(task, input).bytes : NULL;
}

const gm_device *small_device(void) {
    static const char text[] = "{format: 1, device: small, extends: h100-sxm, sms: 2}";
    static gm_device *device;
    gm_error error;
    if (!device)
        require(gm_device_parse(NULL, text, sizeof text - 1, &device, &error) == GM_OK,
                "the device opens", &error);
    return device;
}

static void check_document(gm_status status, char *text, const gm_error *error) {
    require(status == GM_OK, "whatever is answered can be reported", error);
    require(!strchr(text, '\033'), "input cannot steer a terminal", &(gm_error){0});
    gm_free(text);
}

void check_error(const gm_error *error) {
    require(error->status != GM_NO_MEMORY, "a limit comes before the end of memory", error);
    require(*error->message, "an error has a message", error);
    for (uint32_t format = GM_REPORT_TEXT; format <= GM_REPORT_JSON; format++) {
        char *text;
        gm_error failure;
        gm_report_options options = {sizeof options, format};
        gm_status status = gm_report_error(error, &options, &text, &failure);
        check_document(status, text, &failure);
    }
}

void check_answer(gm_status status, gm_result **result, const gm_error *error) {
    if (status != GM_OK) {
        check_error(error);
        return;
    }
    for (uint32_t format = GM_REPORT_TEXT; format <= GM_REPORT_HTML; format++) {
        char *text;
        gm_error failure;
        gm_report_options options = {sizeof options, format};
        status = gm_report(*result, &options, &text, &failure);
        if (format < GM_REPORT_SVG || status != GM_INVALID) /* some have no picture or page */
            check_document(status, text, &failure);
    }
    gm_result_free(*result);
}

static void give_arguments(gm_task *task, const gm_program *program, gm_launch *launch) {
    const uint8_t **arguments = GM_NEW(task, const uint8_t *, program->variables.count);
    uint32_t count = 0;
    GM_EACH (const gm_variable, variable, program->variables) {
        if (variable->space != GM_SPACE_PARAM)
            continue;
        uint8_t *bytes = GM_NEW(task, uint8_t, variable->bytes + 1);
        gm_fill fill = {GM_FILL_BELOW, GM_U32, count + 1, 64, .text = "below=64"};
        if (variable->is_pointer && variable->bytes == sizeof(uint64_t)) {
            GM_PUSH(task, launch->pointers,
                    (gm_pointer){.parameter = count, .buffer = (uint32_t)launch->buffers.count});
            GM_PUSH(task, launch->buffers,
                    (gm_buffer){.name = variable->name, .fill = fill, .is_unsized = true});
        } else {
            bytes[0] = 40;
        }
        arguments[count++] = bytes;
    }
    launch->arguments = arguments;
}

void analyze_program(gm_task *task, const gm_program *program) {
    gm_launch launch = {{2, 1, 1}, {40, 1, 1}, .dynamic_smem = 16384};
    give_arguments(task, program, &launch);
    gm_analyze_launch(task, program, &launch, &small_device()->gpu, (gm_analysis_settings){0});
}
