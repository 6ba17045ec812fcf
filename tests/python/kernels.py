"""Triton kernels for the tests, and launches of them that take any kind of tensor."""

import itertools
from typing import NamedTuple

import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

LOG2_E = tl.constexpr(1.4426950408889634)


@triton.jit
def add(x_ptr, y_ptr, out_ptr, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(x_ptr + at, mask=at < n)
    y = tl.load(y_ptr + at, mask=at < n)
    tl.store(out_ptr + at, x + y, mask=at < n)


@triton.jit
def strided_copy(source, target, stride, BLOCK: tl.constexpr = 256):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + at, tl.load(source + at * stride))


@triton.jit
def gather(table, indices, out, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(table + tl.load(indices + at)))


@triton.jit
def exponential(x):
    return tl.exp2(x * LOG2_E)


@triton.jit
def softmax(x_ptr, out_ptr, columns, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    row = tl.program_id(0) * columns
    x = tl.load(x_ptr + row + at, mask=at < columns, other=-float("inf"))
    weights = exponential(x - tl.max(x))
    tl.store(out_ptr + row + at, weights / tl.sum(weights), mask=at < columns)


@triton.heuristics({"EVEN": lambda args: args["n"] % args["BLOCK"] == 0})
@triton.jit(do_not_specialize=["seed"])
def scale(x_ptr, bias_ptr, factor, seed, n, negate, BLOCK: tl.constexpr, EVEN: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    mask = None if EVEN else at < n
    x = tl.load(x_ptr + at, mask=mask) * factor + seed
    if bias_ptr is not None:
        x += tl.load(bias_ptr + at, mask=mask)
    if negate:
        x = -x
    if factor > 1:
        tl.store(x_ptr + at, x, mask=mask)


class Pair(NamedTuple):
    pointer: object
    stride: int


@triton.jit
def apply(pair, out, FUNCTION: tl.constexpr, TYPE: tl.constexpr, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, FUNCTION(tl.load(pair.pointer + at * pair.stride)).to(TYPE))


@triton.jit
def histogram(values, counts, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.atomic_add(counts + tl.load(values + at), 1)


@triton.jit
def by_target(x_ptr, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    if tl.target_info.cuda_capability_geq(9):
        tl.store(x_ptr + at, 1.0)
    else:
        tl.store(x_ptr + at, tl.load(x_ptr + at) + 1)


@triton.jit
def tile_of(M, N, BM: tl.constexpr, BN: tl.constexpr):
    """Programs go down eight rows of tiles before they go across."""
    rows, in_group = tl.cdiv(M, BM), 8 * tl.cdiv(N, BN)
    first = tl.program_id(0) // in_group * 8
    height = tl.minimum(rows - first, 8)
    return first + tl.program_id(0) % in_group % height, tl.program_id(0) % in_group // height


@triton.jit
def matmul(a, b, c, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    row, column = tile_of(M, N, BM, BN)
    m, n, k = row * BM + tl.arange(0, BM), column * BN + tl.arange(0, BN), tl.arange(0, BK)
    a_tile, b_tile = a + m[:, None] * K + k[None, :], b + k[:, None] * N + n[None, :]
    total = tl.zeros((BM, BN), tl.float32)
    for _ in range(0, K, BK):
        total = tl.dot(tl.load(a_tile), tl.load(b_tile), total)
        a_tile += BK
        b_tile += BK * N
    tl.store(c + m[:, None] * N + n[None, :], total.to(c.dtype.element_ty))


@triton.jit
def matmul_described(a, b, c, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    row, column = tile_of(M, N, BM, BN)
    total = tl.zeros((BM, BN), tl.float32)
    for k in range(0, K, BK):
        total = tl.dot(a.load([row * BM, k]), b.load([k, column * BN]), total)
    c.store([row * BM, column * BN], total.to(tl.float16))


@triton.jit
def copy_describing(source, target, rows, columns, BLOCK: tl.constexpr):
    read = tl.make_tensor_descriptor(source, [rows, columns], [columns, 1], [BLOCK, BLOCK])
    written = tl.make_tensor_descriptor(target, [rows, columns], [columns, 1], [BLOCK, BLOCK])
    corner = [tl.program_id(0) * BLOCK, tl.program_id(1) * BLOCK]
    written.store(corner, read.load(corner))


@triton.jit
def attention(q, k, v, out, scale, length, D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr):
    head = tl.program_id(1) * length * D
    rows = head + (tl.program_id(0) * BM + tl.arange(0, BM))[:, None] * D + tl.arange(0, D)[None, :]
    keys = head + tl.arange(0, BN)[:, None] * D + tl.arange(0, D)[None, :]
    queries = tl.load(q + rows)
    most = tl.full((BM,), -float("inf"), tl.float32)
    weight = tl.zeros((BM,), tl.float32)
    total = tl.zeros((BM, D), tl.float32)
    for start in range(0, length, BN):
        scores = tl.dot(queries, tl.trans(tl.load(k + keys + start * D))) * (scale * LOG2_E)
        new_most = tl.maximum(most, tl.max(scores, 1))
        shrink, shares = tl.exp2(most - new_most), tl.exp2(scores - new_most[:, None])
        weight = weight * shrink + tl.sum(shares, 1)
        values = tl.load(v + keys + start * D)
        total = tl.dot(shares.to(tl.float16), values, total * shrink[:, None])
        most = new_most
    tl.store(out + rows, (total / weight[:, None]).to(tl.float16))


def matmul_grid(args):
    return (triton.cdiv(args["M"], args["BM"]) * triton.cdiv(args["N"], args["BN"]),)


def set_blocks(args):
    args["a"].block_shape = [args["BM"], args["BK"]]
    args["b"].block_shape = [args["BK"], args["BN"]]
    args["c"].block_shape = [args["BM"], args["BN"]]


def launches(tensor):
    """By name: the kernel, grid, arguments and keywords. `tensor(type, *shape)` makes a tensor."""
    n = 1 << 16
    x, y, z = (tensor("float32", n) for _ in range(3))
    a, b, c = (tensor("float16", 512, 512) for _ in range(3))
    tiles = {"BM": 64, "BN": 64, "BK": 64}
    described = [TensorDescriptor.from_tensor(each, [64, 64]) for each in (a, b, c)]
    heads = [tensor("float16", 4, 256, 64) for _ in range(4)]
    applied = {"FUNCTION": exponential, "TYPE": tl.float32, "BLOCK": 128}
    return {
        "add": (add, (64,), (x, y, z, n), {"BLOCK": 1024}),
        "add_ragged": (add, (64,), (x, y, z, n - 3), {"BLOCK": 1024, "num_warps": 8}),
        "stride_of_1": (strided_copy, (16,), (x, y, 1), {}),
        "stride_of_3": (strided_copy, (16,), (x, y, 3), {}),
        "gather": (gather, (16,), (x, tensor("int64", n), y), {"BLOCK": 256}),
        "softmax": (softmax, (64,), (tensor("bfloat16", n), y, 1000), {"BLOCK": 1024}),
        "scale": (scale, (256,), (x, None, 2.0, 16, n, True), {"BLOCK": 256}),
        "scale_with_bias": (scale, (256,), (x, y, 0.5, 1 << 40, n - 1, False), {"BLOCK": 256}),
        "apply": (apply, (16,), (Pair(x, 2), y), applied),
        "histogram": (histogram, (16,), (tensor("int32", n), tensor("int32", 64)), {"BLOCK": 256}),
        "by_target": (by_target, (16,), (x,), {"BLOCK": 256}),
        "matmul": (matmul, matmul_grid, (a, b, c, 512, 512, 512), tiles | {"num_stages": 4}),
        "described": (matmul_described, matmul_grid, (*described, 512, 512, 512), tiles),
        "describing": (copy_describing, (8, 8), (a, b, 512, 512), {"BLOCK": 64}),
        "attention": (attention, (4, 4), (*heads, 0.125, 256), {"D": 64, "BM": 64, "BN": 64}),
    }


def space(pre_hook=None, **choices):
    """Every combination, as configurations."""
    configs = []
    for values in itertools.product(*choices.values()):
        constants = dict(zip(choices, values, strict=True))
        options = {name: constants.pop(name) for name in choices if name.startswith("num_")}
        configs.append(triton.Config(constants, **options, pre_hook=pre_hook))
    return configs


def searches(tensor):
    """By name: the kernel, grid, arguments and configurations of a search of full size."""
    n, length, heads = 4096, 2048, 32
    matrices = [tensor("float16", n, n) for _ in range(3)]
    described = [TensorDescriptor.from_tensor(each, [8, 8]) for each in matrices]
    tiles = {"BM": (64, 128), "BN": (64, 128, 256), "BK": (32, 64)}
    tiles |= {"num_warps": (4, 8), "num_stages": (3, 4)}
    blocks = {"BM": (32, 64, 128), "BN": (32, 64, 128), "num_warps": (4, 8)}
    return {
        "matmul": (matmul, matmul_grid, (*matrices, n, n, n), space(**tiles)),
        "attention": (
            attention,
            lambda args: (length // args["BM"], heads),
            (*(tensor("float16", heads, length, 64) for _ in range(4)), 0.125, length, 64),
            space(**blocks, num_stages=(2, 3, 4)),
        ),
        "described": (
            matmul_described,
            matmul_grid,
            (*described, n, n, n),
            space(set_blocks, **tiles),
        ),
    }
