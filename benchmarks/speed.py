"""The decoder, corpus jobs and start-up, each beside its peer in the same run.

    PYTHONPATH=peers python benchmarks/speed.py corpus/scidtb/test.spacy

It needs SuPar as decoding.py describes, two idle cores, and Unix.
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


def seconds_after(setup: str, code: str, repeats: int) -> float:
    timed = f"t = time.perf_counter(); {code}; print(time.perf_counter() - t)"
    script = f"import time; {setup}; {timed}"
    return min(
        float(subprocess.check_output([sys.executable, "-c", script]))
        for _ in range(repeats)
    )


def start_up(texts: list[str], args: argparse.Namespace) -> Iterator[Row]:
    first = (
        'nlp = spacy.blank("en"); nlp.add_pipe("discourse_parser"); nlp("It rains.")'
    )
    # transformers puts off most of its imports until a model's class is asked for.
    for peer in (
        "import spacy, transformers",
        "import spacy; from transformers import BertModel",
    ):
        imports = seconds_after("pass", peer, args.repeats)
        tree = seconds_after(peer, first, args.repeats)
        yield (
            f"First tree, after `{peer}`",
            f"{imports:.2f} s to import",
            f"+{tree:.2f} s",
        )
    # spaCy reads the entry points from this list, so that hides the package from it.
    hide = (
        "import catalogue as c; every = c.AVAILABLE_ENTRY_POINTS; "
        "every = sum((list(every.select(group=g)) for g in every.groups), []); "
        "from importlib.metadata import EntryPoints; "
        "c.AVAILABLE_ENTRY_POINTS = EntryPoints(e for e in every if {}); import spacy"
    )
    ours, without = (
        seconds_after(hide.format(keep), 'spacy.blank("en")', args.repeats)
        for keep in ("True", '"discodep" not in e.value')
    )
    yield (
        "spacy.blank, with and without the package",
        f"{ours:.2f} and {without:.2f} s",
        f"{ours - without:+.2f} s",
    )


PARTS = {part.__name__: part for part in (corpus, start_up)}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    names = ["decoder", *PARTS]
    parser.add_argument("abstracts", type=Path)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--documents", type=int, default=2000, help="In the corpus job."
    )
    args = parser.parse_args()
    os.environ |= {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
    if "decoder" in args.only:
        import decoding

        decoding.compare(decoding.SHAPES, args.repeats)
    texts = [tree.text for tree in read_trees([args.abstracts])]
    print("\n| Measure | Ours and the peer | Ratio |\n|---|---|--:|")
    for name in filter(PARTS.__contains__, args.only):
        for row in PARTS[name](texts, args):
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
