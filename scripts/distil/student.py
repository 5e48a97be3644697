"""The student: a small encoder whose every weight is trained, under a biaffine parser."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import asdict, fields
from typing import Any

import torch
from targets import NLP, Targets, normalize
from torch import Tensor, nn
from torch.nn.functional import gelu, linear

from spacy_discodep.layers.embedded_encoder import EmbeddedEncoder
from spacy_discodep.layers.hub_encoder import HubEncoder
from spacy_discodep.models.encoders.bert import BertLayer, embed, run_layers
from spacy_discodep.models.encoders.cased_bert import CASES, CasedBertConfig
from spacy_discodep.models.encoders.precision import (
    activation_dtype,
    training_precision,
)
from spacy_discodep.models.encoders.transformer import AdaptedTransformer
from spacy_discodep.models.parsers.biaffine import BiaffineParser
from spacy_discodep.models.pooling import pool_mean
from spacy_discodep.pipeline.parser import DiscourseParser
from spacy_discodep.pretrained.file import WeightsFile

# The parser's layers that read word vectors, and how many each reads side by side.
WORD_READERS = {
    "boundaries.layers.0": 1,
    "edus.project": 3,
    "signals.runs": 1,
    "signals.tagger.layers.0": 1,
}
# The penalty of the regression in `_regress`, relative to the variance of its inputs.
RIDGE = 0.1


def cut_encoder(name: str, n_layers: int) -> EmbeddedEncoder:
    """Take the lowest layers of a BERT, and add an embedding of letter case that is all 0."""
    hub = HubEncoder.load(name, None, {"num_hidden_layers": n_layers})
    sizes = {
        field.name: getattr(hub.transformer.config, field.name)
        for field in fields(CasedBertConfig)
    }
    config = CasedBertConfig(**sizes)
    weights = {
        key: weight
        for key, weight in hub.transformer.state_dict().items()
        if not key.startswith("pooler")
    }
    # Every piece has the first token type, so that embedding is folded into the positions.
    token_types = weights.pop("embeddings.token_type_embeddings.weight")
    weights["embeddings.position_embeddings.weight"] += token_types[0]
    weights["embeddings.case_embeddings.weight"] = torch.zeros(
        CASES, config.hidden_size
    )
    description = {"config": asdict(config), "tokenizer": hub.cutter.backend.to_str()}
    return EmbeddedEncoder(description, weights)


def _regress(inputs: Tensor, outputs: Tensor) -> tuple[Tensor, Tensor]:
    """Give a projection and an offset, so that outputs ≈ inputs @ projection + offset."""
    centred = inputs - inputs.mean(0)
    scatter = centred.T @ centred
    ridge = RIDGE * scatter.diagonal().mean() * torch.eye(len(scatter))
    projection = torch.linalg.solve(scatter + ridge, centred.T @ outputs)
    return projection, outputs.mean(0) - inputs.mean(0) @ projection


class Student(nn.Module):
    """An encoder and a parser that train together, and are exported as a weights file.

    encoder: the encoder to start from.
    architecture: the config of the model to export, with its defaults filled in.
    labels: the relations.
    teacher_width: that of the teacher's word vectors.
    encoder_dropout, parser_dropout: the rates to train with.
    """

    def __init__(
        self,
        encoder: EmbeddedEncoder,
        architecture: dict[str, Any],
        labels: list[str],
        *,
        teacher_width: int,
        encoder_dropout: float,
        parser_dropout: float,
    ) -> None:
        super().__init__()
        self.architecture, self.labels = architecture, labels
        description = deepcopy(encoder.description)
        description["config"]["hidden_dropout_prob"] = encoder_dropout
        self.base = EmbeddedEncoder(description, encoder.weights)
        self.transformer = self.base.transformer
        # A batch has few of the vocabulary's pieces, so only their rows are updated.
        self.transformer.embeddings.word_embeddings.sparse = True
        sizes = self.transformer.config
        # The weights of the embeddings and of each layer in a word's vector.
        self.mix = nn.Parameter(torch.zeros(sizes.num_hidden_layers + 1))
        settings = architecture | {"dropout": parser_dropout}
        del settings["@architectures"], settings["tok2vec"]
        self.parser = BiaffineParser(sizes.hidden_size, len(labels), **settings)
        # Its guess at the teacher's word vectors, which only training uses.
        self.guess = nn.Linear(sizes.hidden_size, teacher_width)

    @torch.no_grad()
    def go_on_from(self, start: WeightsFile) -> None:
        """Take the parser of the earlier student whose encoder this one was built on."""
        self.mix.copy_(start.tensors["encoder.mix"])
        self._load_parser(start.part("parser."))

    @torch.no_grad()
    def copy_parser(self, teacher: DiscourseParser, texts: list[str]) -> None:
        """Start as the teacher's parser, reading the best linear guess at its word vectors.

        The guess is fitted on the texts, and folded into the layers that read word vectors.
        """
        encoded = teacher.encode([NLP.make_doc(text) for text in texts])
        theirs = torch.cat([words.vectors for words in encoded])
        ours = torch.cat([self.eval().encode([text])[0] for text in texts])
        projection, offset = _regress(ours, theirs)
        state = deepcopy(teacher.module.state_dict())
        for name, n_vectors in WORD_READERS.items():
            # Inputs go last, in a convolution too.
            weight = state[f"{name}.weight"].movedim(1, -1)
            of_words, rest = weight.tensor_split([n_vectors * len(offset)], dim=-1)
            of_words = of_words.unflatten(-1, (n_vectors, -1))
            state[f"{name}.bias"] += (of_words @ offset).flatten(1).sum(1)
            weight = torch.cat([(of_words @ projection.T).flatten(-2), rest], dim=-1)
            state[f"{name}.weight"] = weight.movedim(-1, 1)
        self._load_parser(state)

    @torch.no_grad()
    def fit_guess(self, labelled: list[Targets]) -> None:
        """Start `guess` as the best linear one, so that it doesn't upset the encoder."""
        ours = torch.cat(
            [self.eval().encode([targets.text])[0] for targets in labelled]
        )
        theirs = torch.cat([targets.vectors for targets in labelled])
        projection, offset = _regress(ours, theirs)
        self.guess.load_state_dict({"weight": projection.T, "bias": offset})

    def _load_parser(self, weights: dict[str, Tensor]) -> None:
        """Load the parts that this parser has, from weights that may have more."""
        self.parser.load_state_dict(
            {key: weights[key] for key in self.parser.state_dict()}
        )

    def encode(self, texts: list[str]) -> list[Tensor]:
        """Give each text's word vectors as AdaptedTransformer does, but with all gradients."""
        normalized = list(map(normalize, texts))
        size = self.architecture["tok2vec"]["window"]
        cut = [self.base.cutter(text, size) for text in normalized]
        encoded = iter(
            self._encode_windows([w for pieces in cut for w in pieces.windows])
        )
        vectors = []
        for text, pieces in zip(normalized, cut, strict=True):
            # Each window opens and closes with a special piece.
            joined = torch.cat([next(encoded)[1:-1] for _ in pieces.windows])
            vectors.append(pool_mean(joined, pieces.tokens[text.rows]))
        return vectors

    def _encode_windows(self, windows: list[Tensor]) -> tuple[Tensor, ...]:
        """Give the mix of the layers' vectors for each window of piece ids."""
        precision = training_precision("auto", self.mix.device)
        dtype = activation_dtype(precision)

        def merge(
            parts: list[nn.Linear], then_gelu: bool = False
        ) -> Callable[[Tensor], Tensor]:
            weight = torch.cat([part.weight.to(dtype) for part in parts])
            bias = torch.cat([part.bias.to(dtype) for part in parts])
            if then_gelu:
                return lambda inputs: gelu(linear(inputs, weight, bias))
            return lambda inputs: linear(inputs, weight, bias)

        config = self.transformer.config
        layers = [
            BertLayer(layer, config, merge, precision, drops=self.training)
            for layer in self.transformer.encoder.layer
        ]
        lengths = [len(window) for window in windows]
        embedded = embed(self.transformer.embeddings, windows, self.mix.device)
        states = [embedded, *run_layers(layers, embedded, lengths)]
        # With one dimension, and not none, a weight makes its product float32.
        weights = self.mix.softmax(0)[:, None]
        mixed = sum(
            weight * state for weight, state in zip(weights, states, strict=True)
        )
        return mixed.split(lengths)

    def export(self, license: str | None) -> WeightsFile:
        """Give the weights, with adapters that change nothing yet, for users to train."""
        base = EmbeddedEncoder(self.base.description, deepcopy(self.base.weights))
        rank = self.architecture["tok2vec"]["rank"]
        adapted = AdaptedTransformer(base.transformer, rank)
        adapted.mix.data.copy_(self.mix)
        tensors = {
            f"parser.{name}": weight.detach()
            for name, weight in self.parser.named_parameters()
        }
        for name, weight in adapted.named_parameters():
            if weight.requires_grad:
                tensors[f"encoder.{name}"] = weight.detach()
        return WeightsFile(
            architecture=self.architecture,
            labels=self.labels,
            encoder_hash=adapted.base_hash,
            setup_hash=base.setup_hash(),
            license=license,
            tensors=tensors,
            base=base,
        )
