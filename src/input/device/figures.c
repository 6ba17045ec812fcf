/* Reads the figures of one device file. */
#include "src/input/device/layer.h"

#include "model/base/text.h"
#include "src/input/quantity/quantity.h"

#include <string.h>

/* What a figure takes from the groups around it. */
typedef struct provenance {
    gm_basis basis;
    const char *source;
} provenance;

static const char *const basis_names[] = {"documented", "measured", "assumed", NULL};
static const char *const provenance_keys[] = {"basis", "source", NULL};
static const char *const heading_keys[] = {"format",      "device", "extends", "name",
                                           "other_names", "family", "link",    "compute_capability",
                                           "notes",       NULL};

const char *gm_basis_name(gm_basis basis) {
    return basis_names[basis];
}

static bool is_among(const char *key, const char *const *keys) {
    while (*keys && strcmp(*keys, key) != 0)
        keys++;
    return *keys;
}

static provenance read_provenance(gm_task *task, const gm_yaml *map, provenance outer) {
    const gm_yaml *basis = gm_yaml_find(map, "basis"), *source = gm_yaml_find(map, "source");
    if (basis)
        outer.basis = (gm_basis)gm_yaml_choice(task, basis, basis_names, "'basis'");
    if (source)
        outer.source = gm_yaml_text(task, source, "'source'");
    return outer;
}

static uint32_t read_whole(gm_task *task, const gm_field *field, const gm_yaml *node,
                           const char *what) {
    int64_t most = field->unit == GM_QUANTITY_SHARED_BYTES ? 1 << 28 : 1 << 20;
    return (uint32_t)gm_read_whole(task, gm_yaml_expression(task, node, what), field->unit,
                                   GM_NO_PARAMS, !(field->traits & GM_FIELD_MAY_BE_ZERO), most,
                                   what);
}

static void read_carveouts(gm_task *task, const gm_field *field, const gm_yaml *list,
                           const char *what, gm_figure *figure) {
    gm_yaml_expect(task, list, GM_YAML_LIST, what);
    if (list->count < 1 || list->count > GM_MAX_CARVEOUTS)
        gm_fail(task, list->place, "%s must have from 1 to %d sizes", what, GM_MAX_CARVEOUTS);
    uint32_t *sizes = GM_NEW(task, uint32_t, list->count);
    for (size_t i = 0; i < list->count; i++) {
        sizes[i] = read_whole(task, field, list->items[i], what);
        if (i && sizes[i] <= sizes[i - 1])
            gm_fail(task, list->items[i]->place, "%s must be in ascending order", what);
    }
    figure->items = sizes;
    figure->stated = (double)list->count;
}

static void read_gpcs(gm_task *task, const gm_field *field, const gm_yaml *list, const char *what,
                      gm_figure *figure) {
    gm_yaml_expect(task, list, GM_YAML_LIST, what);
    if (list->count < 1 || list->count > GM_MAX_GPCS)
        gm_fail(task, list->place, "%s must have from 1 to %d groups", what, GM_MAX_GPCS);
    uint32_t *sms = GM_NEW(task, uint32_t, list->count);
    for (size_t i = 0; i < list->count; i++) {
        sms[i] = read_whole(task, field, list->items[i], what);
        if (!sms[i])
            gm_fail(task, list->items[i]->place, "each group of %s needs an SM", what);
        if (i && sms[i] > sms[i - 1])
            gm_fail(task, list->items[i]->place, "%s must have the largest first", what);
    }
    figure->items = sms;
    figure->stated = (double)list->count;
}

static void read_extents(gm_task *task, const gm_yaml *node, const char *what, gm_figure *figure) {
    uint32_t *extents = GM_NEW(task, uint32_t, 3);
    if (gm_yaml_dimensions(task, node, GM_NO_PARAMS, what, extents) != 3)
        gm_fail(task, node->place, "%s must have three extents", what);
    figure->items = extents;
    figure->stated = 3;
}

static bool is_percentage(const gm_yaml *node) {
    return node->kind == GM_YAML_SCALAR && *node->text && node->text[strlen(node->text) - 1] == '%';
}

static double read_real(gm_task *task, const gm_yaml *node, gm_quantity unit, const char *what) {
    return gm_read_quantity(task, gm_yaml_expression(task, node, what), unit, GM_NO_PARAMS, what);
}

static void read_ratio(gm_task *task, const gm_field *field, const gm_yaml *node, const char *what,
                       gm_figure *figure) {
    if (!field->follows[0])
        gm_fail_hint(task, node->place, "give its value",
                     "%s cannot be a percentage or ratio: it follows no other figure", what);
    figure->is_ratio = true;
    figure->stated = is_percentage(node) ? read_real(task, node, GM_QUANTITY_PERCENT, what) / 100
                                         : read_real(task, node, GM_QUANTITY_NUMBER, what);
}

static void read_value(gm_task *task, const gm_field *field, const gm_yaml *node, const char *what,
                       gm_figure *figure) {
    if (is_percentage(node) && field->follows[1])
        gm_fail_hint(task, node->place, "give its value", "%s cannot be a percentage", what);
    if (is_percentage(node)) {
        read_ratio(task, field, node, what, figure);
        return;
    }
    switch (field->storage) {
    case GM_STORE_REAL: figure->stated = read_real(task, node, field->unit, what); break;
    case GM_STORE_WHOLE: figure->stated = read_whole(task, field, node, what); break;
    case GM_STORE_FLAG: figure->stated = gm_yaml_flag(task, node, what); break;
    case GM_STORE_XYZ: read_extents(task, node, what, figure); break;
    case GM_STORE_CARVEOUTS: read_carveouts(task, field, node, what, figure); break;
    case GM_STORE_GPCS: read_gpcs(task, field, node, what, figure); break;
    }
}

