"""Living in someone else's process: threads, signals, fork and memory."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pytest

import gpumodel


def seconds_to_interrupt(work, is_under_way=lambda: True):
    sent = []

    def interrupt():
        deadline = time.monotonic() + 10
        while not is_under_way() and time.monotonic() < deadline:
            time.sleep(0.01)
        sent.append(time.monotonic())
        os.kill(os.getpid(), signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job has none
    timer = threading.Timer(0.3, interrupt)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            work()
    finally:
        timer.cancel()
        timer.join()
        signal.signal(signal.SIGINT, before)
    assert not [thread for thread in threading.enumerate() if thread.name == "gpumodel"]
    return time.monotonic() - sent[0]


# The timer's thread runs only because the analysis has released the GIL.
@pytest.mark.parametrize(
    ("function", "values"), [(gpumodel.analyze, 1024), (gpumodel.sweep, [1024, 992, 960])]
)
def test_ctrl_c_stops_an_analysis(function, values, examples):
    path = examples / "matmul_naive.yaml"
    assert seconds_to_interrupt(lambda: function(path, set={"n": values}, exact=True)) < 1.5
    assert function(path, set={"n": 64}).failures == []


def test_ctrl_c_stops_the_compiler(examples, tmp_path, monkeypatch):
    started, nvcc = tmp_path / "started", tmp_path / "bin/nvcc"
    nvcc.parent.mkdir()
    nvcc.write_text(f"#!/bin/sh\necho $$ >'{started}'\nexec sleep 60\n")
    nvcc.chmod(0o755)
    (tmp_path / "work").mkdir()
    monkeypatch.setenv("PATH", f"{nvcc.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("CUDA_HOME", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "work"))
    assert (
        seconds_to_interrupt(lambda: gpumodel.analyze(examples / "saxpy.cu"), started.exists) < 1.5
    )
    with pytest.raises(ProcessLookupError):
        os.kill(int(started.read_text()), 0)
    assert not list((tmp_path / "work").iterdir())


def transpose(path, pad):
    return gpumodel.analyze(path, set={"n": 64, "pad": pad}, no_advice=True)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forked_processes_agree(examples):
    paths, pads = [examples / "transpose.yaml"] * 8, range(8)
    alone = list(map(transpose, paths, pads))
    forking = multiprocessing.get_context("fork")
    with ThreadPoolExecutor(4) as threads, ProcessPoolExecutor(2, forking) as processes:
        in_threads = threads.map(transpose, paths, pads)
        assert list(processes.map(transpose, paths, pads, timeout=60)) == alone
        assert list(in_threads) == alone


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_process_does_not_grow(examples):
    def resident_bytes():
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    def work(rounds):
        for pad in rounds:
            assert transpose(examples / "transpose.yaml", pad % 32).to_html()
            with pytest.raises(gpumodel.Error):
                gpumodel.analyze(examples / "transpose.yaml", set={f"wrong{pad}": 1})
        return resident_bytes(), len(os.listdir("/proc/self/fd"))

    memory, files = work(range(32))
    later_memory, later_files = work(range(32, 160))
    assert later_memory - memory < 2 << 20  # the results alone, if kept, would take 10 MB
    assert later_files == files
