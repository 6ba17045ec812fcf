#include "src/hardware/identify.h"

#include "src/input/file.h"

#include <math.h>
#include <string.h>

const gm_device *gm_device_from_text(gm_task *task, const char *name, const char *text) {
    return gm_device_from_source(task, gm_source_from_memory(task, name, text, strlen(text)));
}

const char *gm_id_from_name(gm_task *task, const char *name) {
    gm_text id = {task};
    for (bool gap = false; *name && id.length < 60; name++) {
        char c = (char)gm_lower(*name);
        bool kept = (c >= 'a' && c <= 'z') || gm_is_digit(c);
        if (kept)
            gm_print(&id, "%s%c", gap && id.length ? "-" : "", c);
        gap = !kept;
    }
    return id.length ? gm_text_string(&id) : "my-gpu";
}

static void assume(const gm_bench *bench, const char *text) {
    gm_put_text(gm_put_list(bench->root, "assumptions"), NULL, text);
}

static const gm_device *nearest_architecture(const gm_bench *bench) {
    uint32_t own = (uint32_t)(bench->facts->major * 10 + bench->facts->minor);
    for (uint32_t number = own; number > 0; number--) {
        const gm_device *device = gm_device_for_capability(bench->task, number / 10, number % 10);
        if (device && number != own)
            assume(bench, gm_format(bench->task, "sm_%u is unknown, and is taken to be like %s.",
                                    own, device->gpu.id));
        if (device)
            return device;
    }
    gm_fail_unavailable(bench->task, GM_NOWHERE, NULL,
                        "the %s (sm_%u) is older than any architecture that gpumodel knows",
                        bench->facts->name, own);
}

/* A datasheet rounds, and the driver keeps some memory to itself. */
static gm_figure_list differences(const gm_bench *bench, const gm_gpu *gpu) {
    const gm_card_facts *facts = bench->facts;
    const struct {
        const char *field;
        uint64_t reported;
        double known, slack;
    } rows[] = {{"sms", facts->sms, gpu->sms, 0},
                {"clock", facts->clock, gpu->clock, 0.01},
                {"l2.size", facts->l2_bytes, gpu->l2.size, 0},
                {"dram.size", facts->dram_bytes, gpu->dram.size, 0.1},
                {"dram.bandwidth", facts->dram_bandwidth, gpu->dram.bandwidth, 0.03}};
    gm_figure_list figures = {0};
    for (size_t i = 0; i < GM_COUNT(rows); i++) {
        double value = (double)rows[i].reported;
        if (value > 0 && fabs(value - rows[i].known) > rows[i].slack * value)
            GM_PUSH(bench->task, figures,
                    (gm_device_figure){rows[i].field, value, GM_DOCUMENTED, "the driver"});
    }
    return figures;
}

gm_identity gm_identify_card(const gm_bench *bench) {
    gm_task *task = bench->task;
    const char *name = bench->facts->name;
    gm_identity identity = {gm_device_for_driver_name(task, name)};
    if (!identity.builtin) {
        uint32_t major = (uint32_t)bench->facts->major, minor = (uint32_t)bench->facts->minor;
        identity.builtin = nearest_architecture(bench);
        if (identity.builtin->gpu.major != major || identity.builtin->gpu.minor != minor)
            identity.compute_capability = gm_format(task, "%u.%u", major, minor);
    }
    identity.figures = differences(bench, &identity.builtin->gpu);
    identity.device = identity.builtin;
    if (!identity.figures.count)
        return identity;
    gm_device_draft draft = {gm_id_from_name(task, name),
                             identity.builtin->gpu.id,
                             name,
                             .figures = identity.figures.items,
                             .figure_count = identity.figures.count,
                             .compute_capability = identity.compute_capability};
    identity.device = gm_device_from_text(task, name, gm_device_yaml(task, &draft));
    return identity;
}

const gm_device *gm_device_to_compare(const gm_bench *bench, const gm_identity *card,
                                      const gm_device *given) {
    if (!given && card->device != card->builtin)
        assume(bench, gm_format(bench->task,
                                "No built-in device matches this card, so it is %s with the "
                                "driver's figures. gpumodel calibrate measures the rest.",
                                card->builtin->gpu.id));
    const gm_device *device = given ? given : card->device;
    gm_put_text(bench->root, "device", device->gpu.id);
    return device;
}
