"""Runs each workload natively, under ptrguard and under Compute Sanitizer, in turn, and prints medians of ratios."""

import argparse
import importlib.util
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

Figures = dict[str, float]

LOOPS = ["launches", "null_argument", "copies", "allocations", "kernel", "upload", "heap_1", "heap_8"]
SANITIZER_DIVISOR = 20
WARM_UP_STEPS = 80
STEPS_IN_A_TURN = 20


@dataclass(frozen=True, eq=False)
class Tool:
    prefix: list[str]
    environment: dict[str, str]
    divisor: int = 1

    def run(self, command: list[str]) -> Figures:
        """The figures that the command prints, and under "elapsed" how long it took."""
        start = time.perf_counter()
        done = subprocess.run(
            self.prefix + command, env=os.environ | self.environment, capture_output=True, text=True, check=False
        )
        elapsed = time.perf_counter() - start
        if done.returncode:
            sys.exit(f"{' '.join(command)} exited with status {done.returncode}:\n{done.stdout}{done.stderr}")
        rows = [line.split() for line in done.stdout.splitlines() if not line.startswith("=")]
        return {name: float(figure) for name, figure in rows} | {"elapsed": elapsed}


class Trainer:
    """A train.py that stays running, since PyTorch takes longer to start than to measure."""

    def __init__(self, tool: Tool) -> None:
        self.divisor = tool.divisor
        self.process = subprocess.Popen(
            [*tool.prefix, sys.executable, str(Path(__file__).with_name("train.py"))],
            env=os.environ | tool.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def train(self, steps: int) -> Figures:
        assert self.process.stdin and self.process.stdout
        print(max(steps // self.divisor, 2), file=self.process.stdin, flush=True)
        for line in self.process.stdout:
            if line.startswith("pytorch "):
                return {"pytorch": float(line.split()[1])}
        sys.exit(f"train.py ended early, with status {self.process.wait()}")

    def finish(self) -> None:
        self.process.communicate()
        if self.process.returncode:
            sys.exit(f"train.py exited with status {self.process.returncode}")


class Bench:
    def __init__(self, library: Path, workloads: Path, rounds: int, sanitizer_rounds: int) -> None:
        self.workloads = str(workloads.resolve())
        self.rounds = rounds
        self.sanitizer_rounds = sanitizer_rounds if shutil.which("compute-sanitizer") else 0
        self.native = Tool([], {})
        # With assert=1, a run that was not really watched fails instead of looking fast.
        self.guarded = Tool([], {"LD_PRELOAD": str(library.resolve()), "PTRGUARD_OPTIONS": "assert=1"})
        self.sanitizer = Tool(["compute-sanitizer"], {}, SANITIZER_DIVISOR)

    def print_ratios(self, names: list[str], measure: Callable[[Tool], Figures], repeats: int = 1) -> None:
        rounds = []
        for index in range(self.rounds * repeats):
            tools = [self.native, self.guarded] + [self.sanitizer] * (index < self.sanitizer_rounds)
            rounds.append([measure(tool) for tool in tools])
        for name in names:
            native = statistics.median(figures[0][name] for figures in rounds)
            guarded = [figures[1][name] / figures[0][name] for figures in rounds]
            sanitized = [figures[2][name] / figures[0][name] for figures in rounds[: self.sanitizer_rounds]]
            spread = f"({min(guarded):.2f} to {max(guarded):.2f})"
            sanitizer = f"  sanitizer {statistics.median(sanitized):.1f}x" if sanitized else ""
            print(f"{name:15} {native * 1e6:10.3f} us  ptrguard {statistics.median(guarded):.3f}x {spread}{sanitizer}")

    def extra(self, command: list[str], name: str, rounds: int) -> float:
        pairs = [(self.native.run(command), self.guarded.run(command)) for _ in range(rounds)]
        return statistics.median(guarded[name] - native[name] for native, guarded in pairs)

    def loops(self) -> None:
        self.print_ratios(LOOPS, lambda tool: tool.run([self.workloads, str(tool.divisor), *LOOPS]))

    def pytorch(self) -> None:
        if not importlib.util.find_spec("torch"):
            print("pytorch         skipped: PyTorch is not installed")
            return
        tools = [self.native, self.guarded] + [self.sanitizer] * bool(self.sanitizer_rounds)
        trainers = {tool: Trainer(tool) for tool in tools}
        for trainer in trainers.values():
            trainer.train(WARM_UP_STEPS)
        self.print_ratios(["pytorch"], lambda tool: trainers[tool].train(STEPS_IN_A_TURN), repeats=3)
        for trainer in trainers.values():
            trainer.finish()

    def start_up(self) -> None:
        cuda = self.extra([self.workloads, "1", "start_up"], "elapsed", 2 * self.rounds + 1)
        other = self.extra(["true"], "elapsed", 101)
        print(f"start-up        {cuda * 1e3:.1f} ms more with CUDA, {other * 1e3:.2f} ms more without")

    def scale(self) -> None:
        names = ["among_thousand", "among_million"]
        for label, tool in (("native", self.native), ("ptrguard", self.guarded)):
            few, many = (figure for name, figure in tool.run([self.workloads, "1", *names]).items() if name in names)
            print(f"scale, {label:8} {few * 1e6:.2f} us among 1,000 allocations, {many * 1e6:.2f} us among 1,000,000")

    def memory(self) -> None:
        for name in ("device_record", "host_record"):
            print(f"{name:15} {self.extra([self.workloads, '1', name], name, 1):.0f} bytes more for each")
        # A dry run, so that the driver's own growth is not counted, and ten million calls take seconds.
        dry = Tool([], self.guarded.environment | {"PTRGUARD_OPTIONS": "assert=1:dry_run=1"})
        print(f"growth          {dry.run([self.workloads, '1', 'growth'])['growth']:.0f} bytes over ten million calls")


def main() -> None:
    parts = ["loops", "pytorch", "start_up", "scale", "memory"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="path of libptrguard.so")
    parser.add_argument("workloads", type=Path, help="the program built from workloads.cu")
    parser.add_argument("--only", action="append", choices=parts, help="run just this part; may be repeated")
    parser.add_argument("--rounds", type=int, default=5, choices=range(1, 100), metavar="N")
    parser.add_argument("--sanitizer-rounds", type=int, default=1, choices=range(100), metavar="N")
    arguments = parser.parse_args()
    bench = Bench(arguments.library, arguments.workloads, arguments.rounds, arguments.sanitizer_rounds)
    for part in arguments.only or parts:
        getattr(bench, part)()
        sys.stdout.flush()


if __name__ == "__main__":
    main()
