"""Answers: the command's JSON with its names as attributes, and its reports."""

import copy
import difflib
import html
import json
import keyword
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from ._abi import ReportOptions
from ._calls import INVALID, Error, Handle, text_from

_FORMATS = ("text", "json", "svg", "html")  # in the order of gm_report_format


def _wrap(value: Any) -> Any:
    if isinstance(value, dict):
        return Record(value)
    return [_wrap(item) for item in value] if isinstance(value, list) else value


class Record(Mapping[str, Any]):
    """An object of the JSON. `record.name` and `record["name"]` are the same.

    A name that Python reserves takes an underscore, as in `answer.global_.load.sectors`.
    """

    __module__ = "gpumodel"

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data

    def __getitem__(self, name: str) -> Any:
        return _wrap(self._data[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._data)

    def __len__(self) -> int:
        return len(self._data)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        key = name[:-1] if name.endswith("_") and keyword.iskeyword(name[:-1]) else name
        if key in self._data:
            return self[key]
        near = difflib.get_close_matches(name, self._attributes(), 1)
        hint = f"did you mean '{near[0]}'?" if near else f"it has {', '.join(self._attributes())}"
        raise AttributeError(f"the answer has no '{name}' here; {hint}")

    def _attributes(self) -> list[str]:
        return [name + "_" * keyword.iskeyword(name) for name in self._data]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._attributes()]

    def __repr__(self) -> str:
        return f"Record({self._data!r})"

    def to_dict(self) -> dict[str, Any]:
        """A copy as plain dicts and lists, as `json.loads` gives it."""
        return copy.deepcopy(self._data)


def _flatten(data: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The single values, and the lists of numbers or words as tuples, by their dotted names."""
    for name, value in data.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        elif not isinstance(value, list):
            yield prefix + name, value
        elif not any(isinstance(item, dict | list) for item in value):
            yield prefix + name, tuple(value)


def row_of(settings: Mapping[str, Any], run: dict[str, Any]) -> dict[str, Any]:
    """One row of a table. A setting that has a figure's name stands under `params.NAME`."""
    figures = dict(_flatten({name: run[name] for name in run if name != "params"}))
    named = {f"params.{name}" if name in figures else name: settings[name] for name in settings}
    return named | figures


class Result(Record):
    """An answer, with the names of the command's JSON as attributes.

    It prints as the text report, shows as the HTML page in a notebook, and pickles. A kernel that
    cannot launch is an answer too: see `failed`.
    """

    __module__ = "gpumodel"

    def __init__(self, handle: Handle) -> None:
        self._handle: Handle | None = handle
        self._reports: dict[str, str | None] = {}

    def _report(self, form: str) -> str | None:
        if self._handle is None:
            return self._reports[form]
        try:
            return text_from("gm_report", self._handle, ReportOptions(format=_FORMATS.index(form)))
        except Error as error:
            if form == "svg" and error.status == INVALID:
                return None
            raise

    @cached_property
    def _data(self) -> dict[str, Any]:  # type: ignore[override]
        data: dict[str, Any] = json.loads(self.to_json())
        return data

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "_data"}
        return state | {"_handle": None, "_reports": {f: self._report(f) for f in _FORMATS}}

    @property
    def failed(self) -> bool:
        """Whether the command would exit with status 1. `failures` has the reasons."""
        return bool(self._data["failures"])

    def __str__(self) -> str:
        return (self._report("text") or "").removesuffix("\n")

    def __repr__(self) -> str:
        device = f" on {self._data['device']}" if self._data.get("device") else ""
        return f"<gpumodel.Result of {self._data['command']}{device}{', failed' * self.failed}>"

    def to_json(self) -> str:
        """What the command prints with `--json`, which `diff` takes as a baseline."""
        return self._report("json") or ""

    def to_html(self) -> str:
        """One page that needs no other file."""
        return self._report("html") or ""

    def to_svg(self) -> str:
        """The picture. Raises Error for an answer that has none, such as `inspect`'s."""
        picture = self._report("svg")
        if picture is None:
            raise Error(f"an answer of {self._data['command']} has no picture")
        return picture

    def records(self) -> list[dict[str, Any]]:
        """The answer's table as flat dicts, for `pandas.DataFrame(answer.records())`.

        A sweep has one for each run, fastest first, with its params and then its figures under
        names such as `time.us`. Rejected combinations follow, with their `reason`. A pipeline has
        its steps; a capture, `inspect` and `diff` their kernels; `devices` its GPUs; and an
        analysis of several launches those. Any other answer is one row.
        """
        data = self._data
        tables = {
            "sweep": ("runs", "rejected"),
            "analyze": ("launches",),
            "pipeline": ("kernels",) if data.get("kernels") else ("steps",),
            "devices": ("devices",),
        }.get(data["command"], ("kernels",))
        lists = [data[name] for name in tables if isinstance(data.get(name), list)]
        rows = [row for table in lists for row in table]
        if not lists or (data["command"] == "analyze" and not rows):
            rows = [data]
        return [row_of(row.get("params") or {}, row) for row in rows]

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        """In a frame, so that the page's styles and the notebook's stay apart."""
        fit = "this.style.height = this.contentDocument.documentElement.scrollHeight + 'px'"
        return (
            f'<iframe title="gpumodel" srcdoc="{html.escape(self.to_html())}" onload="{fit}" '
            'style="width: 100%; height: 480px; border: 0"></iframe>'
        )


def answer(function: str, *arguments: Any) -> Result:
    """Calls a function that hands over a result."""
    return Result(Handle("gm_result_free", function, *arguments))
