"""Have the config's teacher label its passages, into OUTPUT/labelled, for train.py.

Each file holds 100 passages. A file that is done is skipped, so run this again to go on.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import srsly
from settings import claim_folder, make_parser, read_config
from spacy.util import minibatch
from targets import NLP, Targets, write_targets

from spacy_discodep.corpus import write_trees
from spacy_discodep.corpus.files import digest_files
from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.pipeline.parser import DiscourseParser
from spacy_discodep.training.frozen import freeze_encoder

# A large teacher takes a few minutes for this many, which is all that an interruption loses.
PASSAGES_PER_FILE = 100


def labelled_folder(run: Path) -> Path:
    return run / "labelled"


def labelled_file(run: Path, number: int) -> Path:
    return labelled_folder(run) / f"{number:03}.msgpack"


def describe_labelling(teachers: list[Recipe], passages: Path) -> dict[str, object]:
    """Give what decides a run's labels, for `claim_folder`."""
    return {
        "teachers": [digest_files(teacher.files()) for teacher in teachers],
        "texts": digest_files([passages]),
    }


def plan_files(passages: Path, n_files: int) -> Iterator[tuple[int, list[str]]]:
    """Give the number and the texts of each file to write."""
    texts = (record["text"] for record in srsly.read_jsonl(passages))
    files = list(islice(minibatch(texts, PASSAGES_PER_FILE), n_files))
    if len(files) < n_files:
        raise SystemExit(
            f"Error: {passages} fills {len(files)} files, and not {n_files}. "
            "Lower `files` in the config's [distil]."
        )
    return enumerate(files)


def label_file(
    teachers: list[DiscourseParser],
    texts: list[str],
    path: Path,
    *,
    leave_out: Collection[str],
    span_scale: float = 1.0,
) -> None:
    """Label some texts into a file, unless it exists.

    If the first teacher has a link head, its trees and links go into a JSONL file beside
    that one, for fit_links.py.

    leave_out: "states", "vectors" or both, if nothing is to learn them. They are large.
    span_scale: as for `Targets.from_teachers`.
    """
    if not path.exists():
        labelled, linked = [], []
        for text in texts:
            doc = NLP.make_doc(text)
            encoded = [teacher.encode([doc])[0] for teacher in teachers]
            targets = Targets.from_teachers(teachers, encoded, span_scale)
            labelled.append(replace(targets, **dict.fromkeys(leave_out)))
            if teachers[0].module.links is not None:
                linked += teachers[0].parse([doc], encoded[:1])
        if linked:
            write_trees(linked, path.with_suffix(".jsonl"))
        write_targets(labelled, path)
    print(f"{path}: {sum(len(text.split()) for text in texts):,} words", flush=True)


def main() -> None:
    parser = make_parser(__doc__, output="The run's folder.")
    sharing = parser.add_argument_group("to share the files among several processes")
    sharing.add_argument("--start", type=int, default=0, help="Begin with this file.")
    sharing.add_argument(
        "--step", type=int, default=1, help="Label every STEP-th file."
    )
    parser.add_argument(
        "--cache", type=Path, help="A folder for the vectors of the teacher's encoder."
    )
    config, args = read_config(parser)
    settings, passages = config["distil"], Path(config["paths"]["texts"])
    files = plan_files(passages, settings["files"])
    phases = settings["main"], settings["finish"]
    leave_out = [
        name
        for name, weight in (("states", "hint_weight"), ("vectors", "word_weight"))
        if not any(phase[weight] for phase in phases)
    ]
    precision, span_scale = settings["teacher_precision"], settings["span_scale"]
    recipe = Recipe(settings["teacher"], settings={"precision": precision})
    inputs = describe_labelling([recipe], passages) | {
        "left out": leave_out,
        "span_scale": span_scale,
    }
    claim_folder(labelled_folder(args.output), inputs)
    nlp = recipe.load()
    if args.cache:
        freeze_encoder(nlp, args.cache)
    teacher = recipe.find_parser(nlp)
    for number, texts in islice(files, args.start, None, args.step):
        path = labelled_file(args.output, number)
        label_file([teacher], texts, path, leave_out=leave_out, span_scale=span_scale)


if __name__ == "__main__":
    main()
