/* Bank conflicts: the least padding or swizzle that clears every access to an array. */
#include "model/advice/adviser.h"
#include "model/advice/declaration.h"
#include "model/advice/edit.h"
#include "model/exec/lanes.h"

#include <inttypes.h>

enum { MOST_ARRAYS = 4 };

typedef struct remedy {
    const gm_region *array;
    uint32_t region, element_bytes;
    gm_row_shape rows;
    gm_shared_layout layout;
    bool is_partial;
} remedy;

static bool is_in_array(const remedy *cure, const gm_warp_access *access) {
    return access->space == GM_SPACE_SHARED &&
           access->addresses[__builtin_ctz(access->mask)] - cure->array->start < cure->array->bytes;
}

static void relocate(void *data, gm_warp_access *access) {
    const remedy *cure = data;
    uint64_t start = cure->array->start;
    GM_EACH_LANE (lane, is_in_array(cure, access) ? access->mask : 0)
        access->addresses[lane] =
            start + gm_relocate(&cure->layout, access->addresses[lane] - start);
}

static void spread_over_banks(void *data, gm_warp_access *access) {
    uint64_t bytes = gm_access_bytes(access->inst),
             first = access->addresses[__builtin_ctz(access->mask)];
    bool is_broadcast = true;
    GM_EACH_LANE (lane, access->mask)
        is_broadcast &= access->addresses[lane] == first;
    GM_EACH_LANE (lane, is_in_array(data, access) && !is_broadcast ? access->mask : 0)
        access->addresses[lane] = GM_SHARED_START + lane * bytes;
}

/* A shift and a logic operation that leave the address as it is; a compiler would take them out of
 * a loop that does not change it. */
static void add_arithmetic(gm_graph *graph, gm_block *block, gm_inst *inst, const void *data) {
    const remedy *cure = data;
    if (gm_is_access(inst) && graph->layout.regions[inst->variable].start == cure->array->start &&
        !(block->loop && gm_is_invariant(graph, block->loop, inst->sources[0]))) {
        gm_value zero =
            gm_append_value(graph, block,
                            (gm_inst){GM_OP_AND, GM_U32,
                                      GM_SOURCES(inst->sources[0], gm_graph_constant(graph, 0))});
        inst->sources[0] = gm_append_value(
            graph, block, (gm_inst){GM_OP_XOR, GM_U32, GM_SOURCES(inst->sources[0], zero)});
    }
    gm_keep_inst(graph, block, inst);
}

static void charge_for_index(gm_graph *graph, const void *data) {
    gm_rewrite_graph(graph, add_arithmetic, data);
}

static uint32_t extra_bytes(const remedy *cure) {
    uint64_t row = cure->layout.row_bytes;
    return cure->layout.pad_bytes
               ? (uint32_t)((cure->array->bytes + row - 1) / row * cure->layout.pad_bytes)
               : 0;
}

static gm_block_needs needs_with(const gm_adviser *adviser, const remedy *cure) {
    gm_block_needs needs = adviser->analysis->needs;
    if (cure->array->variable->is_dynamic)
        needs.dynamic_smem += extra_bytes(cure);
    else
        needs.static_smem += extra_bytes(cure);
    return needs;
}

static gm_trial *propose(gm_adviser *adviser, const char *kind, const remedy *cure,
                         const char *cost) {
    const gm_array_survey *seen = &adviser->survey.arrays[cure->region];
    gm_trial *trial = gm_propose(adviser, kind, seen->worst_inst->place);
    gm_block_needs needs = needs_with(adviser, cure);
    trial->is_flaw = !cure->is_partial;
    trial->what_if = (gm_what_if){relocate, gm_copy(adviser->task, cure, 1, sizeof *cure)};
    trial->launch.static_smem = needs.static_smem;
    trial->launch.dynamic_smem = needs.dynamic_smem;
    trial->advice.detail =
        gm_format(adviser->task, "%s has a bank conflict: %u wavefronts where %u would do. %s",
                  gm_access_name(seen->worst_inst), seen->worst_banking.wavefronts,
                  seen->worst_banking.ideal_wavefronts, cost);
    return trial;
}

static const char *padded_declaration(gm_task *task, const remedy *cure) {
    const gm_variable *variable = cure->array->variable;
    gm_text text = {task};
    gm_print(&text, "%s", variable->name);
    for (uint32_t i = 0; i < variable->rank; i++)
        gm_print(&text, "[%" PRIu64 "]",
                 variable->shape[i] +
                     (i + 1 == variable->rank ? cure->layout.pad_bytes / cure->element_bytes : 0));
    return text.bytes;
}

static const char *reindexing(const gm_adviser *adviser, const char *verb, const remedy *cure) {
    const char *unit =
        cure->array->variable->element_bytes
            ? ""
            : gm_format(adviser->task, " (in %u-byte elements)", cure->element_bytes);
    return gm_format(adviser->task, "%s %s: change its flat index i%s to %s", verb,
                     gm_array_name(adviser, cure->region), unit,
                     gm_relocated_index(adviser->task, &cure->layout, cure->element_bytes));
}

static const char *effect_of(const remedy *cure) {
    return cure->is_partial ? "removes most of the array's conflicts, as none clears them all"
                            : "clears every access to the array";
}

