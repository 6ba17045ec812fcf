/* What a time leaves out, and the lines that never ran. */
#include "src/commands/analyze/sections.h"

#include "model/base/text.h"
#include "src/input/kernel/fill.h"

#include <math.h>
#include <string.h>

gm_node gm_put_left_out(gm_node root, const gm_omission *omission) {
    gm_node node = gm_add_object(root, "time.left_out");
    gm_put_text(node, "what", omission->what);
    gm_put_line(node, omission->place);
    return node;
}

static const char *buffer_flag(gm_task *task, const gm_buffer *buffer, const char *fill) {
    if (strchr(buffer->name, '.'))
        return gm_format(task, "TYPE:COUNT:%s for '%s' in its --arg", fill, buffer->name);
    const char *count =
        !buffer->is_unsized
            ? gm_format(task, "%llu",
                        (unsigned long long)(buffer->bytes / gm_type_bytes(buffer->fill.type)))
            : "COUNT";
    return gm_format(task, "%s %s=%s:%s:%s", buffer->is_named ? "--buffer" : "--arg", buffer->name,
                     gm_buffer_type_name(task, buffer->fill.type), count, fill);
}

/* A counter wants zeros. */
static const char *likely_fill(const gm_analysis *analysis, const gm_decider *decider) {
    GM_EACH (const gm_site, site, analysis->sites)
        if (site->kind == GM_SITE_ATOMIC && site->array == decider->name && !decider->is_given)
            return "zero";
    return decider->is_integer && !strchr(decider->contents, '=') ? "below=N" : "file=PATH";
}

/* How to give other contents. */
static const char *change_of(gm_task *task, const gm_analyzed_launch *analyzed,
                             const gm_decider *decider) {
    const gm_bound_kernel *bound = analyzed->bound;
    const char *fill = likely_fill(analyzed->analysis, decider);
    GM_EACH (const gm_buffer, buffer, bound->launch.buffers)
        if (buffer->name == decider->name)
            return buffer_flag(task, buffer, fill);
    if (bound->reader == GM_READER_SKETCH)
        return gm_format(task, "fill: %s for the array '%s'", fill, decider->name);
    GM_EACH (const gm_variable, variable, bound->program->variables)
        if (variable->name == decider->name && variable->bytes > sizeof(uint64_t))
            return gm_format(task, "--symbol %s=TYPE:COUNT:FILL", decider->name);
    return gm_format(task, "--symbol %s=VALUE", decider->name);
}

static void put_unreached(gm_node node, const gm_analyzed_launch *analyzed,
                          const gm_unreached *unreached) {
    gm_put_line(node, unreached->place);
    gm_put_count(node, "last_line", unreached->last_line ? (double)unreached->last_line : NAN);
    gm_put_flag(node, "left_out", unreached->is_omission);
    GM_EACH (const gm_decider, decider, unreached->deciders) {
        gm_add_text(node, "fills", decider->name);
        gm_node cause = gm_add_object(node, "causes");
        gm_put_text(cause, "name", decider->name);
        gm_put_text(cause, "contents", decider->contents);
        gm_put_flag(cause, "given", decider->is_given);
        gm_put_text(cause, "change", change_of(node.task, analyzed, decider));
    }
}

void gm_put_never_ran(gm_node root, const gm_analyzed_launch *analyzed) {
    gm_node list = gm_put_list(root, "never_ran");
    GM_EACH (const gm_unreached, unreached, analyzed->analysis->never_ran)
        put_unreached(gm_put_object(list, NULL), analyzed, unreached);
}

void gm_put_omissions(gm_node root, const gm_analyzed_launch *analyzed) {
    const gm_analysis *analysis = analyzed->analysis;
    gm_put_flag(root, "time.lower_bound", gm_is_floor(analysis));
    gm_put_list(root, "time.left_out");
    GM_EACH (const gm_omission, omission, analysis->omissions)
        gm_put_left_out(root, omission);
    gm_put_never_ran(root, analyzed);
}
