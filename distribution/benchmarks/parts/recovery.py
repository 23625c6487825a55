"""What logging, restarts and saves cost."""
import os
import re
import signal
import subprocess
import time

from .harness import Bench, Figures, compare, mca, parse, program, summarize

LOGGED = ["--mca", "vprotocol", "pessimist"]
SIDE = 8192
"""Gives each of two ranks a band of 256 MiB."""
SAVE_SECONDS = 10


def logging(bench: Bench) -> None:
    """heat 1024 6000, then pingpong over sm and over tcp, with pessimist and without"""
    for work, names in ((["heat", "1024", "6000"], "seconds"),
                        (["--mca", "oob", "sm", "pingpong"], "latency_8B"),
                        (["--mca", "oob", "tcp", "pingpong"], "latency_8B|bandwidth_1MiB")):
        compare(bench.alternate({"Logged": mca(2, *LOGGED, *work), "Plain": mca(2, *work)}), "Logged", "Plain", names)


def restart(bench: Bench) -> None:
    """from a kill to the replay, against the start of a one-rank job"""
    begun, end = bench.folder / "begun", bench.folder / "end"

    def await_begin(job: subprocess.Popen[bytes]) -> tuple[int, float]:
        while not begun.exists():
            if job.poll() is not None:
                raise SystemExit(f"{job.args} ended with status {job.returncode}")
            time.sleep(0.05)
        pid, millis = begun.read_text().split()
        begun.unlink()
        return int(pid), int(millis) / 1e3

    def measure(kill: bool) -> Figures:
        end.unlink(missing_ok=True)
        since = time.time()
        command = mca(2, *LOGGED) if kill else mca(1)
        with subprocess.Popen([*command, *program("Begin"), bench.folder], stderr=subprocess.DEVNULL) as job:
            try:
                pid, at = await_begin(job)
                if kill:
                    since = time.time()
                    os.kill(pid, signal.SIGKILL)
                    at = await_begin(job)[1]
            finally:
                end.touch()
        return {"to_the_program (ms)": (at - since) * 1e3}

    compare(bench.alternate({"Restart": lambda: measure(True), "Start": lambda: measure(False)}), "Restart", "Start")


def saving(bench: Bench) -> None:
    """logged heat with 256 MiB a rank, saved every 10 s with a new checkpoint, and not saved"""
    def heat(steps: int, period: int, *options: str) -> str:
        return bench.output(mca(2, "-J-Xmx1g", f"-J-Dheat.checkpoint.steps={period}", *LOGGED, *options, "heat", str(SIDE), str(steps)))

    period = int(0.95 * SAVE_SECONDS * 30 / parse(heat(30, 1_000_000))["seconds"]) + 1
    steps = period * 9 // 2

    def saved() -> Figures:
        output = heat(steps, period, "--mca", "vprotocol_pessimist_save_dir", "saves", "--mca", "vprotocol_base_verbose", "5",
                      "--mca", "vprotocol_pessimist_save_interval", f"{SAVE_SECONDS}s")
        sizes = re.findall(r"([\d.]+) MiB were new", output)
        if not sizes or "cannot save" in output:
            raise SystemExit("A save failed, or none was made:\n" + output)
        return parse(output) | {"saves": len(sizes), "saved_each (MiB)": sum(map(float, sizes)) / len(sizes),
                                "longest_hold (ms)": max(map(float, re.findall(r"held the program for ([\d.]+)", output))) / 1e3}

    results = bench.alternate({"Saved": saved, "Logged": lambda: parse(heat(steps, period))})
    compare(results, "Saved", "Logged", "seconds")
    summarize("Saved", results["Saved"], "save|longest")
