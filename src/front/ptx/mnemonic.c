#include "src/front/ptx/mnemonic.h"

static const struct {
    const char *words;
    uint32_t flag;
} FLAGS[] = {
    {"ftz", GM_FTZ},
    {"sat", GM_SATURATE},
    {"approx", GM_APPROXIMATE},
    {"full", GM_FULL_RANGE},
    {"relu", GM_RELU},
    {"satfinite", GM_FINITE},
    {"NaN", GM_KEEP_NAN},
    {"xorsign", GM_XORSIGN_ABS},
    {"hi shiftamt", GM_HIGH},
    {"clamp", GM_CLAMP},
    {"volatile relaxed acquire release acq_rel mmio", GM_VOLATILE},
    {"nc proxy::readonly", GM_READ_ONLY},
    {"cg cv L1::no_allocate", GM_BYPASS_L1},
    {"trans", GM_TRANSPOSE},
    {"sp sp::ordered_metadata", GM_SPARSE},
    /* What changes nothing that the model counts, or is looked for by the opcode that has it. */
    {"sync aligned uni lo cc wrap abs and or xor popc to noftz row col add min max "
     "weak sc cta cluster gpu sys gl ca cs lu wb wt L1 L2 tensormap oob no_membermask_overlap "
     "valid_addr L1::32B L2::evict_unchanged L2::no_allocate "
     "L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last L2::evict_normal "
     "L2::evict_first L2::evict_last L2::cache_hint L2::64B L2::128B L2::256B "
     "block_scale scale_vec::1X scale_vec::2X scale_vec::4X ue4m3 kind::f8f6f4 kind::mxf8f6f4 "
     "kind::mxf4 kind::mxf4nvf4",
     0}};

static const char UNMODELLED_MODIFIERS[] =
    "rs acc::f32 e4m3x4 e5m2x4 e2m3x4 e3m2x4 e2m1x4 b8x16 b6x16_p32 b4x16_p64";

static bool is_word(const char *word, size_t length, const char *text) {
    return word[0] == text[0] && strncmp(word, text, length) == 0 && !text[length];
}

static gm_type plain_type(const char *word, size_t length) {
    static const gm_type bit_types[] = {GM_U8, GM_U16, GM_U32, GM_U64};
    int bits = gm_word_index("b8 b16 b32 b64", word, length);
    if (bits >= 0)
        return bit_types[bits];
    for (int type = GM_PRED; type < GM_TYPE_COUNT; type++)
        if (is_word(word, length, gm_types[type].name))
            return (gm_type)type;
    return GM_VOID;
}

gm_ptx_type gm_ptx_type_named(const char *word, size_t length) {
    gm_type type = plain_type(word, length);
    if (type)
        return (gm_ptx_type){type, 1};
    if (is_word(word, length, "b128"))
        return (gm_ptx_type){GM_U64, 2};
    if (length > 2 && is_word(word + length - 2, 2, "x2"))
        type = plain_type(word, length - 2);
    bool has_pairs = type == GM_F32 || (type >= GM_E4M3 && type <= GM_UE8M0);
    return has_pairs ? (gm_ptx_type){type, 2} : (gm_ptx_type){0};
}

gm_space gm_ptx_space_named(const char *word, size_t length) {
    static const gm_space spaces[] = {GM_SPACE_GLOBAL, GM_SPACE_SHARED, GM_SPACE_SHARED,
                                      GM_SPACE_SHARED, GM_SPACE_LOCAL,  GM_SPACE_CONSTANT,
                                      GM_SPACE_PARAM,  GM_SPACE_PARAM,  GM_SPACE_PARAM};
    int index = gm_word_index(
        "global shared shared::cta shared::cluster local const param param::entry param::func",
        word, length);
    return index < 0 ? GM_SPACE_GENERIC : spaces[index];
}

static uint32_t class_of(gm_ptx_type type) {
    if (type.type >= GM_TF32)
        return GM_PTX_FORMATS;
    if (type.count > 1)
        return GM_PTX_PAIRS;
    if (type.type == GM_PRED)
        return GM_PTX_PREDICATES;
    return gm_types[type.type].is_float ? GM_PTX_FLOATS : GM_PTX_INTEGERS;
}

static bool take_type(gm_ptx_mnemonic *mnemonic, const char *word, size_t length) {
    gm_ptx_type type = gm_ptx_type_named(word, length);
    if (!type.count || mnemonic->type_count == GM_PTX_MAX_TYPES ||
        !(class_of(type) & mnemonic->opcode->types))
        return false;
    mnemonic->types[mnemonic->type_count++] = type;
    return true;
}

static bool take_rounding(gm_ptx_mnemonic *mnemonic, const char *word, size_t length) {
    int index = gm_word_index("rn rz rm rp rna rni rzi rmi rpi", word, length);
    if (index < 0)
        return false;
    mnemonic->has_rounding = true;
    mnemonic->rounding = (gm_rounding)(index % (GM_ROUND_AWAY + 1));
    mnemonic->flags |= index > GM_ROUND_AWAY ? GM_INTEGRAL : 0;
    return true;
}

/* m16n8k16, or m8n8 */
static bool take_shape(gm_ptx_mnemonic *mnemonic, const char *word, size_t length) {
    const char *at = word;
    uint16_t shape[3] = {0};
    for (int i = 0; i < 3 && *at == "mnk"[i]; i++)
        for (at++; gm_is_digit(*at) && shape[i] < 100; at++)
            shape[i] = (uint16_t)(shape[i] * 10 + *at - '0');
    if (at != word + length || !shape[0] || !shape[1])
        return false;
    memcpy(mnemonic->shape, shape, sizeof shape);
    return true;
}

