/* Reading the program from one entry, as often as it takes to settle three things:
 *
 * - argc. It is 1, unless main() then ends before any launch; if so, the least that gets further.
 * - The names of the open scalars. They come from a reading without settings, so that they are the
 *   same whatever is set.
 * - What each setting stands for. If it gives no open scalar that matters, it replaces the first
 *   variable of its name that does matter. */
#include "src/front/launches/reader.h"

enum { MAX_ARGC = 12, MAX_READINGS = 16, MAX_SETTINGS = 64 };

typedef struct plan {
    h_survey *survey;
    const h_declaration *entry, *instance;
    uint64_t argc;
    size_t setting_count, open_count;
    gm_task scratch; /* of the latest reading */
    h_reader reader;
    bool has_ended;
} plan;

static h_value supplied(h_reader *in, const h_declaration *declared, const h_type *type,
                        const h_doubt *why) {
    if (type->kind == H_IS_REFERENCE)
        type = type->element;
    type = type->kind == H_IS_AUTO ? &gm_h_opaque_type : gm_h_decayed(in, type);
    h_value location = gm_h_location(gm_h_new_object(in, type), type);
    location.object->name = declared->kind == H_RECORD ? "" : declared->name;
    location.object->token = declared->token;
    location.object->is_variable = location.is_temporary = true;
    gm_h_supply(in, location, why);
    return location;
}

static h_value parameter_value(h_reader *in, const plan *it, size_t index) {
    const h_declaration *parameter = it->entry->parameters.items[index];
    const h_type *type = gm_h_resolve(in, parameter->type);
    gm_h_visit(in, parameter->token);
    if (gm_h_is_main(it->entry) && !index)
        return gm_h_integer(GM_S32, it->argc);
    if (gm_h_is_main(it->entry)) {
        h_value words = supplied(in, parameter, type, gm_h_doubt(in, "the command line"));
        h_object *list = gm_h_load(in, words).object;
        if (list)
            list->memory = GM_HOST_PAGEABLE;
        return words;
    }
    /* A default holds unless a setting replaces it. */
    if (parameter->value)
        return gm_h_evaluate(in, parameter->value);
    return supplied(in, parameter, type, gm_h_doubt(in, "a parameter of %.80s()", it->entry->name));
}

/* Without an instantiation, its values are open scalars and its types are not known. */
static void bind_template(h_reader *in, const plan *it) {
    const h_declarations *parameters = &it->entry->template_parameters;
    h_value *deduced = GM_NEW(in->task, h_value, parameters->count);
    h_values given = {0}, bound = {0};
    const h_declaration *instance = it->instance;
    if (instance && instance->specialised)
        given = gm_h_template_arguments(in, instance->specialised);
    for (size_t i = 0; instance && i < instance->parameters.count; i++)
        gm_h_deduce(in, parameters, it->entry->parameters.items[i]->type,
                    gm_h_type_value(gm_h_resolve(in, instance->parameters.items[i]->type)),
                    deduced);
    for (size_t i = given.count; i < parameters->count; i++) {
        const h_declaration *parameter = parameters->items[i];
        gm_h_visit(in, parameter->token);
        if (parameter->kind == H_VARIABLE && !parameter->value && !deduced[i].type)
            deduced[i] = gm_h_open_scalar(
                in, parameter->name, gm_h_resolve(in, parameter->type),
                gm_format(in->task, "a template parameter of %.80s()", it->entry->name));
    }
    gm_h_bind_template(in, parameters, given, deduced, &bound);
}

static void enter_record(h_reader *in, const h_declaration *entry) {
    const h_type *type = gm_h_meaning(in, entry->owner, NULL, NULL).type;
    if (!type->record)
        return;
    h_context context = *type->record->scope->context;
    if (!(entry->flags & H_STATIC))
        context.self = supplied(in, entry->owner, type,
                                gm_h_doubt(in, "a member of %.80s", entry->owner->name));
    in->scope = gm_h_start_scope(in, type->record->scope, context);
}

/* Those whose initialisers may have effects. The others wait until they are used. */
static void initialise_globals(h_reader *in) {
    in->is_starting = true;
    GM_EACH (h_declaration *const, global, in->file->globals) {
        const h_node *value = (*global)->value;
        bool is_plain = value
                            ? value->kind == H_LITERAL
                            : (*global)->type->kind != H_NAME && (*global)->type->kind != H_DEFINED;
        if (!is_plain && !((*global)->flags & (H_CONSTEXPR | H_EXTERN | H_ON_DEVICE | H_CONSTANT)))
            gm_h_meaning(in, *global, NULL, NULL);
    }
    in->is_starting = false;
}

