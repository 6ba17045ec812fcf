#include "src/front/cudac/headers/pytorch.h"

#include "model/base/text.h"

#include <string.h>

const char *gm_pytorch_hint(const char *text) {
    static const char *const starts[] = {"at::", "c10::", "torch::", "ATen/", "c10/", "torch/"};
    for (const char *at = text; *at; at += *at != 0) {
        for (size_t i = 0; i < GM_COUNT(starts); i++)
            if (gm_starts_with(at, starts[i]))
                return "PyTorch's types in a kernel need nvcc, and -I for each of torch/include, "
                       "torch/include/torch/csrc/api/include and the folder of Python.h. Or write "
                       "__half, __nv_bfloat16, float and plain pointers in their place";
        at += strcspn(at, " '");
    }
    return NULL;
}
