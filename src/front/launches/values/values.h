/* What the reader of host code knows of a program's values and memory. */
#ifndef GM_SRC_FRONT_LAUNCHES_VALUES_VALUES_H
#define GM_SRC_FRONT_LAUNCHES_VALUES_VALUES_H

#include "src/front/launches/launches.h"
#include "src/front/launches/syntax/syntax.h"

typedef struct h_reader h_reader;
typedef struct h_type h_type;
typedef struct h_object h_object;
typedef struct h_scope h_scope;

/* doubt.c */

/* An open scalar. It keeps its name from one reading of an entry to the next. */
typedef struct h_scalar {
    const char *name;
    bool is_provisional; /* until a variable lends it a name */
    bool is_size;        /* one has */
} h_scalar;

typedef struct h_cause {
    const char *text; /* a noun phrase */
    gm_place place;
    bool is_final; /* no setting can stand for it */
    /* Where it is an open scalar: */
    h_scalar *scalar;
    bool is_float;
    uint32_t call; /* the one whose variable it is named after, or 0 */
} h_cause;

enum { H_MAX_OPEN = 12 };

/* Why a value is not known. A known one has NULL. */
typedef struct h_doubt {
    const h_cause *reason; /* the first cause that is no open scalar, or NULL */
    const h_cause *open[H_MAX_OPEN];
    size_t count;
} h_doubt;

const h_doubt *gm_h_doubt_of(h_reader *in, h_cause cause);
/* At the place that is being read. */
const h_doubt *gm_h_doubt(h_reader *in, const char *format, ...) GM_PRINTF(2, 3);
const h_doubt *gm_h_final_doubt(h_reader *in, const char *text);
const h_doubt *gm_h_either(h_reader *in, const h_doubt *a, const h_doubt *b);

/* value.c */

enum { H_MAX_COUNTERS = 4 };

/* That of a loop whose iterations are being read all at once. It goes from 0 to `trips` - 1. */
typedef struct h_counter {
    uint64_t trips;
    size_t level;
    uint32_t first_draw, first_id; /* of the random numbers and the objects that the loop makes */
    bool is_active;
} h_counter;

/* An integer or an offset that is `start` plus a multiple of each counter. */
typedef struct h_slope {
    int64_t start, by[H_MAX_COUNTERS];
    const h_counter *counters[H_MAX_COUNTERS];
} h_slope;

typedef enum h_category { H_VALUE, H_LOCATION, H_TYPE } h_category;

/* A location has the type of what is there, and otherwise looks like a pointer to it. Records and
 * arrays are always locations. A pointer in doubt that has an object is somewhere in that object.
 */
typedef struct h_value {
    const h_type *type;
    h_category category;
    bool is_temporary;
    bool is_exact;   /* it is the very scalar that its doubt names */
    uint32_t below;  /* if not 0, it is a random whole number below this */
    uint32_t draw;   /* which call of rand() that came from */
    uint32_t extent; /* if not 0, a pointer reaches only these bytes of its object */
    union {
        uint64_t bits; /* sign-extended; of a pointer, its offset */
        double real;
    };
    h_object *object;
    union {
        const struct h_callable *callable;
        const struct h_list *list;
        struct h_tensor *tensor;
    };
    const h_doubt *doubt;
    const h_slope *slope;
    uint64_t settings; /* bit i: it depends on setting i */
} h_value;

typedef GM_LIST(h_value) h_values;

/* An initialiser, or a pack of arguments. */
typedef struct h_list {
    h_values values;
    const h_node *syntax; /* NULL for a pack */
} h_list;

typedef enum h_truth { H_FALSE, H_TRUE, H_UNDECIDED } h_truth;

h_value gm_h_unknown(const h_type *type, const h_doubt *doubt);
h_value gm_h_integer(gm_type type, uint64_t bits);
h_value gm_h_zero(const h_type *type);
h_value gm_h_void(void);
h_value gm_h_location(h_object *object, const h_type *type);
h_value gm_h_moved(h_value location, uint64_t bytes, const h_type *type);
h_value gm_h_address(h_reader *in, h_value location);
h_value gm_h_target(h_reader *in, h_value pointer);
bool gm_h_is_zero(const h_value *value);
bool gm_h_same_value(const h_value *a, const h_value *b);
double gm_h_real(const h_value *number);
h_truth gm_h_truth(const h_value *value);
/* What is known of a value that is either. `why` is what the choice depends on. */
h_value gm_h_join_values(h_reader *in, const h_value *a, const h_value *b, const h_doubt *why);

/* arithmetic.c */

