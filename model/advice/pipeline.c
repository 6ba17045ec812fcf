/* More bulk copies in flight. A deeper pipeline starts each copy earlier, which is priced as a GPU
 * whose copies land sooner by the time that they now take. By Little's law the gain is at most the
 * growth of the bytes in flight. */
#include "model/advice/adviser.h"
#include "model/base/units.h"

#include <math.h>

/* How many times over a block's shared memory may grow, with as many blocks on an SM. */
static double room_to_grow(const gm_adviser *adviser) {
    const gm_analysis *analysis = adviser->analysis;
    double at_work = fmin(analysis->residency.blocks, ceil(analysis->blocks / adviser->gpu->sms));
    int64_t most = gm_most_smem(&adviser->gpu->limits, &analysis->needs, (uint32_t)at_work);
    return (double)most / fmax(gm_smem_of(&analysis->needs), 1);
}

void gm_advise_on_pipeline(gm_adviser *adviser) {
    gm_task *task = adviser->task;
    const gm_time *time = &adviser->analysis->time;
    const gm_copy_pipeline *pipeline = &time->pipeline;
    if (!pipeline->is_shallow || pipeline->bytes_wanted <= pipeline->bytes_in_flight)
        return;
    double growth = pipeline->bytes_wanted / fmax(pipeline->bytes_in_flight, 1);
    double fixed = fmin(gm_startup_seconds(adviser), time->seconds);
    gm_gpu *sooner = gm_copy(task, adviser->gpu, 1, sizeof *sooner);
    sooner->bulk.latency -= pipeline->latency;
    gm_trial *trial = gm_propose(adviser, "pipeline_depth", pipeline->wait);
    trial->gpu = sooner;
    trial->is_flaw = trial->advice.upper_bound = true;
    trial->least_seconds =
        fmax(fixed + (time->seconds - fixed) / growth,
             time->seconds * gm_busiest(adviser, GM_UNIT_ISSUE, GM_UNIT_DISPATCH));
    trial->advice.change =
        gm_format(task,
                  "Keep about %.2g times as many bytes of bulk copies in flight, with more "
                  "stages or larger ones",
                  fmin(growth, 99));
    trial->advice.detail = gm_format(task,
                                     "The pipeline is too shallow at this wait%s: an SM has %s in "
                                     "flight, and a copy takes %s cycles to land, "
                                     "so %s would keep the busiest unit at work.",
                                     gm_show_callers(task, pipeline->wait),
                                     gm_show_si(task, pipeline->bytes_in_flight, "B"),
                                     gm_show_count(task, round(pipeline->latency)),
                                     gm_show_si(task, pipeline->bytes_wanted, "B"));
    if (room_to_grow(adviser) < growth)
        trial->advice.caveat =
            "Shared memory has no room for that many more stages: start each copy earlier, or free "
            "its stage sooner.";
}
