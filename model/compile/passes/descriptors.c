/* Gives each tcgen05.mma the shape and the types that its instruction descriptor holds. Other bits
 * of that may change as the kernel runs, so a walk back through its definition finds those that are
 * known. Where the shape is not, the product is left as not modelled. */
#include "model/compile/passes/passes.h"
#include "model/ir/product.h"

typedef struct known_bits {
    uint64_t zeros, ones;
} known_bits;

/* Where the descriptor's fields lie. Block-scaled products have no type of sums, and a coarser M.
 */
enum {
    SUM_TYPE = 3 << 4,
    A_TYPE = 7 << 7,
    COLUMNS = 63 << 17, /* in eights */
    ROWS = 31 << 24,    /* in sixteens */
    LONG_DEPTH_BIT = 31 /* FP4: k is 96, not 64 */
};

static known_bits exactly(uint64_t bits) {
    return (known_bits){.zeros = ~bits, .ones = bits};
}

static known_bits either(known_bits a, known_bits b) {
    return (known_bits){.zeros = a.zeros & b.zeros, .ones = a.ones & b.ones};
}

static known_bits shifted_left(known_bits a, uint64_t by) {
    return (known_bits){.zeros = ~(~a.zeros << by), .ones = a.ones << by};
}

/* What is known of a value that is read as `type`, once it is widened. */
static known_bits within(known_bits a, gm_type type) {
    uint64_t mask = gm_type_mask(type);
    return (known_bits){.zeros = gm_types[type].is_signed ? a.zeros & mask : a.zeros | ~mask,
                        .ones = a.ones & mask};
}

static known_bits bits_of(const gm_graph *graph, gm_value value, int depth);

/* BFI: a's low `width` bits replace those of b from `first` on. */
static known_bits inserted(const gm_graph *graph, const gm_inst *inst, known_bits a, known_bits b) {
    const gm_definition *first = gm_def(graph, inst->sources[2]);
    const gm_definition *width = gm_def(graph, inst->sources[3]);
    if (!first->is_constant || !width->is_constant || first->bits >= 32 || width->bits > 32)
        return (known_bits){0};
    uint64_t field = ((UINT64_C(1) << width->bits) - 1) << first->bits;
    a = shifted_left(a, first->bits);
    return (known_bits){.zeros = (a.zeros & field) | (b.zeros & ~field),
                        .ones = (a.ones & field) | (b.ones & ~field)};
}

static known_bits combined(const gm_graph *graph, const gm_inst *inst, int depth) {
    known_bits a = bits_of(graph, inst->sources[0], depth), b = {0};
    if (inst->source_count > 1)
        b = bits_of(graph, inst->sources[1], depth);
    bool is_short_shift = ~b.zeros == b.ones && b.ones < 32;
    switch (inst->op) {
    case GM_OP_AND: return (known_bits){a.zeros | b.zeros, a.ones & b.ones};
    case GM_OP_ADD:
        if (~a.zeros & ~b.zeros)
            return (known_bits){0};
        /* fall through */
    case GM_OP_OR: return (known_bits){a.zeros & b.zeros, a.ones | b.ones};
    case GM_OP_SHL: return is_short_shift ? shifted_left(a, b.ones) : (known_bits){0};
    case GM_OP_MUL:
        return ~b.zeros == b.ones && __builtin_popcountll(b.ones) == 1
                   ? shifted_left(a, (uint64_t)__builtin_ctzll(b.ones))
                   : (known_bits){0};
    case GM_OP_BFI: return inserted(graph, inst, a, b);
    case GM_OP_SELECT: return either(a, b);
    case GM_OP_CVT: return gm_is_integer(inst->from) ? within(a, inst->from) : (known_bits){0};
    default: return (known_bits){0};
    }
}

static known_bits bits_of(const gm_graph *graph, gm_value value, int depth) {
    const gm_definition *def = gm_def(graph, value);
    const gm_inst *inst = def->inst;
    if (def->is_constant)
        return exactly(def->bits);
    if (inst->op == GM_OP_LOAD && inst->space == GM_SPACE_PARAM && inst->result_count == 1 &&
        gm_made_by(graph, inst->sources[0], GM_OP_ADDRESS))
        return exactly(gm_read_parameter(
            &graph->layout, graph->layout.regions[inst->variable].start + (uint64_t)inst->offset,
            gm_access_bytes(inst)));
    known_bits found = {0};
    if (depth && gm_is_arithmetic(inst->op) && gm_is_integer(inst->type))
        found = within(combined(graph, inst, depth - 1), inst->type);
    found.zeros |= def->most ? ~(UINT64_MAX >> __builtin_clzll(def->most)) : UINT64_MAX;
    return found;
}

/* The reader has set the first type of the kind. Those of one kind are equally fast. */
static void set_types(gm_inst *mma, uint32_t descriptor) {
    static const gm_type small_floats[] = {GM_E4M3, GM_E5M2, GM_E4M3, GM_E2M3,
                                           GM_E3M2, GM_E2M1, GM_E4M3, GM_E4M3};
    uint32_t a_type = (descriptor & A_TYPE) >> __builtin_ctz(A_TYPE);
    if (mma->from == GM_E2M1 && descriptor >> LONG_DEPTH_BIT)
        mma->shape[2] += mma->shape[2] / 2;
    if (mma->from == GM_F16 && a_type)
        mma->from = GM_BF16;
    else if (mma->from == GM_E4M3)
        mma->from = small_floats[a_type];
    if (mma->from == GM_S8)
        mma->type = GM_S32;
    else if (!(mma->mode & GM_MMA_SCALED) && !(descriptor & SUM_TYPE))
        mma->type = GM_F16;
}

/* In a pair, each SM has half the rows of A and D, and holds half of B for both. */
static bool decode(const gm_graph *graph, gm_inst *mma) {
    known_bits known = bits_of(graph, mma->sources[0], GM_DESCRIPTOR_DEPTH);
    uint32_t descriptor = (uint32_t)known.ones, sms = mma->flags & GM_BLOCK_PAIR ? 2 : 1;
    if (~(known.zeros | known.ones) & (ROWS | COLUMNS) || !(descriptor & ROWS) ||
        !(descriptor & COLUMNS))
        return false;
    mma->shape[0] = (uint16_t)(16 * ((descriptor & ROWS) >> __builtin_ctz(ROWS)) / sms);
    mma->shape[1] = (uint16_t)(8 * ((descriptor & COLUMNS) >> __builtin_ctz(COLUMNS)));
    set_types(mma, descriptor);
    uint32_t elements = mma->shape[1] / sms * mma->shape[2] +
                        (mma->flags & GM_SHARED_A ? mma->shape[0] * gm_dense_depth(mma) : 0);
    mma->bytes = elements * gm_element_bits(mma) / 8;
    return true;
}

void gm_read_descriptors(gm_graph *graph) {
    GM_EACH_BLOCK (block, graph)
        GM_EACH_INST (inst, block)
            if (inst->op == GM_OP_MMA && inst->flags & GM_FROM_ONE_THREAD && !decode(graph, inst)) {
                inst->op = GM_OP_UNMODELLED;
                inst->mode = GM_AFFECTS_SHARED | GM_AFFECTS_FLOPS | GM_AFFECTS_TIME;
                inst->flags = 0;
                inst->text = "tcgen05.mma with a shape that is not known before it runs";
            }
}
