/* The smaller readers. An input's first byte says what the rest is: 'q' a quantity, 'i' an index
 * with its names in further parts, '{' a recording, and anything else a device file, on which the
 * calculators and a kernel then run. */
#include "tests/fuzz/fuzz.h"

#include <gpumodel/calculators.h>
#include <gpumodel/hardware.h>
#include <gpumodel/quantity.h>

static void read_quantity(const char *text) {
    gm_error error;
    gm_device *device;
    for (gm_quantity kind = GM_QUANTITY_NUMBER; kind <= GM_QUANTITY_PERCENT; kind++)
        if (gm_parse_quantity("--q", text, kind, &(double){0}, &error) != GM_OK ||
            gm_parse_whole("--q", text, kind, -5, INT64_MAX, &(int64_t){0}, &error) != GM_OK)
            check_error(&error);
    if (gm_parse_dimensions("--q", text, (uint32_t[3]){0}, &error) != GM_OK)
        check_error(&error);
    if (gm_device_open(text, &device, &error) != GM_OK)
        check_error(&error);
    gm_device_free(device);
}

static void read_index(gm_task *task, gm_bytes input) {
    static const char *const ops[] = {"load", "store", "ldmatrix.x4"};
    size_t choice = input.size;
    gm_access_options options = {sizeof options, next_text(task, &input), .bytes = 1U << choice % 5,
                                 .block = {16, 4}};
    const char *names[4] = {0};
    for (size_t i = 0; i + 1 < GM_COUNT(names); i++)
        names[i] = next_text(task, &input);
    options.names = names;
    options.op = choice % 2 ? ops[choice % 3] : NULL;
    gm_result *result;
    gm_error error;
    check_answer((options.op ? gm_banks : gm_coalesce)(small_device(), &options, &result, &error),
                 &result, &error);
}

/* A group at a time, since all of them take seconds. */
static void replay(gm_bytes input) {
    static const char *const groups[] = {"occupancy", "coalescing", "banks", "roofline"};
    gm_validate_options options = {sizeof options, groups[input.size / 2 % GM_COUNT(groups)]};
    gm_card *card;
    gm_result *result;
    gm_error error;
    if (gm_card_parse("card.json", (const char *)input.bytes, input.size, NULL, &card, &error) !=
        GM_OK)
        check_error(&error);
    else if (input.size % 2)
        check_answer(gm_calibrate(card, NULL, &result, &error), &result, &error);
    else
        check_answer(gm_validate(card, NULL, &options, &result, &error), &result, &error);
    gm_card_free(card);
}

static void use_device(const gm_device *device) {
    static const char sketch[] =
        "{format: 1, kernel: k, grid: 3, block: 64, arrays: {a: {type: float, shape: 1024},"
        " s: {type: float, shape: 64, space: shared}}, body: 'int t = threadIdx.x;"
        " s[t] = sqrtf(a[t * 9]); __syncthreads(); atomicAdd(a, s[t ^ 1]); a[t * 2] = 1;'}";
    static gm_kernel *kernel;
    gm_occupancy_options occupancy = {sizeof occupancy, {128}, {1000}, 40, 3000};
    gm_roofline_options roofline = {sizeof roofline, .dtype = "fp16", .matmul = {512, 512, 64}};
    gm_analyze_options options = {sizeof options, .no_advice = 1};
    gm_result *result;
    gm_error error;
    if (!kernel)
        gm_kernel_parse("k.yaml", sketch, sizeof sketch - 1, NULL, &kernel, NULL);
    check_answer(gm_device_describe(device, &result, &error), &result, &error);
    check_answer(gm_occupancy(device, &occupancy, &result, &error), &result, &error);
    check_answer(gm_roofline(device, &roofline, &result, &error), &result, &error);
    check_answer(gm_analyze(kernel, device, NULL, &options, &result, &error), &result, &error);
}

static void read_device(gm_bytes input) {
    gm_device *device;
    gm_error error;
    if (gm_device_parse("device.yaml", input.bytes, input.size, &device, &error) == GM_OK)
        use_device(device);
    else
        check_error(&error);
    gm_device_free(device);
}

void fuzz(gm_task *task, gm_bytes input) {
    gm_bytes rest = {input.bytes + 1, input.size - 1};
    switch (input.bytes[0]) {
    case 'q': read_quantity((const char *)rest.bytes); break;
    case 'i': read_index(task, rest); break;
    case '{': replay(input); break;
    default: read_device(input);
    }
}
