/* Chooses what a call means: one of the file's functions, or one of CUDA's. */
#include "src/front/cudac/reader.h"
#include "src/front/cudac/unmodelled.h"

void gm_c_expect_arguments(gm_c_reader *reader, gm_c_call call, size_t least, size_t most) {
    if (call.count >= least && call.count <= most)
        return;
    const char *range = least == most ? "" : gm_format(reader->task, "%zu to ", least);
    GM_C_FAIL(reader, NULL, "%.80s takes %s%zu argument%s, not %zu", call.name, range, most,
              most == 1 ? "" : "s", call.count);
}

const char *gm_c_argument_types(gm_c_reader *reader, gm_c_call call) {
    gm_text types = {reader->task};
    for (size_t i = 0; i < call.count; i++)
        gm_print(&types, "%s%s", i ? ", " : "", GM_C_TYPE_TEXT(reader, call.arguments[i]));
    return gm_text_string(&types);
}

static void add_from_namespace(gm_c_reader *reader, gm_c_entities *functions, gm_c_scope *scope,
                               const char *name) {
    while (scope && scope->kind != GM_C_IN_NAMESPACE)
        scope = scope->outer;
    if (scope)
        gm_c_add_functions(reader, functions, gm_c_find_in(reader, scope, name));
}

/* A call also sees the friends of its arguments' classes, and the functions of their namespaces. */
static void add_associated(gm_c_reader *reader, gm_c_entities *functions, gm_c_call call) {
    for (size_t i = 0; i < call.count; i++) {
        const gm_c_type *type = call.arguments[i].type;
        while (type->target)
            type = type->target;
        if (type->record && !type->record->class && reader->file)
            add_from_namespace(reader, functions, reader->outermost, call.name);
        if (gm_c_is_enum(type))
            add_from_namespace(reader, functions, type->variety->home, call.name);
        for (; type && gm_c_class_of(type); type = gm_c_class_of(type)->base) {
            gm_c_symbol friends = {0};
            gm_c_entities members = gm_c_member_functions(reader, type, call.name, false);
            GM_EACH (const gm_c_entity, each, members)
                if (each->item->is_friend && each->item->has_body)
                    GM_PUSH(reader->task, friends.functions, *each);
            gm_c_add_functions(reader, functions, &friends);
            add_from_namespace(reader, functions, gm_c_class_of(type)->scope, call.name);
        }
    }
}

/* Those that a name finds in a class, or those that it finds elsewhere. */
static gm_c_entities only(gm_c_reader *reader, gm_c_entities functions, bool members) {
    gm_c_entities kept = {0};
    GM_EACH (const gm_c_entity, each, functions)
        if (!each->item->is_friend && (each->scope->kind == GM_C_IN_CLASS) == members)
            GM_PUSH(reader->task, kept, *each);
    return kept;
}

gm_c_value gm_c_call_operator(gm_c_reader *reader, const char *sign, const gm_c_value *operands,
                              size_t count) {
    const gm_c_type *left = operands[0].type, *right = operands[count - 1].type;
    bool has_record = left->record || right->record;
    if (!has_record && !gm_c_is_enum(left) && !gm_c_is_enum(right))
        return (gm_c_value){0};
    gm_c_call call = {gm_format(reader->task, "operator%s", sign), operands, count,
                      .is_operator = true};
    gm_c_entities functions =
        only(reader, gm_c_member_functions(reader, operands->type, call.name, true), true);
    const gm_c_symbol *visible = gm_c_find(reader, call.name);
    if (visible)
        gm_c_add_functions(reader, &functions,
                           &(gm_c_symbol){.functions = only(reader, visible->functions, false)});
    add_associated(reader, &functions, call);
    gm_c_choice best = gm_c_choose(reader, functions, call);
    if (best.function && (has_record || !gm_c_needs_class_conversion(best)))
        return gm_c_call_chosen(reader, best, call);
    if (has_record && reader->file && reader->file->text.own_header &&
        !gm_c_among(sign, "= & -> ,") && !gm_c_class_of(left) && !gm_c_class_of(right))
        gm_c_fail_unknown(reader, "function", call.name);
    return (gm_c_value){0};
}

/* The functions that have an overload for each integer type give long for long. */
static const gm_c_type *overloaded_result(gm_c_call call, const gm_c_type *result) {
    bool is_overloaded = gm_c_among(call.name, "min max abs labs") ||
                         gm_starts_with(call.name, "__shfl") || gm_starts_with(call.name, "__ld");
    for (size_t i = 0; is_overloaded && i < call.count; i++) {
        const gm_c_type *given = call.arguments[i].type;
        given = given->target ? given->target : given;
        if (given->scalar == result->scalar &&
            given->variety == gm_c_twin(given->scalar)->variety && given->variety)
            return gm_c_twin(given->scalar);
    }
    return result;
}

