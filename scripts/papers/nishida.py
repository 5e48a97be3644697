"""The span parser of Nishida and Nakayama (2020), trained on GUM's EDUs by Viterbi EM.

It finds unlabelled constituents. As in that paper, each left child is the nucleus.
"""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy
import spacy
import torch
from options import find_result, read_options, read_split, write_result
from spacy.language import Language
from spacy.vocab import Vocab
from torch import Tensor, nn
from torch.nn.functional import pad

from spacy_discodep.annotation.convert import tree_to_doc
from spacy_discodep.decoding.spans import span_marginals
from spacy_discodep.training.scoring import score_trees
from spacy_discodep.trees import ROOT, Tree
from spacy_discodep.trees.tree import hide_arcs

NAME = "gum-nishida"
# These are the authors' settings, as are the sizes in SpanScorer.
EPOCHS = 10
# The first epochs learn from right-branching trees.
START_EPOCHS = 3
BATCH = 10
# The trees that each target has to outscore.
NEGATIVES = 32


@dataclass
class Document:
    gold: Tree
    words: Tensor  # [edus, 3 * width]: the vectors of the first, last and head word.
    tags: Tensor  # [edus, 4]: their parts of speech, and the head word's function.
    gaps: Tensor  # [edus]: 1 where a sentence starts, and 2 where a paragraph does.


def read_document(gold: Tree, syntax: Language, vocab: Vocab) -> Document:
    """Give a tree's EDUs their features, from a syntactic parse and static vectors."""
    names = [*syntax.pipe_labels["tagger"], *syntax.pipe_labels["parser"]]
    words, tags = [], []
    for edu in syntax(tree_to_doc(hide_arcs(gold), syntax))._.edus:
        tokens = edu[0], edu[-1], edu.root
        words.append(numpy.hstack([vocab.get_vector(token.lower_) for token in tokens]))
        tags.append([*(token.tag_ for token in tokens), edu.root.dep_])
    units = torch.tensor([gold.sentences, gold.paragraphs or [0] * len(gold)])
    return Document(
        gold,
        torch.tensor(numpy.stack(words)),
        torch.tensor([[names.index(name) for name in row] for row in tags]),
        units.diff(prepend=units[:, :1]).sum(0),
    )


class SpanScorer(nn.Module):
    """An MLP over the differences of a BiLSTM's states at a span's two ends."""

    def __init__(self, n_inputs: int, n_tags: int) -> None:
        super().__init__()
        self.tags = nn.Embedding(n_tags, 10)
        self.edus = nn.Sequential(
            nn.Dropout(0.2), nn.Linear(n_inputs + 40, 300), nn.ReLU()
        )
        self.lstm = nn.LSTM(300, 125, bidirectional=True)
        self.hidden = nn.Linear(250, 100)
        self.output = nn.Linear(100, 1)

    def forward(self, document: Document) -> Tensor:
        """Give the score of each span: [first EDU, last EDU]."""
        features = torch.cat([document.words, self.tags(document.tags).flatten(1)], 1)
        forward, backward = self.lstm(self.edus(features))[0].chunk(2, dim=1)
        gaps = torch.cat([pad(forward, (0, 0, 1, 0)), -pad(backward, (0, 0, 0, 1))], 1)
        gaps = gaps @ self.hidden.weight.T
        hidden = gaps[None, 1:] - gaps[:-1, None] + self.hidden.bias
        return self.output(hidden.relu())[..., 0]


def best_spans(scores: Tensor, gaps: Tensor) -> Tensor:
    """Give [first, last], with 1 for the spans of the best tree that keeps units whole.

    The scores are made so sharp that only that tree has any probability.
    """
    tie_breaks = 1e-5 * torch.rand(scores.shape, dtype=torch.float64)
    sharp = 1e9 * (scores.detach().double() + tie_breaks)
    # A span lies in a unit or is a run of whole ones, so no gap in it is above its ends.
    inside = gaps.expand(len(gaps), -1).triu(1).cummax(1).values
    ends = pad(gaps[1:], (1, 1), value=int(gaps.max()))
    crosses = inside > torch.minimum(ends[:-1, None], ends[1:])
    return (span_marginals(sharp.masked_fill(crosses, -torch.inf)) > 0.5).float()


