/* The answers of `gpumodel devices`. */
#include "src/input/device/builtin.h"
#include "src/input/device/layer.h"

#include "model/base/text.h"
#include "src/result/result.h"

static const char *unit_name(gm_quantity unit) {
    switch (unit) {
    case GM_QUANTITY_BYTES:
    case GM_QUANTITY_SHARED_BYTES: return "B";
    case GM_QUANTITY_TIME: return "s";
    case GM_QUANTITY_FREQUENCY: return "Hz";
    case GM_QUANTITY_BANDWIDTH: return "B/s";
    case GM_QUANTITY_FLOP_RATE: return "FLOP/s";
    case GM_QUANTITY_CYCLES: return "cycles";
    default: return NULL;
    }
}

static void put_value(gm_node node, const char *path, const gm_field *field,
                      const gm_figure *figure) {
    if (figure->items) {
        gm_node list = gm_put_list(node, path);
        for (size_t i = 0; i < (size_t)figure->value; i++)
            gm_put_count(list, NULL, figure->items[i]);
    } else if (field->storage == GM_STORE_FLAG) {
        gm_put_flag(node, path, figure->value != 0);
    } else if (field->storage == GM_STORE_WHOLE || field->unit == GM_QUANTITY_BYTES) {
        gm_put_count(node, path, figure->value);
    } else {
        gm_put_number(node, path, figure->value);
    }
}

static void put_figure(gm_node entry, const gm_device *device, const gm_field *field) {
    const gm_figure *figure = gm_figure_of(device, field);
    gm_device_figure account = gm_figure_account(entry.task, device, field);
    gm_put_text(entry, "field", field->path);
    put_value(entry, "value", field, figure);
    gm_put_text(entry, "unit", unit_name(field->unit));
    gm_put_text(entry, "text", gm_figure_text(entry.task, &account, 5));
    gm_put_text(entry, "meaning", field->meaning);
    gm_put_text(entry, "basis", gm_basis_name(account.basis));
    gm_put_text(entry, "source", account.source);
    gm_put_text(entry, "from", figure->origin);
}

static void put_heading(gm_node node, const char *id_key, const gm_device *device) {
    const gm_gpu *gpu = &device->gpu;
    gm_put_text(node, id_key, gpu->id);
    gm_put_text(node, "name", device->name);
    gm_put_text(node, "architecture", device->architecture);
    gm_put_text(node, "compute_capability", gm_format(node.task, "%u.%u", gpu->major, gpu->minor));
    gm_put_text(node, "family", device->family);
    gm_put_flag(node, "calibrated", gpu->calibrated);
}

static void describe(gm_task *task, gm_node root, void *data) {
    const gm_device *device = data;
    if (!device)
        gm_fail(task, GM_NOWHERE, "the device is NULL");
    put_heading(root, "device", device);
    gm_put_flag(root, "architecture_only", device->gpu.architecture_only);
    gm_put_text(root, "extends", device->extends);
    gm_put_text(root, "link", device->gpu.architecture_only ? NULL : device->link);
    gm_node notes = gm_put_list(root, "notes"), figures = gm_put_list(root, "figures");
    for (size_t i = 0; i < device->notes.count; i++)
        gm_put_text(notes, NULL, device->notes.items[i]);
    size_t counts[GM_ASSUMED + 1] = {0};
    for (const gm_field *field = gm_fields; field < gm_fields + gm_field_count; field++) {
        if (!gm_figure_of(device, field)->is_given)
            continue;
        put_value(root, field->path, field, gm_figure_of(device, field));
        put_figure(gm_put_object(figures, NULL), device, field);
        counts[gm_figure_account(task, device, field).basis]++;
    }
    for (gm_basis basis = GM_DOCUMENTED; basis <= GM_ASSUMED; basis++)
        gm_put_count(gm_put_object(root, "figure_counts"), gm_basis_name(basis),
                     (double)counts[basis]);
}

gm_status gm_device_describe(const gm_device *device, gm_result **result, gm_error *error) {
    return gm_answer("devices", describe, (void *)device, result, error);
}

static void list_builtins(gm_node list, const gm_builtin *builtins, const char *const *paths) {
    for (const gm_builtin *each = builtins; each->id; each++) {
        gm_task scratch = gm_scratch(list.task);
        const gm_device *device = gm_device_named(&scratch, each->id, GM_NOWHERE, NULL);
        gm_node entry = gm_put_object(list, NULL);
        put_heading(entry, "id", device);
        for (const char *const *path = paths; *path; path++)
            put_value(entry, *path, gm_field_at(*path), gm_figure_at(device, *path));
        gm_release(scratch.arena);
    }
}

static void list(gm_task *task, gm_node root, void *data) {
    static const char *const of_gpus[] = {
        "sms",     "clock",      "dram.size",  "dram.bandwidth",
        "l2.size", "peaks.fp64", "peaks.fp32", "peaks.tensor_fp16",
        NULL};
    static const char *const of_architectures[] = {"limits.threads",
                                                   "limits.blocks",
                                                   "limits.registers",
                                                   "limits.smem",
                                                   "limits.smem_per_block_opt_in",
                                                   NULL};
    (void)task;
    (void)data;
    gm_put_text(root, "device", NULL);
    list_builtins(gm_put_list(root, "devices"), gm_builtin_gpus, of_gpus);
    list_builtins(gm_put_list(root, "architectures"), gm_builtin_architectures, of_architectures);
}

gm_status gm_device_list(gm_result **result, gm_error *error) {
    return gm_answer("devices", list, NULL, result, error);
}
