#include "model/ir/descriptors.h"

const gm_tensor_type_info gm_tensor_types[GM_TENSOR_TYPE_COUNT] = {
    [GM_TENSOR_U8] = {"u8", 8, 8, GM_U8},
    [GM_TENSOR_U16] = {"u16", 16, 16, GM_U16},
    [GM_TENSOR_U32] = {"u32", 32, 32, GM_U32},
    [GM_TENSOR_S32] = {"i32", 32, 32, GM_S32},
    [GM_TENSOR_U64] = {"u64", 64, 64, GM_U64},
    [GM_TENSOR_S64] = {"i64", 64, 64, GM_S64},
    [GM_TENSOR_F16] = {"f16", 16, 16, GM_F16},
    [GM_TENSOR_F32] = {"f32", 32, 32, GM_F32},
    [GM_TENSOR_F64] = {"f64", 64, 64, GM_F64},
    [GM_TENSOR_BF16] = {"bf16", 16, 16, GM_BF16},
    [GM_TENSOR_F32_FTZ] = {"f32_ftz", 32, 32, GM_F32},
    [GM_TENSOR_TF32] = {"tf32", 32, 32, GM_F32},
    [GM_TENSOR_TF32_FTZ] = {"tf32_ftz", 32, 32, GM_F32},
    [GM_TENSOR_U4] = {"u4", 4, 4, GM_U4},
    [GM_TENSOR_U4_PADDED] = {"u4_padded", 4, 8, GM_U4},
    [GM_TENSOR_U6_PADDED] = {"u6_padded", 6, 8, GM_U8},
};
