/* What libFuzzer is given besides a target: no files or compilers to reach, and mutations of whole
 * words and lines, which leave far more inputs parsable than those of bytes do. */
#include "model/exec/state.h"
#include "tests/robustness/chance.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_PIECE = 400 };

/* Instrumented code is slow, so an endless loop has to be given up sooner. */
const uint32_t gm_max_work = 100000;

int LLVMFuzzerInitialize(int *count, char ***arguments);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed);
int __wrap_open(const char *path, int flags, ...); /* NOLINT(bugprone-reserved-identifier) */

int __wrap_open(const char *path, int flags, ...) {
    (void)path, (void)flags;
    errno = ENOENT;
    return -1;
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    (void)count, (void)arguments;
    return setenv("PATH", "/none", 1) || setenv("CUDA_HOME", "/none", 1) ||
           setenv("GPUMODEL_CACHE", "off", 1);
}

typedef struct mutation {
    uint8_t *bytes;
    size_t size, most;
    chance dice;
} mutation;

typedef struct span {
    size_t start, end;
} span;

static int is_in_word(int c) {
    return isalnum(c) || c == '_';
}

static int is_in_line(int c) {
    return c != '\n';
}

static int is_operator(int c) {
    return c && strchr("+-*/%&|^<>=!", c);
}

static span some_run(mutation *m, int (*belongs)(int)) {
    span run = {below(&m->dice, m->size)};
    while (run.start < m->size && !belongs(m->bytes[run.start]))
        run.start++;
    for (run.end = run.start; run.end < m->size && belongs(m->bytes[run.end]);)
        run.end++;
    while (run.start && belongs(m->bytes[run.start - 1]))
        run.start--;
    return run;
}

static span some_line(mutation *m) {
    span line = some_run(m, is_in_line);
    line.end += line.end < m->size;
    return line;
}

static void replace(mutation *m, span old, const void *text, size_t length) {
    uint8_t piece[LONGEST_PIECE];
    size_t size = m->size - (old.end - old.start) + length;
    if (length > sizeof piece || !size || size > m->most)
        return;
    memcpy(piece, text, length);
    memmove(m->bytes + old.start + length, m->bytes + old.end, m->size - old.end);
    memcpy(m->bytes + old.start, piece, length);
    m->size = size;
}

static void copy_over(mutation *m, span from, span to) {
    replace(m, to, m->bytes + from.start, from.end - from.start);
}

static void replace_by_one_of(mutation *m, int (*belongs)(int), const char *words) {
    const char *word = words + below(&m->dice, strlen(words));
    while (word > words && word[-1] != ' ')
        word--;
    replace(m, some_run(m, belongs), word, strcspn(word, " "));
}

static void mutate_text(mutation *m) {
    span line = some_line(m), word = some_run(m, is_in_word);
    switch (below(&m->dice, 7)) {
    case 0:
        replace_by_one_of(m, isdigit,
                          "2147483647 2147483648 4294967295 4294967296 9223372036854775807 "
                          "18446744073709551615 1048576 65536 1e308 1e-320 1e18");
        break;
    case 1: replace_by_one_of(m, isdigit, "0 0 1 1 2 3 4 8 -1 16 31 32 33 64 128 1024"); break;
    case 2: replace_by_one_of(m, is_operator, "+ - * / % & | ^ << >> < > <= == != = += &&"); break;
    case 3: replace(m, line, "", 0); break;
    case 4: copy_over(m, some_line(m), (span){line.start, line.start}); break;
    default: copy_over(m, some_run(m, is_in_word), word);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed) {
    mutation m = {bytes, size, most, chance_of(seed)};
    if (!size || below(&m.dice, 2))
        return LLVMFuzzerMutate(bytes, size, most);
    mutate_text(&m);
    return m.size;
}
