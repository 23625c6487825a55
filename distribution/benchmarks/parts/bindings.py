"""The two mpi packages, beside the same work through Job."""
import shutil
from pathlib import Path

from .harness import BENCHMARKS, MCA, Bench, compare, jdk, mca, program, summarize

MPJ_EXPRESS = Path("/usr/share/mpj")
# The namespace's processes, MPJ Express's daemon among them, end with its first one.
MPJRUN = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-c", """
ip link set lo up
PATH=$0:$PATH
echo localhost > machines
java -cp "$MPJ_HOME/lib/daemon.jar" runtime.daemon.MPJDaemon 40055 &
until ss -ltn | grep -q :40055; do sleep 0.1; done
java -jar "$MPJ_HOME/lib/starter.jar" -np 2 -dev niodev -cp "$PWD" ThroughMpj "$1"
"""]
REPEATS = 50_000


def mpi(bench: Bench) -> None:
    """Open MPI's Java API against Job"""
    summarize("mpi / Job", bench.alternate({"": mca(2, *program("MpiCost"))})[""], r"\w+_(ratio|mpi_garbage)")


def mpj(bench: Bench) -> None:
    """one MPJ program against Job, and against MPJ Express across processes"""
    ours = bench.output([MCA, "classpath", "mpj"]).strip()
    bench.output([jdk("javac"), "-cp", ours, "-d", bench.folder, *(BENCHMARKS / "mpj").glob("*.java")])
    home = bench.folder / "mpj"
    if MPJ_EXPRESS.is_dir():
        (shutil.copytree(MPJ_EXPRESS, home) / "logs").mkdir()  # It writes its logs there.
    results = bench.alternate({
        "Job": mca(2, "-cp", bench.folder, "ThroughJob", str(REPEATS)),
        "mpj": mca(2, "-cp", bench.folder, "ThroughMpj", str(REPEATS)),
        "MPJ Express": (lambda: bench.run([*MPJRUN, jdk("java").parent, str(REPEATS // 20)], MPJ_HOME=str(home),
                                          JDK_JAVA_OPTIONS="-Xbootclasspath/a:/usr/share/java/log4j-1.2.jar"))
        if home.is_dir() else None})
    compare(results, "mpj", "Job", "time")
    compare(results, "mpj", "MPJ Express", "time")
    summarize("mpj", results["mpj"], "garbage")
