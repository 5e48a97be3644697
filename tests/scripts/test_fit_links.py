"""Giving a trained model a link head."""

from dataclasses import replace
from pathlib import Path

import torch

from spacy_discodep.corpus import read_trees, write_trees
from spacy_discodep.extracts.links import links_of
from spacy_discodep.pretrained.file import WeightsFile
from spacy_discodep.trees.links import Link


def test_an_invented_link_has_the_right_words_in_each_role(script, marked):
    examples = script("scripts/link_examples")
    tree = marked(
        "The wall fell ¦because it rained. ¦We heard of the storm. ¦We left ¦to get help.",
        links=[
            Link("cause", (22, 31), (0, 13), (14, 21)),
            Link("purpose", (64, 75), (56, 63)),
        ],
    )
    stock = examples.take_stock([tree])
    assert stock == (["it rained", "the wall fell"], ["the storm"], ["get help"])
    found = {
        (link.kind, *(text.text[slice(*part)].lower() for part in link[1:4] if part))
        for text in examples.invent_examples([tree], 400)
        for link in text.links
    }
    assert ("cause", "the storm", "it rained", "due to") in found
    assert ("purpose", "get help", "the wall fell") in found
    assert {link[1] for link in found if link[-1] == "due to"} == {"the storm"}


def test_a_model_gains_a_head_and_keeps_its_other_weights(
    project, python, tiny_weights, trees, pipeline
):
    write_trees([replace(t, links=links_of(t)) for t in trees], Path("gold.jsonl"))
    WeightsFile.read(tiny_weights).write(Path("old.safetensors"), quantize=True)
    fit = "scripts/fit_links.py", "old.safetensors", "gold.jsonl", "gold.jsonl"
    python(*fit, "new.safetensors", "--passes", 4)
    old, new = WeightsFile.read("old.safetensors"), WeightsFile.read("new.safetensors")
    assert all(
        torch.equal(new.tensors[name], old.tensors[name]) for name in old.tensors
    )
    assert "edu_links" in pipeline(pretrained="new.safetensors")(trees[0].text).spans

    write_trees(read_trees([Path("gold.jsonl")]), Path("labelled/000.jsonl"))
    python(*fit, "taught.safetensors", "--passes", 4, "--labelled", "labelled")
    name = "parser.links.pair_choices.weight"
    assert not torch.equal(
        WeightsFile.read("taught.safetensors").tensors[name], new.tensors[name]
    )
