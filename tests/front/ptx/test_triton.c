/* Launches of Triton's kernels, measured on an H100. Those from torch.compile have cache policies,
 * and the matrix products use bulk copies. */
#include "tests/accuracy/rows.h"
#include "tests/support/support.h"

enum { ROWS = 12 };

START_TEST(nothing_is_left_out_and_the_time_is_near_the_measured) {
    json_t *rows = load_rows("triton");
    ck_assert_uint_eq(json_array_size(rows), ROWS);
    const json_t *row = json_array_get(rows, (size_t)_i);
    gm_device *device = device_of_rows("h100-sxm");
    gm_kernel *kernel = kernel_of_row(row);
    gm_result *model = analyze_row(kernel, device, row, false);
    double predicted = gm_result_number(model, "time.us");
    double measured =
        json_number_value(json_object_get(json_object_get(row, "measured"), "time.us"));
    ck_assert_pstr_eq(gm_result_text(model, "unmodelled[0].instruction"), NULL);
    assert_within(predicted, measured, 0.15);
    gm_result_free(model);
    gm_kernel_free(kernel);
    gm_device_free(device);
    json_decref(rows);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, nothing_is_left_out_and_the_time_is_near_the_measured, 0, ROWS);
}