static gm_c_value call_cuda(gm_c_reader *reader, gm_c_call call) {
    gm_c_value (*const families[])(gm_c_reader *, gm_c_call) = {
        gm_c_call_instruction, gm_c_call_collective, gm_c_call_memory, gm_c_call_library};
    gm_c_value result = {0};
    call.name = gm_c_plain_name(call.name);
    for (size_t i = 0; i < GM_COUNT(families) && !result.type; i++)
        result = families[i](reader, call);
    if (result.type)
        result.type = overloaded_result(call, result.type);
    return result;
}

_Noreturn static void fail_to_match(gm_c_reader *reader, gm_c_entities functions, gm_c_call call) {
    bool runs_on_device = false;
    GM_EACH (const gm_c_entity, each, functions) {
        if (each->item->is_kernel)
            GM_C_REFUSE(reader, "a call of the kernel '%.80s'", call.name);
        if (!gm_c_runs_on_device(*each))
            continue;
        runs_on_device = true;
        if (each->item->head || each->item->first->is_builtin)
            GM_C_REFUSE(reader, "a call of '%.80s' with (%.200s)", call.name,
                        gm_c_argument_types(reader, call));
    }
    if (!runs_on_device)
        GM_C_FAIL(reader, "declare it __device__", "a kernel cannot call the host's '%.80s'",
                  call.name);
    GM_C_FAIL(reader, NULL, "no function '%.80s' takes (%.200s)", call.name,
              gm_c_argument_types(reader, call));
}

static gm_c_value call_member(gm_c_reader *reader, gm_c_call call) {
    const gm_c_class *class = gm_c_class_of(call.object.type);
    if (class && class->lambda && strcmp(call.name, "operator()") == 0) {
        size_t most = class->lambda->parameters.count, least = most;
        while (least && class->lambda->parameters.items[least - 1].fallback)
            least--;
        call.name = "the lambda";
        gm_c_expect_arguments(reader, call, least, most);
        return gm_c_inline(reader, class->lambda, call);
    }
    gm_c_entities functions =
        only(reader, gm_c_member_functions(reader, call.object.type, call.name, true), true);
    if (class && class->function.count && strcmp(call.name, "operator()") == 0)
        functions = class->function;
    if (!functions.count) {
        gm_c_value field = gm_c_field_named(reader, call.object, call.name);
        if (!field.type)
            GM_C_REFUSE(reader, "the member function '%.80s' of %s", call.name,
                        GM_C_TYPE_TEXT(reader, call.object));
        call.object = field;
        call.name = "operator()";
        return call_member(reader, call);
    }
    gm_c_choice best = gm_c_choose(reader, functions, call);
    if (!best.function)
        fail_to_match(reader, functions, call);
    return gm_c_call_chosen(reader, best, call);
}

/* Whether one of CUDA's own overloads could fit better than the file's. */
static bool may_be_cudas(gm_c_call call) {
    if (gm_c_among(call.name, "min max") && call.count != 2)
        return false;
    for (size_t i = 0; i < call.count; i++)
        if (call.arguments[i].type->kind != GM_C_ARITHMETIC)
            return false;
    return true;
}

/* Whether it is a function of real numbers, and all the arguments have its precision. */
static bool fits_cudas_math(gm_c_call call) {
    static const char *const by_count[] = {
        "",
        "abs fabs sqrt rsqrt cbrt rcbrt exp exp2 exp10 expm1 log log2 log10 log1p logb sin cos tan "
        "sinpi cospi asin acos atan sinh cosh tanh asinh acosh atanh erf erfc erfinv erfcinv erfcx "
        "normcdf normcdfinv lgamma tgamma floor ceil trunc round rint nearbyint lround llround "
        "lrint "
        "llrint isnan isinf isfinite signbit",
        "pow fmin fmax fmod fdim remainder atan2 hypot rhypot copysign nextafter", "fma"};
    gm_type real =
        call.count < GM_COUNT(by_count) ? gm_c_precision(call, by_count[call.count]) : GM_VOID;
    for (size_t i = 0; i < call.count; i++)
        if (call.arguments[i].type->scalar != real)
            return false;
    return real != GM_VOID;
}

