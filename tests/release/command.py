"""The built command, for the scripts in this folder. Each takes: GPUMODEL [OPTION]."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[2]


class Command:
    def __init__(self, without_cuda: bool = False) -> None:
        self.path = Path(sys.argv[1]).resolve()
        self.option = sys.argv[2] if len(sys.argv) > 2 else ""
        self.environment = {**os.environ, "GPUMODEL_CACHE": "off"}
        self.environment.pop("GPUMODEL_DEVICE", None)
        if without_cuda:
            self.environment |= {"PATH": "/none", "CUDA_HOME": "/none", "CUDA_VISIBLE_DEVICES": ""}

    def run(
        self, arguments: list[str], folder: Path = ROOT, toolkit: Path | None = None
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [self.path, *arguments],
            cwd=folder,
            env=self.environment | ({"CUDA_HOME": str(toolkit)} if toolkit else {}),
            capture_output=True,
            text=True,
        )

    def flags(self) -> dict[str, dict[str, bool]]:
        """From the help: each command's flags, and whether they take a value."""
        commands: dict[str, dict[str, bool]] = {}
        for name in re.findall(r"^  ([a-z]+) ", self.run(["--help"]).stdout, re.MULTILINE):
            text = self.run([name, "--help"]).stdout
            rows = re.findall(r"^  (?:(-\S+), )?(-\S+) ?(\S*)", text, re.MULTILINE)
            commands[name] = {flag: bool(row[2]) for row in rows for flag in row[:2] if flag}
        return commands


def finish(problems: list[str]) -> NoReturn:
    sys.exit("\n".join(problems) if problems else 0)
