#include "tests/model/exec/hopper.h"

static const char barriers[] =
    "typedef unsigned long long u64;\n"
    "struct alignas(64) Map { u64 words[16]; };\n"
    "#define F __device__ inline\n"
    "F unsigned at(const void *p) { return __cvta_generic_to_shared(p); }\n"
    "F unsigned rank() { unsigned r; asm(\"mov.u32 %0, %%cluster_ctarank;\" : \"=r\"(r)); return "
    "r; }\n"
    "F unsigned in(unsigned a, int r) {\n"
    "  asm(\"mapa.shared::cluster.u32 %0, %0, %1;\" : \"+r\"(a) : \"r\"(r)); return a; }\n"
    "F void meet() { asm volatile(\"barrier.cluster.arrive; barrier.cluster.wait;\"); }\n"
    "F void init(u64 *b, int n) {\n"
    "  asm volatile(\"mbarrier.init.shared.b64 [%0], %1;\" :: \"r\"(at(b)), \"r\"(n)); }\n"
    "F u64 arrive(u64 *b) { u64 state;\n"
    "  asm volatile(\"mbarrier.arrive.shared.b64 %0, [%1];\" : \"=l\"(state) : \"r\"(at(b)));\n"
    "  return state; }\n"
    "F void drop(u64 *b) { asm volatile(\"mbarrier.arrive_drop.shared.b64 _, [%0];\" :: "
    "\"r\"(at(b))); }\n"
    "F void arrive_in(u64 *b, int r) {\n"
    "  asm volatile(\"mbarrier.arrive.shared::cluster.b64 _, [%0];\" :: \"r\"(in(at(b), r))); }\n"
    "F void expect(u64 *b, int n) {\n"
    "  asm volatile(\"mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;\" :: \"r\"(at(b)), "
    "\"r\"(n)); }\n"
    "F bool test(u64 *b, int parity) { int over;\n"
    "  asm volatile(\"{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], %2;\"\n"
    "    \"selp.u32 %0, 1, 0, p; }\" : \"=r\"(over) : \"r\"(at(b)), \"r\"(parity)); return over; "
    "}\n"
    "#define signal(b) asm volatile(\"mbarrier.arrive.shared.b64 _, [%0];\" :: \"r\"(at(b)))\n"
    "#define wait(b, parity) asm volatile(\"{ .reg .pred p; again: \" \\\n"
    "  \"mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again; }\" \\\n"
    "  :: \"r\"(at(b)), \"r\"(parity))\n"
    "#define wait_for(b, state) asm volatile(\"{ .reg .pred p; again: \" \\\n"
    "  \"mbarrier.try_wait.shared.b64 p, [%0], %1; @!p bra again; }\" :: \"r\"(at(b)), "
    "\"l\"(state))\n";

static const char copies[] =
    "#define LOAD \"shared::cluster.global.mbarrier::complete_tx::bytes\"\n"
    "#define load(to, from, n, b) asm volatile(\"cp.async.bulk.\" LOAD \" [%0], [%1], %2, [%3];\" "
    "\\\n"
    "  :: \"r\"(at(to)), \"l\"(from), \"r\"(n), \"r\"(at(b)))\n"
    "#define multicast(to, from, n, b, ranks) asm volatile(\"cp.async.bulk.\" LOAD \\\n"
    "  \".multicast::cluster [%0], [%1], %2, [%3], %4;\" \\\n"
    "  :: \"r\"(at(to)), \"l\"(from), \"r\"(n), \"r\"(at(b)), \"h\"((unsigned short)(ranks)))\n"
    "#define store(to, from, n) asm volatile(\"cp.async.bulk.global.shared::cta.bulk_group \" \\\n"
    "  \"[%0], [%1], %2;\" :: \"l\"(to), \"r\"(at(from)), \"r\"(n))\n"
    "#define add(to, from, n) asm volatile(\"cp.reduce.async.bulk.global.shared::cta.bulk_group\" "
    "\\\n"
    "  \".add.u32 [%0], [%1], %2;\" :: \"l\"(to), \"r\"(at(from)), \"r\"(n))\n"
    "#define load_box(to, map, x, y, b) asm volatile(\"cp.async.bulk.tensor.2d.\" LOAD \\\n"
    "  \" [%0], [%1, {%2, %3}], [%4];\" :: \"r\"(at(to)), \"l\"(map), \"r\"(x), \"r\"(y), "
    "\"r\"(at(b)))\n"
    "#define store_box(map, x, y, from) asm "
    "volatile(\"cp.async.bulk.tensor.2d.global.shared::cta\" \\\n"
    "  \".bulk_group [%0, {%1, %2}], [%3];\" :: \"l\"(map), \"r\"(x), \"r\"(y), \"r\"(at(from)))\n"
    "struct Stage { int index = 0, parity = 0;\n"
    "  __device__ void next(int depth) { if (++index == depth) index = 0, parity ^= 1; } };\n";

const gm_bound_kernel *hopper_kernel(const char *parameters, const char *body,
                                     gm_launch_options launch) {
    const char *head =
        gm_format(test_task(),
                  "%s%s%s__global__ void k(%s) {\n"
                  "__shared__ alignas(1024) unsigned smem[4096]; __shared__ u64 bars[32];\n"
                  "const int t = threadIdx.x;\n",
                  strstr(body, "cooperative_groups") ? "#include <cooperative_groups.h>\n" : "",
                  barriers, copies, parameters);
    gm_memory_file *files = GM_NEW(test_task(), gm_memory_file, 2);
    files[0] = (gm_memory_file){"head.h", head, strlen(head)};
    const char *source = gm_format(test_task(), "#include \"head.h\"\n%s\n}\n", body);
    return instance_of(kernel_from("k.cu", source, files), launch);
}

const gm_analysis *analysis_of(const gm_bound_kernel *kernel, bool exact) {
    return gm_analyze_launch(test_task(), kernel->program, &kernel->launch,
                             &device_named("h100-sxm")->gpu,
                             (gm_analysis_settings){.exact = exact});
}

static void analyse(gm_task *task, void *data) {
    const gm_bound_kernel *kernel = *(const gm_bound_kernel **)data;
    gm_analyze_launch(task, kernel->program, &kernel->launch, &device_named("h100-sxm")->gpu,
                      (gm_analysis_settings){0});
}

const gm_error *fault_of(const gm_bound_kernel *kernel) {
    return failure_of(analyse, (void *)&kernel);
}

const gm_counters *counters_of(const gm_bound_kernel *kernel) {
    const gm_analysis *analysis = analysis_of(kernel, false);
    ck_assert_msg(!gm_is_floor(analysis), "it leaves out %s",
                  gm_is_floor(analysis) ? analysis->omissions.items[0].what : "");
    return &analysis->counters;
}
