/* Checks a device's figures, and puts them in its gm_gpu. */
#include "src/input/device/layer.h"

#include "model/base/text.h"

#include <string.h>

typedef struct range {
    double least, most;
} range;

/* Far outside any GPU. They catch a forgotten unit, and keep the model's arithmetic finite. */
static range plausible(const gm_field *field) {
    switch (field->unit) {
    case GM_QUANTITY_FREQUENCY: return (range){1e6, 1e12};
    case GM_QUANTITY_BANDWIDTH: return (range){1e6, 1e18};
    case GM_QUANTITY_FLOP_RATE: return (range){1e6, 1e21};
    case GM_QUANTITY_TIME: return (range){1e-15, 1};
    case GM_QUANTITY_SHARED_BYTES: return (range){1, 1 << 28};
    case GM_QUANTITY_BYTES:
        return field->traits & GM_FIELD_OF_GPU ? (range){4096, 0x1p50} : (range){4, 1 << 20};
    default: return (range){1e-3, 1 << 20};
    }
}

static void check_range(gm_task *task, const gm_field *field, const gm_figure *figure) {
    range allowed = plausible(field);
    double value = figure->value;
    if (value == 0 && !(field->traits & GM_FIELD_MAY_BE_ZERO))
        gm_fail(task, figure->place, "'%s' cannot be 0", field->path);
    if (field->most_share > 0 && value > field->most_share)
        gm_fail_hint(task, figure->place, "it is a fraction: write 0.6 for 60%",
                     "'%s' is %g, and must be at most %g", field->path, value, field->most_share);
    if (value == 0 || (value >= allowed.least && value <= allowed.most))
        return;
    bool is_small = value < allowed.least;
    gm_fail_hint(task, figure->place,
                 is_small ? "give its unit, as in 1.5 GHz, 50 MiB or 900 GB/s" : NULL,
                 "'%s' is %s, and must be at %s %s", field->path,
                 gm_value_text(task, field, value, 6), is_small ? "least" : "most",
                 gm_value_text(task, field, is_small ? allowed.least : allowed.most, 6));
}

/* Of two figures that disagree, the one that was given last is blamed. */
static void check_order(const gm_layer *layer, const char *lesser, const char *greater,
                        double slack) {
    gm_task *task = layer->task;
    const gm_figure *low = gm_figure_at(layer->device, lesser);
    const gm_figure *high = gm_figure_at(layer->device, greater);
    if (low->value > high->value * slack)
        gm_fail_hint(task, (high->layer > low->layer ? high : low)->place, "change them together",
                     "'%s' (%s) cannot be more than '%s' (%s)", lesser,
                     gm_value_text(task, gm_field_at(lesser), low->value, 6), greater,
                     gm_value_text(task, gm_field_at(greater), high->value, 6));
}

static void check_limits(const gm_layer *layer) {
    static const char *const ordered[][2] = {
        {"limits.threads_per_block", "limits.threads"},
        {"limits.smem_per_block", "limits.smem_per_block_opt_in"},
        {"limits.smem_per_block_opt_in", "limits.smem"},
        {"limits.smem_reserved", "limits.smem"},
        {"limits.smem", "limits.l1_plus_smem"},
        {"cluster.blocks", "cluster.blocks_opt_in"}};
    static const char *const in_warps[] = {"limits.threads", "limits.threads_per_block"};
    const gm_sm_limits *limits = &layer->device->gpu.limits;
    for (size_t i = 0; i < GM_COUNT(in_warps); i++) {
        const gm_figure *threads = gm_figure_at(layer->device, in_warps[i]);
        if ((uint32_t)threads->value % GM_WARP_SIZE)
            gm_fail(layer->task, threads->place, "'%s' must be a multiple of %d", in_warps[i],
                    GM_WARP_SIZE);
    }
    for (size_t i = 0; i < GM_COUNT(ordered); i++)
        check_order(layer, ordered[i][0], ordered[i][1], 1);
    if (limits->carveouts[limits->carveout_count - 1] != limits->smem)
        gm_fail(layer->task, gm_figure_at(layer->device, "limits.carveouts")->place,
                "the last of 'limits.carveouts' must equal 'limits.smem', %u bytes", limits->smem);
}

static void check_complete(const gm_layer *layer) {
    gm_text missing = {layer->task};
    for (size_t i = 0; i < gm_field_count; i++) {
        const gm_field *field = &gm_fields[i];
        bool applies = !(field->traits & GM_FIELD_OF_GPU) || !layer->device->gpu.architecture_only;
        if (applies && !layer->device->figures[i].is_given &&
            !(field->traits & GM_FIELD_MAY_BE_ZERO))
            gm_print(&missing, "%s%s", missing.length ? ", " : "", field->path);
    }
    if (missing.length)
        gm_fail_hint(layer->task, layer->root->place,
                     "add them, or start from the nearest architecture with 'extends: sm_90'",
                     "the device lacks %s", missing.bytes);
}

static void store(gm_gpu *gpu, const gm_field *field, const gm_figure *figure) {
    void *member = (char *)gpu + field->offset;
    if (figure->items)
        memcpy(member, figure->items, (size_t)figure->value * sizeof *figure->items);
    switch (field->storage) {
    case GM_STORE_REAL: *(double *)member = figure->value; break;
    case GM_STORE_WHOLE: *(uint32_t *)member = (uint32_t)figure->value; break;
    case GM_STORE_FLAG: *(bool *)member = figure->value != 0; break;
    case GM_STORE_CARVEOUTS: gpu->limits.carveout_count = (uint32_t)figure->value; break;
    case GM_STORE_GPCS: gpu->cluster.gpc_count = (uint32_t)figure->value; break;
    case GM_STORE_XYZ: break;
    }
}

static bool is_architecture_only(const gm_device *device) {
    for (size_t i = 0; i < gm_field_count; i++)
        if ((gm_fields[i].traits & GM_FIELD_DEFINES) && !device->figures[i].is_given)
            return true;
    return false;
}

/* Most timing figures were measured, and none has been scaled since. */
static bool is_calibrated(const gm_device *device) {
    size_t timing = 0, measured = 0;
    for (size_t i = 0; i < gm_field_count; i++) {
        const gm_figure *figure = &device->figures[i];
        if (!(gm_fields[i].traits & GM_FIELD_TIMING))
            continue;
        timing++;
        if (figure->is_given && figure->basis == GM_MEASURED && !figure->is_ratio) {
            if (figure->value != figure->stated)
                return false;
            measured++;
        }
    }
    return 2 * measured > timing;
}

static void take(const gm_layer *layer, const gm_field *field) {
    const double measuring_error = 1.05;
    gm_gpu *gpu = &layer->device->gpu;
    gm_figure *figure = gm_figure_of(layer->device, field);
    if (gpu->architecture_only &&
        (field->traits & (GM_FIELD_OF_GPU | GM_FIELD_DEFINES)) == GM_FIELD_OF_GPU)
        *figure = (gm_figure){0};
    if (!figure->is_given)
        return;
    check_range(layer->task, field, figure);
    if (field->traits & GM_FIELD_CAPPED)
        check_order(layer, field->path, field->follows[0], measuring_error);
    store(gpu, field, figure);
}

void gm_layer_finish(const gm_layer *layer) {
    gm_gpu *gpu = &layer->device->gpu;
    gpu->architecture_only = is_architecture_only(layer->device);
    check_complete(layer);
    /* What a figure follows is checked first, so that the error is at the cause. */
    for (size_t i = 0; i < gm_field_count; i++)
        take(layer, &gm_fields[i]);
    check_limits(layer);
    gpu->calibrated = is_calibrated(layer->device);
}
