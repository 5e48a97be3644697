"""The clusters of He et al. (2018): the states of an HMM under an invertible projection."""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from sklearn.decomposition import PCA
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

# Their word vectors have this size, so ours are reduced to it.
WIDTH = 100
# The layers of the projection.
COUPLINGS = 8
# The documents in each step.
BATCH = 32


class MarkovFlow(nn.Module):
    """An HMM whose states emit Gaussians, which additive couplings (NICE) turn into vectors."""

    def __init__(self, vectors: Tensor, n_states: int) -> None:
        super().__init__()
        half = vectors.shape[1] // 2
        self.scale = vectors.std(0)
        self.means = nn.Parameter(0.04 * torch.randn(n_states, 2 * half))
        self.transitions = nn.Parameter(torch.rand(n_states, n_states))
        self.couplings = nn.ModuleList(
            nn.Sequential(nn.Linear(half, half), nn.ReLU(), nn.Linear(half, half))
            for _ in range(COUPLINGS)
        )
        for coupling in self.couplings:
            nn.init.zeros_(coupling[2].weight)
            nn.init.zeros_(coupling[2].bias)

    def emissions(self, vectors: Tensor) -> Tensor:
        """Give each vector's log-density in each state, less a constant: [..., states].

        The couplings keep volumes, so there is no determinant to add.
        """
        kept, moved = vectors.chunk(2, dim=-1)
        for coupling in self.couplings:
            kept, moved = moved + coupling(kept), kept
        latent = torch.cat([kept, moved], dim=-1) / self.scale
        squares = latent.square().sum(-1, keepdim=True) + self.means.square().sum(1)
        return latent @ self.means.T - squares / 2

    def total(self, emissions: Sequence[Tensor], add: Callable) -> Tensor:
        """Give the sum over documents of their paths' score, by the forward algorithm.

        emissions: [edus, states] for each document.
        add: `torch.logsumexp` for all of a document's paths, or `torch.amax` for its best.
        """
        lengths = torch.tensor([len(document) for document in emissions])
        steps, transitions = pad_sequence(emissions), self.transitions.log_softmax(1)
        scores = steps[0]
        for i, step in enumerate(steps[1:], 1):
            longer = add(scores[:, :, None] + transitions, dim=1) + step
            scores = longer.where(i < lengths[:, None], scores)
        return add(scores, dim=1).sum()

    def states(self, vectors: Tensor) -> list[int]:
        """Give the best path of states, which is the gradient of that path's score."""
        emissions = self.emissions(vectors)
        best = self.total([emissions], torch.amax)
        return torch.autograd.grad(best, emissions)[0].argmax(1).tolist()


def find_states(
    vectors: Tensor, lengths: list[int], n_states: int, seed: int, epochs: int = 20
) -> list[int]:
    """Give a state for each vector. The HMM learns alone, and then with the projection.

    lengths: how many of the vectors each document has.
    """
    torch.manual_seed(seed)
    # A coupling halves its input, so the width is even.
    width = min(WIDTH, *vectors.shape) // 2 * 2
    reduced = torch.tensor(PCA(width, random_state=seed).fit_transform(vectors)).float()
    model, documents = MarkovFlow(reduced, n_states), reduced.split(lengths)
    adam = partial(torch.optim.Adam, betas=(0.9, 0.99))
    markov = [model.means, model.transitions]
    for optimizer in adam(markov, 0.05), adam(model.parameters(), 0.001):
        for _ in range(epochs):
            for batch in torch.randperm(len(documents)).split(BATCH):
                emissions = model.emissions(torch.cat([documents[i] for i in batch]))
                by_document = emissions.split([lengths[i] for i in batch])
                loss = -model.total(by_document, torch.logsumexp) / len(emissions)
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
    return [state for document in documents for state in model.states(document)]
