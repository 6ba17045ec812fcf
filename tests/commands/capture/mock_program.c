/* A program for the real recorder over mock_gpu.c. Its argument names one of the cases at the end.
 */
#include "tests/commands/capture/mock_gpu.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* for (i = 0; i < count; i++) out[index[threadIdx.x]] = seed; */
static const char WALK[] = ".version 8.0\n.target sm_80\n.address_size 64\n"
                           ".visible .entry walk(.param .u64 out, .param .u64 index,\n"
                           "                     .param .u32 count, .param .u32 seed) {\n"
                           ".reg .b32 %r<6>; .reg .b64 %rd<6>; .reg .pred %p;\n"
                           "ld.param.u64 %rd0, [out]; ld.param.u64 %rd1, [index];\n"
                           "ld.param.u32 %r0, [count]; ld.param.u32 %r1, [seed];\n"
                           "mov.u32 %r2, %tid.x; mad.wide.u32 %rd2, %r2, 4, %rd1;\n"
                           "ld.global.u32 %r3, [%rd2]; mad.wide.u32 %rd3, %r3, 4, %rd0;\n"
                           "again: st.volatile.global.u32 [%rd3], %r1;\n"
                           "sub.u32 %r0, %r0, 1; setp.gt.s32 %p, %r0, 0; @%p bra again;\n"
                           "ret; }\n";

enum { FLOATS = 1 << 18, WARP = 32 };

static void *module;
static uint32_t *out, *indices;

static void walk(uint32_t blocks, uint32_t *to, uint32_t count, uint32_t seed) {
    mock_launch(module, blocks, (void *[]){&to, &indices, &count, &seed});
}

/* As a training loop: a new seed and a new part of the data in each turn. */
static void train(uint32_t steps) {
    for (uint32_t step = 0; step < steps; step++) {
        walk(2, out + (size_t)step % 1000 * 64, 1, step);
        walk(3, out, 5, 7);
    }
}

/* An index of 256 reaches past the start of the next tensor of the pool. */
static void overlap(void) {
    indices = out + 128;
    indices[0] = 256;
    walk(1, out, 1, 0);
}

static void fork_and_crash(void) {
    train(3);
    pid_t child = fork();
    if (!child) {
        walk(9, out, 1, 0);
        _exit(0);
    }
    waitpid(child, NULL, 0);
    mock_synchronize();
    raise(SIGKILL);
}

int main(int count, char **words) {
    const char *name = count > 1 ? words[1] : "";
    uint32_t launches = count > 2 ? (uint32_t)strtoul(words[2], NULL, 10) : 0;
    if (!mock_start())
        return 0;
    module = mock_load(WALK);
    out = mock_allocate(FLOATS * sizeof *out);
    indices = mock_allocate(FLOATS * sizeof *indices);
    for (uint32_t i = 0; i < FLOATS; i++)
        indices[i] = i % WARP * 8;
    if (!strcmp(name, "train"))
        train(launches / 2);
    for (uint32_t i = 0; !strcmp(name, "shapes") && i < launches; i++)
        walk(i + 1, out, 1, 0);
    for (uint32_t i = 0; !strcmp(name, "unordered") && i < launches; i++)
        walk(1 + (uint32_t)((i * 0x9e3779b97f4a7c15U >> 32) * i >> 20) % 40, out, 1, 0);
    if (!strcmp(name, "overlap"))
        overlap();
    if (!strcmp(name, "crash"))
        fork_and_crash();
    if (!strcmp(name, "plugin")) {
        alarm(20);
        return count < 3 || !dlopen(words[2], RTLD_NOW);
    }
    return 0;
}
