"""What watching a job costs."""
import shlex
import subprocess

from .harness import MCA, Bench, Figures, compare, mca, parse


def watched() -> Figures:
    with subprocess.Popen(mca(2, "--name", "figures", "pingpong"), stdout=subprocess.PIPE, text=True) as job:
        # On a terminal, which `script` gives it, it samples until the job ends.
        subprocess.run(["script", "-qec", f"until {shlex.quote(str(MCA))} top --job figures; do kill -0 {job.pid} || exit; done",
                        "/dev/null"], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, timeout=120, check=True)
        return parse(job.communicate()[0])


def monitoring(bench: Bench) -> None:
    """cg A with --profile and --trace, then pingpong with deadlock detection and mca top"""
    results = bench.alternate({"Plain": mca(2, "cg", "A"), "--profile": mca(2, "--profile", "p.html", "cg", "A"),
                               "--trace": mca(2, "--trace", "t.json", "cg", "A")})
    for side in ("--profile", "--trace"):
        compare(results, side, "Plain", "seconds")
    results = bench.alternate({"Neither": mca(2, "--mca", "mca_deadlock", "off", "pingpong"), "Detection": mca(2, "pingpong"),
                               "mca top": watched})
    for side in ("Detection", "mca top"):
        compare(results, side, "Neither", "latency_8B")