/* Whether one of CUDA's overloads takes these as they are, and so comes before a template. */
static bool fits_cudas_exactly(gm_c_call call) {
    call.name = gm_c_plain_name(call.name);
    if (gm_c_among(call.name, "abs") && call.count == 1 && !gm_c_is_enum(call.arguments->type) &&
        (call.arguments->type->scalar == GM_S32 || call.arguments->type->scalar == GM_S64))
        return true;
    if (!gm_c_among(call.name, "min max") || call.count != 2)
        return fits_cudas_math(call);
    const gm_c_type *a = call.arguments[0].type, *b = call.arguments[1].type;
    if (gm_c_is_enum(a) || gm_c_is_enum(b) || gm_c_bytes(a) < 4 || gm_c_bytes(b) < 4)
        return false;
    if (gm_c_is_integer(a) || gm_c_is_integer(b))
        return gm_c_is_integer(a) && gm_c_is_integer(b) && gm_c_bytes(a) == gm_c_bytes(b);
    return !gm_types[a->scalar].half && !gm_types[b->scalar].half;
}

/* CUDA has these for many types of number, which the reader does not tell apart as overloads. */
static bool may_fit_cudas_intrinsic(gm_c_call call) {
    const char *name = gm_c_plain_name(call.name);
    size_t at = gm_starts_with(name, "__shfl") && strstr(name, "_sync");
    if (at >= call.count)
        return false;
    const gm_c_type *type = call.arguments[at].type;
    type = type->target ? type->target : type;
    if (type->kind != GM_C_ARITHMETIC || gm_c_is_enum(type))
        return false;
    return at || gm_c_among(name, "__ldg atomicAdd atomicExch") ||
           (gm_c_is_integer(type) &&
            gm_c_among(name, "atomicSub atomicMin atomicMax atomicInc atomicDec atomicCAS "
                             "atomicAnd atomicOr atomicXor"));
}

/* A name that is found in a class or in a namespace of its own hides CUDA's. */
static bool hides_cudas(gm_c_reader *reader, const gm_c_symbol *symbol, gm_c_call call) {
    if (!symbol)
        return false;
    const gm_c_scope *home = symbol->functions.items->scope;
    if (home == reader->outermost)
        return call.template_arguments;
    const gm_c_scope *scope = reader->scope;
    while (scope && scope != home)
        scope = scope->outer;
    return scope || strchr(gm_c_plain_name(call.name), ':') || call.template_arguments;
}

/* A name finds a namespace's functions wherever they stand, but a call sees only those above it. */
static gm_c_entities declared_above(gm_c_reader *reader, gm_c_entities functions,
                                    const gm_c_token *use) {
    if (use->is_builtin || reader->scope->kind != GM_C_IN_BLOCK)
        return functions;
    gm_c_entities above = {0};
    GM_EACH (const gm_c_entity, each, functions)
        if ((uintptr_t)each->item->first < (uintptr_t)use && gm_c_runs_on_device(*each))
            GM_PUSH(reader->task, above, *each);
    return above.count ? above : functions;
}

static gm_c_value dispatch(gm_c_reader *reader, const gm_c_symbol *symbol, gm_c_call call) {
    gm_c_entities functions = {0};
    gm_c_add_functions(reader, &functions, symbol);
    bool is_member = functions.count && functions.items->scope->kind == GM_C_IN_CLASS;
    if (!is_member)
        functions = declared_above(reader, functions, call.node->token);
    if (is_member && gm_c_find(reader, "this"))
        call.object = gm_c_this(reader);
    if (!is_member && !strchr(call.name, ':'))
        add_associated(reader, &functions, call);
    gm_c_choice best = gm_c_choose(reader, functions, call);
    if (best.function && best.generality && !best.function->is_library &&
        may_fit_cudas_intrinsic(call) && !hides_cudas(reader, symbol, call))
        GM_C_REFUSE(reader, "the choice between CUDA's '%.80s' and a template", call.name);
    bool is_unbeaten = !best.cost && !(best.generality && fits_cudas_exactly(call));
    if (best.function && (is_unbeaten || !may_be_cudas(call) || hides_cudas(reader, symbol, call)))
        return gm_c_call_chosen(reader, best, call);
    gm_c_value result = call.template_arguments ? (gm_c_value){0} : call_cuda(reader, call);
    if (result.type)
        return result;
    if (best.function)
        return gm_c_call_chosen(reader, best, call);
    if (functions.count)
        fail_to_match(reader, functions, call);
    gm_c_fail_unknown(reader, "function", call.name);
}

static gm_c_value assertion(gm_c_reader *reader, const gm_c_node *node) {
    gm_c_expect_arguments(reader, (gm_c_call){"assert", .count = node->items.count}, 1, 1);
    if (reader->file && gm_names_find(&reader->file->text.macros, "NDEBUG", strlen("NDEBUG")))
        return gm_c_temporary(GM_VOID, GM_NO_VALUE);
    const gm_c_node *condition = node->items.items[0];
    uint32_t holds = gm_new_label(&reader->builder);
    gm_c_branch_on(reader, condition, true, holds);
    const char *text = gm_format(reader->task, "%s fails", gm_c_node_text(reader, node));
    gm_c_emit(reader, (gm_inst){GM_OP_TRAP, .text = text});
    gm_c_label(reader, holds);
    return gm_c_temporary(GM_VOID, GM_NO_VALUE);
}

