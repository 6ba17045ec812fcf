/* Where a launch came from. */
#include "src/commands/analyze/launches.h"
#include "src/commands/analyze/sections.h"

#include <math.h>

static void put_words(gm_node node, const char *path, gm_words words) {
    gm_node list = gm_put_list(node, path);
    GM_EACH (const char *const, word, words)
        gm_put_text(list, NULL, *word);
}

static void put_source_launch(gm_node launch, const gm_source_launch *found) {
    gm_put_text(launch, "from", "source");
    gm_put_count(launch, "number", found->number);
    gm_put_line(launch, found->first->place);
    gm_put_text(launch, "function",
                gm_names_function(found->first->function) ? found->first->function : NULL);
    gm_put_count(launch, "runs",
                 gm_host_is_known(found->runs.doubt) ? (double)found->runs.value : NAN);
    gm_node repeats = gm_put_list(launch, "also_at");
    for (size_t i = 1; i < found->places.count; i++)
        gm_put_line(gm_put_object(repeats, NULL), found->places.items[i]);
}

void gm_put_origin(gm_node launch, const gm_launch_origin *origin) {
    gm_put_text(launch, "from", origin->from);
    if (!origin->launch)
        return;
    put_source_launch(launch, origin->launch);
    if (origin->condition) {
        gm_put_text(launch, "condition.depends_on", origin->condition);
        gm_put_line(gm_put_object(launch, "condition"), origin->launch->condition.place);
    } else {
        gm_put_text(launch, "condition", NULL);
    }
    put_words(launch, "arguments", origin->arguments);
    put_words(launch, "overridden", origin->overridden);
    gm_put_text(launch, "flags", origin->flags);
}

void gm_put_open_scalars(gm_node node, const gm_host_program *host, uint64_t open) {
    gm_node list = gm_put_list(node, "open");
    for (size_t i = 0; i < host->open_count; i++) {
        if (!(open >> i & 1))
            continue;
        gm_node scalar = gm_put_object(list, NULL);
        gm_put_text(scalar, "name", host->open[i].name);
        gm_put_text(scalar, "origin", host->open[i].origin);
        gm_put_line(scalar, host->open[i].place);
    }
}

static void put_known_extents(gm_node node, const char *path, const gm_host_count counts[3]) {
    uint32_t extents[3] = {0};
    bool is_known = true;
    for (int axis = 0; axis < 3; axis++)
        is_known &= gm_host_is_known(counts[axis].doubt) && counts[axis].value <= UINT32_MAX;
    for (int axis = 0; is_known && axis < 3; axis++)
        extents[axis] = (uint32_t)counts[axis].value;
    gm_put_extents(node, path, extents);
}

void gm_put_found_launch(gm_node node, const gm_source_launch *found) {
    const gm_host_launch *launch = found->first;
    gm_put_count(node, "number", found->number);
    gm_put_text(node, "kernel", launch->kernel ? launch->instance : NULL);
    put_known_extents(node, "launch.grid", launch->grid);
    put_known_extents(node, "launch.block", launch->block);
    put_source_launch(gm_put_object(node, "launch"), found);
}
