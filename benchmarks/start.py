"""The CPU time from a blank pipeline to the first tree, and the peak memory by then.

    python benchmarks/start.py

The peer is the time that the same process took to import spaCy and make that pipeline.
It needs Unix.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

TEXTS = Path(__file__).parents[1] / "assets" / "texts"
# The program that each fresh process runs. It prints the ratio, and its peak in MB.
RUN = """
import resource, sys, time
import spacy

nlp = spacy.blank("en")
peer = time.process_time()
nlp.add_pipe("discourse_parser")
nlp(sys.stdin.read())
ours = time.process_time() - peer
bytes_per_unit = 1 if sys.platform == "darwin" else 1024
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit
print(ours / peer, peak / 1e6)
"""


def measure(text: str, cache: str) -> tuple[float, float]:
    """Parse a text in a fresh process, with this folder as Numba's cache."""
    environment = os.environ | {"NUMBA_CACHE_DIR": cache, "OMP_NUM_THREADS": "1"}
    ratio, peak = subprocess.check_output(
        [sys.executable, "-c", RUN], input=text, env=environment, encoding="utf-8"
    ).split()
    return float(ratio), float(peak)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    news = (TEXTS / "news.txt").read_text("utf-8")
    texts = {
        "A sentence": "If it snows, the match will be cancelled.",
        "A news item": news,
    }
    print("| Text | Decoder | Time, against the peer | Peak MB |\n|---|---|--:|--:|")
    with TemporaryDirectory() as cache:
        for state in ("Never compiled", "Compiled earlier"):
            if state == "Compiled earlier":
                measure(news * 20, cache)  # So long a text waits for the compiler.
            for name, text in texts.items():
                ratio, peak = measure(text, cache)
                print(f"| {name} | {state} | {ratio:.2f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
