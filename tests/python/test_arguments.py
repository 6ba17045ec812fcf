"""Buffers, arrays and tensors as arguments. The counts follow from sectors of 32 bytes."""

import contextlib
import copy
import weakref

import numpy as np
import pytest

import gpumodel
from gpumodel import Buffer

N = 4096
SOURCE = """
struct Slice { const float *data; int stride; };
__constant__ int step;
__global__ void gather(const float *table, const int *index, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = table[index[i]];
}
__global__ void sum(const float *a, const float *b, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = a[i] + b[i];
}
__device__ Slice held;
__global__ void indirect(const float **first, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = first[1][i] + held.data[i];
}
__global__ void slice(Slice in, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in.data[i * in.stride * step];
}
"""


def run(kernel, *args, **keywords):
    launch = {"grid": N // 256, "block": 256, "args": args, "compiler": "builtin"}
    return gpumodel.analyze(SOURCE, kernel=kernel, no_advice=True, exact=True, **launch, **keywords)


def sectors(answer):
    """Loaded by each warp."""
    return answer.global_.load.sectors / (N // 32)


@pytest.fixture(params=["numpy", "torch"])
def tensor(request):
    """Makes one from an array."""
    return np.asarray if request.param == "numpy" else pytest.importorskip("torch").from_numpy


@pytest.mark.parametrize(("stride", "expected"), [(0, 1), (1, 4), (8, 32)])
def test_contents_reach_the_addresses(tensor, stride, expected):
    index = tensor(np.arange(N, dtype=np.int32) * stride)
    assert sectors(run("gather", Buffer("f32", 8 * N), index, Buffer("f32", N))) == 4 + expected


@pytest.mark.parametrize(("fill", "expected"), [("iota", 4), (7, 1), ("zero", 1)])
def test_a_buffer_has_its_fill(fill, expected):
    index = Buffer(np.int32, N, fill)
    assert sectors(run("gather", Buffer("f32", N), index, Buffer("f32", N))) == 4 + expected


def test_a_fill_may_be_a_tensor(tensor):
    index = Buffer("i32", N, tensor(np.arange(N).reshape(64, 64) * 8))
    assert sectors(run("gather", Buffer("f32", 8 * N), index, Buffer("f32", N))) == 4 + 32
    with pytest.raises(gpumodel.Error, match="in place of the Buffer"):
        Buffer("i32", 1 << 20, tensor(np.arange(1 << 20)))


def test_a_copy_of_a_buffer_has_its_type():
    dtype = copy.deepcopy(Buffer("u8", 1)).dtype
    assert dtype == Buffer("u8", 1).dtype and dtype == np.uint8 and dtype != "bool"


def test_pointers_in_tables_and_symbols_alias():
    def read_bytes(first, second):
        table, symbols = Buffer("u64", 2, [None, first]), {"held": (second, 1)}
        answer = run("indirect", table, Buffer("f32", N), symbols=symbols)
        named = run("indirect", "t", Buffer("f32", N), symbols=symbols, buffers={"t": table})
        assert named.dram == answer.dram
        return answer.dram.read_bytes

    x, y = Buffer("f32", N), Buffer("f32", N)
    assert [read_bytes(x, y), read_bytes(x, x)] == pytest.approx([8 * N, 4 * N], rel=0.02)


def test_an_index_outside_its_array_is_an_error(tensor):
    index = tensor(np.full(N, N, np.int32))
    with pytest.raises(gpumodel.Error, match="table"):
        run("gather", tensor(np.zeros(N, np.float32)), index, Buffer("f32", N))


def test_views_of_one_allocation_alias_and_keep_their_offsets(tensor):
    whole, out = tensor(np.zeros(N + 8, np.float32)), Buffer("f32", N)
    apart = run("sum", whole, tensor(np.zeros(N, np.float32)), out)
    shifted = run("sum", whole, whole[1:], out)
    assert (sectors(apart), sectors(shifted)) == (4 + 4, 4 + 5)
    assert shifted.dram.read_bytes == pytest.approx(apart.dram.read_bytes / 2, rel=0.01)
    buffer = Buffer("f32", N + 8)
    assert run("sum", buffer, buffer + 1, out).time == shifted.time
    assert run("sum", "all", "all+1", out, buffers={"all": whole}).time == shifted.time


def test_a_strided_array_brings_its_values():
    index = np.stack([np.arange(N, dtype=np.int32) * 8, np.zeros(N, np.int32)], axis=1)[:, 0]
    assert sectors(run("gather", Buffer("f32", 8 * N), index, Buffer("f32", N))) == 4 + 32


def test_a_view_may_have_another_type():
    raw = np.zeros(8 * N, np.uint8)
    raw[4 * N :].view(np.int32)[:] = np.arange(N)
    table, index = raw[: 4 * N].view(np.float32), raw[4 * N :].view(np.int32)
    assert sectors(run("gather", table, index, Buffer("f32", N))) == 4 + 4


def test_a_meta_tensor_is_a_buffer():
    torch = pytest.importorskip("torch")
    whole, out = torch.empty(N + 8, device="meta"), torch.empty(64, 64, device="meta")
    buffer = Buffer(torch.float32, N + 8)
    assert run("sum", whole, whole[1:], out) == run("sum", buffer, buffer + 1, Buffer("f32", N))


def test_structs_symbols_and_numpy_numbers():
    sliced = (np.zeros(4 * N, np.float32), np.int64(2))
    for step in (2, np.array([2], np.int32)):
        assert sectors(run("slice", sliced, Buffer("f32", N), symbols={"step": step})) == 16


def test_an_error_does_not_keep_the_arguments_alive():
    array = np.zeros(1, np.float32)
    reference = weakref.ref(array)
    with contextlib.suppress(gpumodel.Error):
        run("sum", array, array, array)
    del array
    assert reference() is None


def test_descriptors_take_their_shape_from_the_tensor(tensor):
    source = """__global__ void sample(cudaTextureObject_t image, float *out) {
        out[threadIdx.x] = tex2D<float>(image, threadIdx.x, 0);
    }"""
    image = tensor(np.zeros((16, 64), np.float32))
    launch = {"compiler": "builtin", "grid": 1, "block": 64}
    given, spelled = (
        gpumodel.analyze(source, args=[each, Buffer("f32", 64)], **launch)
        for each in (gpumodel.texture(image), "texture(f32:1024, shape=16x64)")
    )
    assert given.time == spelled.time and not given.time.lower_bound
    assert gpumodel.tensor_map(image[:, :32], box=(8, 32)).settings == {
        "shape": "16x32",
        "box": "8x32",
        "strides": "64x1",
    }


def test_an_array_that_a_gpu_cannot_read_is_refused():
    for dtype in (">f4", object):
        with pytest.raises(gpumodel.Error, match="cannot read"):
            run("sum", np.zeros(N, dtype), Buffer("f32", N), Buffer("f32", N))
