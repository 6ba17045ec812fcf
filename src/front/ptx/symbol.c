/* What names stand for in the IR: registers, labels and variables. */
#include "src/front/ptx/lower.h"

#include <stdlib.h>

enum { TENSOR_MAP_BYTES = 128, TENSOR_MAP_ALIGN = 64 };

size_t gm_ptx_stem_length(const gm_ptx_token *name) {
    const char *dot = memchr(name->text, '.', name->length);
    return dot ? (size_t)(dot - name->text) : name->length;
}

int gm_ptx_element_named(const gm_ptx_token *name) {
    size_t stem = gm_ptx_stem_length(name);
    int element = gm_word_index(".x .y .z .w .r .g .b .a", name->text + stem, name->length - stem);
    return element < 0 ? -1 : element % 4;
}

const gm_ptx_symbol *gm_ptx_find(const gm_ptx_lowering *l, const gm_ptx_atom *atom,
                                 uint32_t *index) {
    if (atom->token.kind != GM_PTX_NAME)
        return NULL;
    return gm_ptx_look_up(l->statement->scope, atom->token.text, gm_ptx_stem_length(&atom->token),
                          index);
}

const gm_ptx_symbol *gm_ptx_find_kind(const gm_ptx_lowering *l, const gm_ptx_atom *atom,
                                      gm_ptx_symbol_kind kind, const char *what) {
    uint32_t index;
    const gm_ptx_symbol *symbol = gm_ptx_find(l, atom, &index);
    if (!symbol || symbol->kind != kind)
        gm_ptx_refuse(l, atom, what);
    return symbol;
}

static bool is_static(const gm_ptx_symbol *symbol) {
    return symbol->is_in_module ||
           (symbol->space && symbol->space != GM_SPACE_LOCAL && symbol->space != GM_SPACE_PARAM);
}

uint64_t *gm_ptx_instance(gm_ptx_lowering *l, gm_ptx_frame *frame, const gm_ptx_symbol *symbol,
                          uint32_t index, uint32_t part) {
    return gm_map_at(l->scratch, is_static(symbol) ? &l->instances : &frame->instances,
                     (uint64_t)symbol->id << 32 | index << 3 | part);
}

gm_value gm_ptx_register_of(gm_ptx_lowering *l, gm_ptx_frame *frame, const gm_ptx_symbol *symbol,
                            uint32_t index, uint32_t part) {
    uint64_t *value = gm_ptx_instance(l, frame, symbol, index, part);
    if (!*value)
        *value = gm_new_register(&l->builder);
    return (gm_value)*value;
}

uint32_t gm_ptx_label_of(gm_ptx_lowering *l, const gm_ptx_symbol *symbol) {
    uint64_t *label = gm_ptx_instance(l, l->frame, symbol, 0, 0);
    if (!*label)
        *label = gm_new_label(&l->builder);
    return (uint32_t)*label;
}

/* A mangled variable ends with its own name, after that name's length, and then at most the end of
 * its scopes or a number that tells namesakes apart: _ZZ6kernelPfE4tile_0, _ZN2ns5tableE. */
static const char *source_name(gm_task *task, const char *symbol) {
    if (gm_starts_with(symbol, "__local_depot"))
        return "stack";
    size_t size = strlen(symbol);
    for (size_t at = size; gm_starts_with(symbol, "_Z") && at > 2; at--) {
        size_t length = 0, start = at - 1;
        while (gm_is_digit(symbol[start]) && start < at + 3)
            length = length * 10 + (size_t)(symbol[start++] - '0');
        if (!length || length > size - start || gm_is_digit(symbol[start]))
            continue;
        const char *rest = symbol + start + length;
        bool is_scoped = symbol[2] == 'N' && strcmp(rest, "E") == 0;
        if (is_scoped || (strchr("ELZ", symbol[at - 2]) &&
                          (!*rest || (strchr("_$", *rest) && !rest[strspn(rest, "_$0123456789")]))))
            return gm_substring(task, symbol + start, length);
    }
    return symbol;
}

