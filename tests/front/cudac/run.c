#include "tests/front/cudac/run.h"

static void free_result(void *result) {
    gm_result_free(result);
}

const outcome *run_text(const char *name, const char *text, const gm_kernel_options *options,
                        const gm_launch_options *launch) {
    outcome *ran = GM_NEW(test_task(), outcome, 1);
    gm_analyze_options analysis = {sizeof analysis, .no_advice = 1};
    gm_device *device;
    gm_kernel *kernel;
    gm_result *result = NULL;
    ck_assert_int_eq(gm_device_open("h100-sxm", &device, NULL), GM_OK);
    if (gm_kernel_parse(name, text, strlen(text), options, &kernel, &ran->error) == GM_OK)
        gm_analyze(kernel, device, launch, &analysis, &result, &ran->error);
    gm_kernel_free(kernel);
    gm_device_free(device);
    gm_defer(test_task(), free_result, result);
    ran->result = result;
    return ran;
}

const outcome *run_body(const char *body) {
    gm_text text = {test_task()};
    gm_print(&text, "format: 1\n"
                    "kernel: k\n"
                    "params: {n: 64, big: 4294967296, dt: 0.5}\n"
                    "grid: 1\n"
                    "block: 32\n"
                    "arrays:\n"
                    "  ids: {type: int, shape: 1024, fill: iota}\n"
                    "  a: {type: float, shape: 1024, fill: iota}\n"
                    "  m: {type: float, shape: [16, 64], fill: iota}\n"
                    "  v: {type: float4, shape: 64, fill: iota}\n"
                    "  h: {type: half, shape: 256, fill: iota}\n"
                    "  c: {type: int, shape: 64, fill: iota, space: constant}\n"
                    "  out: {type: float, shape: 1024}\n"
                    "  s: {type: int, shape: [32, 32], space: shared}\n"
                    "body: |\n");
    for (const char *line = body; *line; line += *line == '\n') {
        int length = (int)strcspn(line, "\n");
        gm_print(&text, "  %.*s\n", length, line);
        line += length;
    }
    return run_text("k.yaml", gm_text_string(&text), NULL, NULL);
}

const outcome *run_file(const char *text) {
    gm_kernel_options options = {sizeof options, "builtin"};
    gm_launch_options launch = {
        sizeof launch,         "k",
        .grid = "1",           .block = "32",
        .dynamic_smem = "256", .args = (const char *const[]){"i32:1024:iota", NULL}};
    return run_text("k.cu", text, &options, &launch);
}

double figure(const outcome *ran, const char *name) {
    ck_assert_msg(ran->result, "%u:%u: %s\n%s", ran->error.line, ran->error.column,
                  ran->error.message, ran->error.excerpt);
    return gm_result_number(ran->result, name);
}

static const outcome *run_assertion(const char *file_scope, const char *before, const char *claim) {
    const char *body =
        gm_format(test_task(), "const int lane = threadIdx.x, zero = ids[0];\n%s\nassert(%s);",
                  before, claim);
    if (!file_scope)
        return run_body(body);
    return run_file(
        gm_format(test_task(), "%s\n__global__ void k(int *ids) {\n%s\n}\n", file_scope, body));
}

void assert_fact(const char *file_scope, const char *before, const char *fact) {
    const outcome *ran = run_assertion(file_scope, before, fact);
    ck_assert_msg(ran->result, "%.300s %.300s: %u:%u: %.500s", before, fact, ran->error.line,
                  ran->error.column, ran->error.message);
    ran = run_assertion(file_scope, before, gm_format(test_task(), "!(%s)", fact));
    ck_assert_msg(!ran->result && strstr(ran->error.message, "assert(!("),
                  "%.300s %.300s: the opposite does not fail: %.500s", before, fact,
                  ran->error.message);
}

marked_text without_mark(const char *text) {
    int length = (int)strcspn(text, "@");
    marked_text marked = {gm_format(test_task(), "%.*s%s", length, text, text + length + 1), 1, 1};
    for (int i = 0; i < length; i++) {
        marked.line += text[i] == '\n';
        marked.column = text[i] == '\n' ? 1 : marked.column + 1;
    }
    return marked;
}

void assert_refused(const char *text, const char *message) {
    marked_text file = without_mark(text);
    const gm_error *error = &run_file(file.text)->error;
    assert_contains(error->message, message);
    assert_contains(error->hint, "nvcc");
    ck_assert_int_eq(error->status, GM_UNAVAILABLE);
    ck_assert_uint_eq(error->line, file.line);
    ck_assert_uint_eq(error->column, file.column);
}
