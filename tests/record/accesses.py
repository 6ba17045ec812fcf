"""Counts what each warp request costs in a file such as tests/reference/async_copies.jsonl."""

import struct
from collections.abc import Iterator
from pathlib import Path

from driver import Gpu, pointer
from probes import MOST_REQUESTS, PROBES, SHARED_BYTES, SOURCE_BYTES
from tools import Row, assemble, profile, run_command

SHARED_COUNTERS = {
    "wavefronts": "memory_l1_wavefronts_shared",
    "ideal_wavefronts": "memory_l1_wavefronts_shared_ideal",
}
GLOBAL_COUNTERS = {
    "requests": "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
    "sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
}
# L2 merges some requests for one sector. That count varies, so it cannot be a digit of a total.
L2_SECTORS = "lts__t_sectors_srcunit_tex_op_read.sum"
ATOMIC_COUNTERS = {"rounds": "smsp__inst_executed_op_shared_atom.sum"}


def launches(rows: list[Row]) -> Iterator[list[Row]]:
    """Neighbouring rows of one instruction share a launch, unless they are marked `alone`."""
    batch: list[Row] = []
    for row in rows:
        is_full = row.get("alone") or len(batch) == PROBES[row["op"]].requests_per_launch
        if batch and (is_full or row["op"] != batch[0]["op"] or batch[0].get("alone")):
            yield batch
            batch = []
        batch.append(row)
    yield batch


def block_count(batch: list[Row]) -> int:
    return sum(PROBES[batch[0]["op"]].radix ** digit for digit in range(len(batch)))


def table(batch: list[Row]) -> bytes:
    entries = b""
    for row in batch:
        sources, sizes = row.get("sources", [0] * 32), row.get("sizes", [3] * 32)
        for address, source, size in zip(row["addresses"], sources, sizes, strict=True):
            entries += struct.pack("<3i", -1 if address is None else address, source or 0, size)
    return entries.ljust(MOST_REQUESTS * 32 * 12, b"\0")


def run(rows: list[Row]) -> None:
    names = {op: op.replace(".", "_") for op in PROBES}
    cubin = assemble("".join(probe.entry(names[op]) for op, probe in PROBES.items()))
    gpu = Gpu()
    base = pointer(gpu.allocate(max(map(block_count, launches(rows))) * SOURCE_BYTES))
    for batch in launches(rows):
        op = batch[0]["op"]
        arguments = [base, struct.pack("<I", PROBES[op].radix), table(batch)]
        gpu.launch(gpu.kernel(cubin, names[op]), [block_count(batch), 1, 1, 32, 1, 1], arguments)
    gpu.synchronize()


def add_counters(rows: list[Row], path: Path) -> None:
    counters = SHARED_COUNTERS | (GLOBAL_COUNTERS if "sources" in rows[0] else ATOMIC_COUNTERS)
    totals = profile([*counters.values(), L2_SECTORS], path)
    for batch, total in zip(launches(rows), totals, strict=True):
        probe = PROBES[batch[0]["op"]]
        if batch[0].get("alone"):
            batch[0]["l2_sectors"] = total[L2_SECTORS]
        for key, metric in counters.items():
            count = int(total[metric])
            if probe.clears and key in SHARED_COUNTERS:
                count -= block_count(batch) * SHARED_BYTES // 128
            for row in batch[:-1]:
                count, row[key] = divmod(count, probe.radix)
            batch[-1][key] = count


if __name__ == "__main__":
    run_command(__doc__, run, profile=add_counters)
