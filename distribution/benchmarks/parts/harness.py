"""Runs the sides of a comparison in turn, and prints their ratios."""
import os
import re
import shutil
import statistics
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

BENCHMARKS = Path(__file__).resolve().parent.parent
ROOT = BENCHMARKS.parent.parent
MCA = ROOT / "distribution/assembly/target/mca4j/bin/mca"
CLASS_PATH = f"{BENCHMARKS}/target/classes:{BENCHMARKS}/target/lib/*"
LOOPBACK_ONLY = ["unshare", "--net", "sh", "-c", 'ip link set lo up; exec "$0" "$@"']

Command = list[str | Path]
Figures = dict[str, float]
"""By name, which ends with the unit in brackets where the program prints one."""


def mca(ranks: int, *rest: str | Path) -> Command:
    return [MCA, "run", "-n", str(ranks), *rest]


def program(name: str) -> list[str]:
    return ["-cp", CLASS_PATH, "io.mca4j.benchmarks.messaging." + name]


def jdk(tool: str) -> Path:
    return Path(subprocess.check_output(["sh", ROOT / ".ci/find-jdk"], text=True).strip(), "bin", tool)


def parse(output: str) -> Figures:
    lines = re.findall(r"^(\S+) +(-?\d[\d.Ee+-]*) ?(\S*)$", output, re.M)
    return {name + (f" ({unit})" if unit else ""): float(value) for name, value, unit in lines}


def best(name: str, values: list[float]) -> float:
    return max(values) if name.startswith(("bandwidth", "rate")) else min(values)


def digits(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def table(heads: list[str], rows: list[list[str]]) -> None:
    print("", *("| " + " | ".join(row) + " |" for row in [heads, ["---"] * len(heads), *rows]), sep="\n", flush=True)


def summarize(label: str, rounds: list[Figures], names: str = "") -> None:
    columns = {name: [each[name] for each in rounds] for name in rounds[0] if re.match(names, name)}
    table([label, "Median", "Spread"],
          [[name, digits(statistics.median(values)), f"{digits(min(values))} to {digits(max(values))}"]
           for name, values in columns.items()])


def compare(results: dict[str, list[Figures]], side: str, peer: str, names: str = "") -> None:
    """Prints each side's median, the median and range of the rounds' ratios, and the ratio of the best rounds."""
    if peer not in results:
        summarize(f"{side} ({peer} is not installed)", results[side], names)
        return
    rows = []
    for name in filter(re.compile(names).match, results[side][0]):
        ours, theirs = ([each[name] for each in results[label]] for label in (side, peer))
        ratios = [a / b for a, b in zip(ours, theirs)]
        rows.append([name, *(digits(statistics.median(values)) for values in (ours, theirs, ratios)),
                     f"{digits(min(ratios))} to {digits(max(ratios))}", digits(best(name, ours) / best(name, theirs))])
    table(["", side, peer, "Ratio", "Spread", "Best"], rows)


@dataclass(frozen=True)
class Bench:
    rounds: int
    folder: Path

    def output(self, command: Command, **environment: str) -> str:
        done = subprocess.run(command, cwd=self.folder, env=os.environ | environment, text=True, timeout=1800,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        if done.returncode:
            raise SystemExit(f"{' '.join(map(str, command))} ended with status {done.returncode}:\n{done.stdout}")
        return done.stdout

    def run(self, command: Command, **environment: str) -> Figures:
        return parse(self.output(command, **environment))

    def alternate(self, sides: dict[str, Command | Callable[[], Figures] | None]) -> dict[str, list[Figures]]:
        """Leaves out a side that is None."""
        self.output(mca(2, "ring", "0"))  # The first run makes the AOT caches.
        present = {label: side for label, side in sides.items() if side}
        rounds = [{label: side() if callable(side) else self.run(side) for label, side in present.items()}
                  for _ in range(self.rounds)]
        return {label: [each[label] for each in rounds] for label in present}

    def open_mpi(self, ranks: int, source: str, *arguments: str, btl: str = "vader") -> Command | None:
        if not shutil.which("mpicc.openmpi"):
            return None
        binary = self.folder / Path(source).stem
        self.output(["mpicc.openmpi", "-O2", BENCHMARKS / source, "-o", binary])
        return mpirun(ranks, "--mca", "pml", "ob1", "--mca", "btl", "self," + btl, "--mca", "btl_tcp_if_include", "lo",
                      binary, *arguments)


def mpirun(ranks: int, *rest: str | Path) -> Command:
    return [*LOOPBACK_ONLY, "mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-n", str(ranks), *rest]
