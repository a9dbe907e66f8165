"""Run a crackline command, and measure its time and the memory of all its processes."""

import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

SAMPLE_S = 0.1


@dataclass(frozen=True)
class Run:
    wall_s: float
    cpu_s: float
    peak_mb: float


def crackline(*arguments: object) -> Run:
    command = [sys.executable, "-m", "crackline", *map(str, arguments)]
    start, peak, cpu_s = time.perf_counter(), 0, {}
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
            cpu_s.update({member.pid: sum(member.cpu_times()[:2]) for member in family})
        with suppress(psutil.TimeoutExpired):
            process.wait(SAMPLE_S)
    if process.returncode:
        raise SystemExit(f"{' '.join(command)} ended with status {process.returncode}")
    return Run(time.perf_counter() - start, sum(cpu_s.values()), peak / 1e6)
