/* The attempts at a whole program, and a sketch's body. */
#include "src/front/cudac/headers/search.h"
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

typedef struct lowering_job {
    gm_c_reader *reader;
    gm_c_lowering *lower;
    void *data;
} lowering_job;

static void lower_once(gm_task *task, void *data) {
    const lowering_job *job = data;
    gm_c_reader *reader = job->reader;
    reader->task = reader->parser.task = reader->builder.task = task;
    job->lower(reader, job->data);
    gm_c_check_labels(reader);
}

/* The user cannot open a builtin header, so a failure in one is placed where it was used. */
static void try_lowering(gm_task *task, lowering_job job) {
    gm_error error;
    if (gm_try(task, lower_once, &job, &error))
        return;
    if (!gm_c_is_builtin_header(error.file))
        gm_fail_with(task, &error);
    job.reader->parser.task = task;
    gm_c_refuse(&job.reader->parser, job.reader->library_use,
                gm_format(task, "this use of %s", error.file));
}

gm_program *gm_c_lower_program(gm_task *task, const char *name, gm_c_lowering *lower, void *data) {
    gm_c_lessons lessons = {0};
    for (int attempt = 0;; attempt++) {
        gm_c_reader reader = {
            task, {task, .reader = &reader}, gm_new_program(task, name), .lessons = &lessons};
        lessons.is_new = false;
        lessons.is_all_generic = attempt >= MAX_HOPEFUL_ATTEMPTS;
        gm_c_open_scope(&reader);
        reader.outermost = reader.scope;
        try_lowering(task, (lowering_job){.reader = &reader, .lower = lower, .data = data});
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