/* figure: value | {(value | ratio), basis?, source?} */
static void read_figure(const gm_layer *layer, const gm_field *field, const gm_yaml *node,
                        provenance from) {
    static const char *const keys[] = {"value", "ratio", "basis", "source", NULL};
    gm_task *task = layer->task;
    gm_figure *figure = gm_figure_of(layer->device, field);
    const char *what = gm_format(task, "'%s'", field->path);
    const gm_yaml *ratio = gm_yaml_find(node, "ratio");
    if (figure->layer == layer->index)
        gm_fail_hint(task, node->place, "keep one of them",
                     "%s is given twice: here and on line %u", what, figure->place.line);
    if (node->kind == GM_YAML_MAP) {
        gm_yaml_check_keys(task, node, keys, what);
        if (ratio && gm_yaml_find(node, "value"))
            gm_fail(task, ratio->place, "%s has both a value and a ratio", what);
        from = read_provenance(task, node, from);
        node = ratio ? ratio : gm_yaml_require(task, node, "value", what);
    }
    *figure = (gm_figure){.is_given = true,
                          .replaced = figure->value,
                          .basis = from.basis,
                          .source = from.source,
                          .origin = layer->device->gpu.id,
                          .layer = layer->index,
                          .place = node->place};
    (ratio ? read_ratio : read_value)(task, field, node, what, figure);
}

/* The first field whose path starts with `prefix`, or NULL. */
static const gm_field *first_under(const char *prefix) {
    for (const gm_field *field = gm_fields; field < gm_fields + gm_field_count; field++)
        if (!strncmp(field->path, prefix, strlen(prefix)))
            return field;
    return NULL;
}

/* The closest key of the group, else a field of that name elsewhere, else all the group's keys. */
static const char *hint_for_key(gm_task *task, const char *prefix, const char *key) {
    gm_suggestion near = {key}, elsewhere = {key};
    gm_text all = {task};
    const char *last = "", *home = NULL;
    for (size_t i = 0; !*prefix && heading_keys[i]; i++)
        gm_suggest(&near, heading_keys[i]);
    for (const gm_field *field = gm_fields; field < gm_fields + gm_field_count; field++) {
        const char *dot = strrchr(field->path, '.'), *leaf = dot ? dot + 1 : field->path;
        gm_suggest(&elsewhere, field->path);
        home = !home && !strcmp(leaf, key) ? field->path : home;
        if (strncmp(field->path, prefix, strlen(prefix)) != 0)
            continue;
        const char *rest = field->path + strlen(prefix);
        const char *name = gm_substring(task, rest, strcspn(rest, "."));
        gm_suggest(&near, name);
        if (strcmp(name, last) != 0)
            gm_print(&all, "%s%s", all.length ? ", " : "the figures here are ", name);
        last = name;
    }
    if (strchr(key, ':'))
        return "put a space after the colon";
    near.best = home ? home : near.best;
    return gm_suggestion_hint(task, near.best ? &near : &elsewhere, gm_text_string(&all));
}

_Noreturn static void fail_unknown(gm_task *task, const char *prefix, const gm_yaml *key) {
    gm_fail_hint(task, key->place, hint_for_key(task, prefix, key->text),
                 "unknown key '%s%.80s' in a device file", prefix, key->text);
}

void gm_layer_check_heading(gm_task *task, const gm_yaml *root) {
    for (size_t i = 0; i < root->count; i++) {
        const char *key = root->keys[i]->text;
        if (!is_among(key, heading_keys) && !is_among(key, provenance_keys) && !first_under(key))
            fail_unknown(task, "", root->keys[i]);
    }
}

_Noreturn static void fail_not_group(gm_task *task, const gm_yaml *node, const char *path,
                                     const gm_field *example) {
    gm_fail_hint(task, node->place,
                 gm_format(task, "indent its figures under it, or write '%s: ...'", example->path),
                 "'%s' is a group of figures, not one value", path);
}

/* group: {basis?, source?, (name: figure | group)*}, where a name may be a dotted path */
static void read_group(const gm_layer *layer, const gm_yaml *map, const char *prefix,
                       provenance from) {
    gm_task *task = layer->task;
    from = read_provenance(task, map, from);
    for (size_t i = 0; i < map->count; i++) {
        const char *key = map->keys[i]->text;
        if (is_among(key, provenance_keys) || (!*prefix && is_among(key, heading_keys)))
            continue;
        const char *path = gm_format(task, "%s%s", prefix, key);
        const gm_field *field = gm_field_at(path);
        if (field) {
            read_figure(layer, field, map->items[i], from);
            continue;
        }
        const char *inner = gm_format(task, "%s.", path);
        if (!(field = first_under(inner)))
            fail_unknown(task, prefix, map->keys[i]);
        if (map->items[i]->kind != GM_YAML_MAP)
            fail_not_group(task, map->items[i], path, field);
        read_group(layer, map->items[i], inner, from);
    }
}

void gm_layer_read_figures(const gm_layer *layer) {
    const char *file = layer->root->place.source->name;
    read_group(layer, layer->root, "",
               (provenance){GM_ASSUMED, gm_format(layer->task, "given in %s", file)});
}
