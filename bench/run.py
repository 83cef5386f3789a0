"""Compares build/perfglass with dotnet-trace, dotnet-gcdump and TraceEvent, and prints Markdown.

A missed target is reported. Only a tool that fails or answers wrongly fails the run.
"""

import argparse
import subprocess
import sys

import attaching
import explaining
import heap
import kernel_events
import overhead
import reading
import soak
import viewing
from layout import ROOT, WORK
from measure import BenchError
from report import hardware, print_targets

PARTS = ["reading", "runtime", "heap", "viewer", "overhead", "attach", "kernel", "soak"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--pairs", type=int, help="for overhead (35) and attach (12)")
    options = parser.parse_args()
    parts = options.parts or PARTS
    if not set(parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    if options.pairs is not None and options.pairs < 1:
        parser.error("--pairs must be at least 1")

    subprocess.run([ROOT / "scripts" / "setup-dotnet"], check=True)
    subprocess.run([ROOT / "scripts" / "build-examples", "dotnet"], check=True)
    WORK.mkdir(exist_ok=True)

    print(f"Hardware: {hardware()}", flush=True)
    targets = []
    if "reading" in parts:
        targets += reading.run()
    if "runtime" in parts:
        subprocess.run([ROOT / "bench" / "build-peer"], check=True)
        targets += explaining.run()
    if "heap" in parts:
        targets += heap.run()
    if "viewer" in parts:
        subprocess.run([ROOT / "bench" / "build-peer"], check=True)
        subprocess.run([ROOT / "scripts" / "setup-web", "all"], check=True)
        targets += viewing.run()
    if "overhead" in parts:
        targets += overhead.run(options.pairs or 35)
    if "attach" in parts:
        targets += attaching.run(options.pairs or 12)
    if "kernel" in parts:
        kernel_events.run()
    if "soak" in parts:
        targets += soak.run()
    print_targets(targets)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")
