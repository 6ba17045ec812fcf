/* A kernel's program, statement by statement. Each opcode has a rule. One that meets a form which
 * it does not know gives up: what it has emitted is dropped, and the instruction is not modelled.
 */
#include "src/front/ptx/lower.h"

enum { MAX_STEPS = 4000000 };

/* A body is read in scratch memory, which the places of the program must outlive. */
static const gm_place *kept_callers(gm_ptx_lowering *l, const gm_place *caller) {
    if (!caller)
        return NULL;
    gm_place *copy = gm_copy(l->builder.task, caller, 1, sizeof *caller);
    copy->caller = kept_callers(l, caller->caller);
    return copy;
}

static void keep_places(gm_ptx_lowering *l, gm_ptx_body *body) {
    const gm_place *last = NULL, *kept = NULL;
    GM_EACH (gm_ptx_statement, statement, *body) {
        if (statement->origin.caller != last)
            kept = kept_callers(l, last = statement->origin.caller);
        statement->origin.caller = kept;
    }
}

static const gm_ptx_body *body_of(gm_ptx_lowering *l, gm_ptx_function *function) {
    size_t length = function->name_token.length;
    gm_ptx_body *body = gm_names_find(&l->bodies, function->name, length);
    if (!body) {
        body = GM_NEW(l->scratch, gm_ptx_body, 1);
        *body = gm_ptx_read_body(&l->parser, function, l->kernel);
        keep_places(l, body);
        gm_names_set(l->scratch, &l->bodies, function->name, length, body);
    }
    return body;
}

/* A library's function belongs to the line that calls it. With no line information at all, the PTX
 * is the source. */
static gm_place place_of(const gm_ptx_frame *frame, const gm_ptx_statement *statement) {
    if (statement->origin.source)
        return statement->origin;
    bool call_has_origin = frame->caller && frame->call_site.source != statement->at.source;
    return call_has_origin ? frame->call_site : statement->at;
}

static void lower_label(gm_ptx_lowering *l, const gm_ptx_symbol *label) {
    bool stays_rolled = label->heads_rolled_loop || l->frame->function->keeps_loops_rolled ||
                        l->parser.module->keeps_loops_rolled;
    if (label->is_target)
        gm_emit(&l->builder,
                (gm_inst){GM_OP_LABEL, .label = gm_ptx_label_of(l, label), .unroll = stays_rolled});
}

void gm_ptx_give_up(const gm_ptx_lowering *l) {
    if (l->no_rule)
        longjmp(*l->no_rule, 1);
    gm_fail(l->scratch, l->statement->at, "%.200s has no form with these operands",
            l->mnemonic->text);
}

void gm_ptx_misfit(const gm_ptx_lowering *l, gm_place place, const char *why) {
    if (l->no_rule && gm_ptx_is_newer(l->parser.module))
        gm_ptx_give_up(l);
    gm_fail(l->scratch, place, "%s", why);
}

void gm_ptx_fail_target(const gm_ptx_lowering *l, const char *needed) {
    gm_ptx_target target = l->parser.module->target;
    gm_fail(l->scratch, l->statement->at, "%.120s needs %s, and this PTX is for sm_%u%.1s",
            l->mnemonic->text, needed, target.architecture, &target.suffix);
}

void gm_ptx_require_architecture(const gm_ptx_lowering *l, uint32_t since) {
    if (l->parser.module->target.architecture < since)
        gm_ptx_fail_target(l, gm_format(l->scratch, "sm_%u or later", since));
}

static void start_instruction(gm_ptx_lowering *l, const gm_ptx_statement *statement) {
    l->mnemonic = statement->mnemonic;
    l->type = l->mnemonic->types[0].type;
    l->no_rule = NULL;
    l->guard = GM_NO_VALUE;
    if (statement->guard)
        l->guard = gm_ptx_read(l, statement->guard, GM_PRED);
}

