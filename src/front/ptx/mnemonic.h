/* An instruction's name, taken apart: "ld.global.nc.v4.f32". */
#ifndef GM_SRC_FRONT_PTX_MNEMONIC_H
#define GM_SRC_FRONT_PTX_MNEMONIC_H

#include "model/ir/program.h"
#include "src/front/ptx/lexer.h"

/* The newest PTX ISA that the tables cover, as major * 10 + minor. */
enum { GM_PTX_KNOWN_VERSION = 90, GM_PTX_MAX_TYPES = 5 };

/* `count` values of `type` in one register: .e4m3x2 and .f32x2, and .b128 as two of 64 bits. */
typedef struct gm_ptx_type {
    gm_type type;
    uint32_t count;
} gm_ptx_type;

typedef enum gm_ptx_type_class {
    GM_PTX_INTEGERS = 1,
    GM_PTX_FLOATS = 2, /* those that have arithmetic */
    GM_PTX_PREDICATES = 4,
    GM_PTX_PAIRS = 8,    /* .f32x2 and .b128 */
    GM_PTX_FORMATS = 16, /* for conversions and matrices */
    GM_PTX_NUMBERS = GM_PTX_INTEGERS | GM_PTX_FLOATS
} gm_ptx_type_class;

typedef enum gm_ptx_trait {
    GM_PTX_ANY_MODIFIER = 1, /* none is checked: each version of PTX has more, of one cost */
    GM_PTX_ONLY_READS = 2,   /* it neither writes memory nor waits for another thread */
    GM_PTX_STEERS = 4        /* it is followed even with a modifier that is not modelled */
} gm_ptx_trait;

struct gm_ptx_lowering;

typedef struct gm_ptx_opcode {
    const char *name;
    void (*lower)(struct gm_ptx_lowering *); /* NULL where it is not modelled */
    /* A letter for each operand that it may have: d a result, t a source of the instruction's type,
     * u a u32, p a predicate, and . what `lower` reads for itself. */
    const char *operands;
    uint32_t types; /* the gm_ptx_type_class of those that it takes; it then needs one */
    gm_op op;
    const char *modes; /* modifiers of which it needs one, unless the first is "-" */
    uint32_t effects;  /* where it, or a form of it, is not modelled */
    uint32_t traits;   /* gm_ptx_trait */
    const char *words; /* modifiers of its own, which `lower` looks for or which change nothing */
} gm_ptx_opcode;

typedef struct gm_ptx_mnemonic {
    const char *text;
    const gm_ptx_opcode *opcode;
    bool is_modelled;
    gm_ptx_type types[GM_PTX_MAX_TYPES];
    uint32_t type_count;
    gm_space space;
    bool has_rounding;
    gm_rounding rounding;
    uint32_t flags;
    uint32_t mode;   /* its place in the opcode's `modes` */
    uint32_t vector; /* from .v4 or .x4, else 1 */
    uint16_t shape[3];
} gm_ptx_mnemonic;

/* The opcode with the longest name that `text` begins with, or NULL. */
const gm_ptx_opcode *gm_ptx_find_opcode(const char *text);
const char *gm_ptx_opcode_hint(gm_task *task, const char *text);
/* Whether some opcode has the word among its modes. */
bool gm_ptx_is_mode(const char *word, size_t length);

/* What is unknown is an error, unless the module's `version` is newer than the tables. */
const gm_ptx_mnemonic *gm_ptx_decode(gm_task *task, const char *text, gm_place place,
                                     uint32_t version);
bool gm_ptx_has(const gm_ptx_mnemonic *mnemonic, const char *modifier);
/* The place in `words` of the first modifier that is among them, or -1. */
int gm_ptx_which(const gm_ptx_mnemonic *mnemonic, const char *words);

/* These take a word without its dot. A count of 0 means that it is no type. */
gm_ptx_type gm_ptx_type_named(const char *word, size_t length);
/* GM_SPACE_GENERIC where it is no space. */
gm_space gm_ptx_space_named(const char *word, size_t length);

#endif