h_value gm_h_convert_number(h_reader *in, h_value value, const h_type *type);
const h_type *gm_h_common_type(const h_type *a, const h_type *b);
/* On numbers and pointers. */
h_value gm_h_binary(h_reader *in, const char *operation, h_value a, h_value b);
h_value gm_h_unary(h_reader *in, const char *operation, h_value a);

/* slope.c */

/* NULL where the value is neither known nor a sum of active counters. */
const h_slope *gm_h_slope(h_reader *in, const h_value *value);
const h_slope *gm_h_combine_slopes(h_reader *in, char operation, const h_value *a,
                                   const h_value *b);
/* Returns false where the least or greatest value does not fit in 64 bits. */
bool gm_h_slope_range(const h_slope *slope, int64_t *least, int64_t *greatest);

/* type.c */

typedef enum h_kind {
    H_IS_OPAQUE,
    H_IS_VOID,
    H_IS_AUTO,
    H_IS_NUMBER,
    H_IS_POINTER,
    H_IS_REFERENCE,
    H_IS_ARRAY,
    H_IS_RECORD,
    H_IS_FUNCTION,
    H_IS_LIST,
    H_IS_TENSOR
} h_kind;

/* A member, or a base, which has no declaration. */
typedef struct h_field {
    const char *name;
    const h_type *type;
    uint64_t offset;
    const h_declaration *declaration;
} h_field;

typedef struct h_record {
    const h_declaration *declaration;
    const h_scope *scope; /* of its members */
    h_values arguments;   /* of its template */
    GM_LIST(h_field) fields;
    uint64_t size, align;
    uint32_t depth;
    const h_doubt *doubt; /* of its layout, which then only serves to keep its members apart */
    const h_doubt *identity_doubt; /* of its arguments */
    bool is_complete;
    bool has_gaps;  /* a member asks for more alignment than its type has */
    gm_map statics; /* like the reader's `meanings`, for its members */
} h_record;

struct h_type {
    h_kind kind;
    bool is_const;
    gm_type scalar;
    uint32_t depth;
    const char *name; /* as C++ spells it, but for its own const */
    const h_type *element;
    uint64_t count;
    const h_doubt *doubt; /* of which type it is, or of an array's count */
    h_record *record;
    const h_declaration *enumeration;
};

extern const h_type gm_h_void_type, gm_h_auto_type, gm_h_opaque_type, gm_h_function_type,
    gm_h_list_type, gm_h_tensor_type;

const h_type *gm_h_number_type(gm_type scalar);
/* Of the language, or of CUDA's headers; or NULL. */
const h_type *gm_h_builtin_type(const char *name);
const h_type *gm_h_opaque(h_reader *in, const char *name, const h_doubt *doubt);
const h_type *gm_h_with_const(h_reader *in, const h_type *type, bool is_const);
/* A pointer or reference. */
const h_type *gm_h_derived(h_reader *in, h_kind kind, const h_type *element);
const h_type *gm_h_array_of(h_reader *in, const h_type *element, h_value count);
/* As a parameter would take it by value. */
const h_type *gm_h_decayed(h_reader *in, const h_type *type);
const char *gm_h_spelling(h_reader *in, const h_type *type);
bool gm_h_same_type(const h_type *a, const h_type *b);
/* The bytes that it takes here, which are its real size if gm_h_size_doubt() is NULL. */
uint64_t gm_h_size(const h_type *type);
uint64_t gm_h_alignment(const h_type *type);
const h_doubt *gm_h_size_doubt(h_reader *in, const h_type *type);
/* The size with its doubt. */
h_value gm_h_size_of(h_reader *in, const h_type *type);

static inline bool gm_h_is_integer(const h_type *type) {
    return type->kind == H_IS_NUMBER && !gm_types[type->scalar].is_float;
}

static inline bool gm_h_is_aggregate(const h_type *type) {
    return type->kind == H_IS_RECORD || type->kind == H_IS_ARRAY;
}

/* One of the library's, such as a stream, which is not for the user to give. */
static inline bool gm_h_is_handle(const h_type *type) {
    return type->enumeration && type->enumeration->token->is_library;
}

/* contents.c */

#define H_ALL_BYTES (UINT64_C(1) << 60)

/* Bytes that hold one value again and again, or else that value and those after it. */
typedef struct h_run {
    uint64_t offset, bytes;
    bool counts;
    h_value value;
} h_run;

typedef struct h_contents {
    uint32_t epoch;
    GM_LIST(h_run) runs;    /* in order, and apart */
    const h_doubt *rest;    /* of the bytes between them; NULL where nothing wrote those */
    const h_token *written; /* last */
} h_contents;

