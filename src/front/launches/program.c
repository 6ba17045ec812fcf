#include "src/front/launches/launches.h"

const gm_host_program *gm_host_read(gm_task *task, const gm_c_token *tokens,
                                    gm_host_options options) {
    (void)tokens;
    gm_host_program *program = GM_NEW(task, gm_host_program, 1);
    program->settings = GM_NEW(task, gm_host_setting, options.settings.count);
    return program;
}