static void read_once(h_reader *in, void *data) {
    const plan *it = data;
    in->entry = it->entry;
    in->setting_count = it->setting_count;
    gm_h_visit(in, it->entry->token);
    in->scope = gm_h_start_scope(in, NULL, (h_context){it->entry->space});
    if (gm_h_is_main(it->entry))
        initialise_globals(in);
    if (it->entry->owner)
        enter_record(in, it->entry);
    bind_template(in, it);
    h_values arguments = {0};
    for (size_t i = 0; i < it->entry->parameters.count; i++) {
        h_value value = parameter_value(in, it, i);
        GM_PUSH(in->task, arguments, value);
    }
    gm_h_invoke(in, &(h_choice){it->entry, in->scope}, arguments);
    gm_h_refuse_shared_settings(in);
}

static void read_again(plan *it) {
    h_survey *survey = it->survey;
    if (it->scratch.arena)
        gm_release(it->scratch.arena);
    else
        it->scratch = gm_scratch(survey->task);
    survey->open.count = it->open_count;
    survey->has_renamed = false;
    for (size_t i = 0; i < it->setting_count; i++) {
        survey->settings[i].offered.count = 0;
        survey->settings[i].outcome = (gm_host_setting){0};
    }
    it->has_ended = gm_h_with_reader(&it->reader, survey, &it->scratch, read_once, it);
    if (!it->has_ended && !survey->is_weary) {
        survey->is_weary = true;
        read_again(it);
    }
}

static void find_argc(plan *it) {
    it->argc = 1;
    read_again(it);
    if (!gm_h_is_main(it->entry) || !it->entry->parameters.count || !it->has_ended ||
        it->reader.launch_count)
        return;
    while (it->argc < MAX_ARGC && it->has_ended && !it->reader.launch_count) {
        it->argc++;
        read_again(it);
    }
    if (!it->reader.launch_count) {
        it->argc = 1;
        read_again(it);
    }
}

/* Moves a setting that did not matter on to its next meaning. Returns false where it has none. */
static bool try_next(h_setting *setting) {
    if (!setting->may_replace) {
        setting->may_replace = true;
    } else if (setting->passed_over + 1 < setting->offered.count) {
        setting->passed_over++;
    } else if (!setting->takes_parameters) {
        setting->takes_parameters = true;
        setting->passed_over = 0;
    } else {
        return false;
    }
    return true;
}

/* One setting may lead to the code that another is for, so the others start again whenever one
 * has come to matter. */
static void apply_settings(plan *it) {
    h_setting *settings = it->survey->settings;
    gm_host_setting *found = GM_NEW(it->survey->task, gm_host_setting, it->setting_count);
    uint64_t mattered = 0;
    size_t effort = it->survey->effort_left;
    bool is_changed = true;
    for (int readings = 0; is_changed && readings < MAX_READINGS; readings++) {
        read_again(it);
        /* The entries after this one need their share of the effort. */
        bool is_last =
            readings + 1 == MAX_READINGS || !it->has_ended || it->survey->effort_left < effort / 2;
        bool has_gained = it->reader.mattered & ~mattered;
        mattered |= it->reader.mattered;
        is_changed = false;
        for (size_t i = 0; i < it->setting_count && !is_last; i++) {
            if (settings[i].outcome.use && !found[i].use)
                found[i] = settings[i].outcome;
            if (mattered >> i & 1)
                continue;
            if (has_gained && settings[i].may_replace)
                settings[i] = (h_setting){0};
            is_changed |= (has_gained && readings) || try_next(&settings[i]);
        }
    }
    for (size_t i = 0; i < it->setting_count; i++) {
        settings[i].outcome.matters = it->reader.mattered >> i & 1;
        if (!settings[i].outcome.use)
            settings[i].outcome = found[i];
    }
}

h_reading gm_h_read_entry(h_survey *survey, const h_declaration *entry,
                          const h_declaration *instance) {
    plan it = {survey, entry, instance, .open_count = survey->open.count};
    survey->scalars = (gm_names){0};
    survey->is_weary = false;
    for (size_t i = 0; i < survey->options.settings.count; i++)
        survey->settings[i] = (h_setting){0};
    find_argc(&it);
    if (survey->has_renamed)
        read_again(&it);
    it.setting_count = GM_MIN(survey->options.settings.count, (size_t)MAX_SETTINGS);
    if (it.setting_count)
        apply_settings(&it);
    survey->bytes_left -= GM_MIN(survey->bytes_left, it.scratch.arena->total);

    const h_reader *in = &it.reader;
    h_reading reading = {in->steps, .launch_count = in->launch_count, .is_called = in->is_called};
    if (!it.has_ended) {
        reading.cut_short = (gm_host_doubt){0, "more code than can be read", in->site->place};
        reading.steps.count = in->loop_depth ? in->settled_steps : in->steps.count;
        /* The launches of what it called may be lost, so those become entries of their own. */
        memset(in->is_called, 0, survey->file->declaration_count * sizeof *in->is_called);
    } else if (in->cut_short) {
        const h_cause *cause = in->cut_short->reason;
        reading.cut_short = (gm_host_doubt){0, cause->text, cause->place};
    }
    return reading;
}
