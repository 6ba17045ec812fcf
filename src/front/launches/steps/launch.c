/* A launch: what it is given, and what the kernel may then have written. */
#include "src/front/launches/reader.h"

h_value gm_h_as_parameter(h_reader *in, const h_declaration *parameter, h_value value) {
    const h_type *type = gm_h_resolve(in, parameter->type);
    if (type->kind == H_IS_REFERENCE && value.category == H_LOCATION)
        return gm_h_address(in, value);
    if (type->kind == H_IS_AUTO || (type->record && type->record == value.type->record) ||
        (type->kind == H_IS_OPAQUE && value.type->kind != H_IS_LIST))
        return gm_h_load(in, value);
    return gm_h_convert(in, value, gm_h_decayed(in, type));
}

static void extents(h_reader *in, h_value value, gm_host_count *counts) {
    h_node name = {H_NAME, .is_rooted = true, .text = "dim3", .span = in->file->library};
    const h_type *type = gm_h_resolve(in, &name), *extent = gm_h_number_type(GM_U32);
    if (value.type->record != type->record)
        value = gm_h_convert(in, value, type);
    for (uint64_t i = 0; i < 3; i++)
        counts[i] = gm_h_export_count(in, gm_h_moved(value, i * gm_h_size(extent), extent));
}

static void name_kernel(h_reader *in, gm_host_launch *launch, const h_choice *choice) {
    const h_declaration *kernel = choice->function;
    const h_doubt *doubt = NULL;
    launch->kernel = launch->instance = gm_format(in->task, "%s%s", kernel->space, kernel->name);
    launch->kernel_place = kernel->token->place;
    if (choice->template_arguments.count)
        launch->instance = gm_format(in->task, "%s%s", launch->kernel,
                                     gm_h_spell_arguments(in, choice->template_arguments, &doubt));
    GM_EACH (const h_value, argument, choice->template_arguments)
        in->mattered |= argument->settings;
    if (choice->is_ambiguous)
        doubt = gm_h_either(in, doubt, gm_h_doubt(in, "a choice among overloads"));
    launch->instance_doubt = gm_h_export_doubt(in, doubt);
}

/* Converts them, and adds the default ones. */
static h_values pass_arguments(h_reader *in, gm_host_launch *launch, const h_choice *choice,
                               h_values given) {
    h_declarations parameters =
        choice->function ? choice->function->parameters : (h_declarations){0};
    size_t count = GM_MAX(given.count, parameters.count);
    gm_host_value *arguments = GM_NEW(in->task, gm_host_value, count);
    h_values passed = {0};
    const h_scope *scope = in->scope;
    in->scope = choice->function ? choice->scope : scope;
    for (size_t i = 0; i < count; i++) {
        const h_declaration *parameter = i < parameters.count ? parameters.items[i] : NULL;
        if (i >= given.count && !(parameter && parameter->value))
            break;
        h_value value = i < given.count ? given.items[i] : gm_h_evaluate(in, parameter->value);
        value = parameter ? gm_h_as_parameter(in, parameter, value) : gm_h_load(in, value);
        arguments[i] = gm_h_export_value(in, value, parameter ? parameter->name : NULL);
        GM_PUSH(in->task, passed, value);
    }
    in->scope = scope;
    launch->arguments = arguments;
    launch->argument_count = passed.count;
    return passed;
}

/* Whether pointers may be stored in a value of this type. */
static bool holds_pointers(h_reader *in, const h_type *type) {
    gm_h_spend(in, 1);
    if (type->record)
        GM_EACH (const h_field, field, type->record->fields)
            if (holds_pointers(in, field->type))
                return true;
    return type->kind == H_IS_ARRAY ? holds_pointers(in, type->element)
                                    : type->kind == H_IS_POINTER;
}

/* A __device__ or __constant__ variable that a kernel names. */
typedef struct symbol_use {
    const h_declaration *declared;
    bool is_written;
} symbol_use;

typedef GM_LIST(symbol_use) symbol_uses;

static void note_symbol(h_reader *in, const h_token *token, const h_declaration *named,
                        void *data) {
    symbol_uses *uses = data;
    if (named->kind != H_VARIABLE || named->owner ||
        !(named->flags & (H_ON_DEVICE | H_CONSTANT | H_MANAGED)))
        return;
    bool is_read =
        named->type->kind == H_ARRAY
            ? gm_h_is(token + 1, "[") && named->type->a->kind != H_ARRAY && !gm_h_is_written(token)
            : gm_h_is_only_read(token);
    bool is_written = !(named->flags & H_CONSTANT) && !is_read;
    GM_EACH (symbol_use, use, *uses) {
        gm_h_spend(in, 1);
        if (use->declared == named) {
            use->is_written |= is_written;
            return;
        }
    }
    GM_PUSH(in->task, *uses, (symbol_use){named, is_written});
}

static symbol_uses symbols_of(h_reader *in, const h_declaration *kernel) {
    symbol_uses uses = {0};
    if (kernel && kernel->text.first && in->file->symbols.count)
        gm_h_each_mention(in, kernel, kernel->text, note_symbol, &uses);
    else
        GM_EACH (h_declaration *const, declared, in->file->symbols)
            GM_PUSH(in->task, uses, (symbol_use){*declared, !((*declared)->flags & H_CONSTANT)});
    return uses;
}