static void propose_padding(gm_adviser *adviser, const remedy *cure) {
    gm_task *task = adviser->task;
    const gm_variable *variable = cure->array->variable;
    uint32_t row = cure->layout.row_bytes, pad = cure->layout.pad_bytes;
    gm_trial *trial = propose(adviser, "pad", cure,
                              gm_format(task, "The padding %s, for %u more bytes a block.",
                                        effect_of(cure), extra_bytes(cure)));
    if (row == cure->rows.bytes && variable->rank) {
        trial->advice.change =
            gm_format(task, "Pad each row of '%s' by %u element%s: declare it as %s",
                      variable->name, pad / cure->element_bytes,
                      pad > cure->element_bytes ? "s" : "", padded_declaration(task, cure));
    } else if (row == cure->rows.bytes || (cure->rows.may_exist && !cure->rows.bytes)) {
        trial->advice.change = gm_format(task, "Pad each row of %s by %u bytes, from %u to %u",
                                         gm_array_name(adviser, cure->region), pad, row, row + pad);
        if (!cure->rows.bytes)
            trial->advice.caveat = gm_format(
                task,
                "If it is not declared in such rows, enlarge it and change its flat index i (in "
                "%u-byte elements) to %s.",
                cure->element_bytes, gm_relocated_index(task, &cure->layout, cure->element_bytes));
    } else {
        trial->advice.change = reindexing(adviser, "Pad", cure);
        trial->advice.caveat = gm_format(task, "The array must grow by %u elements.",
                                         extra_bytes(cure) / cure->element_bytes);
        trial->edit = charge_for_index;
    }
}

static void propose_swizzle(gm_adviser *adviser, const remedy *cure) {
    gm_trial *trial =
        propose(adviser, "swizzle", cure,
                gm_format(adviser->task,
                          "The swizzle %s, for two more instructions each time and no more memory.",
                          effect_of(cure)));
    uint32_t piece = 1U << (cure->layout.base + cure->layout.bits);
    trial->advice.change = reindexing(adviser, "Swizzle", cure);
    if (cure->array->bytes % piece)
        trial->advice.caveat = gm_format(
            adviser->task, "The array's size must be rounded up to a multiple of %u bytes.", piece);
    trial->edit = charge_for_index;
}

static void propose_bound(gm_adviser *adviser, const remedy *cure) {
    gm_trial *trial = propose(adviser, "bank_conflicts", cure,
                              "No padding or XOR swizzle clears all of the array's accesses at "
                              "once, so this is the time with no conflict in it.");
    trial->advice.change =
        gm_format(adviser->task, "Rearrange %s so that a warp's lanes reach different banks",
                  gm_array_name(adviser, cure->region));
    trial->advice.upper_bound = true;
    trial->what_if.redirect = spread_over_banks;
}

static void propose_for_tile(gm_adviser *adviser, const remedy *cure) {
    gm_trial *trial = propose(adviser, "bank_conflicts", cure,
                              "A bulk copy moves it, so its rows cannot be padded at will. This is "
                              "the time with no conflict in it.");
    trial->advice.change = gm_format(
        adviser->task,
        "Copy %s through a tensor map with a swizzle and index it by that, or change which lane "
        "takes which element",
        gm_array_name(adviser, cure->region));
    trial->advice.upper_bound = true;
    trial->what_if.redirect = spread_over_banks;
}

static void propose_next_best(gm_adviser *adviser, remedy cure) {
    const gm_array_survey *seen = &adviser->survey.arrays[cure.region];
    cure.is_partial = true;
    cure.layout = gm_find_best_layout(seen->requests.items, seen->requests.count,
                                      cure.element_bytes, cure.rows.bytes);
    gm_block_needs needs = needs_with(adviser, &cure);
    if (cure.layout.bits)
        propose_swizzle(adviser, &cure);
    else if (cure.layout.pad_bytes && gm_fit_blocks(&adviser->gpu->limits, &needs).blocks)
        propose_padding(adviser, &cure);
    propose_bound(adviser, &(remedy){cure.array, cure.region, cure.element_bytes});
}

/* Padding the declared rows costs no instruction, so a swizzle is tried only where that fails or
 * costs occupancy. */
static void advise_on_array(gm_adviser *adviser, uint32_t region) {
    const gm_array_survey *seen = &adviser->survey.arrays[region];
    const gm_region *array = &adviser->graph->layout.regions[region];
    uint32_t element_bytes =
        array->variable->element_bytes ? array->variable->element_bytes : seen->narrowest_type;
    if (gm_has_fixed_layout(adviser, region)) {
        propose_for_tile(adviser, &(remedy){.array = array, .region = region});
        return;
    }
    remedy padded = {array, region, element_bytes,
                     gm_declared_rows(adviser->task, array->variable, element_bytes,
                                      seen->worst_inst->place)},
           swizzled = padded;
    padded.layout = gm_find_padding(seen->requests.items, seen->requests.count, element_bytes,
                                    padded.rows.bytes);
    bool is_free = padded.layout.pad_bytes || (padded.rows.may_exist && !padded.rows.bytes);
    if (!padded.layout.pad_bytes)
        padded.layout = gm_infer_padding(seen->requests.items, seen->requests.count, element_bytes,
                                         seen->worst_request);
    gm_block_needs needs = needs_with(adviser, &padded);
    uint32_t blocks =
        padded.layout.pad_bytes ? gm_fit_blocks(&adviser->gpu->limits, &needs).blocks : 0;
    if (!is_free || blocks < adviser->analysis->residency.blocks)
        swizzled.layout =
            gm_find_swizzle(seen->requests.items, seen->requests.count, element_bytes);
    if (blocks && (is_free || !swizzled.layout.bits))
        propose_padding(adviser, &padded);
    if (swizzled.layout.bits)
        propose_swizzle(adviser, &swizzled);
    else if (!blocks)
        propose_next_best(adviser, swizzled);
}

void gm_advise_on_banks(gm_adviser *adviser) {
    for (uint32_t region = 1, arrays = 0; region <= adviser->graph->layout.region_count; region++)
        if (adviser->survey.arrays[region].worst_inst && arrays++ < MOST_ARRAYS)
            advise_on_array(adviser, region);
}
