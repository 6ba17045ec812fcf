/* Integers and offsets that are linear in the counters of loops. They tell which bytes a loop
 * fills, and with what, without going through its iterations. */
#include "src/front/launches/reader.h"

const h_slope *gm_h_slope(h_reader *in, const h_value *value) {
    if (!value->doubt) {
        h_slope *constant = GM_NEW(in->task, h_slope, 1);
        constant->start = (int64_t)value->bits;
        return constant;
    }
    for (size_t i = 0; value->slope && i < H_MAX_COUNTERS; i++)
        if (value->slope->by[i] && !value->slope->counters[i]->is_active)
            return NULL;
    return value->slope;
}

static bool overflows(char operation, int64_t a, int64_t b, int64_t *result) {
    return operation == '+'   ? __builtin_add_overflow(a, b, result)
           : operation == '-' ? __builtin_sub_overflow(a, b, result)
                              : __builtin_mul_overflow(a, b, result);
}

const h_slope *gm_h_combine_slopes(h_reader *in, char operation, const h_value *a,
                                   const h_value *b) {
    if ((!a->slope && !b->slope) || (operation == '*' && a->doubt && b->doubt))
        return NULL;
    bool is_swapped = operation == '*' && b->doubt;
    const h_slope *x = gm_h_slope(in, is_swapped ? b : a), *y = gm_h_slope(in, is_swapped ? a : b);
    h_slope result = {0};
    if (!x || !y || overflows(operation, x->start, y->start, &result.start))
        return NULL;
    for (size_t i = 0; i < H_MAX_COUNTERS; i++) {
        if (overflows(operation, x->by[i], operation == '*' ? y->start : y->by[i], &result.by[i]))
            return NULL;
        result.counters[i] = x->by[i] ? x->counters[i] : y->counters[i];
    }
    return gm_copy(in->task, &result, 1, sizeof result);
}

bool gm_h_slope_range(const h_slope *slope, int64_t *least, int64_t *greatest) {
    *least = *greatest = slope->start;
    for (size_t i = 0; i < H_MAX_COUNTERS; i++) {
        int64_t reach = 0, *end = slope->by[i] < 0 ? least : greatest;
        if (slope->by[i] &&
            (overflows('*', slope->by[i], (int64_t)slope->counters[i]->trips - 1, &reach) ||
             overflows('+', *end, reach, end)))
            return false;
    }
    return true;
}
