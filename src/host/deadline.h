/* Work that is worth only so much time. */
#ifndef GM_SRC_HOST_DEADLINE_H
#define GM_SRC_HOST_DEADLINE_H

#include "model/base/task.h"

/* As gm_try(), but returns the status, which is GM_CANCELLED where the time ran out. */
gm_status gm_try_for(gm_task *task, double seconds, gm_work *work, void *data);

#endif
