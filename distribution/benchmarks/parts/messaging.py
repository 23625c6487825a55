"""Programs on the Job API, beside the same work in C under Open MPI."""
import os
import shutil
import statistics
import time
from functools import partial

from .harness import BENCHMARKS, MCA, ROOT, Bench, Command, Figures, compare, mca, mpirun, program, summarize

CORES = len(os.sched_getaffinity(0))


def beside_c(bench: Bench, ours: Command, theirs: Command | None, names: str = "") -> dict[str, list[Figures]]:
    results = bench.alternate({"mca4j": ours, "Open MPI": theirs})
    compare(results, "mca4j", "Open MPI", names)
    return results


def start(bench: Bench) -> None:
    """an empty job of 2 ranks, from start to exit"""
    def timed(command: Command) -> Figures:
        begin = time.monotonic()
        bench.output(command)
        return {"empty_job (ms)": (time.monotonic() - begin) * 1e3}

    peer = bench.open_mpi(2, "work.c", "empty")
    sides = {"mca4j": partial(timed, mca(2, *program("Waiting"))), "Open MPI": peer and partial(timed, peer)}
    compare(bench.alternate(sides), "mca4j", "Open MPI")


def cold(bench: Bench) -> None:
    """a fresh job's first 100,000 round trips and 20,000 solver steps"""
    beside_c(bench, mca(2, *program("Cold")), bench.open_mpi(2, "work.c", "cold"))


def sweep(bench: Bench, transport: str, btl: str) -> None:
    results = beside_c(bench, mca(2, "--mca", "oob", transport, *program("Sweep")), bench.open_mpi(2, "sweep.c", btl=btl),
                       r"latency_(8|1024|1048576|p99|p99.9) |bandwidth_(65536|1048576) |rate")
    if "Open MPI" in results:
        sizes = [name.split()[0].split("_")[1] for name in results["mca4j"][0] if name.startswith("bandwidth")]
        (bench.folder / transport).write_text("".join(size + "".join(
            f" {statistics.median(each[metric % size] for each in rounds)}"
            for metric in ("latency_%s (us)", "bandwidth_%s (MB/s)") for rounds in results.values()) + "\n" for size in sizes))
    if all((bench.folder / each).exists() for each in ("sm", "tcp")):
        bench.output(["gnuplot", BENCHMARKS / "sweep.gnuplot"])
        shutil.copy(bench.folder / "performance.svg", ROOT / "docs")


def sm(bench: Bench) -> None:
    """warm latency, bandwidth and rate over shared memory"""
    sweep(bench, "sm", "vader")


def tcp(bench: Bench) -> None:
    """the same over loopback; with sm, it draws docs/performance.svg"""
    sweep(bench, "tcp", "tcp")


def collectives(bench: Bench) -> None:
    """warm collectives of 2 ranks"""
    beside_c(bench, mca(2, "collectives"), bench.open_mpi(2, "work.c", "collectives"))


def crowded(bench: Bench) -> None:
    """collectives with 2 ranks to a core, then a ring of 100,000 and of 1,000,000 hops with 4"""
    beside_c(bench, mca(2 * CORES, "collectives"), bench.open_mpi(2 * CORES, "work.c", "collectives"), "barrier|allreduce_64K")
    for hops in ("100000", "1000000"):
        beside_c(bench, mca(4 * CORES, "ring", hops), bench.open_mpi(4 * CORES, "work.c", "ring", hops), "seconds")


def launchers(bench: Bench) -> None:
    """pingpong with each rank bound to a core by mpirun, and by srun where SLURM_CONF is set"""
    results = bench.alternate({
        "mca run": mca(2, "pingpong"),
        "mpirun": mpirun(2, "--bind-to", "core", MCA, "rank", "pingpong") if shutil.which("mpirun.openmpi") else None,
        "srun": ["srun", "--mpi=pmi2", "--cpu-bind=cores", "-N1", "-n2", MCA, "rank", "pingpong"]
        if "SLURM_CONF" in os.environ else None})
    for side in list(results)[1:]:
        compare(results, side, "mca run", "latency_8B|rate")


def costs(bench: Bench) -> None:
    """garbage, matching and waiting"""
    for label, rounds in Bench(1, bench.folder).alternate({
        "sm": mca(2, "--mca", "oob", "sm", *program("RoundTripGarbage")),
        "tcp": mca(2, "--mca", "oob", "tcp", *program("RoundTripGarbage")),
        "one rank": mca(1, *program("Matching")),
        "a wait of 10 s": mca(2, *program("Waiting"), "10"),
    }).items():
        summarize(label, rounds)
