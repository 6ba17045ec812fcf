/* What names stand for. */
#ifndef GM_SRC_FRONT_CUDAC_SCOPE_H
#define GM_SRC_FRONT_CUDAC_SCOPE_H

#include "src/front/cudac/outline.h"
#include "src/front/cudac/value.h"

typedef struct gm_c_scope gm_c_scope;

/* A declaration that is parsed only once its use is known, and where it stands. */
typedef struct gm_c_entity {
    const gm_c_item *item;
    gm_c_scope *scope;
} gm_c_entity;

typedef GM_LIST(gm_c_entity) gm_c_entities;

typedef struct gm_c_symbol {
    gm_c_value value; /* of a type's name, only `type`; of a field, its class in `type` */
    bool is_type;
    bool is_automatic; /* a thread's own variable, which a lambda may capture */
    bool is_reference;
    const char *field;   /* the name of a member that every object has */
    gm_c_scope *members; /* of a namespace or an enum */
    gm_c_entities functions;
    gm_c_entities templates; /* of a class, an alias or a variable, with the specialisations */
} gm_c_symbol;

/* A template's arguments: types, constants, functions or templates. */
typedef struct gm_c_arguments {
    gm_c_symbol *items;
    size_t count, capacity;
} gm_c_arguments;

typedef enum gm_c_scope_kind {
    GM_C_IN_BLOCK,
    GM_C_IN_TEMPLATE, /* binds the parameters of one instance */
    GM_C_IN_CLASS,
    GM_C_IN_NAMESPACE
} gm_c_scope_kind;

struct gm_c_scope {
    gm_names symbols;
    gm_c_scope *outer;
    gm_c_scope_kind kind;
    const gm_c_outline *outline; /* declarations that are read when they are first named */
    const gm_c_type *type;       /* of a class */
    gm_c_arguments arguments;    /* of a template */
    GM_LIST(gm_c_scope *) used;  /* the namespaces of its using directives */
    size_t directive_count;      /* of the outline's that have been read */
    bool is_being_searched;
};

/* What a record of the user's has besides its layout. */
typedef struct gm_c_class {
    gm_c_scope *scope;
    const gm_c_type *base;
    const char *template_name; /* of an instance, with its arguments */
    gm_c_arguments arguments;
    bool has_dependent_base; /* on a template's parameter, so a plain name does not look there */
    bool has_constructors;
    bool sets_defaults; /* an object that is declared with no value needs work */
    bool copies_itself; /* by a constructor or an assignment of its own */
    const struct gm_c_function *lambda;
    gm_c_entities function; /* the one that an object of it stands for */
} gm_c_class;

static inline gm_c_class *gm_c_class_of(const gm_c_type *type) {
    return type->record ? type->record->class : NULL;
}

static inline bool gm_c_is_value(const gm_c_symbol *symbol) {
    return symbol->value.type && !symbol->is_type && !symbol->field;
}

/* A class inside a function needs no __device__. */
static inline bool gm_c_runs_on_device(gm_c_entity function) {
    const gm_c_scope *around = function.scope->outer;
    return function.item->runs_on_device || (around && around->kind == GM_C_IN_BLOCK);
}

/* scope.c */

gm_c_scope *gm_c_new_scope(gm_c_reader *reader, gm_c_scope_kind kind, gm_c_scope *outer);
void gm_c_open_scope(gm_c_reader *reader);
void gm_c_close_scope(gm_c_reader *reader);
gm_c_scope *gm_c_namespace_scope(gm_c_reader *reader, const gm_c_outline *outline);
void gm_c_bind(gm_c_reader *reader, const char *name, gm_c_symbol symbol);
void gm_c_bind_in(gm_c_reader *reader, gm_c_scope *scope, const char *name, gm_c_symbol symbol);
const gm_c_symbol *gm_c_find(gm_c_reader *reader, const char *name);
const gm_c_symbol *gm_c_find_at(gm_c_reader *reader, const char *name, gm_place place);
/* As after `scope::`. */
const gm_c_symbol *gm_c_find_in(gm_c_reader *reader, gm_c_scope *scope, const char *name);
/* The declarations of `name` in the namespaces and classes around `home`. */
gm_c_items gm_c_declared_outside(gm_c_reader *reader, const gm_c_scope *home, const char *name);
/* Adds those of a symbol's functions that are new. `symbol` may be NULL. */
void gm_c_add_functions(gm_c_reader *reader, gm_c_entities *functions, const gm_c_symbol *symbol);
/* Parses a declaration of a namespace or a class, unless that has been done. */
void gm_c_read_item(gm_c_reader *reader, gm_c_entity entity);

