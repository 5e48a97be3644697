"""A small encoder whose every weight is trained, under a copy of the teacher's parser."""

from copy import deepcopy
from dataclasses import asdict, fields

import torch
from loss import imitation_loss
from targets import NLP, Targets, normalize
from torch import Tensor, nn
from torch.nn.functional import gelu, linear

from spacy_discodep.layers.embedded_encoder import EmbeddedEncoder
from spacy_discodep.layers.hub_encoder import HubEncoder
from spacy_discodep.models.encoders.bert import BertLayer, run_layers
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

WINDOW, RANK, SPAN_WEIGHT = 256, 16, 0.7
ENCODER_DROPOUT, PARSER_DROPOUT = 0.05, 0.1
ENCODER, LAYERS = "sentence-transformers/all-MiniLM-L6-v2", 4


def embed(name: str, layers: int, dropout: float) -> EmbeddedEncoder:
    """The lowest layers of a BERT of the hub, which letter case doesn't affect yet."""
    hub = HubEncoder.load(name, None, {"num_hidden_layers": layers})
    settings = vars(hub.transformer.config) | {"hidden_dropout_prob": dropout}
    config = CasedBertConfig(*(settings[f.name] for f in fields(CasedBertConfig)))
    state = hub.transformer.state_dict()
    weights = {k: v for k, v in state.items() if not k.startswith("pooler")}
    types = weights.pop("embeddings.token_type_embeddings.weight")
    weights["embeddings.position_embeddings.weight"] += types[0]
    weights["embeddings.case_embeddings.weight"] = torch.zeros(
        CASES, config.hidden_size
    )
    description = {"config": asdict(config), "tokenizer": hub.cutter.backend.to_str()}
    return EmbeddedEncoder(description, weights)


class Student(nn.Module):
    """dropout: a factor for both rates.

    hint: the weight of the mean squared distance from the teacher's EDU vectors.
    """

    def __init__(
        self,
        teacher: WeightsFile,
        encoder: str = ENCODER,
        layers: int = LAYERS,
        dropout: float = 1,
        hint: float = 2,
    ) -> None:
        super().__init__()
        self.hint = hint
        self.labels, self.license = teacher.labels, teacher.license
        self.base = embed(encoder, layers, dropout * ENCODER_DROPOUT)
        self.transformer = self.base.transformer
        self.transformer.embeddings.word_embeddings.sparse = True
        self.mix = nn.Parameter(torch.zeros(layers + 1))
        settings = {k: v for k, v in teacher.architecture.items() if k[0] != "@"}
        settings |= {"dropout": dropout * PARSER_DROPOUT, "temperature": 1.0}
        settings |= {"relation_temperature": 1.0}
        del settings["tok2vec"]
        self.parser = BiaffineParser(
            self.transformer.config.hidden_size, len(self.labels), **settings
        )
        # Users go on with little data, which calls for the teacher's dropout.
        self.architecture = teacher.architecture | settings
        self.architecture["dropout"] = teacher.architecture["dropout"]
        self.architecture["span_weight"] = SPAN_WEIGHT
        self.architecture["tok2vec"] = teacher.architecture["tok2vec"] | {
            "name": encoder,
            "revision": None,
            "rank": RANK,
            "window": WINDOW,
            "adapted_layers": None,
            "bands": 0,
            "learn_rate_scale": 1.0,
            "transformer_config": {},
        }

    @torch.no_grad()
    def copy_parser(self, teacher: DiscourseParser, texts: list[str]) -> None:
        """Start as the teacher's parser, on the nearest linear guess at its vectors."""
        encoded = teacher.encode([NLP.make_doc(text) for text in texts])
        theirs = torch.cat([words.vectors for words in encoded])
        ours = torch.cat([self.eval().encode([text])[0] for text in texts])
        centred = ours - ours.mean(0)
        square = centred.T @ centred
        ridge = 0.1 * square.diagonal().mean() * torch.eye(len(square))
        guess = torch.linalg.solve(square + ridge, centred.T @ theirs)
        offset = theirs.mean(0) - ours.mean(0) @ guess
        state = {k: v.clone() for k, v in teacher.module.state_dict().items()}
        # The layers that read word vectors, and how many side by side.
        readers = {"boundaries.layers.0": 1, "signals.tagger.layers.0": 1}
        for name, count in (readers | {"edus.project": 3, "signals.runs": 1}).items():
            weight = state[f"{name}.weight"].movedim(1, -1)
            words, rest = weight.tensor_split([count * len(offset)], dim=-1)
            words = words.unflatten(-1, (count, -1))
            state[f"{name}.bias"] += (words @ offset).flatten(1).sum(1)
            weight = torch.cat([(words @ guess.T).flatten(-2), rest], dim=-1)
            state[f"{name}.weight"] = weight.movedim(-1, 1)
        self.parser.load_state_dict(state)

    def encode(self, texts: list[str]) -> list[Tensor]:
        """What AdaptedTransformer gives, with a gradient for every weight."""
        precision = training_precision("auto", self.mix.device)
        dtype, config = activation_dtype(precision), self.transformer.config

        def make(parts: list[nn.Linear], then_gelu: bool = False) -> object:
            weight = torch.cat([part.weight.to(dtype) for part in parts])
            bias = torch.cat([part.bias.to(dtype) for part in parts])
            if then_gelu:
                return lambda inputs: gelu(linear(inputs, weight, bias))
            return lambda inputs: linear(inputs, weight, bias)

        normalized = list(map(normalize, texts))
        pieces = [self.base.cutter(text.doc, WINDOW) for text in normalized]
        windows = [window for own in pieces for window in own.windows]
        inputs = [self.transformer.embeddings(window[None])[0] for window in windows]
        layers = [
            BertLayer(layer, config, make, precision, drops=self.training)
            for layer in self.transformer.encoder.layer
        ]
        states = [torch.cat(inputs), *run_layers(layers, inputs)]
        weights = self.mix.softmax(0)[:, None]
        mixed = sum(map(torch.mul, weights, states))
        parts = iter(mixed.split(list(map(len, windows))))
        return [
            pool_mean(
                torch.cat([next(parts)[1:-1] for _ in own.windows]),
                own.tokens[text.rows],
            )
            for own, text in zip(pieces, normalized, strict=True)
        ]

    def forward(self, batch: list[Targets]) -> Tensor:
        """The loss per EDU."""
        encoded = self.encode([own.text for own in batch])
        return imitation_loss(self.parser, encoded, batch, self.hint)

    def export(self) -> WeightsFile:
        """With adapters that change nothing yet, for users to train."""
        base = EmbeddedEncoder(self.base.description, deepcopy(self.base.weights))
        with torch.random.fork_rng():
            adapted = AdaptedTransformer(base.transformer, RANK)
        adapted.mix.data.copy_(self.mix)
        tensors = {f"parser.{k}": v for k, v in self.parser.named_parameters()}
        tensors |= {
            f"encoder.{k}": v for k, v in adapted.named_parameters() if v.requires_grad
        }
        return WeightsFile(
            self.architecture,
            self.labels,
            adapted.base_hash,
            base.setup_hash(),
            self.license,
            {name: tensor.detach() for name, tensor in tensors.items()},
            base,
        )
