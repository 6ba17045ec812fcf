// Matrix loads from shared memory.
#include "cuda/probes/shared.cuh"

// ldmatrix.x4 has no volatile form, so `step`, which is 0, makes each address a new one.
PROBE(load_x4) {
    uint32_t address = shared_address(a.settings.lanes[lane()]), sum = 0, expected = 0;
    fill_shared(pattern);
    repeat(a, true, [&] {
        Words<4> v;
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(v.word[0]), "=r"(v.word[1]), "=r"(v.word[2]), "=r"(v.word[3])
                     : "r"(address));
        sum += v.sum();
        address += a.settings.step;
    });
    for (int matrix = 0; matrix < 4; matrix++)
        expected += pattern(a.settings.lanes[matrix * 8 + lane() / 4] / 4 + lane() % 4);
    finish(a, sum == expected * requests(a));
}
