"""The clusters of He et al. (2018): the states of an HMM under an invertible projection."""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from sklearn.decomposition import PCA
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

# Their word vectors have this size, so ours are reduced to it.
WIDTH = 100
COUPLINGS = 8
BATCH = 32


class MarkovFlow(nn.Module):
    """Each state emits a Gaussian, which additive couplings (NICE) turn into the vector."""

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
        """[..., states]: log-densities, less a constant. The couplings keep volumes."""
        kept, moved = vectors.chunk(2, dim=-1)
        for coupling in self.couplings:
            kept, moved = moved + coupling(kept), kept
        latent = torch.cat([kept, moved], dim=-1) / self.scale
        squares = latent.square().sum(-1, keepdim=True) + self.means.square().sum(1)
        return latent @ self.means.T - squares / 2

    def total(self, emissions: Sequence[Tensor], add: Callable) -> Tensor:
        """Over all documents, the score of their paths, which `add` sums or maximises."""
        lengths = torch.tensor([len(own) for own in emissions])
        steps, transitions = pad_sequence(emissions), self.transitions.log_softmax(1)
        scores = steps[0]
        for i, step in enumerate(steps[1:], 1):
            longer = add(scores[:, :, None] + transitions, dim=1) + step
            scores = longer.where(i < lengths[:, None], scores)
        return add(scores, dim=1).sum()

    def states(self, vectors: Tensor) -> list[int]:
        """The best path, which is the gradient of its score."""
        emissions = self.emissions(vectors)
        best = self.total([emissions], torch.amax)
        return torch.autograd.grad(best, emissions)[0].argmax(1).tolist()


def find_states(
    vectors: Tensor, lengths: list[int], n_states: int, seed: int, epochs: int = 20
) -> list[int]:
    """A state for each vector. The HMM first learns alone, and then with the projection."""
    torch.manual_seed(seed)
    width = min(WIDTH, *vectors.shape) // 2 * 2
    reduced = torch.tensor(PCA(width, random_state=seed).fit_transform(vectors)).float()
    model, documents = MarkovFlow(reduced, n_states), reduced.split(lengths)
    adam = partial(torch.optim.Adam, betas=(0.9, 0.99))
    markov = [model.means, model.transitions]
    for optimizer in adam(markov, 0.05), adam(model.parameters(), 0.001):
        for _ in range(epochs):
            for batch in torch.randperm(len(documents)).split(BATCH):
                emissions = model.emissions(torch.cat([documents[i] for i in batch]))
                own = emissions.split([lengths[i] for i in batch])
                optimizer.zero_grad()
                (-model.total(own, torch.logsumexp) / len(emissions)).backward()
                optimizer.step()
    return [state for document in documents for state in model.states(document)]
