/* CUDA's larger functions, written in CUDA C and inlined like a file's own. They have no branches,
 * about the instruction mix of nvcc's common path, and results good to five digits or better. A
 * name with a $ is seen only here. */
#ifndef GM_SRC_FRONT_CUDAC_LIBRARY_H
#define GM_SRC_FRONT_CUDAC_LIBRARY_H

#include "src/front/cudac/reader.h"

/* One of C's math functions, which is NAMEf on floats. In its text, `real` is float or double. */
typedef struct gm_c_math_function {
    const char *names;
    const char *text;
    const char *double_text; /* where that differs */
} gm_c_math_function;

/* It ends in a row with no names. */
extern const gm_c_math_function gm_c_math_functions[];

/* address.c. A value with no type means "not mine". */
gm_c_value gm_c_call_address(gm_c_reader *reader, gm_c_call call);
void gm_c_suggest_address(gm_task *task, gm_suggestion *suggestion);

#endif
