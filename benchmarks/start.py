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
RUN = """
import resource, sys, time
import spacy
nlp = spacy.blank("en")
peer = time.process_time()
nlp.add_pipe("discourse_parser")
nlp(sys.stdin.read())
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(time.process_time() / peer - 1, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))
"""


def measure(text: str, cache: str) -> tuple[float, ...]:
    environment = os.environ | {"NUMBA_CACHE_DIR": cache, "OMP_NUM_THREADS": "1"}
    printed = subprocess.check_output(
        [sys.executable, "-c", RUN], input=text, env=environment, encoding="utf-8"
    )
    return tuple(map(float, printed.split()))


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
            if state != "Never compiled":
                measure(news * 20, cache)
            for name, text in texts.items():
                ratio, peak = measure(text, cache)
                print(f"| {name} | {state} | {ratio:.2f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
