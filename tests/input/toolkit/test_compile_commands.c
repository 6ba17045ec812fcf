/* compile_commands.json. */
#include "src/input/toolkit/command_line.h"
#include "tests/support/kernels.h"

#include <sys/stat.h>

static const char *joined(gm_words words) {
    gm_text text = {test_task()};
    GM_EACH (const char *const, word, words)
        gm_print(&text, "%s%s", text.length ? "|" : "", *word);
    return gm_text_string(&text);
}

static const struct {
    const char *command, *includes, *defines, *flags, *left_out;
} commands[] = {
    {"/cuda/bin/nvcc -forward-unknown-to-host-compiler -DPAD=0 -I/a -isystem=/s -I b -O3 -g "
     "--generate-code=arch=compute_90,code=[compute_90,sm_90] -std=c++17 -Xcompiler=-fPIC -MD -MT "
     "k.o -MF k.d -x cu -c k.cu -o k.o",
     "/a|/build/b|/s", "PAD=0", "-std=c++17", ""},
    {"ccache nvcc --use_fast_math -maxrregcount 64 --fmad=false -Xptxas -v,-O2 -dc -arch sm_80 -G",
     "", "", "--use_fast_math|-maxrregcount=64|--fmad=false|-Xptxas -v,-O2|-rdc=true|-G", ""},
    {"nvcc -DA=1,B '-DF(x,y)=x' -DL=1\\\\,2 -DT=\\\"a\\ b\\\" -D GONE -UGONE -Ix,y -Xcompiler "
     "-DH,-Wall",
     "/build/x|/build/y", "A=1|B|F(x,y)=x|L=1,2|T=\"a b\"|H", "", ""},
    {"clang++ --cuda-gpu-arch=sm_80 --cuda-path=/c -std=gnu++20 -ffast-math -Xcuda-ptxas -O1 "
     "-isystem /s -iquote q -Wall -fno-rtti -Xclang -load -Xclang p.so -x cuda",
     "/build/q|/s", "", "-std=c++20|-use_fast_math|-Xptxas -O1", ""},
    {"nvcc -forward-unknown-to-host-compiler -ffast-math -ffp-contract=off", "", "", "", ""},
    {"clang++ -DSHAPE=1,2", "", "SHAPE=1,2", "", ""},
    {"nvcc -ccbin ./cc -Xcompiler -wrapper,./w --keep -Xptxas -o,x -run '-std=c++$(id)' -ftz=true",
     "", "", "-ftz=true", "--keep|-Xptxas -o,x|-run|-std=c++$(id)"}};

START_TEST(only_what_changes_the_code_is_taken) {
    gm_words words = gm_split_command(test_task(), commands[_i].command, NULL);
    gm_code_flags code = gm_code_flags_of(test_task(), words, "/build", NULL);
    ck_assert_str_eq(joined(code.includes), commands[_i].includes);
    ck_assert_str_eq(joined(code.defines), commands[_i].defines);
    ck_assert_str_eq(joined(code.flags), commands[_i].flags);
    ck_assert_str_eq(joined(code.left_out), commands[_i].left_out);
}

static const char kernel[] = "#include <step.h>\n"
                             "__global__ void k(int *a) { a[threadIdx.x * STEP * SCALE] = 0; }\n";

static void write_project(const char *database) {
    ck_assert_int_eq(mkdir(temporary_path("build"), 0700), 0);
    ck_assert_int_eq(mkdir(temporary_path("my headers"), 0700), 0);
    write_file("my headers/step.h", "#define STEP 2\n");
    write_file("build/includes.rsp", "-I\"../my headers\"\r\n");
    write_file("build/loop.rsp", "@loop.rsp");
    write_file("k.cu", kernel);
    write_file("k.cuh", kernel);
    write_file("build/compile_commands.json", database);
}

static run analyze(const char *file, const char *flag) {
    return GPUMODEL("analyze", temporary_path(file), "--compile-commands", temporary_path("build"),
                    "--compiler=builtin", "--grid=1", "--block=32", "--arg=i32:256", "--json",
                    flag);
}

static double sectors_of(run done) {
    return gm_get_number(answer_of(done), "global.store.sectors");
}

#define ENTRY(file, rest) "{\"directory\": \".\", \"file\": \"../" file "\", " rest "}"

START_TEST(a_source_takes_its_first_command_and_a_header_the_nearest) {
    write_project("[" ENTRY("a.cu", "\"command\": \"nvcc -DSCALE=3\"") "," ENTRY(
        "k.cu",
        "\"command\": \"nvcc -DSCALE=2 --options-file includes.rsp\"") "," ENTRY("k.cu",
                                                                                 "\"arguments\""
                                                                                 ": [\"nvcc\", "
                                                                                 "\"-DSCALE="
                                                                                 "4\"]") "]");
    run done = analyze("k.cu", NULL);
    assert_within(sectors_of(done), 16, 0);
    assert_contains(done.out, "2 commands for k.cu, which differ");
    done = analyze("k.cuh", NULL);
    assert_within(sectors_of(done), 16, 0);
    assert_contains(done.out, "so that of k.cu is taken");
    assert_within(sectors_of(analyze("k.cu", "-DSCALE=1")), 8, 0);
}

START_TEST(arguments_need_no_quotes) {
    write_project("[" ENTRY(
        "k.cu", "\"arguments\": [\"nvcc\", \"-I\", \"../my headers\", \"-DSCALE=1 + 0\"]") "]");
    assert_within(sectors_of(analyze("k.cu", NULL)), 8, 0);
    assert_contains(GPUMODEL("analyze", temporary_path("build/compile_commands.json")).err,
                    "with --compile-commands");
}

static const char *const refusals[][2] = {
    {"[\n{,}]", "compile_commands.json:2"},
    {"{}", "a list of commands"},
    {"[3]", "command 1 needs"},
    {"[]", "there is no command for"},
    {"[" ENTRY("old/k.cu", "\"command\": \"nvcc\"") "]", "old/k.cu': give that file"},
    {"[" ENTRY("k.cu", "\"output\": \"k.o\"") "]", "needs a \"command\""},
    {"[" ENTRY("k.cu", "\"arguments\": [1]") "]", "not a string"},
    {"[" ENTRY("k.cu", "\"command\": \"nvcc '-DA\"") "]", "not closed"},
    {"[" ENTRY("k.cu", "\"command\": \"nvcc -optf gone.rsp\"") "]",
     "gone.rsp', which is not a file"},
    {"[" ENTRY("k.cu", "\"command\": \"nvcc @loop.rsp\"") "]", "names itself"}};

START_TEST(a_bad_database_is_refused) {
    write_project(refusals[_i][0]);
    run done = analyze("k.cu", NULL);
    ck_assert_int_eq(done.status, 2);
    assert_contains(done.err, refusals[_i][1]);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, only_what_changes_the_code_is_taken, 0, GM_COUNT(commands));
    tcase_add_test(tests, a_source_takes_its_first_command_and_a_header_the_nearest);
    tcase_add_test(tests, arguments_need_no_quotes);
    tcase_add_loop_test(tests, a_bad_database_is_refused, 0, GM_COUNT(refusals));
}
