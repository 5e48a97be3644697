"""A corpus job in two processes against one, and its memory against a shorter job's.

    python benchmarks/jobs.py corpus/scidtb/test.spacy

It needs two idle cores, and Unix.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy_discodep.corpus import read_trees

# A child inherits its parent's peak memory, so a small process has to start the job.
PEAK = (
    "import resource as r, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
)
Row = tuple[str, str, str]


def run_job(texts: list[str], size: int, *options: str) -> tuple[float, float]:
    """The seconds that `discodep parse` takes, start-up included, and its peak memory."""
    with TemporaryDirectory() as folder:
        # Each has a word of its own, as the texts of a real corpus do.
        records = (
            {"text": f"{t} See doc{i}."}
            for i, t in enumerate(islice(cycle(texts), size))
        )
        Path(folder, "in.jsonl").write_text(
            "".join(json.dumps(r) + "\n" for r in records)
        )
        command = "-m spacy_discodep parse in.jsonl -o out --pretrained science"
        start = time.perf_counter()
        peak = subprocess.check_output(
            [sys.executable, "-c", PEAK, sys.executable, *command.split(), *options],
            cwd=folder,
        )
        return time.perf_counter() - start, int(peak)


def corpus(texts: list[str], args: argparse.Namespace) -> Iterator[Row]:
    size = args.documents
    _, small = run_job(texts, size // 10)
    one, large = run_job(texts, size)
    two, _ = run_job(texts, size, "--n-process", "2")
    yield (
        f"Two processes against one, {size:,} documents",
        f"{two:.1f} and {one:.1f} s",
        f"{one / two:.2f}",
    )
    yield (
        "Peak memory, against a tenth of them",
        f"{large:,} and {small:,} kB",
        f"{large / small:.2f}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("abstracts", type=Path)
    parser.add_argument(
        "--documents", type=int, default=2000, help="In the corpus job."
    )
    args = parser.parse_args()
    os.environ |= {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
    texts = [tree.text for tree in read_trees([args.abstracts])]
    print("\n| Measure | Ours and the peer | Ratio |\n|---|---|--:|")
    for row in corpus(texts, args):
        print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
