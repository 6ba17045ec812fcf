/* The user's settings, where they replace what the file fixes.
 *
 * Each variable of a setting's name is offered to it, and entry.c decides which one it takes. That
 * variable is pinned: whatever is stored in it becomes the setting's value, until a launch has
 * depended on it. */
#include "src/front/launches/reader.h"

int gm_h_setting_named(const h_reader *in, const char *name) {
    for (size_t i = in->setting_count; i > 0; i--)
        if (gm_h_same(in->survey->options.settings.items[i - 1].name, name))
            return (int)i - 1;
    return -1;
}

h_value gm_h_setting_value(h_reader *in, size_t setting, const h_type *type) {
    const gm_param *given = &in->survey->options.settings.items[setting];
    h_value value = gm_h_integer(GM_S64, (uint64_t)given->value.integer);
    if (given->value.is_float)
        value = (h_value){.type = gm_h_number_type(GM_F64), .real = given->value.real};
    else if (type->kind != H_IS_NUMBER && given->value.integer == (int32_t)given->value.integer)
        value.type = gm_h_number_type(GM_S32);
    h_value converted = type->kind == H_IS_NUMBER ? gm_h_convert_number(in, value, type) : value;
    if (gm_h_is_integer(type) && (converted.doubt || gm_h_real(&converted) != gm_h_real(&value)))
        gm_fail(in->task, in->survey->settings[setting].outcome.place,
                "%.80s is of type %.80s, which cannot hold %.15g", given->name, type->name,
                gm_h_real(&value));
    converted.settings = UINT64_C(1) << setting;
    return converted;
}

void gm_h_offer(h_reader *in, h_object *variable, bool is_parameter) {
    int index = gm_h_setting_named(in, variable->name);
    h_setting *setting = index < 0 ? NULL : &in->survey->settings[index];
    variable->is_parameter = is_parameter;
    if (!setting || !setting->may_replace || is_parameter != setting->takes_parameters)
        return;
    size_t at = 0;
    while (at < setting->offered.count && setting->offered.items[at] != variable->token)
        at++;
    gm_h_spend(in, at / 16);
    if (at == setting->offered.count)
        GM_PUSH(in->survey->task, setting->offered, variable->token);
    if (at != setting->passed_over)
        return;
    setting->outcome = (gm_host_setting){GM_HOST_REPLACED, variable->token->place};
    variable->pin = (uint32_t)index + 1;
    in->state.released &= ~(UINT64_C(1) << index);
    gm_h_store(in, gm_h_location(variable, variable->type), gm_h_void());
}

static bool has_parameter(const h_declaration *function, const char *name) {
    GM_EACH (h_declaration *const, parameter, function->parameters)
        if (gm_h_same((*parameter)->name, name))
            return true;
    GM_EACH (h_declaration *const, parameter, function->template_parameters)
        if (gm_h_same((*parameter)->name, name))
            return true;
    return false;
}

static const h_token *use_on_device(h_reader *in, const char *name) {
    GM_EACH (h_declaration *const, function, in->file->functions) {
        h_span text = (*function)->text;
        if (!((*function)->flags & (H_KERNEL | H_ON_DEVICE)) || has_parameter(*function, name))
            continue;
        gm_h_spend(in, (size_t)(text.end - text.first) / 64);
        const h_token *at = text.first;
        while (at < text.end && (!gm_h_is(at, name) || gm_h_among(at[-1].text, ". ->")))
            at++;
        if (at < text.end && !(at[-1].kind == GM_C_WORD && gm_h_is(at + 1, "=")))
            return at;
    }
    GM_EACH (h_declaration *const, symbol, in->file->symbols) {
        for (const h_token *at = (*symbol)->token; at->kind != GM_C_END && !gm_h_is(at, ";");
             at++) {
            gm_h_spend(in, 1);
            if (gm_h_is(at, name))
                return at;
        }
    }
    return NULL;
}

void gm_h_refuse_shared_settings(h_reader *in) {
    for (size_t i = 0; in->setting_count && i < in->objects.count; i++) {
        const h_object *global = in->objects.items[i];
        if (!global->initial || !global->is_variable || !global->name || global->call ||
            !global->initial->runs.count)
            continue;
        uint64_t settings = global->initial->runs.items[0].value.settings & in->mattered;
        const h_token *use = settings ? use_on_device(in, global->name) : NULL;
        if (use)
            gm_fail_hint(in->task, use->place, "change it in the file",
                         "%.80s cannot be set, as device code uses %.80s too",
                         in->survey->options.settings.items[__builtin_ctzll(settings)].name,
                         global->name);
    }
}
