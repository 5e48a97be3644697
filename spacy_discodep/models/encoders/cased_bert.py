"""The weights of a BERT that also reads letter case. `bert.py` runs its layers."""

from dataclasses import dataclass

from torch import Tensor, nn

CASES = 3  # Lower case, a capital first, and all capitals.


@dataclass
class CasedBertConfig:
    """The sizes of a CasedBert, under the names that transformers' BertConfig has."""

    vocab_size: int
    hidden_size: int
    intermediate_size: int
    num_hidden_layers: int
    num_attention_heads: int
    max_position_embeddings: int
    layer_norm_eps: float
    hidden_dropout_prob: float


class CasedBert(nn.Module):
    """The embeddings and the layers' weights, under the names that BertModel has."""

    def __init__(self, config: CasedBertConfig) -> None:
        super().__init__()
        self.config = config
        self.embeddings = _Embeddings(config)
        layers = [_make_layer(config) for _ in range(config.num_hidden_layers)]
        self.encoder = _group(layer=nn.ModuleList(layers))


class _Embeddings(nn.Module):
    """Embeds piece ids [batch, pieces] as [batch, pieces, width].

    An id is the piece's number in the vocabulary, plus the vocabulary's size times its case.
    """

    def __init__(self, config: CasedBertConfig) -> None:
        super().__init__()
        width = config.hidden_size
        self.word_embeddings = nn.Embedding(config.vocab_size, width)
        self.case_embeddings = nn.Embedding(CASES, width)
        self.position_embeddings = nn.Embedding(config.max_position_embeddings, width)
        self.LayerNorm = nn.LayerNorm(width, config.layer_norm_eps)

    def forward(self, input_ids: Tensor) -> Tensor:
        size = self.word_embeddings.num_embeddings
        return self.LayerNorm(
            self.word_embeddings(input_ids % size)
            + self.case_embeddings(input_ids // size)
            + self.position_embeddings.weight[: input_ids.shape[1]]
        )


def _make_layer(config: CasedBertConfig) -> nn.Module:
    width, inner = config.hidden_size, config.intermediate_size

    def output(n_inputs: int) -> nn.Module:
        return _group(
            dense=nn.Linear(n_inputs, width),
            LayerNorm=nn.LayerNorm(width, config.layer_norm_eps),
        )

    projections = {name: nn.Linear(width, width) for name in ("query", "key", "value")}
    return _group(
        attention=_group(self=_group(**projections), output=output(width)),
        intermediate=_group(dense=nn.Linear(width, inner)),
        output=output(inner),
    )


def _group(**modules: nn.Module) -> nn.Module:
    """Make a module that only gives names to others."""
    return nn.ModuleDict(modules)
