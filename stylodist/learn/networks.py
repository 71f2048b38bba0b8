"""The dense and convolutional networks of the part-of-speech study."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from itertools import pairwise
from threading import Lock
from typing import Any

import numpy as np
import torch
from torch import nn

from stylodist.learn.problem import Problem, Scorer, dense

SIDE = 11  # Of the matrix of transitions.
BATCH, STEPS, CHECKS = 32, 1500, 100
_SEEDING = Lock()  # PyTorch has one random state for a whole process.


def build(name: str, width: int, classes: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    sizes, dropouts = (width, 20, 18, 16, 15), (0.6, 0.5, 0.5, 0.5)
    if name == "cnn":
        layers.append(nn.Unflatten(1, (1, SIDE, SIDE)))
        for before, after in pairwise((1, 16, 32)):
            layers += [
                nn.Conv2d(before, after, 3, padding=1),
                nn.ReLU(),
                nn.MaxPool2d(2, ceil_mode=True),
            ]
        layers.append(nn.Flatten())
        sizes, dropouts = (32 * 3 * 3, 30, 18, 16, 15), (0.3,) * 4
    for (before, after), dropout in zip(pairwise(sizes), dropouts, strict=True):
        layers += [nn.Linear(before, after), nn.ReLU(), nn.Dropout(dropout)]
    network = nn.Sequential(*layers, nn.Linear(sizes[-1], classes))
    for layer in network:  # As Keras starts them.
        if isinstance(layer, nn.Linear | nn.Conv2d) and layer.bias is not None:
            nn.init.xavier_uniform_(layer.weight)
            nn.init.zeros_(layer.bias)
    return network


@contextmanager
def _alone(seed: int) -> Iterator[None]:
    """Seeded, and on one thread: more only wait for each other, with networks this small."""
    # Loading the stress model turns gradients off, in a thread that may come here next.
    with _SEEDING, torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.manual_seed(seed)
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(threads)


def fit_network(
    name: str, problem: Problem, validation: Problem, epochs: int | None
) -> tuple[Scorer, np.ndarray]:
    """Adam on cross-entropy. Also gives rows of epoch, training loss and validation loss.

    The weights that did best on the validation rows are kept.
    """
    size = np.float32(1 / (np.sqrt(problem.x.power(2).mean()) + 1e-12))

    def tensor(x: Any) -> torch.Tensor:
        return torch.from_numpy(dense(x) * size)

    sides = [(tensor(side.x), torch.from_numpy(side.y)) for side in (problem, validation)]
    (x, y), sizes = sides[0], np.bincount(problem.y, minlength=problem.classes)
    loss = nn.CrossEntropyLoss(torch.tensor(1 / np.maximum(sizes, 1), dtype=torch.float32))
    epochs = epochs or max(STEPS // -(-len(y) // BATCH), 20)
    history, best = [], (np.inf, {})  # type: ignore[var-annotated]
    with _alone(problem.seed):
        network = build(name, x.shape[1], problem.classes)
        optimiser = torch.optim.Adam(network.parameters(), lr=0.003, fused=True)
        for epoch in range(1, epochs + 1):
            network.train()
            for batch in torch.randperm(len(y)).split(BATCH):
                optimiser.zero_grad()
                loss(network(x[batch]), y[batch]).backward()
                optimiser.step()
            if epoch % -(-epochs // CHECKS) == 0 or epoch == epochs:
                network.eval()
                with torch.no_grad():
                    history.append([epoch, *(loss(network(a), b).item() for a, b in sides)])
                if history[-1][2] < best[0] or not best[1]:
                    best = history[-1][2], deepcopy(network.state_dict())
    network.load_state_dict(best[1])

    def score(rows: Any) -> np.ndarray:
        with torch.no_grad():
            return np.asarray(network(tensor(rows)).softmax(dim=1), np.float64)

    return score, np.array(history)
