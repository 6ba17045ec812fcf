/* Functions, and the calls that choose and inline them. */
#ifndef GM_SRC_FRONT_CUDAC_FUNCTION_H
#define GM_SRC_FRONT_CUDAC_FUNCTION_H

#include "src/front/cudac/scope.h"

typedef struct gm_c_declared {
    const gm_c_type *type;
    const gm_c_token *name; /* NULL where it has none */
    unsigned keywords;
    uint32_t align;
    gm_launch_bounds bounds;
} gm_c_declared;

typedef struct gm_c_parameter {
    gm_c_declared declared;
    const gm_c_node *fallback;
} gm_c_parameter;

typedef struct gm_c_function {
    gm_c_declared declared; /* its type is the result's */
    GM_LIST(gm_c_parameter) parameters;
    const gm_c_token *result;       /* a type after "->" that names the parameters, or NULL */
    const gm_c_token *initializers; /* the ":" of a constructor, or NULL */
    const gm_c_token *body;         /* NULL in a prototype */
    const gm_c_item *item;
    gm_c_scope *scope;
    const gm_c_type *object; /* the type of *this, or NULL */
    bool is_library;
} gm_c_function;

typedef struct gm_c_call {
    const char *name;
    const gm_c_value *arguments;
    size_t count;
    const gm_c_node *node; /* NULL for an operator */
    bool is_unused;
    gm_c_value object;                        /* of a member function; it may have no type */
    const gm_c_arguments *template_arguments; /* or NULL */
    bool is_operator;                         /* a member takes the first argument as its object */
    bool is_conversion;                       /* implicit, so no second one may lead to it */
} gm_c_call;

/* signature.c */

/* A function of the library's, in a scope of its own. */
gm_c_function gm_c_function_at(gm_c_reader *reader, const gm_c_token *first, gm_c_scope *scope);
/* NULL where a template's arguments make no sense of it. */
const gm_c_function *gm_c_signature(gm_c_reader *reader, gm_c_entity entity);
/* From the "(" of the parameters, if there is one, to the body's brace. */
void gm_c_signature_tail(gm_c_parser *parser, gm_c_function *function);
bool gm_c_same_parameters(const gm_c_function *a, const gm_c_function *b);
/* The function, or the template's instance; NULL where the arguments do not fit it. */
const gm_c_function *gm_c_instance(gm_c_reader *reader, gm_c_entity entity,
                                   gm_c_arguments arguments);
/* A function template's arguments with their defaults, which may stand in a prototype; or none. */
gm_c_arguments gm_c_with_defaults(gm_c_reader *reader, gm_c_entity entity, gm_c_arguments given);
/* Its body may be in another declaration, or in a specialisation. */
gm_c_function gm_c_definition(gm_c_reader *reader, const gm_c_function *declaration);

/* function.c */

gm_c_value gm_c_inline(gm_c_reader *reader, const gm_c_function *function, gm_c_call call);
/* After the keyword. `is_last` where nothing else of the function can run. */
void gm_c_return(gm_c_reader *reader, bool is_last);

/* overload.c */

typedef struct gm_c_choice {
    const gm_c_function *function; /* NULL where none fits */
    uint64_t cost;                 /* 0 for an exact match */
    uint64_t generality;           /* 0 unless it is a template */
    bool is_tied;
} gm_c_choice;

gm_c_choice gm_c_choose(gm_c_reader *reader, gm_c_entities functions, gm_c_call call);
bool gm_c_needs_class_conversion(gm_c_choice choice);
/* The conversion function of `object` that leads to `type` best, or any where that is NULL. */
gm_c_choice gm_c_choose_conversion(gm_c_reader *reader, gm_c_value object, const gm_c_type *type,
                                   bool is_implicit);
gm_c_value gm_c_call_chosen(gm_c_reader *reader, gm_c_choice choice, gm_c_call call);

/* class.c */

const gm_c_type *gm_c_new_class(gm_c_reader *reader, const char *name);
/* From the ":" of its base, or from its brace. */
void gm_c_class_body(gm_c_reader *reader, const gm_c_type *type, const char *name);
void gm_c_declare_field(gm_c_reader *reader, gm_c_declared declared);
/* The functions of that name in a class, or with `inherited` in its bases too. */
gm_c_entities gm_c_member_functions(gm_c_reader *reader, const gm_c_type *type, const char *name,
                                    bool inherited);
/* How many steps lead from a class up to `base`: 0 where they are one, and -1 where none do. */
int gm_c_base_distance(const gm_c_type *type, const gm_c_type *base);
gm_c_value gm_c_as_base(gm_c_reader *reader, gm_c_value object, const gm_c_type *base);
/* A field, perhaps of a base or an unnamed union; or a value with no type. */
gm_c_value gm_c_field_named(gm_c_reader *reader, gm_c_value object, const char *name);
/* The object that `this` points to. */
gm_c_value gm_c_this(gm_c_reader *reader);

/* construction.c */

/* Whether an object of the type, or of its elements, needs work where it is given no value. */
bool gm_c_sets_defaults(const gm_c_type *type);
void gm_c_set_defaults(gm_c_reader *reader, gm_c_value object);
/* A new object of a class that has constructors. */
gm_c_value gm_c_construct(gm_c_reader *reader, const gm_c_type *type, const gm_c_value *arguments,
                          size_t count);
/* What a constructor does before its body. `list` is at the ":", or is NULL. */
void gm_c_initialize_members(gm_c_reader *reader, gm_c_value object, const gm_c_token *list);
/* The pointer that a reference member keeps for `value`. */
gm_c_value gm_c_bound_address(gm_c_reader *reader, gm_c_value value, const gm_c_type *reference);
/* The value that a class gives a field by default. */
gm_c_value gm_c_field_default(gm_c_reader *reader, gm_c_value object, const gm_c_field *field);
/* Converts to or from a class by its own functions; gives a value with no type where none apply. */
gm_c_value gm_c_convert_class(gm_c_reader *reader, gm_c_value value, const gm_c_type *type,
                              bool is_cast);
/* What an operator of the language works on: the result of a class's conversion, if it has one. */
gm_c_value gm_c_operand(gm_c_reader *reader, gm_c_value value);

/* lambda.c */

gm_c_value gm_c_lower_lambda(gm_c_reader *reader, const gm_c_node *node);
/* A function's name as a value, which may be passed to a template and called there. */
gm_c_value gm_c_function_object(gm_c_reader *reader, const gm_c_symbol *symbol, const char *name);

#endif
