/* CUDA's functions on memory: atomics, and loads and stores with a cache hint. */
#include "src/front/cudac/statement.h"

static const struct atomic {
    const char *name;
    gm_atomic op;
    const char *types; /* as PTX names them */
} atomics[] = {
    {"atomicAdd", GM_ATOMIC_ADD, "s32 u32 u64 f16 bf16 f16x2 bf16x2 f32 f64"},
    {"atomicSub", GM_ATOMIC_ADD, "s32 u32"},
    {"atomicMin", GM_ATOMIC_MIN, "s32 u32 s64 u64"},
    {"atomicMax", GM_ATOMIC_MAX, "s32 u32 s64 u64"},
    {"atomicAnd", GM_ATOMIC_AND, "s32 u32 s64 u64"},
    {"atomicOr", GM_ATOMIC_OR, "s32 u32 s64 u64"},
    {"atomicXor", GM_ATOMIC_XOR, "s32 u32 s64 u64"},
    {"atomicInc", GM_ATOMIC_INC, "u32"},
    {"atomicDec", GM_ATOMIC_DEC, "u32"},
    {"atomicExch", GM_ATOMIC_EXCHANGE, "s32 u32 u64 f32"},
    {"atomicCAS", GM_ATOMIC_CAS, "s32 u32 u64 u16"},
};

#define LOADS "__ldg __ldca __ldcg __ldcs __ldlu __ldcv"
#define STORES "__stwb __stcg __stcs __stwt"

static gm_c_value target_of(gm_c_reader *reader, gm_c_call call) {
    if (!call.arguments[0].type->target)
        GM_C_FAIL(reader, "pass an element's address, as in &a[i]", "%s needs a pointer, not %s",
                  call.name, GM_C_TYPE_TEXT(reader, call.arguments[0]));
    gm_c_value target = gm_c_dereference(reader, call.arguments[0]);
    if (target.type->kind == GM_C_ARRAY || !gm_c_bytes(target.type))
        GM_C_FAIL(reader, NULL, "%s does not take %s", call.name, GM_C_TYPE_TEXT(reader, target));
    target.node = call.node;
    return target;
}

static bool takes(const struct atomic *row, const gm_c_type *type) {
    if (type->record)
        return row == atomics && type->record->is_builtin &&
               gm_c_among(type->record->name, "float2 float4");
    return type->kind == GM_C_ARITHMETIC && gm_c_among(gm_types[type->scalar].name, row->types);
}

static gm_c_value atomic(gm_c_reader *reader, gm_c_call call, const struct atomic *row) {
    size_t count = row->op == GM_ATOMIC_CAS ? 3 : 2;
    gm_c_expect_arguments(reader, call, count, count);
    gm_c_value target = target_of(reader, call);
    if (!takes(row, target.type))
        GM_C_FAIL(reader, "for other types, loop on atomicCAS of an int", "CUDA has no %s of %s",
                  row->name, GM_C_TYPE_TEXT(reader, target));
    const gm_c_type *type = gm_c_unqualified(reader->task, target.type);
    uint32_t width = (uint32_t)gm_c_scalar_count(type), source_count = 1;
    gm_value sources[5] = {target.bits}, *results = gm_c_new_parts(reader, type);
    for (size_t i = 1; i < count; i++) {
        gm_c_value operand = gm_c_convert(reader, call.arguments[i], type);
        for (uint32_t part = 0; part < width; part++)
            sources[source_count++] = gm_c_parts(&operand)[part];
    }
    if (strcmp(row->name, "atomicSub") == 0)
        sources[1] = GM_C_OP(reader, NEG, GM_S32, sources[1]);
    for (uint32_t part = 0; part < width; part++)
        results[part] = gm_new_register(&reader->builder);
    gm_inst inst = gm_c_access(reader, GM_OP_ATOMIC, target);
    inst.type = type->record ? GM_F32 : type->scalar;
    inst.mode = row->op;
    inst.sources = sources;
    inst.source_count = source_count;
    inst.results = results;
    inst.result_count = call.is_unused ? 0 : width;
    gm_c_emit(reader, inst);
    return gm_c_from_parts(type, results);
}

static gm_c_value hinted_load(gm_c_reader *reader, gm_c_call call) {
    gm_c_expect_arguments(reader, call, 1, 1);
    gm_c_value target = target_of(reader, call);
    uint32_t flags = gm_c_among(call.name, "__ldcg __ldcv") ? GM_BYPASS_L1 : 0;
    target.origin.is_read_only = strcmp(call.name, "__ldg") == 0;
    gm_value *parts = gm_c_new_parts(reader, target.type);
    gm_c_load(reader, target, target.origin.is_read_only ? flags : flags | GM_OPAQUE, parts);
    return gm_c_from_parts(gm_c_unqualified(reader->task, target.type), parts);
}

static gm_c_value hinted_store(gm_c_reader *reader, gm_c_call call) {
    gm_c_expect_arguments(reader, call, 2, 2);
    gm_c_value target = target_of(reader, call);
    gm_c_value value = gm_c_convert(reader, call.arguments[1], target.type);
    size_t mark = gm_c_mark(reader);
    gm_c_write(reader, target, value);
    gm_c_make_opaque(reader, mark);
    return gm_c_temporary(GM_VOID, GM_NO_VALUE);
}

gm_c_value gm_c_call_memory(gm_c_reader *reader, gm_c_call call) {
    for (const struct atomic *row = atomics; row < atomics + GM_COUNT(atomics); row++) {
        size_t length = strlen(row->name);
        if (strncmp(call.name, row->name, length) == 0 &&
            (!call.name[length] || gm_c_among(call.name + length, "_block _system")))
            return atomic(reader, call, row);
    }
    if (gm_c_among(call.name, LOADS))
        return hinted_load(reader, call);
    return gm_c_among(call.name, STORES) ? hinted_store(reader, call) : (gm_c_value){0};
}

void gm_c_suggest_memory(gm_task *task, gm_suggestion *suggestion) {
    for (size_t i = 0; i < GM_COUNT(atomics); i++)
        gm_suggest(suggestion, atomics[i].name);
    gm_c_suggest_among(task, suggestion, LOADS " " STORES);
}
