#!/usr/bin/env python3
"""Ranks the configurations of a Triton matrix product, with no GPU.

Run `python3 autotune.py [DEVICE]` after `pip install '.[triton]'` in gpumodel's folder.
"""

import sys

import triton
import triton.language as tl

import gpumodel
import gpumodel.triton

CONFIGS = [
    triton.Config({"BM": rows, "BN": columns, "BK": 64}, num_warps=warps, num_stages=stages)
    for rows, columns, warps in [(32, 32, 4), (64, 128, 4), (128, 256, 8)]
    for stages in (3, 5)
]


# On a GPU, the autotuner times only the three that the model ranks best.
@triton.autotune(
    CONFIGS,
    key=["M", "N", "K"],
    prune_configs_by={"perf_model": gpumodel.triton.perf_model(), "top_k": 3},
)
@triton.jit
def matmul(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    M: int,
    N: int,
    K: int,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
) -> None:
    rows = tl.program_id(0) * BM + tl.arange(0, BM)[:, None]
    columns = tl.program_id(1) * BN + tl.arange(0, BN)[None, :]
    total = tl.zeros((BM, BN), tl.float32)
    for start in range(0, K, BK):
        k = start + tl.arange(0, BK)
        a_tile = tl.load(a + rows * K + k[None, :])
        b_tile = tl.load(b + k[:, None] * N + columns)
        total = tl.dot(a_tile, b_tile, total)
    tl.store(c + rows * N + columns, total.to(tl.float16))


def grid(args: dict[str, int]) -> tuple[int, int]:
    return args["M"] // args["BM"], args["N"] // args["BN"]


def main(device: str | None = None) -> None:
    n = 2048
    a, b, c = (gpumodel.Buffer("f16", (n, n)) for _ in range(3))
    ranking = gpumodel.triton.rank(matmul, grid, a, b, c, n, n, n, device=device)
    print(ranking, ranking[0].result, sep="\n\n")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:2])
    except gpumodel.Error as error:
        sys.exit(f"autotune: {error}")