static void pass_symbols(h_reader *in, gm_host_launch *launch, const h_declaration *kernel,
                         const h_doubt *why) {
    symbol_uses uses = symbols_of(in, kernel);
    GM_LIST(gm_host_symbol) symbols = {0};
    GM_EACH (const symbol_use, use, uses) {
        h_value symbol = gm_h_meaning(in, use->declared, NULL, NULL);
        h_object *object = symbol.object;
        if (!object)
            continue;
        bool is_from_outside = object->initial && object->initial->rest && !use->declared->value;
        if (gm_h_contents(in, object) != object->initial || is_from_outside) {
            gm_host_symbol exported = {gm_h_export_buffer(in, object),
                                       gm_h_export_contents(in, object),
                                       gm_h_export_held(in, object, symbol.type)};
            GM_PUSH(in->task, symbols, exported);
        }
        symbol.type = gm_h_with_const(in, symbol.type, !use->is_written);
        gm_h_forget(in, symbol, false, why);
        if (holds_pointers(in, symbol.type))
            gm_h_forget_escaped_buffers(in, why);
    }
    launch->symbols = symbols.items;
    launch->symbol_count = symbols.count;
}

/* What a kernel may write through an argument. Pointers in memory may have been lost track of. */
static void forget_reached(h_reader *in, h_value value, const h_doubt *why) {
    const h_type *type = value.type;
    bool may_be_address = value.doubt && gm_h_is_integer(type) && gm_h_size(type) == 8;
    if (type->kind == H_IS_OPAQUE || type->kind == H_IS_FUNCTION || may_be_address ||
        holds_pointers(in, type->kind == H_IS_POINTER ? type->element : type))
        gm_h_forget_escaped_buffers(in, why);
    if (type->kind == H_IS_FUNCTION && value.callable)
        for (const h_scope *at = value.callable->closure; at; at = at->outer)
            if (at->name && at->value.category == H_LOCATION && at->value.type->element)
                gm_h_forget(in, gm_h_load(in, at->value), false, why);
    if (type->kind == H_IS_POINTER && gm_h_is_tensor_map(type->element)) /* it only reads those */
        value.type = gm_h_derived(in, H_IS_POINTER, gm_h_with_const(in, type->element, true));
    if (type->record) /* it gets a copy, and can write only what that points to */
        value.type = gm_h_with_const(in, type, true);
    /* A graph keeps its arguments. */
    gm_h_forget(in, value, in->is_capturing, why);
}

static const char *function_name(const h_call *call) {
    while (call->caller && call->caller->function &&
           (call->function->token->is_library || gm_h_same(call->function->name, "a lambda")))
        call = call->caller;
    return call->function ? call->function->name : "";
}

static h_choice choose_kernel(h_reader *in, gm_host_launch *launch, h_value kernel,
                              h_values arguments) {
    h_choice choice = {0};
    kernel = gm_h_load(in, kernel);
    in->mattered |= kernel.settings;
    if (kernel.type->kind == H_IS_FUNCTION && kernel.callable)
        choice = gm_h_choose(in, kernel.callable, arguments);
    if (choice.function)
        name_kernel(in, launch, &choice);
    else
        launch->instance_doubt = gm_h_export_doubt(
            in, kernel.doubt ? kernel.doubt : gm_h_doubt(in, "a kernel that takes such arguments"));
    return choice;
}

void gm_h_launch(h_reader *in, h_value kernel, h_values configuration, h_values arguments) {
    if (!in->state.is_live || in->is_peeking || !in->entry || configuration.count < 2)
        return;
    h_value none = gm_h_integer(GM_U64, 0);
    gm_host_step step =
        gm_h_step(in, GM_HOST_LAUNCH, configuration.count > 3 ? configuration.items[3] : none);
    gm_host_launch *launch = GM_NEW(in->task, gm_host_launch, 1);
    *launch = (gm_host_launch){.place = step.place,
                               .function = function_name(in->call),
                               .entry = in->entry->name,
                               .condition = step.condition};
    extents(in, configuration.items[0], launch->grid);
    extents(in, configuration.items[1], launch->block);
    launch->dynamic_smem =
        gm_h_export_count(in, configuration.count > 2 ? configuration.items[2] : none);
    if (configuration.count > 5) {
        launch->is_cooperative = gm_h_export_count(in, configuration.items[4]).value;
        extents(in, configuration.items[5], launch->cluster);
    }
    h_choice choice = choose_kernel(in, launch, kernel, arguments);
    h_values passed = pass_arguments(in, launch, &choice, arguments);

    const h_doubt *why = gm_h_doubt(in, "what a kernel writes");
    pass_symbols(in, launch, choice.function, why);
    GM_EACH (const h_value, value, passed)
        forget_reached(in, *value, why);
    step.what = launch->kernel;
    step.launch = launch;
    step.arguments = launch->arguments;
    gm_h_add_step(in, step);
    in->launch_count++;
    in->state.released |= in->mattered;
}

h_value gm_h_evaluate_launch(h_reader *in, const h_node *node) {
    h_value kernel;
    if (node->a->kind != H_NAME)
        kernel = gm_h_evaluate(in, node->a);
    else if (!gm_h_find(in, node->a, &kernel))
        kernel =
            gm_h_unknown(&gm_h_opaque_type,
                         gm_h_doubt(in, "%.80s, which the file does not declare", node->a->text));
    h_values configuration = gm_h_evaluate_list(in, node->b->list);
    h_values arguments = gm_h_evaluate_list(in, node->list);
    gm_h_visit(in, node->b->span.first);
    gm_h_launch(in, kernel, configuration, arguments);
    return gm_h_void();
}
