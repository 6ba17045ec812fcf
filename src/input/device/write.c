/* Writes a device file. */
#include "src/input/device/fields.h"

#include "model/base/text.h"
#include "src/input/yaml/yaml.h"

#include <string.h>

enum { DIGITS = 5 };

static void write_comment(gm_text *out, const char *comment) {
    while (comment && *comment) {
        gm_write(out, "# ", 2);
        for (; *comment && *comment != '\n'; comment++)
            gm_write(out, (unsigned char)*comment < ' ' || *comment == 0x7f ? " " : comment, 1);
        gm_write(out, "\n", 1);
        comment += *comment == '\n';
    }
}

/* Opens the groups of `path` that `previous` is not in, and leaves the line at its last name. */
static void write_key(gm_text *out, const char *path, const char *previous) {
    int indent = 0;
    const char *name = path;
    for (const char *dot; (dot = strchr(name, '.')) != NULL; name = dot + 1, indent += 2)
        if (strncmp(path, previous, (size_t)(dot - path) + 1) != 0)
            gm_print(out, "%*s%.*s:\n", indent, "", (int)(dot - name), name);
    gm_print(out, "%*s%s: ", indent, "", name);
}

static void write_figure(gm_text *out, const gm_field *field, const gm_device_figure *figure) {
    gm_task *task = out->task;
    if (field->storage >= GM_STORE_XYZ && !figure->items)
        gm_fail(task, GM_NOWHERE, "'%s' is a list, not one figure", field->path);
    int digits = field->storage == GM_STORE_WHOLE ? 15 : DIGITS;
    const char *value = gm_figure_text(task, figure, digits);
    gm_print(out, "{value: %s, basis: %s", figure->items ? gm_format(task, "[%s]", value) : value,
             gm_basis_name(figure->basis));
    if (figure->source)
        gm_print(out, ", source: %s", gm_yaml_quote(task, figure->source));
    gm_print(out, "}\n");
}

const char *gm_device_yaml(gm_task *task, const gm_device_draft *draft) {
    const gm_device_figure **by_row = GM_NEW(task, const gm_device_figure *, gm_field_count);
    for (size_t i = 0; i < draft->figure_count; i++)
        by_row[gm_field_named(task, draft->figures[i].field) - gm_fields] = &draft->figures[i];
    gm_text out = {task};
    write_comment(&out, draft->comment);
    gm_print(&out, "format: 1\ndevice: %s\nextends: %s\n", gm_yaml_quote(task, draft->id),
             gm_yaml_quote(task, draft->extends));
    if (draft->compute_capability)
        gm_print(&out, "compute_capability: \"%s\"\n", draft->compute_capability);
    if (draft->name)
        gm_print(&out, "name: %s\n", gm_yaml_quote(task, draft->name));
    const char *previous = "";
    for (size_t i = 0; i < gm_field_count; i++) {
        if (!by_row[i])
            continue;
        write_key(&out, gm_fields[i].path, previous);
        write_figure(&out, &gm_fields[i], by_row[i]);
        previous = gm_fields[i].path;
    }
    return gm_text_string(&out);
}