static gm_variable describe(gm_ptx_lowering *l, const gm_ptx_symbol *symbol) {
    const char *name = gm_substring(l->builder.task, symbol->name.text, symbol->name.length);
    gm_variable variable = {.name = source_name(l->builder.task, name),
                            .symbol = name,
                            .space = symbol->space,
                            .bytes = symbol->bytes,
                            .align = symbol->align,
                            .is_pointer = symbol->is_pointer,
                            .place = gm_ptx_place(l->parser.module->source, &symbol->name)};
    variable.is_dynamic = symbol->space == GM_SPACE_SHARED && symbol->rank && !symbol->bytes;
    if (symbol->space == GM_SPACE_PARAM && symbol->bytes == TENSOR_MAP_BYTES &&
        symbol->align >= TENSOR_MAP_ALIGN)
        variable.handle = GM_HANDLE_TENSOR_MAP;
    /* Compilers declare every struct and array as bytes. */
    if (symbol->type != GM_PRED && (!symbol->rank || gm_types[symbol->type].bits > 8)) {
        variable.type = symbol->type;
        variable.element_bytes = gm_type_bytes(symbol->type) * symbol->width;
    }
    variable.fill = (gm_fill){GM_FILL_ZERO, GM_U8, .text = "zero"};
    if (symbol->contents.count)
        variable.fill = (gm_fill){
            GM_FILL_BYTES, GM_U8, .size = symbol->contents.count, .text = "its initial values",
            .bytes = gm_copy(l->builder.task, symbol->contents.items, symbol->contents.count, 1)};
    return variable;
}

uint32_t gm_ptx_variable_of(gm_ptx_lowering *l, const gm_ptx_symbol *symbol) {
    uint64_t *number = gm_ptx_instance(l, l->frame, symbol, 0, 0);
    if (!*number) {
        gm_variable variable = describe(l, symbol);
        /* A kernel's parameters are added before its first statement; others belong to calls. */
        if (variable.space == GM_SPACE_PARAM && l->statement)
            variable.space = GM_SPACE_LOCAL;
        *number = gm_add_variable(&l->builder, variable);
    }
    return (uint32_t)*number;
}

uint32_t gm_ptx_shared_array_of(gm_ptx_lowering *l, const gm_ptx_symbol *parameter) {
    uint64_t *number = gm_map_at(l->scratch, &l->instances, (uint64_t)parameter->id << 32);
    if (!*number) {
        gm_variable named = describe(l, parameter);
        *number = gm_add_variable(&l->builder,
                                  (gm_variable){.name = named.name,
                                                .symbol = named.symbol,
                                                .space = GM_SPACE_SHARED,
                                                .align = GM_MAX(parameter->pointee_align, 1U),
                                                .is_dynamic = true,
                                                .place = named.place});
    }
    return (uint32_t)*number;
}

typedef struct numbered_variable {
    gm_variable variable;
    uint32_t number;
} numbered_variable;

static int by_declaration(const void *first, const void *second) {
    const numbered_variable *a = first, *b = second;
    gm_place x = a->variable.place, y = b->variable.place;
    if (x.line != y.line)
        return x.line < y.line ? -1 : 1;
    if (x.column != y.column)
        return x.column < y.column ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

void gm_ptx_order_shared(gm_ptx_lowering *l) {
    gm_program *program = l->builder.program;
    GM_LIST(numbered_variable) shared = {0};
    uint32_t *renumbered = GM_NEW(l->scratch, uint32_t, program->variables.count + 1);
    for (uint32_t number = 1; number <= program->variables.count; number++) {
        renumbered[number] = number;
        if (program->variables.items[number - 1].space == GM_SPACE_SHARED)
            GM_PUSH(l->scratch, shared,
                    (numbered_variable){program->variables.items[number - 1], number});
    }
    if (shared.count < 2)
        return;
    qsort(shared.items, shared.count, sizeof *shared.items, by_declaration);
    const numbered_variable *next = shared.items;
    for (uint32_t number = 1; number <= program->variables.count; number++)
        if (program->variables.items[number - 1].space == GM_SPACE_SHARED) {
            program->variables.items[number - 1] = next->variable;
            renumbered[next++->number] = number;
        }
    GM_EACH (gm_inst, inst, program->insts)
        inst->variable = renumbered[inst->variable];
}
