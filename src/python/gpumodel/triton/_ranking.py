"""Ranking configurations, on threads or on an executor.

Threads fill all cores, because Triton's passes, LLVM, ptxas and the model all run without the GIL.
"""

import html
import math
import os
import pickle
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, overload

from .._calls import CancelFlag, Error
from .._result import row_of
from . import _target, _transport
from ._analysis import Analysis, Question, analyze_launch
from ._launch import Call, Launch


@dataclass(frozen=True)
class Ranked:
    """One configuration of a Ranking.

    Attributes:
        config: The triton.Config.
        result: Its Analysis, or None where it could not be compiled or analysed.
        reason: Why it has no time, or None.
    """

    __module__ = "gpumodel.triton"

    config: Any
    result: Analysis | None
    reason: str | None

    @property
    def time_us(self) -> float:
        """The predicted time, which is infinite where there is a `reason`."""
        return math.inf if self.result is None or self.reason else float(self.result.time.us)

    @property
    def lower_bound(self) -> bool:
        """Whether the time is only a floor, since the kernel does what is not modelled."""
        return self.result is not None and not self.reason and bool(self.result.time.lower_bound)

    def _line(self) -> str:
        settings = " ".join(f"{name}={value}" for name, value in self.config.all_kwargs().items())
        if self.result is None or self.reason:
            return f"{'-':>12}  {settings}  {' '.join(str(self.reason).split())}"
        time = f"{'>= ' * self.lower_bound}{self.time_us:.1f} us"
        return f"{time:>12}  {settings}  {self.result.time.limited_by or 'only a floor'}"


class Ranking(Sequence[Ranked]):
    """Configurations, fastest first; then those with only a floor; then those with no time.

    It prints as a table, and pickles if its configurations do.
    """

    __module__ = "gpumodel.triton"

    def __init__(self, entries: Sequence[Ranked]) -> None:
        self._entries = sorted(entries, key=lambda e: (bool(e.reason), e.lower_bound, e.time_us))

    @overload
    def __getitem__(self, at: int) -> Ranked: ...
    @overload
    def __getitem__(self, at: slice) -> list[Ranked]: ...
    def __getitem__(self, at: int | slice) -> Ranked | list[Ranked]:
        return self._entries[at]

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return "\n".join(f"{rank:3}{entry._line()}" for rank, entry in enumerate(self, 1))

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"

    def records(self) -> list[dict[str, Any]]:
        """Flat dicts for pandas: each one's settings, its `reason`, and figures like `time.us`."""
        return [
            row_of(
                e.config.all_kwargs(), {"reason": e.reason, **(e.result._data if e.result else {})}
            )
            for e in self
        ]


def _outcome_of(launch: Launch, question: Question) -> Analysis | Error:
    try:
        return analyze_launch(launch, question)
    except Error as error:
        return error


def _outcome_here(launch: Launch, question: Question, flag: CancelFlag) -> Analysis | Error:
    with flag.watched():
        return _outcome_of(launch, question)


def _outcome_elsewhere(job: bytes, at: int) -> Analysis | Error:
    launches, question = pickle.loads(job)
    return _outcome_of(launches[at], question)


def _submit(
    executor: Executor, launches: list[Launch], question: Question, flag: CancelFlag
) -> Iterator[Future[Analysis | Error]]:
    if isinstance(executor, ThreadPoolExecutor):
        return (executor.submit(_outcome_here, launch, question, flag) for launch in launches)
    try:
        job = _transport.dumps((launches, question))  # all at once, as they share their tensors
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        hint = "move what it names into a module, or rank with no executor"
        raise Error(f"the launch cannot be sent to the executor: {error}", hint) from error
    return (executor.submit(_outcome_elsewhere, job, at) for at in range(len(launches)))


def _core_count() -> int:
    return len(os.sched_getaffinity(0))  # Triton runs only on Linux


def outcomes_of(
    call: Call, configs: Sequence[Any], question: Question, executor: Executor | None
) -> list[Analysis | Error]:
    """In the order of `configs`."""
    with _target.targeting(question.gpu):
        launches = [call.launch(config) for config in configs]
    pool = executor or ThreadPoolExecutor(_core_count(), "gpumodel")
    flag = CancelFlag()
    futures: list[Future[Analysis | Error]] = []
    try:
        futures.extend(_submit(pool, launches, question, flag))
        return [future.result() for future in futures]
    finally:
        for future in futures:
            future.cancel()
        flag.set()
        if executor is None:
            pool.shutdown(wait=False)  # a thread that is in Triton's compiler cannot be stopped


def entry_for(config: Any, outcome: Analysis | Error) -> Ranked:
    if isinstance(outcome, Error):
        return Ranked(config, None, outcome.message)
    outcome.config = config
    has_time = outcome.get("time") and outcome.time.get("us") is not None
    return Ranked(config, outcome, None if has_time else "; ".join(outcome.failures))
