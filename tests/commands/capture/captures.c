#include "tests/commands/capture/captures.h"

const char *captured_path(const char *name) {
    return temporary_path(name ? gm_format(test_task(), "run/%s", name) : "run");
}

const char *captured_file(const char *name) {
    return read_file(captured_path(name));
}

const char *const *replay_of(const char *name) {
    const char *const *command =
        COMMAND("sh", "-c", "cp \"$0\"/* \"$GPUMODEL_RECORDER_FOLDER\"",
                gm_format(test_task(), "tests/commands/capture/logs/%s", name));
    return gm_copy(test_task(), command, 5, sizeof *command);
}

gm_status find_no_recorder(gm_recorder *recorder, gm_error *error) {
    (void)error;
    *recorder = (gm_recorder){0};
    return GM_OK;
}

static void free_result(void *result) {
    gm_result_free(result);
}

const json_t *capture_with(gm_recorder_finder *find, const char *const *command,
                           const gm_capture_options *options) {
    gm_result *result;
    gm_error error;
    gm_status status =
        gm_capture_with(find, captured_path(NULL), command, options, &result, &error);
    ck_assert_msg(status == GM_OK, "%s", error.message);
    gm_defer(test_task(), free_result, result);
    return result->root;
}

const gm_error *refusal_of(const char *folder, const char *const *command,
                           const gm_capture_options *options) {
    gm_result *result;
    gm_error *error = GM_NEW(test_task(), gm_error, 1);
    ck_assert_int_ne(gm_capture_with(find_no_recorder, folder, command, options, &result, error),
                     GM_OK);
    ck_assert_ptr_null(result);
    return error;
}

static const json_t *answer_of(const char *command, const char *path) {
    run done = GPUMODEL(command, path, "--json");
    ck_assert_msg(done.status == 0, "%s", done.err);
    return done.json;
}

const json_t *analysis_of(const char *name) {
    return answer_of("analyze", captured_path(name));
}

const json_t *pipeline_of_capture(void) {
    return answer_of("pipeline", captured_path(NULL));
}
