/* Functions' bodies, inlined at each call. */
#include "src/front/cudac/reader.h"

enum { MAX_CONSTANT_RECURSION = 20 };

/* What a return statement gives: a temporary, and for a reference its address, unless it is the
 * function's only return. */
static gm_c_value returned(gm_c_reader *reader, gm_c_frame *frame, const gm_c_node *node,
                           bool is_only) {
    gm_c_value value = gm_c_lower_for(reader, node, frame->type);
    if (frame->type->kind == GM_C_VOID && value.type->kind == GM_C_VOID)
        return (gm_c_value){0};
    if (frame->type->kind == GM_C_AUTO && value.type->kind == GM_C_VOID)
        return (gm_c_value){0};
    frame->type = gm_c_deduce(reader, frame->type, value.type);
    if (frame->type->kind != GM_C_REFERENCE)
        return gm_c_convert(reader, value, frame->type);
    frame->has_referent = is_only && gm_c_same_type(value.type, frame->type->target);
    if (frame->has_referent) {
        value.type = frame->type->target;
        return value;
    }
    return gm_c_convert(reader, gm_c_address(reader, value),
                        gm_c_derive(reader->task, GM_C_POINTER, frame->type->target, 0));
}

/* return: "return" initializer? ";" */
void gm_c_return(gm_c_reader *reader, bool is_last) {
    gm_c_parser *parser = &reader->parser;
    gm_c_frame kernel = {.type = gm_c_scalar(GM_VOID)};
    gm_c_frame *frame = reader->frame ? reader->frame : &kernel;
    gm_c_value value = {0};
    if (!gm_c_is(parser->at, ";"))
        value =
            returned(reader, frame,
                     gm_c_is(parser->at, "{") ? gm_c_initializer(parser) : gm_c_expression(parser),
                     is_last && !frame->end);
    else if (frame->type->kind != GM_C_VOID && frame->type->kind != GM_C_AUTO)
        GM_C_FAIL(reader, NULL, "this return needs a value");
    gm_c_expect(parser, ";");
    if (is_last && !frame->end) {
        frame->result = value;
        return;
    }
    if (value.type && !frame->result.type)
        frame->result = gm_c_new_local(reader, value.type, "a result", 0);
    if (value.type)
        gm_c_write(reader, frame->result, value);
    if (!reader->frame) {
        gm_c_emit(reader, (gm_inst){GM_OP_EXIT});
    } else if (!is_last) {
        frame->end = frame->end ? frame->end : gm_new_label(&reader->builder);
        gm_c_jump(reader, frame->end);
    }
}

/* A constexpr function of one statement cannot change its parameters. */
static bool keeps_constants(const gm_c_function *function) {
    return function->declared.keywords & GM_C_CONSTEXPR && gm_c_is(function->body + 1, "return");
}

static void bind_parameters(gm_c_reader *reader, const gm_c_function *function, gm_c_call call) {
    for (size_t i = 0; i < function->parameters.count; i++) {
        const gm_c_parameter *each = &function->parameters.items[i];
        gm_c_declared declared = each->declared;
        gm_c_value value = i < call.count ? call.arguments[i]
                                          : gm_c_lower_for(reader, each->fallback, declared.type);
        if (keeps_constants(function))
            declared.type = gm_c_qualify(reader->task, declared.type, GM_C_CONST);
        if (declared.name)
            gm_c_declare_local(reader, declared, value);
    }
}

/* A temporary that the function may change needs a variable. */
static gm_c_value bind_object(gm_c_reader *reader, const gm_c_function *function, gm_c_call call) {
    if (!call.object.type)
        GM_C_REFUSE(reader, "a call of '%.80s' without an object", call.name);
    gm_c_value object = gm_c_as_base(reader, call.object, function->object);
    object.type = function->object;
    object.is_expiring = false;
    if (!(object.type->qualifiers & GM_C_CONST) || !gm_c_fits_registers(object.type))
        object = gm_c_materialised(reader, object);
    gm_c_bind(reader, "this", (gm_c_symbol){object});
    return object;
}

static void body(gm_c_reader *reader, const gm_c_function *function) {
    gm_c_parser *parser = &reader->parser;
    for (parser->at = function->body + 1; !gm_c_is(parser->at, "}");) {
        if (gm_c_is(parser->at, "return") && !reader->labels.awaited_count) {
            reader->builder.place = gm_c_take(parser)->place;
            gm_c_return(reader, true);
            return;
        }
        gm_c_statement(reader);
    }
}

static gm_c_value result_of(gm_c_reader *reader, const gm_c_frame *frame, const char *name) {
    if (frame->end)
        gm_c_label(reader, frame->end);
    if (!frame->result.type) {
        if (frame->type->kind != GM_C_VOID && frame->type->kind != GM_C_AUTO)
            GM_C_FAIL(reader, NULL, "'%.80s' never returns a value", name);
        return gm_c_temporary(GM_VOID, GM_NO_VALUE);
    }
    if (frame->has_referent)
        return frame->result;
    if (frame->type->kind == GM_C_REFERENCE)
        return gm_c_dereference(reader, frame->result);
    return gm_c_read(reader, frame->result);
}