/* The first run that ends after `offset`. */
size_t gm_h_first_run(const h_contents *contents, uint64_t offset);
/* What lies in a range, if that is whole elements. Otherwise its `bytes` is 0. */
h_run gm_h_slice(const h_run *run, uint64_t offset, uint64_t end);
void gm_h_clear(h_reader *in, h_contents *contents, uint64_t offset, uint64_t end);
void gm_h_put_run(h_reader *in, h_contents *contents, h_run run);
/* `has_lost` is set if less is known than in `a`. */
h_contents *gm_h_join_contents(h_reader *in, h_contents *a, h_contents *b, const h_doubt *why,
                               bool *has_lost);

/* state.c */

/* A variable or an allocation. */
struct h_object {
    uint32_t id;
    uint32_t call, depth; /* of the call that declared it, or whose variable named it */
    uint32_t visit, writes;
    uint32_t pin; /* 1 more than the setting that replaces its value, or 0 */
    const char *name;
    const h_token *token;
    const h_type *type; /* NULL for bare memory */
    uint64_t bytes, bytes_settings;
    const h_doubt *bytes_doubt;
    gm_host_memory memory;
    bool is_variable, is_parameter, is_const;
    bool is_static;          /* a local variable that lasts as long as the program */
    const h_doubt *supplied; /* why the contents that a launcher was given are not known */
    bool is_escaped;         /* code that was not read, or a pointer in doubt, may reach it */
    bool is_foreign;         /* code that was not read supplied it */
    bool may_be_null;        /* and returned it, as a search does that may find nothing */
    bool is_transient;       /* a temporary that no variable has taken over, and has yet to end */
    h_contents *initial;     /* where no state has it */
    h_scalar *scalar;        /* that a number is, where it is open */
    const h_token *assigned; /* where a number last got a value that only a setting can give */
    gm_host_buffer *buffer;
};

/* The contents of all objects on one path. */
typedef struct h_state {
    struct h_trie *root;
    bool is_live;
    uint64_t released; /* the settings that no longer hold their variables */
} h_state;

h_object *gm_h_new_object(h_reader *in, const h_type *type);
h_object *gm_h_allocate(h_reader *in, const h_type *type, h_value bytes);
const h_contents *gm_h_contents(const h_reader *in, const h_object *object);
h_contents *gm_h_change_contents(h_reader *in, h_object *object);
/* The state as it is now, which later writes leave alone. */
h_state gm_h_snapshot(h_reader *in);
/* Of snapshots. `has_lost` may be NULL. */
h_state gm_h_join(h_reader *in, h_state a, h_state b, const h_doubt *why, bool *has_lost);
/* What the objects from `first_id` on hold now, they hold on every path that has not met them. */
void gm_h_make_initial(h_reader *in, size_t first_id);

/* memory.c */

/* A location's value; an array becomes a pointer, and anything else stays as it is. */
h_value gm_h_load(h_reader *in, h_value value);
/* `value` has the location's type. */
void gm_h_store(h_reader *in, h_value location, h_value value);
void gm_h_write_run(h_reader *in, h_object *object, h_run run);
/* These take locations or pointers. */
void gm_h_fill(h_reader *in, h_value to, h_value element, h_value bytes);
void gm_h_copy_bytes(h_reader *in, h_value to, h_value from, h_value bytes);

/* forget.c */

/* The reader has lost track of this pointer or function. */
void gm_h_escape(h_reader *in, const h_value *value);
void gm_h_escape_contents(h_reader *in, const h_contents *contents);
void gm_h_forget_range(h_reader *in, h_object *object, uint64_t offset, uint64_t end,
                       const h_doubt *why);
/* After a write through a pointer in doubt, or with `variables_only`, a call that was not read. */
void gm_h_forget_escaped(h_reader *in, bool variables_only, const h_doubt *why);
void gm_h_forget_escaped_buffers(h_reader *in, const h_doubt *why);
/* All that can be written through a location or a pointer. With `is_kept` that escapes too. */
void gm_h_forget(h_reader *in, h_value value, bool is_kept, const h_doubt *why);

/* fills.c */

/* A write in a loop whose iterations are being read all at once. */
typedef struct h_write {
    h_object *object;
    const h_slope *offset; /* NULL where it is of no use to a fill */
    h_run run;
} h_write;

void gm_h_note_write(h_reader *in, h_object *object, const h_slope *offset, h_run run);
/* Turns the writes from `first` on into runs. */
void gm_h_finish_fills(h_reader *in, size_t first, const h_counter *counter);

#endif
