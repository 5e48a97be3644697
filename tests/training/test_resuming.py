"""A run of `spacy train` goes on after it was killed."""

import io

import pytest
import spacy
from spacy.training.initialize import init_nlp
from spacy.training.loop import train

from spacy_discodep.corpus import write_trees
from spacy_discodep.pipeline.parser import DiscourseParser

MODEL = "components.discourse_parser.model"


@pytest.fixture
def run(root, tiny_encoder, trees, tmp_path, monkeypatch):
    """Trains, with dropout, and gives the saved models and the number of updates."""
    write_trees(trees, corpus := tmp_path / "corpus.spacy")

    def run(name, *, killed_at=None, seed=0):
        overrides = {
            "paths.train": str(corpus),
            "paths.dev": str(corpus),
            "paths.state": str(tmp_path / name),
            "system.seed": seed,
            f"{MODEL}.width": 16,
            f"{MODEL}.tok2vec.name": str(tiny_encoder),
            "training.eval_frequency": 4,
            "training.optimizer.learn_rate.total_steps": 13,
            "training.optimizer.learn_rate.warmup_steps": 3,
        }
        config = spacy.util.load_config(root / "configs" / "custom.cfg", overrides)
        config["training"]["batcher"]["size"] = 50
        config["training"]["before_update"]["every"] = 5
        updates, update = [], DiscourseParser.update

        def count(*arguments, **settings):
            if len(updates) == killed_at:
                raise KeyboardInterrupt
            updates.append(1)
            return update(*arguments, **settings)

        with monkeypatch.context() as patch:
            patch.setattr(DiscourseParser, "update", count)
            (tmp_path / name).mkdir(exist_ok=True)
            train(init_nlp(config), tmp_path / name, stdout=io.StringIO())
        paths = sorted((tmp_path / name).glob("model-*/discourse_parser/model"))
        return [path.read_bytes() for path in paths], len(updates)

    return run


def test_killed_run_ends_with_the_very_weights_of_an_unbroken_one(run):
    whole, updates = run("whole")
    assert (len(whole), updates) == (2, 14)
    for killed_at in (7, 6):
        with pytest.raises(KeyboardInterrupt):
            run("broken", killed_at=killed_at)
    assert run("broken") == (whole, 4)
    assert run("broken") == (whole, 4)


def test_checkpoint_of_another_config_is_not_used(run, capsys):
    with pytest.raises(KeyboardInterrupt):
        run("first", killed_at=7)
    assert run("first", seed=1)[1] == 14
    assert "starts anew" in capsys.readouterr().out
