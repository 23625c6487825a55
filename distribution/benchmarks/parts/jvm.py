"""The measurements that have a harness of their own in Java."""
import re

from .harness import CLASS_PATH, ROOT, Bench, jdk


def swaps(bench: Bench) -> None:
    """the longest exchange that a caller sees in each of 200 swaps"""
    output = bench.output(["mvn", "-B", "-f", ROOT, "-Psoak", "package", "-pl", "distribution/system-tests", "-am",
                           "-Dtest=SwapSoakTest#thePauses*"])
    print(*re.findall(r"^(?:vprotocol=.*|\w+ +\d.*)$", output, re.M), sep="\n")


def pools(bench: Bench) -> None:
    """the pool against Netty's allocators and Arena; fragmentation, huge pages and the registration cache"""
    print(bench.output([jdk("java"), "--enable-native-access=ALL-UNNAMED", "--sun-misc-unsafe-memory-access=allow",
                        "-cp", CLASS_PATH, "io.mca4j.benchmarks.memory.PoolReport"]))