/* What a member function is called on, or a value with no type. */
static gm_c_value object_of(gm_c_reader *reader, const gm_c_node *node) {
    if (node->a)
        return gm_c_is(node->token, "->") ? gm_c_lower_pointee(reader, node->a)
                                          : gm_c_lower(reader, node->a);
    if (node->symbol && !node->symbol->functions.count)
        return gm_c_value_of(reader, node->symbol, node->name);
    return (gm_c_value){0};
}

/* The type that the argument at `index` has in all the functions that could take this many; NULL
 * where they differ, or one is a template. */
static const gm_c_type *agreed_type(gm_c_reader *reader, gm_c_entities functions, size_t count,
                                    size_t index) {
    const gm_c_type *agreed = NULL;
    GM_EACH (const gm_c_entity, each, functions) {
        if (!gm_c_runs_on_device(*each))
            continue;
        const gm_c_function *function = each->item->head ? NULL : gm_c_signature(reader, *each);
        if (!function)
            return NULL;
        if (function->parameters.count < count)
            continue;
        const gm_c_type *type = function->parameters.items[index].declared.type;
        type = gm_c_unqualified(reader->task, type->kind == GM_C_REFERENCE ? type->target : type);
        if (agreed && !gm_c_identical_types(agreed, type))
            return NULL;
        agreed = type;
    }
    return agreed;
}

static bool is_bare_list(const gm_c_node *node) {
    return node->kind == GM_C_BRACES && !node->type;
}

/* A list in braces takes its type from the parameter. The other arguments may bring in more
 * functions, which must then agree too. */
static void lower_arguments(gm_c_reader *reader, gm_c_call call, gm_c_value *arguments) {
    const gm_c_node *node = call.node;
    gm_c_entities functions = {0};
    bool has_list = false;
    for (size_t i = 0; i < call.count; i++)
        has_list |= is_bare_list(node->items.items[i]);
    if (has_list && call.object.type)
        functions = gm_c_member_functions(reader, call.object.type,
                                          node->a ? node->name : "operator()", true);
    else if (has_list)
        gm_c_add_functions(reader, &functions, node->symbol);
    for (size_t i = 0; i < call.count; i++) {
        const gm_c_node *item = node->items.items[i];
        const gm_c_type *type =
            is_bare_list(item) ? agreed_type(reader, functions, call.count, i) : NULL;
        arguments[i] = type ? gm_c_lower_braces(reader, item, type) : gm_c_lower(reader, item);
        arguments[i].node = item;
    }
    if (!has_list || call.object.type)
        return;
    add_associated(reader, &functions, call);
    for (size_t i = 0; i < call.count; i++)
        if (is_bare_list(node->items.items[i]) && !agreed_type(reader, functions, call.count, i))
            GM_C_REFUSE(reader, "a list in braces with no type before it");
}

gm_c_value gm_c_lower_call(gm_c_reader *reader, const gm_c_node *node) {
    const char *plain = gm_c_plain_name(node->name);
    bool is_cudas = !node->a && !node->symbol;
    if (is_cudas && (strchr(plain, ':') || (*plain == '$' && !gm_c_is_in_library(reader))))
        GM_C_REFUSE(reader, "'%.80s'", node->name);
    if (!node->a && gm_c_among(plain, "printf assert") && !reader->index)
        return *plain == 'p' ? gm_c_call_printf(reader, node) : assertion(reader, node);
    if (node->b) {
        gm_c_call_runtime(reader, node, "launch of", node->name);
        return gm_c_temporary(GM_VOID, GM_NO_VALUE);
    }
    if (is_cudas && strcmp(plain, "$unmodelled") == 0)
        return gm_c_call_runtime(reader, node, "call", reader->frame->function->item->name);
    gm_c_value *arguments = GM_NEW(reader->task, gm_c_value, node->items.count + 1);
    gm_c_call call = {.name = node->name,
                      .arguments = arguments,
                      .count = node->items.count,
                      .node = node,
                      .is_unused = reader->unused == node,
                      .template_arguments = node->arguments};
    call.object = object_of(reader, node);
    lower_arguments(reader, call, arguments);
    if (!call.object.type)
        return dispatch(reader, node->symbol, call);
    if (!node->a && !call.object.type->record)
        GM_C_FAIL(reader, NULL, "'%.80s' is a variable here, and not a function", node->name);
    call.name = node->a ? node->name : "operator()";
    return call_member(reader, call);
}