/* Where the reader was before it went to read other text. */
typedef struct gm_c_bookmark {
    const gm_c_token *at, *half_closed;
    gm_c_scope *scope;
    gm_place place;
    bool is_in_angles;
    bool *substitution_failed;
} gm_c_bookmark;

gm_c_bookmark gm_c_visit(gm_c_reader *reader, const gm_c_token *at, gm_c_scope *scope);
void gm_c_resume(gm_c_reader *reader, const gm_c_bookmark *bookmark);

/* name.c and unknown.c */

gm_c_symbol gm_c_template_argument(gm_c_reader *reader);
/* A name without the namespaces of the standard library. */
const char *gm_c_plain_name(const char *name);
/* `kind` is "name", "type" or "function". */
_Noreturn void gm_c_fail_unknown(gm_c_reader *reader, const char *kind, const char *name);

/* template.c and deduction.c */

typedef struct gm_c_template_parameter {
    const gm_c_token *first, *name, *fallback; /* the last two may be NULL */
    bool is_type;
} gm_c_template_parameter;

typedef GM_LIST(gm_c_template_parameter) gm_c_template_parameters;

gm_c_template_parameters gm_c_read_head(gm_c_reader *reader, const gm_c_token *head);
/* A scope inside `outer` with the parameters bound, where an argument that is left out or all zeros
 * takes its default. NULL where the arguments do not fit. */
gm_c_scope *gm_c_bind_template(gm_c_reader *reader, const gm_c_token *head, gm_c_scope *outer,
                               gm_c_arguments given);
/* Such as "<128, float>". */
const char *gm_c_arguments_text(gm_c_reader *reader, gm_c_arguments arguments);
/* The same text for the same arguments, and for no others. */
const char *gm_c_arguments_key(gm_c_reader *reader, gm_c_arguments arguments);
/* The class, type or constant that a template's name stands for with these arguments. */
const gm_c_symbol *gm_c_instantiate(gm_c_reader *reader, const char *name, gm_c_entities templates,
                                    gm_c_arguments given);

void gm_c_check_template_depth(gm_c_reader *reader, const char *name);

/* `template <class T> ... V<T *>`: the first "<", the second, where it stands, and what V names. */
typedef struct gm_c_pattern {
    const gm_c_token *head, *open;
    gm_c_scope *scope;
    gm_c_entities templates;
} gm_c_pattern;

/* The scope with its parameters bound, or NULL where it does not stand for these arguments. */
gm_c_scope *gm_c_match_pattern(gm_c_reader *reader, gm_c_pattern pattern, gm_c_arguments arguments,
                               uint64_t *generality);

/* Arguments that a pattern has been matched with. The less they hold, the more of the match was the
 * pattern's own: the most specialised of several templates has the least `generality`. */
typedef struct gm_c_deduced {
    gm_c_arguments arguments;
    uint64_t generality;
    bool has_conflict;
} gm_c_deduced;

/* The arguments of a function template, from those given and from a call's values. */
gm_c_deduced gm_c_deduce_call(gm_c_reader *reader, const gm_c_item *item, gm_c_arguments given,
                              const gm_c_value *values, size_t count);
/* The parameters in `head`, from the "<" of a specialisation and the arguments that it must equal.
 */
gm_c_deduced gm_c_deduce_pattern(gm_c_reader *reader, const gm_c_token *head,
                                 const gm_c_token *pattern, gm_c_arguments arguments);

#endif
