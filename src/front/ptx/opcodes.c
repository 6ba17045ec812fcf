/* Every instruction of PTX ISA 9.0. A list of modes is in the order of the enum that it becomes. */
#include "src/front/ptx/lower.h"

enum {
    INTEGERS = GM_PTX_INTEGERS,
    FLOATS = GM_PTX_FLOATS,
    NUMBERS = GM_PTX_NUMBERS,
    LOGIC = GM_PTX_INTEGERS | GM_PTX_PREDICATES,
    DATA = GM_PTX_NUMBERS | GM_PTX_PAIRS,
    FORMATS = GM_PTX_NUMBERS | GM_PTX_FORMATS,
    GLOBAL = GM_AFFECTS_GLOBAL,
    SHARED = GM_AFFECTS_SHARED,
    MEMORY = GM_AFFECTS_GLOBAL | GM_AFFECTS_SHARED,
    FLOPS = GM_AFFECTS_FLOPS,
    OPEN = GM_PTX_ANY_MODIFIER,
    READS = GM_PTX_ONLY_READS,
    STEERS = GM_PTX_STEERS
};

#define ORDERS "lt eq le gt ne ge"
#define COMPARISONS ORDERS " num nan ltu equ leu gtu neu geu lo ls hi hs"
#define REDUCTIONS "add min max and or xor inc dec"
#define TRANSACTION "mbarrier::complete_tx::bytes"
#define PAIRING "cta_group::1 cta_group::2"
#define BULK_WORDS                                                                                 \
    TRANSACTION " " PAIRING " bulk_group multicast::cluster cp_mask tensor 1d 2d 3d 4d 5d tile "   \
                "tile::gather4 tile::scatter4 im2col im2col_no_offs im2col::w im2col::w::128"
#define MAP_FIELDS                                                                                 \
    "global_address rank box_dim global_dim global_stride element_stride elemtype "                \
    "interleave_layout swizzle_mode swizzle_atomicity fill_mode"
#define GEOMETRIES "1d 2d 3d a1d a2d cube acube 2dms a2dms"
#define SURFACE_WORDS GEOMETRIES " b p trap clamp zero"
#define COLUMN_WORDS "16x64b 16x128b 16x256b 32x32b 16x32bx2 x8 x16 x32 x64 x128"
#define PRODUCT_KINDS                                                                              \
    "kind::f16 kind::tf32 kind::f8f6f4 kind::i8 kind::mxf8f6f4 kind::mxf4 kind::mxf4nvf4"
#define COLLECTOR(name)                                                                            \
    " collector::" name "::fill collector::" name "::use collector::" name                         \
    "::lastuse collector::" name "::discard"
#define PRODUCTS "- lo hi wide"

