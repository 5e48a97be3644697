"""Compare a corpus job in two processes with one in one, and its memory with a shorter job's.

    python benchmarks/jobs.py corpus/scidtb/test.spacy

It needs two idle cores, and Unix.
"""

import argparse
import os
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import srsly

from spacy_discodep.corpus import read_trees

# A child inherits its parent's peak memory, so this small program starts the job.
PRINT_PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    """What a job took, start-up included."""

    seconds: float
    peak_kilobytes: int


def run_job(texts: list[str], size: int, n_process: int = 1) -> Cost:
    """Run `discodep parse` on so many documents, repeating the texts as needed."""
    with TemporaryDirectory() as folder:
        # Each gets a word that no other has, as the texts of a real corpus do.
        records = (
            {"text": f"{text} See doc{number}."}
            for number, text in enumerate(islice(cycle(texts), size))
        )
        srsly.write_jsonl(Path(folder, "in.jsonl"), records)
        job = [sys.executable, "-m", "spacy_discodep", "parse", "in.jsonl", "-o", "out"]
        job += ["--pretrained", "science", "--n-process", str(n_process)]
        start = time.perf_counter()
        peak = subprocess.check_output(
            [sys.executable, "-c", PRINT_PEAK_MEMORY, *job], cwd=folder
        )
        return Cost(time.perf_counter() - start, int(peak))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("abstracts", type=Path, help="A treebank whose texts to parse.")
    parser.add_argument(
        "--documents",
        type=int,
        default=2000,
        help="The number of documents in the job.",
    )
    args = parser.parse_args()
    os.environ |= {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
    texts = [tree.text for tree in read_trees([args.abstracts])]

    short = run_job(texts, args.documents // 10)
    one = run_job(texts, args.documents)
    two = run_job(texts, args.documents, n_process=2)
    print("\n| Measure | Ours and the peer | Ratio |\n|---|---|--:|")
    print(
        f"| Two processes against one, {args.documents:,} documents "
        f"| {two.seconds:.1f} and {one.seconds:.1f} s | {one.seconds / two.seconds:.2f} |"
    )
    print(
        "| Peak memory, against a tenth of them "
        f"| {one.peak_kilobytes:,} and {short.peak_kilobytes:,} kB "
        f"| {one.peak_kilobytes / short.peak_kilobytes:.2f} |"
    )


if __name__ == "__main__":
    main()
