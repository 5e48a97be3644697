"""Words a second from raw text, on one core, beside three peers in the same run.

    python benchmarks/pipeline.py peers/release corpus/scidtb/test.spacy

The peers are an earlier release of this package, en_core_web_sm, and ONNX Runtime on the
default model's encoder. docs/speed.md says how to install them. All take turns on a few
abstracts at a time, so that all meet the same load, and each keeps its best time on each.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from release import environment

ONNX = "Xenova/all-MiniLM-L6-v2"
ABSTRACTS_PER_TURN = 8
# The larger models read only every so many turns.
STRIDES = {"general-base": 5, "general-large": 10}
Timer = Callable[[list[str]], float]


@cache
def load(name: str, precision: str | None = None):
    import spacy

    if name == "en_core_web_sm":
        nlp = spacy.load(name)
    else:
        nlp = spacy.blank("en")
        config = {"pretrained": name} | ({"precision": precision} if precision else {})
        nlp.add_pipe("discourse_parser", config=config)
    nlp("It rains, so we stay. This first call loads the model.")
    return nlp


def seconds(run: Callable[[], object]) -> float:
    start = time.process_time()
    run()
    return time.process_time() - start


def time_pipeline(name: str, precision: str | None, texts: list[str]) -> float:
    nlp = load(name, precision)
    return seconds(lambda: list(nlp.pipe(texts)))


def time_release(side: subprocess.Popen, *arguments: object) -> float:
    print(json.dumps(arguments), file=side.stdin, flush=True)
    return float(side.stdout.readline())


def cut(texts: list[str]) -> tuple:
    """The default model's encoder, and the texts' word pieces."""
    from spacy_discodep.annotation.normalized import read_normalized

    nlp = load("general", None)
    tok2vec = nlp.get_pipe("discourse_parser").tok2vec
    docs = (read_normalized(nlp.make_doc(t), line_paragraphs=False).doc for t in texts)
    shim = tok2vec.shims[0]
    return shim, [shim.base.cutter(doc, tok2vec.attrs["window"]) for doc in docs]


def time_encoder(precision: str, texts: list[str]) -> float:
    shim, pieces = cut(texts)
    return seconds(lambda: shim.encode(pieces, precision))


@cache
def onnx_session(precision: str):
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    fused = optimize_model(hf_hub_download(ONNX, "onnx/model.onnx"), "bert", 12, 384)
    with TemporaryDirectory() as folder:
        fused.save_model_to_file(path := f"{folder}/model.onnx")
        if precision == "int8":
            quantize_dynamic(path, path, extra_options={"DefaultTensorType": 1})
        return onnxruntime.InferenceSession(path, options)


def time_onnx(precision: str, texts: list[str]) -> float:
    session = onnx_session(precision)
    windows = [w[None].numpy() for pieces in cut(texts)[1] for w in pieces.windows]
    inputs = [
        {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        for ids in windows
    ]
    return seconds(lambda: [session.run(None, own) for own in inputs])


def compare(timers: dict[str, Timer], turns: list[list[str]], repeats: int) -> dict:
    """Words a second for each."""
    best = dict.fromkeys(timers, 0.0)
    for texts in turns:
        times = [
            {name: run(texts) for name, run in timers.items()} for _ in range(repeats)
        ]
        for name in timers:
            best[name] += min(own[name] for own in times)
    words = sum(len(text.split()) for texts in turns for text in texts)
    return {name: words / total for name, total in best.items()}


def main() -> None:
    os.environ |= environment(None)
    if sys.argv[1:] == ["--side"]:
        for line in sys.stdin:
            print(time_pipeline(*json.loads(line)), flush=True)
        return
    from spacy.util import minibatch

    from spacy_discodep.corpus import read_trees

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("abstracts", type=Path)
    parser.add_argument("--repeats", type=int, default=2)
    models = ["general", "science-fast", *STRIDES]
    parser.add_argument("--only", nargs="+", default=models)
    args = parser.parse_args()
    texts = [tree.text for tree in read_trees([args.abstracts])]
    turns = list(minibatch(texts, ABSTRACTS_PER_TURN))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, __file__, "--side"]
    with subprocess.Popen(command, env=environment(args.release), **pipes) as side:
        for model in args.only:
            timers = {"en_core_web_sm": partial(time_pipeline, "en_core_web_sm", None)}
            for precision in (None, "int8"):
                name = f"{model}, {precision or 'default'}"
                timers[name] = partial(time_pipeline, model, precision)
                if model != "general-large":
                    timers[f"{name}, release"] = partial(
                        time_release, side, model, precision
                    )
            for precision in ("float32", "int8") if model == "general" else ():
                timers[f"encoder, {precision}"] = partial(time_encoder, precision)
                timers[f"ONNX Runtime, {precision}"] = partial(time_onnx, precision)
            report(compare(timers, turns[:: STRIDES.get(model, 1)], args.repeats))


def report(speeds: dict[str, float]) -> None:
    for name, speed in speeds.items():
        peers = [
            f"{name}, release",
            name.replace("encoder", "ONNX Runtime"),
            "en_core_web_sm",
        ]
        ratios = [
            f"{speed / speeds[peer]:.2f} of {peer}"
            for peer in peers
            if peer in speeds and peer != name
        ]
        print(f"{name}: {speed:,.0f} words/s", *ratios, sep="; ", flush=True)


if __name__ == "__main__":
    main()
