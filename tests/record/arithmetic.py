"""Records what the GPU computes for each arithmetic instruction of PTX."""

import argparse
import re
import struct
import subprocess
from pathlib import Path

from driver import Gpu, pointer
from forms import Form, candidates
from operands import operand_rows, pack
from tools import REFERENCE, assemble, write_rows

FRAME = (REFERENCE / "arithmetic" / "frame.ptx").read_text()


def assemble_existing(forms: list[Form]) -> tuple[list[Form], Path]:
    """Leaves out the forms that ptxas refuses."""
    entries = [
        FRAME.replace("evaluate", f"form{number}").replace("INSTRUCTION", form.ptx)
        for number, form in enumerate(forms)
    ]
    try:
        return forms, assemble("".join(entries))
    except subprocess.CalledProcessError as failure:
        lines = re.findall(r"line (\d+); (?:error|fatal)", failure.stderr)
        refused = {(int(line) - 1) // FRAME.count("\n") for line in lines}
        if not refused:
            raise
        return assemble_existing([form for at, form in enumerate(forms) if at not in refused])


def hexadecimal(values: tuple[int, ...]) -> str:
    return " ".join(f"{value:x}" for value in values)


def record(folder: Path) -> None:
    forms, cubin = assemble_existing(candidates())
    operands = {kinds: operand_rows(list(kinds)) for kinds in {form.sources for form in forms}}
    gpu = Gpu()
    results = []
    for number, form in enumerate(forms):
        count, data = len(operands[form.sources]), pack(operands[form.sources])
        address = gpu.upload(data)
        gpu.launch(gpu.kernel(cubin, f"form{number}"), [count, 1, 1, 1, 1, 1], [pointer(address)])
        words = struct.unpack(f"<{5 * count}Q", gpu.download(address, len(data)))
        kinds = " ".join(form.sources)
        results.append({"ptx": form.ptx, "operands": kinds, "results": hexadecimal(words[4::5])})
    write_rows(folder / "results.jsonl", results)
    write_rows(
        folder / "operands.jsonl",
        (
            {"operands": " ".join(kinds), "values": [*map(hexadecimal, zip(*rows, strict=True))]}
            for kinds, rows in sorted(operands.items())
        ),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets operands.jsonl and results.jsonl")
    record(parser.parse_args().folder)