static bool has_constant_arguments(const gm_c_reader *reader, gm_c_call call) {
    for (size_t i = 0; i < call.count; i++)
        if (call.arguments[i].storage != GM_C_TEMPORARY || !call.arguments[i].type->scalar ||
            !gm_c_known(reader, call.arguments[i].bits))
            return false;
    return true;
}

/* A constexpr function may call itself on constants. Says whether this is such a call in an operand
 * that constants rule out, where the recursion must end. */
static bool ends_recursion(gm_c_reader *reader, const gm_c_function *function, gm_c_call call) {
    size_t count = 0;
    bool is_dead = false;
    for (const gm_c_frame *outer = reader->frame; outer; outer = outer->caller) {
        if (outer->function->item != function->item)
            continue;
        if (outer->function->scope != function->scope)
            gm_c_check_template_depth(reader, call.name);
        else if (!count++)
            is_dead = reader->dead_depth > outer->dead_depth;
    }
    bool gives_number = function->declared.type->kind == GM_C_ARITHMETIC;
    if (count && (!gives_number || !keeps_constants(function) || count > MAX_CONSTANT_RECURSION ||
                  !(is_dead || has_constant_arguments(reader, call))))
        GM_C_REFUSE(reader, "the recursion of '%.80s'", call.name);
    return is_dead;
}

/* All that a builtin header's function emits is placed at the call. */
static gm_c_function placed_here(gm_c_reader *reader, gm_c_function function) {
    const gm_c_token *first = function.initializers ? function.initializers : function.body;
    size_t count = (size_t)(function.item->end - first) + 1;
    gm_c_spend(&reader->parser, reader->builder.place, count / 4);
    gm_c_token *tokens = gm_copy(reader->task, first, count, sizeof *first);
    for (size_t i = 0; i < count; i++)
        tokens[i].place = reader->builder.place;
    tokens[count - 1].kind = GM_C_END;
    function.initializers = function.initializers ? tokens : NULL;
    function.body = tokens + (function.body - first);
    return function;
}

/* Whether nothing that it writes outside memory outlives it. */
static bool has_only_own_variables(const gm_c_function *function) {
    GM_EACH (const gm_c_parameter, each, function->parameters) {
        const gm_c_type *type = each->declared.type;
        const gm_c_type *target = type->kind == GM_C_REFERENCE ? type->target : type;
        if ((target != type && !(target->qualifiers & GM_C_CONST)) ||
            (gm_c_class_of(target) && gm_c_class_of(target)->lambda))
            return false;
    }
    return !function->object || function->object->qualifiers & GM_C_CONST;
}

static void run_body(gm_c_reader *reader, gm_c_frame *frame, gm_c_call call) {
    const gm_c_function *function = frame->function;
    gm_c_open_scope(reader);
    gm_c_value object = function->object ? bind_object(reader, function, call) : (gm_c_value){0};
    bind_parameters(reader, function, call);
    reader->frame = frame;
    if (function->result) {
        reader->parser.at = function->result;
        frame->type = gm_c_type_name(&reader->parser);
    }
    if (object.type && strcmp(function->item->name, GM_C_CONSTRUCTOR) == 0)
        gm_c_initialize_members(reader, object, function->initializers);
    body(reader, function);
}

gm_c_value gm_c_inline(gm_c_reader *reader, const gm_c_function *function, gm_c_call call) {
    if (ends_recursion(reader, function, call))
        return gm_c_zero(reader, function->declared.type);
    bool is_builtin = function->item->first->is_builtin && function->item->has_body;
    if (is_builtin) {
        gm_c_function placed = placed_here(reader, *function);
        function = gm_copy(reader->task, &placed, 1, sizeof placed);
    }
    gm_c_frame *caller = reader->frame;
    gm_c_frame frame = {.caller = caller,
                        .function = function,
                        .call = caller ? caller->call : NULL,
                        .type = function->declared.type,
                        .dead_depth = reader->dead_depth,
                        .is_library = function->is_library};
    if (!function->is_library) {
        gm_place *place = gm_copy(reader->task, &reader->builder.place, 1, sizeof *place);
        place->caller = frame.call;
        frame.call = place;
    }
    gm_c_jumps jumps = reader->jumps;
    gm_c_labels labels = reader->labels;
    uint64_t write_count = reader->write_count;
    gm_c_bookmark bookmark = gm_c_visit(reader, function->body, function->scope);
    reader->jumps = (gm_c_jumps){0};
    reader->labels = (gm_c_labels){0};
    run_body(reader, &frame, call);
    gm_c_check_labels(reader);
    reader->labels = labels;
    reader->frame = caller;
    reader->jumps = jumps;
    gm_c_resume(reader, &bookmark);
    if (is_builtin && has_only_own_variables(function))
        reader->write_count = write_count;
    return result_of(reader, &frame, call.name);
}
