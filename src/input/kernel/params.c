#include "src/input/kernel/params.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { MOST_SETTINGS = 1024 };

const gm_param *gm_find_param(gm_params params, const char *name) {
    for (size_t i = 0; i < params.count; i++)
        if (strcmp(params.items[i].name, name) == 0)
            return &params.items[i];
    return NULL;
}

const char *gm_number_in_c(gm_task *task, gm_number number) {
    if (number.is_float) {
        const char *digits = gm_format(task, "%.9g", (double)(float)number.real);
        return gm_format(task, "%s%sf", digits, strpbrk(digits, ".e") ? "" : ".0");
    }
    if (number.integer == INT64_MIN)
        return "(-9223372036854775807LL - 1)";
    bool is_int = number.integer >= INT32_MIN && number.integer <= INT32_MAX;
    return gm_format(task, "%lld%s", (long long)number.integer, is_int ? "" : "LL");
}

gm_assignment gm_read_setting(gm_task *task, const char *text) {
    gm_snippet whole = gm_argument(task, "--set", text);
    gm_assignment setting = gm_split_assignment(task, whole);
    if (!setting.name.text || !gm_is_name(setting.name.text) || !*setting.value.text)
        gm_fail_hint(task, whole.start, "write it as in --set n=4096",
                     "expected NAME=VALUE, not '%.80s'", text);
    return setting;
}

static gm_assignment *find_assignment(const gm_assignments *list, const char *name) {
    GM_EACH (gm_assignment, item, *list)
        if (strcmp(item->name.text, name) == 0)
            return item;
    return NULL;
}

static gm_assignments read_settings(gm_task *task, const char *const *texts) {
    gm_assignments settings = {0};
    for (; texts && *texts; texts++) {
        gm_assignment setting = gm_read_setting(task, *texts);
        if (find_assignment(&settings, setting.name.text))
            gm_fail(task, setting.name.start, "'%s' is set twice", setting.name.text);
        if (settings.count == MOST_SETTINGS)
            gm_fail(task, setting.name.start, "more than %d params are set", MOST_SETTINGS);
        GM_PUSH(task, settings, setting);
    }
    return settings;
}

static gm_assignments declared_params(gm_task *task, const gm_yaml *map) {
    gm_assignments declared = {0};
    for (size_t i = 0; map && i < map->count; i++) {
        const char *what = gm_format(task, "param '%s'", map->keys[i]->text);
        GM_PUSH(
            task, declared,
            (gm_assignment){map->keys[i]->snippet, gm_yaml_expression(task, map->items[i], what)});
    }
    return declared;
}

_Noreturn static void refuse_unknown(gm_task *task, const gm_assignments *declared,
                                     gm_snippet name) {
    gm_suggestion suggestion = {name.text};
    gm_text known = {task};
    GM_EACH (const gm_assignment, param, *declared) {
        gm_suggest(&suggestion, param->name.text);
        gm_print(&known, "%s%s", known.length ? ", " : "its params are ", param->name.text);
    }
    const char *otherwise = known.length ? gm_text_string(&known) : "declare it under 'params'";
    gm_fail_hint(task, name.start, gm_suggestion_hint(task, &suggestion, otherwise),
                 "the file has no param '%s'", name.text);
}

static gm_number evaluate(gm_task *task, const gm_assignment *param, gm_params earlier) {
    if (gm_split(task, param->value, ',', 2).count > 1)
        gm_fail_hint(task, param->value.start,
                     "write thousands with no separator; 'gpumodel sweep' tries several values",
                     "'%.80s' is ambiguous: '%s' is one number, with no comma", param->value.text,
                     param->name.text);
    gm_number value = gm_cudac_constant(task, param->value, earlier, false);
    if (value.is_float && !(fabs(value.real) <= FLT_MAX))
        gm_fail(task, param->value.start, "'%s' is too large for a float", param->name.text);
    return value;
}

gm_params gm_resolve_params(const gm_kernel_context *context) {
    gm_task *task = context->task;
    const gm_yaml *file = context->kernel->file;
    gm_assignments settings = read_settings(task, context->options.params);
    gm_assignments all = file ? declared_params(task, gm_yaml_find(file, "params")) : settings;
    GM_EACH (const gm_assignment, setting, settings) {
        gm_assignment *declared = find_assignment(&all, setting->name.text);
        if (!declared)
            refuse_unknown(task, &all, setting->name);
        declared->value = setting->value;
    }
    gm_param *items = GM_NEW(task, gm_param, all.count);
    for (size_t i = 0; i < all.count; i++)
        items[i] = (gm_param){all.items[i].name.text,
                              evaluate(task, &all.items[i], (gm_params){items, i})};
    return (gm_params){items, all.count};
}