static const gm_ptx_opcode OPCODES[] = {
    {"add", gm_ptx_add, "dtt", DATA, GM_OP_ADD, .effects = FLOPS},
    {"addc", gm_ptx_add, "dtt", INTEGERS, GM_OP_ADD},
    {"sub", gm_ptx_add, "dtt", DATA, GM_OP_SUB, .effects = FLOPS},
    {"subc", gm_ptx_add, "dtt", INTEGERS, GM_OP_SUB},
    {"mul", gm_ptx_multiply, "dtt", DATA, GM_OP_MUL, PRODUCTS, FLOPS},
    {"mul24", gm_ptx_multiply, "dtt", INTEGERS, GM_OP_MUL24, "- lo hi"},
    {"mad", gm_ptx_multiply_add, "dttt", NUMBERS, GM_OP_MUL, PRODUCTS, FLOPS},
    {"madc", gm_ptx_multiply_add, "dttt", INTEGERS, GM_OP_MUL, "- lo hi"},
    {"mad24", gm_ptx_multiply_add, "dttt", INTEGERS, GM_OP_MUL24, "- lo hi"},
    {"fma", gm_ptx_fused, "dttt", FLOATS | GM_PTX_PAIRS, GM_OP_FMA, .effects = FLOPS},
    {"div", gm_ptx_plain, "dtt", NUMBERS, GM_OP_DIV, .effects = FLOPS},
    {"rem", gm_ptx_plain, "dtt", INTEGERS, GM_OP_REM},
    {"abs", gm_ptx_plain, "dt", NUMBERS, GM_OP_ABS},
    {"neg", gm_ptx_plain, "dt", NUMBERS, GM_OP_NEG},
    {"min", gm_ptx_extreme, "dtt.", NUMBERS, GM_OP_MIN},
    {"max", gm_ptx_extreme, "dtt.", NUMBERS, GM_OP_MAX},
    {"sad", gm_ptx_plain, "dttt", INTEGERS, GM_OP_SAD},
    {"popc", gm_ptx_count_bits, "dt", INTEGERS, GM_OP_POPC},
    {"clz", gm_ptx_count_bits, "dt", INTEGERS, GM_OP_CLZ},
    {"bfind", gm_ptx_count_bits, "dt", INTEGERS, GM_OP_BFIND},
    {"fns", gm_ptx_plain, "duuu", INTEGERS, GM_OP_FNS},
    {"brev", gm_ptx_plain, "dt", INTEGERS, GM_OP_BREV},
    {"bfe", gm_ptx_plain, "dtuu", INTEGERS, GM_OP_BFE},
    {"bfi", gm_ptx_plain, "dttuu", INTEGERS, GM_OP_BFI},
    {"bmsk", gm_ptx_plain, "duu", INTEGERS, GM_OP_BMSK},
    {"szext", gm_ptx_plain, "dtu", INTEGERS, GM_OP_SZEXT},
    {"dp4a", gm_ptx_dot_product, "duuu", INTEGERS, GM_OP_DP4A},
    {"dp2a", gm_ptx_dot_product, "duuu", INTEGERS, GM_OP_DP2A},
    {"copysign", gm_ptx_plain, "dtt", FLOATS, GM_OP_COPYSIGN},
    {"rcp", gm_ptx_plain, "dt", FLOATS, GM_OP_RCP, .effects = FLOPS},
    {"sqrt", gm_ptx_plain, "dt", FLOATS, GM_OP_SQRT, .effects = FLOPS},
    {"rsqrt", gm_ptx_plain, "dt", FLOATS, GM_OP_RSQRT},
    {"sin", gm_ptx_plain, "dt", FLOATS, GM_OP_SIN},
    {"cos", gm_ptx_plain, "dt", FLOATS, GM_OP_COS},
    {"lg2", gm_ptx_plain, "dt", FLOATS, GM_OP_LG2},
    {"ex2", gm_ptx_plain, "dt", FLOATS, GM_OP_EX2},
    {"tanh", gm_ptx_plain, "dt", FLOATS, GM_OP_TANH},

    {"and", gm_ptx_plain, "dtt", LOGIC, GM_OP_AND},
    {"or", gm_ptx_plain, "dtt", LOGIC, GM_OP_OR},
    {"xor", gm_ptx_plain, "dtt", LOGIC, GM_OP_XOR},
    {"not", gm_ptx_plain, "dt", LOGIC, GM_OP_NOT},
    {"cnot", gm_ptx_cnot, "dt", INTEGERS},
    {"lop3", gm_ptx_lop3, "duuuu.", INTEGERS, GM_OP_LOP3, "- or and"},
    {"shl", gm_ptx_plain, "dtu", INTEGERS, GM_OP_SHL},
    {"shr", gm_ptx_plain, "dtu", INTEGERS, GM_OP_SHR},
    {"shf.l", gm_ptx_plain, "duuu", INTEGERS, GM_OP_SHF_L},
    {"shf.r", gm_ptx_plain, "duuu", INTEGERS, GM_OP_SHF_R},
    {"prmt", gm_ptx_plain, "duuu", INTEGERS, GM_OP_PRMT, "- f4e b4e rc8 ecl ecr rc16"},

    {"setp", gm_ptx_setp, "dttp", NUMBERS, GM_OP_COMPARE, COMPARISONS},
    {"set", gm_ptx_set, "d..p", NUMBERS, GM_OP_COMPARE, COMPARISONS},
    {"selp", gm_ptx_plain, "dttp", NUMBERS, GM_OP_SELECT},
    {"slct", gm_ptx_slct, "dtt.", NUMBERS},
    {"testp", gm_ptx_testp, "dt", FLOATS, GM_OP_TESTP,
     "finite infinite number notanumber normal subnormal"},

    {"vadd", gm_ptx_video, "duuu", INTEGERS, GM_OP_ADD},
    {"vadd2", gm_ptx_video, "duuu", INTEGERS, GM_OP_ADD},
    {"vadd4", gm_ptx_video, "duuu", INTEGERS, GM_OP_ADD},
    {"vsub", gm_ptx_video, "duuu", INTEGERS, GM_OP_SUB},
    {"vsub2", gm_ptx_video, "duuu", INTEGERS, GM_OP_SUB},
    {"vsub4", gm_ptx_video, "duuu", INTEGERS, GM_OP_SUB},
    {"vabsdiff", gm_ptx_video, "duuu", INTEGERS, GM_OP_SAD},
    {"vabsdiff2", gm_ptx_video, "duuu", INTEGERS, GM_OP_SAD},
    {"vabsdiff4", gm_ptx_video, "duuu", INTEGERS, GM_OP_SAD},
    {"vmin", gm_ptx_video, "duuu", INTEGERS, GM_OP_MIN},
    {"vmin2", gm_ptx_video, "duuu", INTEGERS, GM_OP_MIN},
    {"vmin4", gm_ptx_video, "duuu", INTEGERS, GM_OP_MIN},
    {"vmax", gm_ptx_video, "duuu", INTEGERS, GM_OP_MAX},
    {"vmax2", gm_ptx_video, "duuu", INTEGERS, GM_OP_MAX},
    {"vmax4", gm_ptx_video, "duuu", INTEGERS, GM_OP_MAX},
    {"vset", gm_ptx_video, "duuu", INTEGERS, GM_OP_COMPARE, ORDERS},
    {"vset2", gm_ptx_video, "duuu", INTEGERS, GM_OP_COMPARE, ORDERS},
    {"vset4", gm_ptx_video, "duuu", INTEGERS, GM_OP_COMPARE, ORDERS},
    {"vavrg2", gm_ptx_video, "duuu", INTEGERS, GM_OP_SHR},
    {"vavrg4", gm_ptx_video, "duuu", INTEGERS, GM_OP_SHR},
    {"vshl", gm_ptx_video, "duuu", INTEGERS, GM_OP_SHL},
    {"vshr", gm_ptx_video, "duuu", INTEGERS, GM_OP_SHR},

    {"mov", gm_ptx_mov, "dt", DATA | GM_PTX_PREDICATES, .traits = READS},
    {"cvt", gm_ptx_cvt, "d..", FORMATS, GM_OP_CVT},
    {"cvt.pack", gm_ptx_cvt_pack, "d...", INTEGERS, .modes = "u16 s16 u8 s8 u4 s4 u2 s2"},
    {"cvta", gm_ptx_cvta, "dt", INTEGERS},
    {"isspacep", gm_ptx_isspacep, "d."},

    {"ld", gm_ptx_load, "d..", DATA, GM_OP_LOAD, .effects = MEMORY, READS},
    {"ldu", gm_ptx_load, "d.", DATA, GM_OP_LOAD, .effects = GLOBAL, READS},
    {"st", gm_ptx_store, "...", DATA, GM_OP_STORE, .effects = MEMORY},
    {"atom", gm_ptx_atomic, "d....", DATA, GM_OP_ATOMIC, REDUCTIONS " exch cas", MEMORY},
    {"red", gm_ptx_reduction, "...", NUMBERS, GM_OP_ATOMIC, REDUCTIONS, MEMORY},
    {"prefetch", gm_ptx_prefetch, ".", 0, GM_OP_PREFETCH},
    {"prefetchu", gm_ptx_prefetch, ".", 0, GM_OP_PREFETCH},
    {"cp.async", gm_ptx_copy_async, ".....", .effects = MEMORY},
    {"cp.async.commit_group", gm_ptx_async_group, "", 0, GM_OP_COMMIT},
    {"cp.async.wait_group", gm_ptx_async_group, "u", 0, GM_OP_WAIT},
    {"cp.async.wait_all", gm_ptx_wait_all, ""},

    {"cp.async.bulk", gm_ptx_bulk_copy, "......", .effects = MEMORY,
     .words = BULK_WORDS " prefetch"},
    {"cp.reduce.async.bulk", gm_ptx_bulk_copy, ".....", NUMBERS, .modes = REDUCTIONS, MEMORY,
     .words = BULK_WORDS},
    {"cp.reduce.async.bulk.tensor", gm_ptx_bulk_copy, "...", .modes = REDUCTIONS, MEMORY,
     .words = BULK_WORDS},
    {"cp.async.bulk.commit_group", gm_ptx_async_group, "", 0, GM_OP_COMMIT},
    {"cp.async.bulk.wait_group", gm_ptx_async_group, "u", 0, GM_OP_WAIT, .words = "read"},
    {"tensormap.replace", gm_ptx_replace_in_map, "...", INTEGERS, .modes = MAP_FIELDS, MEMORY,
     .words = "tile b1024"},
    {"tensormap.cp_fenceproxy", gm_ptx_copy_map, "...", .effects = MEMORY,
     .words = "tensormap::generic"},

    {"mbarrier.init", gm_ptx_change_barrier, ".u", INTEGERS, .effects = SHARED},
    {"mbarrier.inval", gm_ptx_change_barrier, ".", INTEGERS, .effects = SHARED},
    {"mbarrier.expect_tx", gm_ptx_change_barrier, ".u", INTEGERS, .effects = SHARED},
    {"mbarrier.complete_tx", gm_ptx_change_barrier, ".u", INTEGERS, .effects = SHARED},
    {"mbarrier.arrive", gm_ptx_arrive, "d.u", INTEGERS, .effects = SHARED,
     .words = "expect_tx noComplete"},
    {"mbarrier.arrive_drop", gm_ptx_arrive, "d.u", INTEGERS, .effects = SHARED,
     .words = "expect_tx noComplete"},
    {"mbarrier.test_wait", gm_ptx_test_barrier, "d..", INTEGERS, .effects = SHARED, STEERS,
     .words = "parity"},
    {"mbarrier.try_wait", gm_ptx_test_barrier, "d..u", INTEGERS, .effects = SHARED, STEERS,
     .words = "parity"},
    {"mbarrier.pending_count", gm_ptx_pending_count, "dt", INTEGERS, .traits = READS},
    {"cp.async.mbarrier.arrive", gm_ptx_arrive_after_copies, ".", INTEGERS, .effects = SHARED,
     .words = "noinc"},
    {"st.async", gm_ptx_async_write, "...", DATA, GM_OP_STORE, .effects = MEMORY,
     .words = TRANSACTION},
    {"red.async", gm_ptx_async_write, "...", NUMBERS, GM_OP_ATOMIC, REDUCTIONS, MEMORY,
     .words = TRANSACTION},

    {"barrier.cluster", gm_ptx_cluster_barrier, "", .modes = "arrive wait", SHARED},
    {"mapa", gm_ptx_map_to_rank, "dtu", INTEGERS, .effects = SHARED, READS},
    {"getctarank", gm_ptx_rank_of, "dt", INTEGERS, .traits = READS},
    {"clusterlaunchcontrol.try_cancel", gm_ptx_try_cancel, "..", DATA, .effects = GM_AFFECTS_ALL,
     .words = TRANSACTION " async multicast::cluster::all"},
    {"clusterlaunchcontrol.query_cancel", gm_ptx_query_cancel, "d.", DATA | GM_PTX_PREDICATES,
     .traits = READS,
     .words =
         "is_canceled get_first_ctaid get_first_ctaid::x get_first_ctaid::y get_first_ctaid::z"},

    {"tex", gm_ptx_texture, "d.....", NUMBERS, .effects = GLOBAL, READS,
     GEOMETRIES " base level grad"},
    {"tld4", gm_ptx_texture, "d...", NUMBERS, .modes = "r g b a", GLOBAL, READS, GEOMETRIES},
    {"suld", gm_ptx_surface, "d.", NUMBERS, .effects = GLOBAL, READS, SURFACE_WORDS},
    {"sust", gm_ptx_surface, "..", NUMBERS, .effects = GLOBAL, .words = SURFACE_WORDS},
    {"sured", gm_ptx_surface, "..", INTEGERS, .modes = REDUCTIONS, GLOBAL, .words = SURFACE_WORDS},
    {"txq", gm_ptx_query_texture, "d..", .traits = READS | OPEN},
    {"suq", gm_ptx_query_texture, "d.", .traits = READS | OPEN},

    {"shfl", gm_ptx_shuffle, "duuuu", INTEGERS, GM_OP_SHUFFLE, "idx up down bfly"},
    {"vote", gm_ptx_collective, "dpu", LOGIC, GM_OP_VOTE, "all any uni ballot"},
    {"match", gm_ptx_collective, "dtu", INTEGERS, GM_OP_MATCH, "all any"},
    {"redux", gm_ptx_collective, "dtu", NUMBERS, GM_OP_REDUX, "add min max and or xor"},
    {"activemask", gm_ptx_plain, "d", INTEGERS, GM_OP_ACTIVE_MASK},
    {"elect", gm_ptx_elect, "du"},
    {"bar", gm_ptx_barrier, "uu", .modes = "sync arrive", SHARED},
    {"barrier", gm_ptx_barrier, "uu", .modes = "sync arrive", SHARED},
    {"bar.red", gm_ptx_barrier, "d...", LOGIC, .modes = "popc and or", SHARED},
    {"bar.cta.red", gm_ptx_barrier, "d...", LOGIC, .modes = "popc and or", SHARED},
    {"barrier.red", gm_ptx_barrier, "d...", LOGIC, .modes = "popc and or", SHARED},
    {"barrier.cta.red", gm_ptx_barrier, "d...", LOGIC, .modes = "popc and or", SHARED},
    {"bar.warp.sync", gm_ptx_action, "u", 0, GM_OP_WARP_SYNC},
    /* One launch has no other to wait for. */
    {"griddepcontrol", gm_ptx_action, "", 0, GM_OP_WARP_SYNC, "wait launch_dependents"},
    {"membar", gm_ptx_fence, "", 0, GM_OP_FENCE, .traits = OPEN},
    {"fence", gm_ptx_fence, "..", 0, GM_OP_FENCE, .traits = OPEN},
    {"nanosleep", gm_ptx_sleep, "u", INTEGERS, GM_OP_SLEEP},

    {"ldmatrix", gm_ptx_ldmatrix, "d.", INTEGERS, GM_OP_LOAD_MATRIX, .effects = SHARED, READS},
    {"stmatrix", gm_ptx_stmatrix, "..", INTEGERS, GM_OP_STORE_MATRIX, .effects = SHARED},
    {"movmatrix", gm_ptx_movmatrix, "du", INTEGERS},
    {"mma", gm_ptx_mma, "d.........", FORMATS, .effects = FLOPS, READS},
    {"wmma.load", gm_ptx_wmma_load, "d.u", FORMATS, .modes = "a b c", MEMORY},
    {"wmma.store", gm_ptx_wmma_store, "..u", NUMBERS, .modes = "d", MEMORY},
    {"wmma.mma", gm_ptx_wmma_mma, "d...", FORMATS, .effects = FLOPS, READS},
    {"wgmma.mma_async", gm_ptx_wgmma, "d.........", FORMATS, .effects = SHARED | FLOPS},
    {"wgmma.fence", gm_ptx_action, "", 0, GM_OP_WARP_SYNC},
    {"wgmma.commit_group", gm_ptx_async_group, "", 0, GM_OP_COMMIT},
    {"wgmma.wait_group", gm_ptx_async_group, "u", 0, GM_OP_WAIT},

    {"tcgen05.alloc", gm_ptx_allocate_columns, ".u", INTEGERS, .effects = SHARED, .words = PAIRING},
    {"tcgen05.dealloc", gm_ptx_allocate_columns, "uu", INTEGERS, .words = PAIRING},
    {"tcgen05.relinquish_alloc_permit", gm_ptx_hint, "", .words = PAIRING},
    {"tcgen05.ld", gm_ptx_load_columns, "d...", NUMBERS, .traits = READS,
     COLUMN_WORDS " pack::16b red"},
    {"tcgen05.st", gm_ptx_store_columns, "...", INTEGERS, .words = COLUMN_WORDS " unpack::16b"},
    {"tcgen05.cp", gm_ptx_copy_columns, "..", .effects = SHARED,
     .words = PAIRING " 128x256b 4x256b 128x128b 64x128b 32x128b warpx2::02_13 warpx2::01_23 "
                      "warpx4 b8x16 b6x16_p32 b4x16_p64"},
    {"tcgen05.mma", gm_ptx_tensor_product, "........", .modes = PRODUCT_KINDS, SHARED | FLOPS,
     .words = PAIRING " ws ashift block16 block32" COLLECTOR("a") COLLECTOR("b0") COLLECTOR("b1")
         COLLECTOR("b2") COLLECTOR("b3")},
    {"tcgen05.commit", gm_ptx_commit_products, "..", INTEGERS, .effects = SHARED,
     .words = PAIRING " mbarrier::arrive::one multicast::cluster"},
    /* The scoreboard already makes a load's readers wait, and products run in order. */
    {"tcgen05.wait::ld", gm_ptx_action, "", 0, GM_OP_WARP_SYNC},
    {"tcgen05.wait::st", gm_ptx_action, "", 0, GM_OP_WARP_SYNC},
    {"tcgen05.fence::before_thread_sync", gm_ptx_action, "", 0, GM_OP_WARP_SYNC},
    {"tcgen05.fence::after_thread_sync", gm_ptx_action, "", 0, GM_OP_WARP_SYNC},

    {"bra", gm_ptx_branch, ".", 0, GM_OP_BRANCH, .traits = STEERS},
    {"brx.idx", gm_ptx_branch_indexed, "u.", .traits = STEERS},
    {"call", gm_ptx_call, "....", .effects = GM_AFFECTS_ALL},
    {"ret", gm_ptx_return, "", .traits = STEERS},
    {"exit", gm_ptx_action, "", 0, GM_OP_EXIT, .traits = STEERS},
    {"trap", gm_ptx_action, "", 0, GM_OP_TRAP, .traits = STEERS},

    /* Hints. */
    {"createpolicy", gm_ptx_policy, "d...", .traits = OPEN},
    {"applypriority", gm_ptx_hint, "......", .traits = OPEN},
    {"discard", gm_ptx_hint, "..", .traits = OPEN},
    {"setmaxnreg", gm_ptx_set_registers, "u", .traits = OPEN},
    {"pmevent", gm_ptx_hint, "u", .traits = OPEN},

    /* Not modelled. */
    {"st.bulk", NULL, "", .effects = SHARED},
    {"multimem", NULL, "d", .effects = GLOBAL},
    {"tcgen05.shift", NULL, ""},
    {"vmad", NULL, "d", .traits = READS},
    {"istypep", NULL, "d", .traits = READS},
    {"alloca", NULL, "d", .traits = READS},
    {"stacksave", NULL, "d", .traits = READS},
    {"stackrestore", NULL, "", .traits = READS},
    {"brkpt", NULL, ""},
};

const gm_ptx_opcode *gm_ptx_find_opcode(const char *text) {
    const gm_ptx_opcode *best = NULL;
    size_t longest = 0;
    for (const gm_ptx_opcode *opcode = OPCODES; opcode < OPCODES + GM_COUNT(OPCODES); opcode++) {
        size_t length = opcode->name[0] == text[0] ? strlen(opcode->name) : 0;
        if (length > longest && strncmp(text, opcode->name, length) == 0 &&
            (!text[length] || text[length] == '.')) {
            best = opcode;
            longest = length;
        }
    }
    return best;
}

bool gm_ptx_is_mode(const char *word, size_t length) {
    for (size_t i = 0; i < GM_COUNT(OPCODES); i++)
        if (OPCODES[i].modes && gm_word_index(OPCODES[i].modes, word, length) >= 0)
            return true;
    return false;
}

const char *gm_ptx_opcode_hint(gm_task *task, const char *text) {
    gm_suggestion suggestion = {gm_substring(task, text, strcspn(text, "."))};
    for (size_t i = 0; i < GM_COUNT(OPCODES); i++)
        gm_suggest(&suggestion, OPCODES[i].name);
    return gm_suggestion_hint(task, &suggestion, NULL);
}
