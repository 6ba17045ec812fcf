/* Whole programs: a sketch's body, and a file's kernel. */
#include "src/front/cudac/reader.h"

/* Each attempt may show only one more pointer to change its space. */
enum { MAX_HOPEFUL_ATTEMPTS = 3 };

typedef struct sketch {
    gm_c_preprocessed body;
    gm_params params;
    const gm_sketch_array *arrays;
    size_t array_count;
    gm_c_respelling respelling;
} sketch;

typedef struct file_kernel {
    const gm_cudac_file *file;
    const gm_c_item *item;
} file_kernel;

gm_program *gm_c_lower_program(gm_task *task, const char *name, gm_c_lowering *lower, void *data) {
    gm_c_lessons lessons = {0};
    for (int attempt = 0;; attempt++) {
        gm_c_reader reader = {
            task, {task, .reader = &reader}, gm_new_program(task, name), .lessons = &lessons};
        lessons.is_new = false;
        lessons.is_all_generic = attempt >= MAX_HOPEFUL_ATTEMPTS;
        gm_c_open_scope(&reader);
        reader.outermost = reader.scope;
        lower(&reader, data);
        if (!lessons.is_new)
            return reader.builder.program;
    }
}

static void bind_array(gm_c_reader *reader, const gm_sketch_array *array) {
    const gm_variable *variable = &array->variable;
    gm_c_parser name = {reader->task,
                        gm_c_lex(reader->task, (gm_snippet){array->element.name}).items};
    const gm_c_type *type = gm_c_simple_type(&name);
    for (uint32_t i = variable->rank; i--;)
        type = gm_c_derive(reader->task, GM_C_ARRAY, type, variable->shape[i]);
    reader->builder.place = variable->place;
    gm_c_value value = {type, GM_C_MEMORY, .origin = {variable->space},
                        .variable = gm_add_variable(&reader->builder, *variable)};
    gm_c_bind(reader, variable->name, (gm_c_symbol){value});
}

static void lower_sketch(gm_c_reader *reader, void *data) {
    sketch *in = data;
    reader->respelling = &in->respelling;
    reader->parser.at = in->body.tokens;
    if (in->body.packs_structs)
        gm_c_refuse(&reader->parser, in->body.tokens->place, "#pragma pack");
    for (size_t i = 0; i < in->params.count; i++) {
        gm_c_value value = gm_c_from_number(reader, in->params.items[i].value);
        value.type = gm_c_qualify(reader->task, value.type, GM_C_CONST);
        gm_c_bind(reader, in->params.items[i].name, (gm_c_symbol){value});
    }
    for (size_t i = 0; i < in->array_count; i++)
        bind_array(reader, &in->arrays[i]);
    gm_c_open_scope(reader);
    while (reader->parser.at->kind != GM_C_END)
        gm_c_statement(reader);
}

gm_program *gm_cudac_sketch(gm_task *task, const char *name, gm_snippet body, gm_params params,
                            const gm_sketch_array *arrays, size_t array_count, const char **in_c) {
    sketch in = {.body = gm_c_preprocess(task, body, NULL, 0, params),
                 .params = params,
                 .arrays = arrays,
                 .array_count = array_count,
                 .respelling = {.definitions = {task}}};
    gm_program *program = gm_c_lower_program(task, name, lower_sketch, &in);
    *in_c = gm_c_respelled(&in.respelling, body.text, in.body.written);
    return program;
}

static void declare_parameter(gm_c_reader *reader, gm_c_declared declared, size_t number) {
    const gm_c_type *type = declared.type;
    if (declared.name)
        reader->builder.place = declared.name->place;
    if (type->kind == GM_C_REFERENCE || !gm_c_bytes(type))
        GM_C_REFUSE(reader, "a kernel parameter of type %s", GM_C_TYPE_TEXT(reader, declared));
    gm_variable variable = {declared.name ? declared.name->text
                                          : gm_format(reader->task, "param_%zu", number),
                            .space = GM_SPACE_PARAM, .is_pointer = type->kind == GM_C_POINTER,
                            .is_restrict = type->qualifiers & GM_C_RESTRICT};
    gm_c_value value = gm_c_locate(reader, gm_c_new_variable(reader, type, variable));
    /* A constant struct is read in place: a copy with an array in it could end in local memory. */
    if (type->record && type->qualifiers & GM_C_CONST)
        declared.type = gm_c_derive(reader->task, GM_C_REFERENCE, type, 0);
    else
        value = gm_c_read(reader, value);
    if (variable.is_pointer) {
        value.origin = (gm_c_origin){GM_SPACE_GLOBAL,
                                     variable.is_restrict &&
                                         gm_c_innermost(type->target)->qualifiers & GM_C_CONST};
        value.bits =
            gm_c_compute(reader, (gm_inst){GM_OP_FROM_GENERIC, GM_U64, .space = GM_SPACE_GLOBAL,
                                           GM_SOURCES(value.bits)});
    }
    if (declared.name)
        gm_c_declare_local(reader, declared, value);
}

/* As in nvcc, a __shared__ declaration that nothing names takes no room. */
static void drop_unused_shared(gm_c_reader *reader) {
    gm_program *program = reader->builder.program;
    bool *is_used = GM_NEW(reader->task, bool, program->variables.count + 1);
    GM_EACH (const gm_inst, inst, program->insts)
        is_used[inst->variable] = true;
    for (size_t i = 0; i < program->variables.count; i++)
        if (program->variables.items[i].space == GM_SPACE_SHARED && !is_used[i + 1])
            program->variables.items[i].bytes = 0;
}

static void lower_kernel(gm_c_reader *reader, void *data) {
    const file_kernel *in = data;
    reader->file = in->file;
    reader->builder.place = in->item->place;
    if (in->item->is_template)
        GM_C_REFUSE(reader, "the template '%.80s'", in->item->name);
    gm_c_function function = gm_c_function_at(reader, in->item->first, reader->outermost);
    gm_program *program = reader->builder.program;
    program->max_threads = function.declared.max_threads;
    program->min_blocks = function.declared.min_blocks;
    program->max_registers = function.declared.max_registers;
    gm_c_open_scope(reader);
    for (size_t i = 0; i < function.parameters.count; i++)
        declare_parameter(reader, function.parameters.items[i].declared, i);
    reader->parser.at = function.body;
    gm_c_statement(reader);
    drop_unused_shared(reader);
}

gm_program *gm_cudac_kernel(gm_task *task, const gm_cudac_file *file, size_t kernel) {
    file_kernel in = {file, file->kernels.items[kernel]};
    return gm_c_lower_program(task, in.item->name, lower_kernel, &in);
}

gm_program *gm_cudac_instance(gm_task *task, const gm_cudac_file *file, size_t kernel,
                              const char *arguments) {
    (void)arguments;
    return gm_cudac_kernel(task, file, kernel);
}
