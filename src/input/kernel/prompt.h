/* Errors that ask for what a launch lacks, with a command line to fill in. */
#ifndef GM_SRC_INPUT_KERNEL_PROMPT_H
#define GM_SRC_INPUT_KERNEL_PROMPT_H

#include "src/input/kernel/kernel.h"
#include "src/input/kernel/signature.h"

/* Each with a line break before it, as far as a message has room. */
const char *gm_as_lines(gm_task *task, gm_words items);
/* What stands for an argument that the user is to fill in: "f32:COUNT". */
const char *gm_placeholder(gm_task *task, const gm_parameter *parameter);

/* These quote for a shell, and put a space before each flag. A NULL value adds nothing. */
void gm_add_flag(gm_text *line, const char *flag, const char *value);
void gm_add_launch_flags(gm_text *line, const gm_launch_options *options);
/* "gpumodel COMMAND FILE", with the flags that the kernel and its launch were given. */
gm_text gm_given_command(const gm_kernel_context *context);

/* A sentence, and a line for each parameter. */
const char *gm_parameter_list(gm_task *task, gm_parameters parameters);

/* Fails with `problem` and the kernels to choose from. `hint` may be NULL. */
_Noreturn void gm_ask_for_kernel(const gm_kernel_context *context, gm_place place,
                                 const char *problem, const char *hint, gm_words kernels);
/* Fails where the bound kernel has no grid or block, or a parameter no value. */
void gm_ask_for_missing(const gm_kernel_context *context, gm_parameters parameters,
                        const gm_snippet *values);

#endif
