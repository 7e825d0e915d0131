"""How Framelet starts, scales and shares a machine. Each row is a figure and its target."""

import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from timing import PIECES, SENTENCES, bench, speed

Row = tuple[str, str, str]
LINES = SENTENCES.read_text().splitlines(keepends=True)


@dataclass(frozen=True)
class Answered:
    """A new `framelet parse` that has answered all its lines, and waits for more."""

    seconds: float
    proc: Path

    def megabytes(self, field: str) -> float:
        return int((self.proc / "status").read_text().split(f"{field}:")[1].split()[0]) * 1024 / 1e6

    def cpu_milliseconds(self) -> float:
        threads = self.proc.glob("task/*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e6


@contextmanager
def parse(framelet: Path, lines: int, threads: int) -> Iterator[Answered]:
    text = "".join(LINES[at % len(LINES)] for at in range(lines)).encode()
    command = [str(framelet), "parse", "--input", "lines", "--threads", str(threads)]
    start = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        sink, source = process.stdin, process.stdout
        assert sink and source
        threading.Thread(target=lambda: (sink.write(text), sink.flush())).start()
        assert all(b'"frames"' in source.readline() for _ in range(lines))
        yield Answered(time.perf_counter() - start, Path(f"/proc/{process.pid}"))


def starting(framelet: Path) -> Iterator[Row]:
    seconds = []
    for _ in range(9):
        with parse(framelet, 1, 1) as first:
            seconds.append(first.seconds)
            private = first.megabytes("RssAnon")
    yield "A new process's first result", f"{statistics.median(seconds) * 1e3:.0f} ms", "≤ 50"
    yield "Its private memory", f"{private:.1f} MB", "≤ 30"


def growing(framelet: Path, directory: Path) -> Iterator[Row]:
    with parse(framelet, 1_000, 2) as short:
        least = short.megabytes("VmHWM")
        busy = short.cpu_milliseconds()
        time.sleep(1)
        yield "CPU time in an idle second", f"{short.cpu_milliseconds() - busy:.0f} ms", "0"
    with parse(framelet, 10_000, 2) as long:
        most = long.megabytes("VmHWM")
    yield "10,000 lines against 1,000: time", f"{long.seconds / short.seconds:.1f}×", "≤ 11"
    yield "Their peak memory, the model's included", f"{most:.0f} and {least:.0f} MB", "flat"

    words = re.findall(r"\w+|[,.]", "".join(LINES))
    one, ten = directory / "one.txt", directory / "ten.txt"
    one.write_text(LINES[0])
    ten.write_text(" ".join(words[: 10 * PIECES - 2]))
    tails, costs = [], []
    for _ in range(3):
        small, large = (bench(framelet, file=it, batch=1) for it in (one, ten))
        tails.append(small["latency_ms"]["p99"] / small["latency_ms"]["p50"])
        each = [speed(it).milliseconds / (it["mean_pieces"] - 2) for it in (small, large)]
        costs.append(each[1] / each[0])
    yield "Time for each word, 240 pieces against 24", f"{statistics.median(costs):.2f}×", "≤ 2"
    yield "p99 against p50, for one sentence", f"{statistics.median(tails):.2f}×", "≤ 2"


@contextmanager
def busy_process() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


def against_one(framelet: Path, threads: int) -> str:
    """The speed of `threads` as a multiple of one thread's. They take turns."""
    alone, batches = [], []
    for _ in range(3):
        one, many = (speed(bench(framelet, "--threads", it)) for it in (1, threads))
        alone.append(one.milliseconds / many.milliseconds)
        batches.append(many.rate / one.rate)
    return f"{statistics.median(alone):.2f}× alone, {statistics.median(batches):.2f}× in batches"


def sharing(framelet: Path) -> Iterator[Row]:
    yield "Eight threads against one", against_one(framelet, 8), "no collapse"
    with busy_process():
        figure = against_one(framelet, 2)
    yield "Two threads against one, both beside a busy process", figure, "no collapse"


def measure(framelet: Path) -> list[Row]:
    with tempfile.TemporaryDirectory() as directory:
        return [*starting(framelet), *growing(framelet, Path(directory)), *sharing(framelet)]
