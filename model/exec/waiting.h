/* How warps wait for each other: at barriers, in turns, and through a sampled pipeline. */
#ifndef GM_MODEL_EXEC_WAITING_H
#define GM_MODEL_EXEC_WAITING_H

#include "model/exec/state.h"

/* Runs the warps in turn, each until it has to wait for the others. */
void gm_run_warps(gm_executor *executor, gm_warp_trace *traces);
/* These return false where the warp has to wait. After all but the first, it runs the step again.
 */
bool gm_reach_barrier(gm_executor *executor, gm_warp *warp, const gm_step *step, uint32_t mask);
bool gm_reach_cluster_barrier(gm_executor *executor, gm_warp *warp, const gm_step *step,
                              uint32_t mask);
bool gm_run_mbarrier(gm_executor *executor, gm_warp *warp, const gm_step *step, uint32_t mask);
bool gm_may_poll(const gm_executor *executor, gm_warp *warp, const gm_step *step);
void gm_reach_grid_barrier(gm_executor *executor, gm_warp *warp, const gm_step *step,
                           uint32_t mask);
/* Sets the request's barrier, where it has none yet. */
void gm_signal_mbarriers(gm_executor *executor, gm_warp *warp, const gm_step *step,
                         gm_signal signal, gm_request *request);
void gm_open_named(gm_executor *executor, gm_home *home, gm_live_barrier *barrier);
/* Opens those that all warps have reached. Returns whether there were any. */
bool gm_open_full_barriers(gm_executor *executor);
uint32_t gm_absent_from_cluster(const gm_executor *executor);
/* No warp can run, and `wait` is about to be let go. Fails where a GPU would hang. */
void gm_judge_deadlock(gm_executor *executor, const gm_inst *wait);

void gm_hold_warp(gm_executor *executor, gm_warp *warp, const gm_step *step,
                  gm_live_barrier *barrier, uint32_t lanes);
void gm_release_waiters(gm_executor *executor, gm_live_barrier *barrier);
void gm_end_phase(gm_executor *executor, gm_live_barrier *barrier);
/* Whether the warp's requests go into a paired trace now. */
bool gm_is_pairing(const gm_executor *executor, const gm_warp *warp);
/* Each returns a barrier of the trace: for a signal to that phase, and for a wait for the last
 * that is complete. The second is 0 where there is nothing to wait for. */
uint32_t gm_record_signal(gm_executor *executor, gm_live_barrier *barrier, uint64_t ordinal);
uint32_t gm_record_wait(gm_executor *executor, gm_live_barrier *barrier);
/* Sets what each of the trace's barriers expects. */
void gm_finish_pairing(gm_block_trace *trace);

/* The warp signals the barrier's open phase. */
void gm_set_pace(gm_executor *executor, const gm_warp *warp, gm_live_barrier *barrier);
/* Its wait ends, after `steps_done` steps of its basic block. */
void gm_take_pace(gm_executor *executor, gm_warp *warp, const gm_pace *pace, size_t steps_done);
/* Makes those that wait for a leader that has finished leave their loops. */
void gm_dismiss_followers(gm_executor *executor);
/* For the warp's stay in a pipeline's loop, of which `left` iterations are to come. */
gm_loop_verdict gm_judge_loop(gm_executor *executor, const gm_warp *warp, const gm_loop *loop,
                              uint64_t left, double work_each);

#endif
