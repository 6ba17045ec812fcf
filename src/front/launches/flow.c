/* Paths that part and meet. Each arm of a fork starts from a snapshot, under a guard that says what
 * the choice depends on. The guard ends with the fork, unless a jump has left an arm: then what
 * follows stays under it until that jump has arrived. */
#include "src/front/launches/reader.h"

static void start_arm(h_reader *in, h_fork *fork) {
    in->state = fork->start;
    in->path = fork->path;
    in->path.guard = gm_h_either(in, fork->doubt, in->path.guard);
    in->path.test = fork->test;
    fork->arm_jumps = in->jumps;
    fork->arm_launches = in->launch_count;
}

/* An arm that ends the program is taken for an error's, unless it has launched something. Then it
 * counts as a jump that never arrives, and what follows stays under the condition. */
static void end_arm(h_reader *in, h_fork *fork) {
    if (!in->state.is_live && in->jumps == fork->arm_jumps &&
        in->launch_count != fork->arm_launches)
        in->jumps++;
    if (in->jumps != fork->arm_jumps)
        fork->guards = gm_h_either(in, fork->guards, in->path.guard);
}

h_fork gm_h_fork(h_reader *in, const h_doubt *doubt) {
    h_fork fork = {.start = gm_h_snapshot(in),
                   .path = in->path,
                   .doubt = doubt,
                   .test = in->site,
                   .jumps = in->jumps};
    start_arm(in, &fork);
    return fork;
}

void gm_h_other_arm(h_reader *in, h_fork *fork) {
    end_arm(in, fork);
    fork->first = gm_h_snapshot(in);
    start_arm(in, fork);
}

void gm_h_end_fork(h_reader *in, h_fork *fork) {
    end_arm(in, fork);
    in->state = gm_h_join(in, fork->first, gm_h_snapshot(in), fork->doubt, NULL);
    in->path.guard = fork->guards;
    in->path.test = fork->test;
    gm_h_rejoin(in, fork->path, fork->jumps);
}

void gm_h_rejoin(h_reader *in, h_path path, size_t jumps) {
    if (in->jumps != jumps && in->path.guard) {
        path.guard = gm_h_either(in, in->path.guard, path.guard);
        path.test = in->path.test;
    }
    in->path = path;
}

void gm_h_jump(h_reader *in, h_exit *target) {
    if (!in->state.is_live)
        return;
    target->guard = gm_h_either(in, target->guard, in->path.guard);
    target->state = gm_h_join(in, target->state, gm_h_snapshot(in), target->guard, NULL);
    target->count++;
    in->jumps++;
    in->state.is_live = false;
}

void gm_h_arrive(h_reader *in, h_exit *target) {
    if (!target->count)
        return;
    in->path.guard = gm_h_either(in, in->path.guard, target->guard);
    in->state = gm_h_join(in, target->state, gm_h_snapshot(in), in->path.guard, NULL);
    in->jumps -= target->count;
    *target = (h_exit){.count = 0};
}

h_mark gm_h_mark(h_reader *in) {
    const h_call *call = in->call;
    return (h_mark){.state = gm_h_snapshot(in),
                    .path = in->path,
                    .call = *call,
                    .broken = call->broken ? *call->broken : (h_exit){.count = 0},
                    .continued = call->continued ? *call->continued : (h_exit){.count = 0},
                    .jumps = in->jumps,
                    .steps = in->steps.count,
                    .writes = in->writes.count,
                    .launches = in->launch_count};
}

void gm_h_take_back(h_reader *in, const h_mark *mark) {
    h_call *call = in->call;
    *call = mark->call;
    if (call->broken)
        *call->broken = mark->broken;
    if (call->continued)
        *call->continued = mark->continued;
    gm_h_snapshot(in);
    in->state = mark->state;
    in->path = mark->path;
    in->jumps = mark->jumps;
    in->steps.count = mark->steps;
    in->writes.count = mark->writes;
    in->launch_count = mark->launches;
}
