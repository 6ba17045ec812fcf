/* CUDA's functions that ask an address for its space, or move it between spaces. */
#include "src/front/cudac/library.h"

/* Each list is in the order of gm_space, from GM_SPACE_GLOBAL. */
#define TESTS "__isGlobal __isShared __isLocal __isConstant"
#define FROM_GENERIC                                                                               \
    "__cvta_generic_to_global __cvta_generic_to_shared __cvta_generic_to_local "                   \
    "__cvta_generic_to_constant"
#define TO_GENERIC                                                                                 \
    "__cvta_global_to_generic __cvta_shared_to_generic __cvta_local_to_generic "                   \
    "__cvta_constant_to_generic"

static gm_space space_named(const char *names, const char *name) {
    return (gm_space)(gm_word_index(names, name, strlen(name)) + 1);
}

static gm_c_value pointer_argument(gm_c_reader *reader, gm_c_call call) {
    gm_c_expect_arguments(reader, call, 1, 1);
    gm_c_value pointer = gm_c_read(reader, call.arguments[0]);
    if (pointer.type->kind != GM_C_POINTER)
        GM_C_FAIL(reader, NULL, "%s needs a pointer, not %s", call.name,
                  GM_C_TYPE_TEXT(reader, pointer));
    return pointer;
}

static gm_c_value is_in(gm_c_reader *reader, gm_c_value pointer, gm_space space) {
    if (pointer.origin.space)
        return gm_c_integer(reader, GM_PRED, pointer.origin.space == space);
    gm_inst test = {GM_OP_IN_SPACE, GM_PRED, .space = space, GM_SOURCES(pointer.bits)};
    return gm_c_temporary(GM_PRED, gm_c_compute(reader, test));
}

static gm_c_value from_generic(gm_c_reader *reader, gm_c_value pointer, gm_space space) {
    if (pointer.origin.space == space) {
        gm_type type = space == GM_SPACE_SHARED ? GM_U32 : GM_U64;
        return gm_c_temporary(GM_U64, gm_c_convert_bits(reader, pointer.bits, type, GM_U64));
    }
    gm_inst inst = {GM_OP_FROM_GENERIC, GM_U64, .space = space,
                    GM_SOURCES(gm_c_generic(reader, pointer).bits)};
    return gm_c_temporary(GM_U64, gm_c_compute(reader, inst));
}

static gm_c_value to_generic(gm_c_reader *reader, gm_c_call call, gm_space space) {
    gm_c_expect_arguments(reader, call, 1, 1);
    return (gm_c_value){gm_c_derive(reader->task, GM_C_POINTER, gm_c_scalar(GM_VOID), 0),
                        .bits = gm_c_as(reader, call.arguments[0], gm_c_address_type(space)),
                        .origin = {space}};
}

/* The space that a pointer is known to point into, where that is global or shared memory. */
static gm_space known_space(gm_c_value pointer) {
    return pointer.origin.space <= GM_SPACE_SHARED ? pointer.origin.space : GM_SPACE_GENERIC;
}

gm_c_value gm_c_call_address(gm_c_reader *reader, gm_c_call call) {
    if (gm_c_among(call.name, TESTS))
        return is_in(reader, pointer_argument(reader, call), space_named(TESTS, call.name));
    if (gm_c_among(call.name, FROM_GENERIC))
        return from_generic(reader, pointer_argument(reader, call),
                            space_named(FROM_GENERIC, call.name));
    if (gm_c_among(call.name, TO_GENERIC))
        return to_generic(reader, call, space_named(TO_GENERIC, call.name));
    if (gm_c_among(call.name, "__nvvm_get_smem_pointer"))
        return gm_c_convert(reader,
                            from_generic(reader, pointer_argument(reader, call), GM_SPACE_SHARED),
                            gm_c_scalar(GM_U32));
    if (!gm_c_among(call.name, "$space_of $address_in_space"))
        return (gm_c_value){0};
    gm_c_value pointer = pointer_argument(reader, call);
    if (call.name[1] == 's')
        return gm_c_integer(reader, GM_S32, known_space(pointer));
    return known_space(pointer) ? from_generic(reader, pointer, known_space(pointer))
                                : gm_c_temporary(GM_U64, gm_c_generic(reader, pointer).bits);
}

void gm_c_suggest_address(gm_task *task, gm_suggestion *suggestion) {
    gm_c_suggest_among(task, suggestion, TESTS " " FROM_GENERIC " " TO_GENERIC);
}
