#include "model/ir/types.h"

const gm_type_info gm_types[GM_TYPE_COUNT] = {
    [GM_VOID] = {"void", 0},
    [GM_PRED] = {"pred", 1},
    [GM_U8] = {"u8", 8},
    [GM_S8] = {"s8", 8, .is_signed = true},
    [GM_U16] = {"u16", 16},
    [GM_S16] = {"s16", 16, .is_signed = true},
    [GM_U32] = {"u32", 32},
    [GM_S32] = {"s32", 32, .is_signed = true},
    [GM_U64] = {"u64", 64},
    [GM_S64] = {"s64", 64, .is_signed = true},
    [GM_F16] = {"f16", 16, .is_float = true},
    [GM_BF16] = {"bf16", 16, .is_float = true},
    [GM_F32] = {"f32", 32, .is_float = true},
    [GM_F64] = {"f64", 64, .is_float = true},
    [GM_F16X2] = {"f16x2", 32, .is_float = true, .half = GM_F16},
    [GM_BF16X2] = {"bf16x2", 32, .is_float = true, .half = GM_BF16},
    [GM_U16X2] = {"u16x2", 32, .half = GM_U16},
    [GM_S16X2] = {"s16x2", 32, .half = GM_S16},
    [GM_TF32] = {"tf32", 32, .is_float = true},
    [GM_E4M3] = {"e4m3", 8, .is_float = true},
    [GM_E5M2] = {"e5m2", 8, .is_float = true},
    [GM_E2M3] = {"e2m3", 6, .is_float = true},
    [GM_E3M2] = {"e3m2", 6, .is_float = true},
    [GM_E2M1] = {"e2m1", 4, .is_float = true},
    [GM_UE8M0] = {"ue8m0", 8, .is_float = true},
    [GM_U4] = {"u4", 4},
    [GM_S4] = {"s4", 4, .is_signed = true},
    [GM_B1] = {"b1", 1},
};

const char *gm_space_name(gm_space space) {
    static const char *const names[GM_SPACE_COUNT] = {"generic", "global",   "shared",
                                                      "local",   "constant", "param"};
    return names[space];
}
