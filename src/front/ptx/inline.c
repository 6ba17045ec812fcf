/* PTX that stands inside another language's kernel. Each piece is read as a body of its own and
 * lowered into that kernel's program. Its operands are registers of a scope around it, and the
 * registers that it declares outside any braces stay for later pieces. */
#include "src/front/ptx/lower.h"

struct gm_ptx_inline {
    gm_ptx_module module;
    gm_ptx_function function;
    gm_ptx_frame frame;
    gm_ptx_lowering lowering;
};

typedef struct piece {
    gm_ptx_inline *state;
    gm_builder *builder;
    const char *text;
    const gm_ptx_binding *operands;
    size_t count;
} piece;

gm_ptx_inline *gm_ptx_start_inline(gm_builder *builder, uint32_t architecture) {
    gm_ptx_inline *state = GM_NEW(builder->task, gm_ptx_inline, 1);
    state->module.version = GM_PTX_KNOWN_VERSION;
    state->module.target =
        (gm_ptx_target){.architecture = architecture, .suffix = architecture >= 90 ? 'a' : 0};
    state->frame.function = &state->function;
    state->lowering =
        (gm_ptx_lowering){.parser = {.module = &state->module, .growing = &state->module},
                          .kernel = &state->function,
                          .carry = gm_new_register(builder),
                          .frame = &state->frame};
    return state;
}

/* A block may open in one piece and close in another, so a brace with no partner is dropped. The
 * label at the end leads to the block's scope. */
static const gm_source *as_block(gm_task *task, const char *text) {
    char *inside = gm_substring(task, text, strlen(text));
    GM_LIST(char *) open = {0};
    for (char *at = inside; *at; at++) {
        if (*at == '{')
            GM_PUSH(task, open, at);
        else if (*at == '}' && open.count)
            open.count--;
        else if (*at == '}')
            *at = ' ';
    }
    while (open.count)
        *open.items[--open.count] = ' ';
    gm_source source = {.name = "inline PTX", .text = gm_format(task, "{%s\n;$$end:}", inside)};
    source.size = strlen(source.text);
    return gm_copy(task, &source, 1, sizeof source);
}

static void bind_operand(gm_ptx_lowering *l, gm_ptx_scope *scope, gm_ptx_binding operand) {
    gm_ptx_symbol symbol = {
        .kind = GM_PTX_REGISTER,
        .name = {.text = operand.name, .length = (uint32_t)strlen(operand.name)},
        .type = operand.type,
        .width = 1};
    *gm_ptx_instance(l, l->frame, gm_ptx_declare(&l->parser, scope, &symbol), 0, 0) = operand.value;
}

static void keep_declarations(gm_task *task, gm_names *kept, const gm_names *declared) {
    for (size_t i = 0; i < declared->capacity; i++) {
        const struct gm_name_entry *entry = &declared->entries[i];
        const gm_ptx_symbol *symbol = entry->value;
        if (symbol && symbol->kind <= GM_PTX_VARIABLE)
            gm_names_set(task, kept, entry->name, entry->length, entry->value);
    }
}

static void lower_piece(gm_task *task, void *data) {
    const piece *job = data;
    gm_ptx_module *module = &job->state->module;
    gm_ptx_function *function = &job->state->function;
    gm_ptx_lowering *l = &job->state->lowering;
    l->builder = *job->builder;
    l->builder.task = l->scratch = task;
    module->source = as_block(task, job->text);
    l->parser.lexer = function->body = gm_ptx_start(task, module->source);
    function->scope = (gm_ptx_scope){.outer = &module->scope};
    for (size_t i = 0; i < job->count; i++)
        bind_operand(l, &function->scope, job->operands[i]);

    gm_ptx_body body = gm_ptx_read_body(&l->parser, function, function);
    GM_EACH (gm_ptx_statement, statement, body)
        statement->origin = job->builder->place;
    if (!body.count || l->parser.lexer.token.kind != GM_PTX_END)
        gm_fail(task, GM_NOWHERE, "its braces do not pair up");
    const gm_ptx_scope *outermost = body.items[body.count - 1].scope;
    gm_ptx_lower_body(l, l->frame, &body);
    keep_declarations(task, &module->scope.names, &outermost->names);
    keep_declarations(task, &module->scope.ranges, &outermost->ranges);
}

bool gm_ptx_lower_inline(gm_ptx_inline *state, gm_builder *builder, const char *text,
                         const gm_ptx_binding *operands, size_t count, gm_error *error) {
    piece job = {
        .state = state, .builder = builder, .text = text, .operands = operands, .count = count};
    return gm_try(builder->task, lower_piece, &job, error);
}
