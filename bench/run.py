"""Runs each workload natively, under ptrguard and under Compute Sanitizer, in turn, and prints medians of ratios."""

import argparse
import importlib.util
import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

# How many turns each copy takes. A turn is short, so that the machine's changing load falls on both sides of a ratio.
TURNS = {
    "launches": 20,
    "null_argument": 20,
    "eight_streams": 20,
    "copies": 20,
    "slices": 20,
    "allocations": 20,
    "kernel": 10,
    "upload": 7,
    "heap_1": 10,
    "heap_8": 10,
}
# Two processes of one kind differ by a few percent for as long as they live, so PyTorch has more pairs.
PYTORCH_PAIRS_IN_A_ROUND = 3
PYTORCH_TURNS = 16
PYTORCH_WARM_UP_TURNS = 16
SCALED = ["busy_fills", "random_fills", "allocations"]
SCALED_TURNS = 15
SANITIZER_TURNS = 3


@dataclass(frozen=True)
class Tool:
    prefix: list[str]
    environment: dict[str, str]

    def with_options(self, options: str) -> "Tool":
        return Tool(self.prefix, self.environment | {"PTRGUARD_OPTIONS": options})


class Worker:
    """A copy of workloads or train.py, which waits between turns so that several can alternate on one GPU."""

    def __init__(self, tool: Tool, command: list[str]) -> None:
        self.command = tool.prefix + command
        self.process = subprocess.Popen(
            self.command, env=os.environ | tool.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def ask(self, name: str) -> None:
        print(name, file=self.process.stdin, flush=True)

    def answer(self, name: str) -> float:
        for line in self.process.stdout or []:
            if line.startswith(name + " "):
                return float(line.split()[1])
        sys.exit(f"{' '.join(self.command)} ended early, with status {self.process.wait()}")

    def measure(self, name: str) -> float:
        self.ask(name)
        return self.answer(name)

    def finish(self) -> None:
        self.process.communicate()
        if self.process.returncode:
            sys.exit(f"{' '.join(self.command)} exited with status {self.process.returncode}")


def run_together(workers: list[Worker], name: str) -> None:
    for worker in workers:
        worker.ask(name)
    for worker in workers:
        worker.answer(name)


def alternate(pairs: list[tuple[Worker, Worker]], name: str, turns: int) -> list[tuple[float, float]]:
    """Native and guarded figures. Each side goes first in half of the turns."""
    figures = []
    for turn in range(turns):
        for native, guarded in pairs:
            taken = {worker: worker.measure(name) for worker in ((native, guarded) if turn % 2 else (guarded, native))}
            figures.append((taken[native], taken[guarded]))
    return figures


class Bench:
    def __init__(self, library: Path, workloads: Path, copies: int, sanitizer_copies: int) -> None:
        self.workloads = [str(workloads.resolve())]
        self.copies = copies
        self.native = Tool([], {})
        # With assert=1, a run that was not really watched fails instead of looking fast.
        self.guarded = Tool([], {"LD_PRELOAD": str(library.resolve())}).with_options("assert=1")
        has_sanitizer = shutil.which("compute-sanitizer")
        self.sanitizers = [Tool(["compute-sanitizer"], {})] * sanitizer_copies if has_sanitizer else []

    def print_ratios(self, command: list[str], turns: dict[str, int], warm_up_turns: int, copies: int) -> None:
        pairs = [(Worker(self.native, command), Worker(self.guarded, command)) for _ in range(copies)]
        sanitized = [Worker(tool, command) for tool in self.sanitizers]
        workers = [worker for pair in pairs for worker in pair]
        for name, count in turns.items():
            run_together(workers + sanitized, name)
            for _ in range(warm_up_turns - 1):
                run_together(workers, name)
            figures = alternate(pairs, name, count)
            usual = statistics.median(native for native, _ in figures)
            low, middle, high = statistics.quantiles(guarded / native for native, guarded in figures)
            row = f"{name:15} {usual * 1e6:10.3f} us  ptrguard {middle:.3f}x (quartiles {low:.2f}, {high:.2f})"
            for worker in sanitized:
                slow = statistics.median(worker.measure(name) for _ in range(SANITIZER_TURNS))
                row += f"  sanitizer {slow / usual:.1f}x"
            print(row, flush=True)
        for worker in workers + sanitized:
            worker.finish()

    def loops(self) -> None:
        self.print_ratios(self.workloads, TURNS, 1, self.copies)

    def pytorch(self) -> None:
        if not importlib.util.find_spec("torch"):
            print("pytorch         skipped: PyTorch is not installed")
            return
        extension = Path(self.workloads[0]).with_name("extension.so")
        command = [sys.executable, str(Path(__file__).with_name("train.py")), str(extension)]
        turns = {"pytorch": PYTORCH_TURNS, "own_kernel": PYTORCH_TURNS}
        self.print_ratios(command, turns, PYTORCH_WARM_UP_TURNS, self.copies * PYTORCH_PAIRS_IN_A_ROUND)

    def extra_seconds(self, command: list[str], runs: int) -> float:
        def elapsed(tool: Tool) -> float:
            start = time.perf_counter()
            Worker(tool, command).finish()
            return time.perf_counter() - start

        return statistics.median(elapsed(self.guarded) - elapsed(self.native) for _ in range(runs))

    def start_up(self) -> None:
        cuda, other = self.extra_seconds(self.workloads, 11), self.extra_seconds(["true"], 101)
        print(f"start-up        {cuda * 1e3:.1f} ms more with CUDA, {other * 1e3:.2f} ms more without")

    def scale(self) -> None:
        pair = (Worker(self.native, self.workloads), Worker(self.guarded, self.workloads))
        for population in ("keep_thousand", "keep_million"):
            run_together(list(pair), population)
            for name in SCALED:
                figures = alternate([pair], name, SCALED_TURNS)
                native, guarded = (statistics.median(side) * 1e6 for side in zip(*figures, strict=True))
                print(f"{name:15} {native:.2f} us, under ptrguard {guarded:.2f} us, after {population}")
        for worker in pair:
            worker.finish()

    def once(self, tool: Tool, name: str) -> float:
        worker = Worker(tool, self.workloads)
        figure = worker.measure(name)
        worker.finish()
        return figure

    def first_launch(self) -> None:
        extra = statistics.median(
            self.once(self.guarded, "first_launch") - self.once(self.native, "first_launch") for _ in range(5)
        )
        print(f"first_launch    {extra * 1e3:.1f} ms more for 10,000 lines of PTX")

    def memory(self) -> None:
        for name in ("device_record", "host_record"):
            print(f"{name:15} {self.once(self.guarded, name) - self.once(self.native, name):.0f} bytes more for each")
        # A dry run, so that the driver's own growth is not counted, and ten million calls take seconds.
        dry_run = self.guarded.with_options("assert=1:dry_run=1")
        for name, what in (("growth", "calls"), ("launch_growth", "launches")):
            print(f"{name:15} {self.once(dry_run, name):.0f} bytes over ten million {what}")


def main() -> None:
    parts = ["loops", "pytorch", "start_up", "first_launch", "scale", "memory"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="path of libptrguard.so")
    parser.add_argument("workloads", type=Path, help="the program built from workloads.cu, with extension.so beside it")
    parser.add_argument("--only", action="append", choices=parts, help="run just this part; may be repeated")
    parser.add_argument(
        "--rounds", type=int, default=3, choices=range(1, 100), metavar="N", help="pairs of processes that take turns"
    )
    parser.add_argument(
        "--sanitizer-rounds", type=int, default=1, choices=range(100), metavar="N", help="processes under the sanitizer"
    )
    arguments = parser.parse_args()
    bench = Bench(arguments.library, arguments.workloads, arguments.rounds, arguments.sanitizer_rounds)
    for part in arguments.only or parts:
        getattr(bench, part)()
        sys.stdout.flush()


if __name__ == "__main__":
    main()