def right_branching_spans(gaps: Tensor) -> Tensor:
    """Give the right-branching tree, which is the one whose spans end furthest right."""
    return best_spans(torch.arange(len(gaps)).expand(len(gaps), -1), gaps)


def find_heads(spans: Tensor) -> list[int]:
    """Give a tree's heads: each right child's first EDU depends on its parent's first."""
    spans, heads = spans + torch.eye(len(spans)), [0]
    for edu in range(1, len(spans)):
        last = spans[edu].nonzero().max()
        heads.append(int(spans[:edu, last].nonzero().max()))
    return heads


def margin_loss(scores: Tensor, target: Tensor, gaps: Tensor) -> Tensor:
    """Give the target tree's hinge loss against its strongest rival and some random trees.

    The rivals keep sentences whole, and must lose by their number of wrong spans.
    """
    sentences, costs = gaps.clamp(max=1), 1 - target
    rivals = [scores + costs, *torch.randn(NEGATIVES - 1, *scores.shape)]
    trees = torch.stack([best_spans(rival, sentences) for rival in rivals])
    gains = trees.flatten(1) @ (scores + costs).flatten() - (target * scores).sum()
    return gains.relu().mean()


@torch.no_grad()
def parse(model: SpanScorer, documents: Sequence[Document]) -> list[Tensor]:
    model.eval()
    return [best_spans(model(document), document.gaps) for document in documents]


def score(model: SpanScorer, documents: Sequence[Document]) -> dict:
    pairs = []
    for document, spans in zip(documents, parse(model, documents), strict=True):
        relations = [ROOT] + ["elaboration"] * (len(spans) - 1)
        tree = hide_arcs(document.gold)
        tree = replace(tree, heads=find_heads(spans), relations=relations)
        pairs.append((tree, document.gold))
    return score_trees(pairs)


def fit(
    model: SpanScorer, train: Sequence[Document], dev: Sequence[Document]
) -> SpanScorer:
    """Train the model, and give it as it was in the epoch with the best UAS on dev."""
    optimizer = torch.optim.Adam(model.parameters(), weight_decay=1e-7)
    targets = [right_branching_spans(document.gaps) for document in train]
    checkpoints = []
    for epoch in range(EPOCHS):
        if epoch >= START_EPOCHS:
            targets = parse(model, train)
        model.train()
        for batch in torch.randperm(len(train)).split(BATCH):
            optimizer.zero_grad()
            for i in batch:
                loss = margin_loss(model(train[i]), targets[i], train[i].gaps)
                (loss / len(batch)).backward()
            nn.utils.clip_grad_norm_(model.parameters(), 5.0)
            optimizer.step()
        checkpoints.append((score(model, dev)["disc_uas"], deepcopy(model)))
    return max(checkpoints, key=lambda checkpoint: checkpoint[0])[1]


def main() -> None:
    args = read_options(__doc__)
    if (result := find_result(args.output, NAME, seed=0)).exists():
        return
    syntax = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])
    vocab = spacy.load(args.vectors, config={"nlp": {"pipeline": []}}).vocab
    splits = {
        split: [read_document(tree, syntax, vocab) for tree in read_split("gum", split)]
        for split in {"train", "dev", *args.splits}
    }
    n_tags = sum(map(len, syntax.pipe_labels.values()))
    torch.manual_seed(0)
    model = SpanScorer(3 * vocab.vectors_length, n_tags)
    model = fit(model, splits["train"], splits["dev"])
    scores = {
        split: {"hierarchical": score(model, splits[split])} for split in args.splits
    }
    write_result(result, scores)


if __name__ == "__main__":
    main()
