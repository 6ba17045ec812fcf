/* Tensor maps and textures as a user writes them: tensor_map(BUFFER, ...), texture(BUFFER, ...). */
#ifndef GM_SRC_INPUT_KERNEL_DESCRIPTORS_H
#define GM_SRC_INPUT_KERNEL_DESCRIPTORS_H

#include "src/input/kernel/buffer.h"

bool gm_is_tensor_map_text(const char *text);
bool gm_is_texture_text(const char *text);
/* Whether its values can be read as fractions of their range. */
bool gm_can_normalize(gm_type channel);

/* These add the object to the launch, and its buffer if that is new. `compiled` is the map that
 * Triton compiled the kernel for, or NULL. */
void gm_add_tensor_map(const gm_kernel_context *context, gm_snippet text, gm_pointer_target target,
                       const gm_triton_descriptor *compiled);
void gm_add_texture(const gm_kernel_context *context, gm_snippet text, gm_pointer_target target);

/* The text that reads as this object. `pointer` is that of its memory: "a+64". */
const char *gm_spell_tensor_map(gm_task *task, const char *pointer, const gm_tensor_map *map);
const char *gm_spell_texture(gm_task *task, const char *pointer, const gm_texture *texture);

/* What stands for a map that the user is to fill in. `compiled` may be NULL. */
const char *gm_tensor_map_placeholder(gm_task *task, const gm_triton_descriptor *compiled);

#endif