/* Returns whether it came to its end. */
static bool try_rule(gm_ptx_lowering *l) {
    jmp_buf no_rule;
    if (setjmp(no_rule))
        return false;
    l->no_rule = &no_rule;
    const gm_ptx_opcode *opcode = l->mnemonic->opcode;
    gm_ptx_require(l, l->statement->operand_count <= strlen(opcode->operands) ||
                          opcode->traits & GM_PTX_ANY_MODIFIER);
    opcode->lower(l);
    return true;
}

static void lower_instruction(gm_ptx_lowering *l, const gm_ptx_statement *statement) {
    jmp_buf *of_call = l->no_rule;
    size_t emitted = l->builder.program->insts.count;
    start_instruction(l, statement);
    bool is_modelled = l->mnemonic->is_modelled;
    if (!is_modelled)
        gm_ptx_unmodelled(l);
    if ((is_modelled || l->mnemonic->opcode->traits & GM_PTX_STEERS) && !try_rule(l)) {
        l->builder.program->insts.count = emitted;
        start_instruction(l, statement);
        gm_ptx_unmodelled(l);
    }
    l->no_rule = of_call;
}

static void name_directive(gm_ptx_lowering *l, const gm_ptx_token *directive) {
    if (directive->text)
        gm_emit(
            &l->builder,
            (gm_inst){GM_OP_UNMODELLED, .mode = GM_AFFECTS_ALL, .flags = GM_READ_ONLY,
                      .place = gm_ptx_place(l->parser.module->source, directive),
                      .text = gm_substring(l->builder.task, directive->text, directive->length)});
}

void gm_ptx_lower_body(gm_ptx_lowering *l, gm_ptx_frame *frame, const gm_ptx_body *body) {
    GM_EACH (const gm_ptx_statement, statement, *body) {
        l->frame = frame;
        l->statement = statement;
        l->builder.place = place_of(frame, statement);
        l->steps += 1 + statement->operand_count;
        if (l->steps > MAX_STEPS)
            gm_fail_hint(l->scratch, statement->at, "analyse a smaller part of it",
                         "the kernel is too large once its calls are inlined");
        if (statement->label)
            lower_label(l, statement->label);
        else
            lower_instruction(l, statement);
    }
}

void gm_ptx_lower_frame(gm_ptx_lowering *l, gm_ptx_frame *frame) {
    name_directive(l, &frame->function->unknown_directive);
    gm_ptx_lower_body(l, frame, body_of(l, frame->function));
}

static void add_parameters(gm_ptx_lowering *l) {
    gm_ptx_symbols parameters = l->kernel->parameters;
    for (size_t i = 0; i < parameters.count; i++)
        gm_ptx_variable_of(l, parameters.items[i]);
    for (size_t i = 0; i < parameters.count; i++) {
        if (parameters.items[i]->points_into == GM_SPACE_SHARED)
            gm_ptx_shared_array_of(l, parameters.items[i]);
        l->has_constant_buffers |= parameters.items[i]->points_into == GM_SPACE_CONSTANT;
    }
}

gm_program *gm_ptx_kernel(gm_task *task, const gm_ptx_module *module, size_t kernel) {
    gm_task scratch = gm_scratch(task);
    gm_ptx_frame frame = {module->kernels.items[kernel]};
    gm_ptx_lowering l = {gm_new_program(task, frame.function->name),
                         &scratch,
                         {{&scratch}, module, .symbol_count = module->symbol_count},
                         frame.function,
                         .frame = &frame};
    gm_program *program = l.builder.program;
    program->is_compiled = true;
    program->bounds = frame.function->bounds;
    add_parameters(&l);
    l.carry = gm_new_register(&l.builder);
    l.builder.place = gm_ptx_kernel_place(module, kernel);
    if (frame.function->counts_clusters)
        gm_ptx_unknown(&l, ".blocksareclusters", GM_AFFECTS_ALL);
    name_directive(&l, &module->unknown_directive);
    gm_ptx_lower_frame(&l, &frame);
    gm_ptx_order_shared(&l);
    gm_release(scratch.arena);
    return program;
}
