/* How many iterations a loop has left, where its head says so. */
#include "src/front/launches/reader.h"

static h_value as_long(h_reader *in, const h_node *node) {
    h_value value = gm_h_load(in, gm_h_evaluate(in, node));
    if (!gm_h_is_integer(value.type) && !value.doubt) {
        h_value whole = gm_h_convert_number(in, value, gm_h_number_type(GM_S64));
        if (value.type->kind != H_IS_NUMBER || gm_h_real(&whole) != value.real)
            return gm_h_void();
    }
    return gm_h_convert_number(in, value, gm_h_number_type(GM_S64));
}

/* The limit and the step as they are now. Reading them has no effect. */
void gm_h_read_bounds(h_reader *in, const h_node *node, h_value *limit, int64_t *step) {
    h_mark mark = gm_h_mark(in);
    *limit = as_long(in, node->a->b);
    h_value amount = node->c->b ? as_long(in, node->c->b) : gm_h_integer(GM_S64, 1);
    bool is_small = !amount.doubt && amount.bits <= INT32_MAX;
    *step = is_small ? (int64_t)amount.bits * (node->c->text[0] == '-' ? -1 : 1) : 0;
    gm_h_take_back(in, &mark);
}

static bool has_effects(const h_node *node) {
    for (const h_token *at = node->span.first; at < node->span.end; at++)
        if (gm_h_among(at->text, "++ -- = += -= *= /= <<= >>="))
            return true;
    return false;
}

static bool has_counter(const h_node *node) {
    if (!node || !node->a || !node->c || node->a->kind != H_BINARY ||
        !gm_h_among(node->a->text, "< <= > >= !=") || node->a->a->kind != H_NAME)
        return false;
    const h_node *step = node->c;
    bool is_step = step->kind == H_ASSIGN ? gm_h_among(step->text, "+ -") && !has_effects(step->b)
                                          : gm_h_among(step->text, "++ --");
    return is_step && step->a->kind == H_NAME && gm_h_same(step->a->text, node->a->a->text) &&
           !has_effects(node->a->b);
}

/* The counter must stay within its type, and must not be negative. */
static uint64_t trips_of(const char *comparison, const h_counting *count) {
    const int64_t bound = INT64_MAX / 4;
    int64_t first = (int64_t)count->first.bits, limit = (int64_t)count->limit.bits;
    if (!count->step || first < 0 || first > bound || limit < 0 || limit > bound)
        return 0;
    int64_t stride = count->step < 0 ? -count->step : count->step;
    int64_t distance = count->step < 0 ? first - limit : limit - first;
    if (comparison[0] == '!' ? distance % stride != 0 : (comparison[0] == '<') != (count->step > 0))
        return 0;
    distance += comparison[0] != '!' && comparison[1] == '=';
    int64_t trips = distance > 0 ? (distance + stride - 1) / stride : 0;
    int64_t last = first + trips * count->step;
    gm_type type = count->first.type->scalar;
    bool fits = gm_extend((uint64_t)last, type) == last && (last >= 0 || gm_types[type].is_signed);
    return fits ? (uint64_t)trips : 0;
}

h_counting gm_h_count_loop(h_reader *in, const h_node *node) {
    h_counting count = {0};
    if (!has_counter(node) || in->counter_count == H_MAX_COUNTERS)
        return count;
    count.variable = gm_h_evaluate(in, node->a->a);
    count.first = gm_h_load(in, count.variable);
    if (count.variable.category != H_LOCATION || !gm_h_is_integer(count.first.type) ||
        count.first.doubt || !count.variable.object || count.variable.object->pin)
        return count;
    gm_h_read_bounds(in, node, &count.limit, &count.step);
    count.trips = count.limit.doubt ? 0 : trips_of(node->a->text, &count);
    return count;
}