static bool take_layout(gm_ptx_mnemonic *mnemonic, const char *word, size_t length) {
    gm_space space = gm_ptx_space_named(word, length);
    if (space)
        mnemonic->space = space;
    else if (gm_word_index("v2 v4 v8 x1 x2 x4", word, length) >= 0)
        mnemonic->vector = (uint32_t)(word[1] - '0');
    else
        return take_shape(mnemonic, word, length);
    return true;
}

static bool take_flag(gm_ptx_mnemonic *mnemonic, const char *word, size_t length) {
    for (size_t i = 0; i < GM_COUNT(FLAGS); i++)
        if (gm_word_index(FLAGS[i].words, word, length) >= 0) {
            mnemonic->flags |= FLAGS[i].flag;
            return true;
        }
    return false;
}

/* Whether PTX has the word, though not where the tables expect it. The first type is the one that
 * an opcode's forms all agree on. */
static bool is_out_of_place(const gm_ptx_mnemonic *mnemonic, const char *word, size_t length) {
    if (gm_ptx_type_named(word, length).count)
        return mnemonic->type_count > 0;
    return gm_word_index(UNMODELLED_MODIFIERS, word, length) >= 0 || gm_ptx_is_mode(word, length);
}

static bool is_own_word(const gm_ptx_opcode *opcode, const char *word, size_t length) {
    return opcode->words && gm_word_index(opcode->words, word, length) >= 0;
}

/* Returns the first modifier that means nothing, or NULL. */
static const char *take_modifiers(gm_ptx_mnemonic *mnemonic, bool *needs_mode) {
    const char *modes = mnemonic->opcode->modes ? mnemonic->opcode->modes : "-";
    *needs_mode = modes[0] != '-';
    size_t length;
    for (const char *word = mnemonic->text + strlen(mnemonic->opcode->name); *word++;
         word += length) {
        length = strcspn(word, ".");
        int mode = gm_word_index(modes, word, length);
        if (mode >= 0) {
            mnemonic->mode = (uint32_t)mode;
            *needs_mode = false;
        } else if (!is_own_word(mnemonic->opcode, word, length) &&
                   !take_type(mnemonic, word, length) && !take_layout(mnemonic, word, length) &&
                   !take_rounding(mnemonic, word, length) && !take_flag(mnemonic, word, length)) {
            if (!is_out_of_place(mnemonic, word, length))
                return word;
            mnemonic->is_modelled = false;
        }
    }
    return NULL;
}

/* Returns what is wrong with the modifiers, or NULL. */
static const char *read_modifiers(gm_task *task, gm_ptx_mnemonic *mnemonic) {
    const gm_ptx_opcode *opcode = mnemonic->opcode;
    bool needs_mode;
    const char *unknown = take_modifiers(mnemonic, &needs_mode);
    if (unknown)
        return gm_format(task, "%s does not take .%.*s", opcode->name,
                         (int)GM_MIN(strcspn(unknown, "."), 80U), unknown);
    if (needs_mode)
        return gm_format(task, "%s needs one of these modifiers: %s", opcode->name, opcode->modes);
    if (opcode->types && !mnemonic->type_count && mnemonic->is_modelled)
        return gm_format(task, "%s needs a type", opcode->name);
    return NULL;
}

const gm_ptx_mnemonic *gm_ptx_decode(gm_task *task, const char *text, gm_place place,
                                     uint32_t version) {
    static const gm_ptx_opcode newer = {"", NULL, "d", .effects = GM_AFFECTS_ALL};
    gm_ptx_mnemonic *mnemonic = GM_NEW(task, gm_ptx_mnemonic, 1);
    *mnemonic = (gm_ptx_mnemonic){text, gm_ptx_find_opcode(text), .vector = 1};
    if (!mnemonic->opcode && version <= GM_PTX_KNOWN_VERSION)
        gm_fail_hint(task, place, gm_ptx_opcode_hint(task, text),
                     "'%.200s' is not a PTX instruction", text);
    if (!mnemonic->opcode)
        mnemonic->opcode = &newer;
    mnemonic->is_modelled = mnemonic->opcode->lower != NULL;
    if (!mnemonic->is_modelled || mnemonic->opcode->traits & GM_PTX_ANY_MODIFIER)
        return mnemonic;
    const char *fault = read_modifiers(task, mnemonic);
    if (fault && version <= GM_PTX_KNOWN_VERSION)
        gm_fail(task, place, "%s", fault);
    mnemonic->is_modelled &= !fault;
    if (mnemonic->opcode->effects & GM_AFFECTS_SHARED && gm_ptx_has(mnemonic, "shared::cluster"))
        mnemonic->flags |= GM_CLUSTER;
    return mnemonic;
}

bool gm_ptx_has(const gm_ptx_mnemonic *mnemonic, const char *modifier) {
    size_t length = strlen(modifier);
    for (const char *dot = strchr(mnemonic->text, '.'); dot; dot = strchr(dot + 1, '.'))
        if (strncmp(dot + 1, modifier, length) == 0 && (!dot[length + 1] || dot[length + 1] == '.'))
            return true;
    return false;
}

int gm_ptx_which(const gm_ptx_mnemonic *mnemonic, const char *words) {
    int index = -1;
    for (const char *dot = strchr(mnemonic->text, '.'); dot && index < 0;
         dot = strchr(dot + 1, '.'))
        index = gm_word_index(words, dot + 1, strcspn(dot + 1, "."));
    return index;
}
