"""Counts the shared wavefronts of each wgmma in a file such as tests/reference/wgmma.jsonl."""

from pathlib import Path

from accesses import SHARED_COUNTERS
from driver import Gpu, pointer
from tools import Row, assemble, profile, run_command

SWIZZLE_MODES = {0: 0, 128: 1, 64: 2, 32: 3}


def descriptor(swizzle: int) -> int:
    """Of a dense matrix, without its address. Offsets are in units of 16 bytes."""
    leading, stride = (16, 8 * swizzle) if swizzle else (128, 256)
    return SWIZZLE_MODES[swizzle] << 62 | stride // 16 << 32 | leading // 16 << 16


def entry(name: str, row: Row) -> str:
    kind, count = row["type"], row["n"] // 2
    shape = f"m64n{row['n']}k{row['k']}.{'s32' if kind == 's8' else 'f32'}.{kind}.{kind}"
    results = ", ".join(f"%d{i}" for i in range(count))
    a = "%matrix" if row["shared_a"] else "{%tile, %tile, %tile, %tile}"
    options = "" if kind == "s8" else ", 1, 1"
    if kind in ("f16", "bf16"):
        options += f", {int(row['transposed'])}" * (2 if row["shared_a"] else 1)
    return f""".visible .entry {name}(.param .u64 out) {{
        .shared .align 1024 .b8 tile[40960];
        .reg .b32 %tile, %d<{count}>;
        .reg .b64 %matrix, %out;
        mov.u32 %tile, tile;
        shr.u32 %tile, %tile, 4;
        cvt.u64.u32 %matrix, %tile;
        or.b64 %matrix, %matrix, {descriptor(row["swizzle"]):#x};
        wgmma.fence.sync.aligned;
        wgmma.mma_async.sync.aligned.{shape} {{{results}}}, {a}, %matrix, 0{options};
        wgmma.commit_group.sync.aligned;
        wgmma.wait_group.sync.aligned 0;
        ld.param.u64 %out, [out];
        st.global.u32 [%out], %d0;
    }}\n"""


def run(rows: list[Row]) -> None:
    cubin = assemble("".join(entry(f"row{at}", row) for at, row in enumerate(rows)), "sm_90a")
    gpu = Gpu()
    out = pointer(gpu.allocate(4))
    for at in range(len(rows)):
        gpu.launch(gpu.kernel(cubin, f"row{at}"), [1, 1, 1, 128, 1, 1], [out])
    gpu.synchronize()


def add_counters(rows: list[Row], path: Path) -> None:
    totals = profile(list(SHARED_COUNTERS.values()), path)
    for row, total in zip(rows, totals, strict=True):
        row.update({key: total[metric] for key, metric in SHARED_COUNTERS.items()})


if __name__ == "__main__":
    run_command(__doc__, run, profile=add_counters)
