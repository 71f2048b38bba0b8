"""The layers of the part-of-speech study's networks, and their training in PyTorch."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import pairwise
from math import ceil
from threading import Lock

import numpy as np
import torch
from torch import nn

from stylodist.learn.models.classifier import Examples
from stylodist.learn.models.dual import squared_lengths
from stylodist.learn.models.inputs import Inputs
from stylodist.learn.splits import Split

# The study's layers. It does not give the convolutions' sizes, so those are ours.
DENSE_UNITS = (20, 18, 16, 15)
DENSE_DROPOUTS = (0.6, 0.5, 0.5, 0.5)
CONVOLUTIONAL_UNITS = (30, 18, 16, 15)
CONVOLUTIONAL_DROPOUTS = (0.3, 0.3, 0.3, 0.3)
CHANNELS = (1, 16, 32)
SIDE = 11  # Of the matrix of transitions.
POOLED_SIDE = 3  # After it is halved twice.

VALIDATION_FOLDS = 9  # Of nine tenths, one validates: the study's 80/10/10.
BATCH = 32
LEARNING_RATE = 0.003
STEPS = 1500  # By default. The validation loss has stopped falling by then.
LEAST_EPOCHS = 20
CHECKS = 100  # Of the losses, at most.
_SEEDING = Lock()  # PyTorch has one random state for a whole process.


@dataclass(frozen=True)
class Network:
    layers: nn.Sequential
    gain: float  # Brings the inputs to a mean square of 1.
    cells: np.ndarray | None  # For the convolutions, each feature's place in the matrix.
    losses: list[tuple[int, float, float]] = field(default_factory=list)
    """Rows of epoch, training loss and validation loss."""

    def read(self, inputs: Inputs) -> torch.Tensor:
        rows = inputs.dense() * np.float32(self.gain)
        if self.cells is None:
            return torch.from_numpy(rows)
        matrices = np.zeros((len(rows), SIDE * SIDE), np.float32)
        matrices[:, self.cells] = rows
        return torch.from_numpy(matrices)

    def __call__(self, inputs: Inputs) -> np.ndarray:
        with torch.no_grad():
            return np.asarray(self.layers(self.read(inputs)).log_softmax(dim=1))


def build(width: int, classes: int, convolutional: bool) -> nn.Sequential:
    """The study's network, with its weights started as Keras starts them."""
    layers: list[nn.Module] = []
    if convolutional:
        layers.append(nn.Unflatten(1, (1, SIDE, SIDE)))
        for before, after in pairwise(CHANNELS):
            layers.append(nn.Conv2d(before, after, kernel_size=3, padding=1))
            layers += [nn.ReLU(), nn.MaxPool2d(2, ceil_mode=True)]
        layers.append(nn.Flatten())
        width = CHANNELS[-1] * POOLED_SIDE**2
    units = CONVOLUTIONAL_UNITS if convolutional else DENSE_UNITS
    dropouts = CONVOLUTIONAL_DROPOUTS if convolutional else DENSE_DROPOUTS
    for (before, after), dropout in zip(pairwise((width, *units)), dropouts, strict=True):
        layers += [nn.Linear(before, after), nn.ReLU(), nn.Dropout(dropout)]
    layers.append(nn.Linear(units[-1], classes))
    for layer in layers:
        if isinstance(layer, nn.Linear | nn.Conv2d) and layer.bias is not None:
            nn.init.xavier_uniform_(layer.weight)
            nn.init.zeros_(layer.bias)
    return nn.Sequential(*layers)


def train(examples: Examples, epochs: int | None, cells: np.ndarray | None) -> Network:
    """The network after Adam on cross-entropy, with the weights that did best in validation."""
    everything = np.arange(len(examples.inputs))
    split = next(iter(examples.splits(VALIDATION_FOLDS)), Split(everything, everything))
    width = sum(examples.inputs.widths)
    gain = 1 / (np.sqrt(squared_lengths(examples.inputs).mean() / width) + 1e-12)
    sizes = np.bincount(examples.labels[split.training], minlength=examples.class_count)
    loss = nn.CrossEntropyLoss(torch.tensor(1 / np.maximum(sizes, 1), dtype=torch.float32))
    epochs = epochs or max(STEPS // ceil(len(split.training) / BATCH), LEAST_EPOCHS)
    with _alone(examples.seed):
        layers = build(width, examples.class_count, convolutional=cells is not None)
        network = Network(layers, gain, cells)
        rows = network.read(examples.inputs)
        labels = torch.from_numpy(examples.labels)
        training = torch.from_numpy(split.training)
        optimiser = torch.optim.Adam(layers.parameters(), lr=LEARNING_RATE, fused=True)
        least_loss = np.inf
        best_weights = deepcopy(layers.state_dict())
        for epoch in range(1, epochs + 1):
            layers.train()
            for batch in training[torch.randperm(len(training))].split(BATCH):
                optimiser.zero_grad()
                loss(layers(rows[batch]), labels[batch]).backward()
                optimiser.step()
            if epoch % ceil(epochs / CHECKS) and epoch < epochs:
                continue
            layers.eval()
            with torch.no_grad():
                training_loss, validation_loss = (
                    loss(layers(rows[side]), labels[side]).item() for side in split
                )
            network.losses.append((epoch, training_loss, validation_loss))
            if validation_loss < least_loss:
                least_loss = validation_loss
                best_weights = deepcopy(layers.state_dict())
    layers.load_state_dict(best_weights)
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
