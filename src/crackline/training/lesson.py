"""A network with its data and its loss, ready for `fit`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from crackline.training.fit import (
    Budget,
    Method,
    Progress,
    Watch,
    best_device,
    fit,
    mixed_precision,
)
from crackline.training.pieces import Piece, spread
from crackline.training.recipe import Recipe
from crackline.values.arrays import Array, Grey

PROBE_PIECES = 256  # of each side, for the curves


class Lesson(ABC):
    """The product's network and the paper's six differ in these methods, and in nothing else."""

    network: nn.Module
    steps_per_epoch: int

    def __init__(self, pieces: Sequence[Piece], recipe: Recipe) -> None:
        self.pieces, self.recipe, self.device = pieces, recipe, best_device()

    @abstractmethod
    def batches(self, seed: int) -> Iterator[tuple[Tensor, Any]]: ...

    @abstractmethod
    def loss(self, response: Any, targets: Any) -> Tensor: ...

    @abstractmethod
    def inputs(self, greys: Sequence[Grey]) -> Array:
        """(n, 1, side, side) uint8, as the network takes them."""

    @abstractmethod
    def verdict(self, response: Any) -> Tensor:
        """(n,) logits of each input holding a crack."""

    @abstractmethod
    def export(self, path: Path) -> None: ...

    @torch.no_grad()
    def logits(self, inputs: Array) -> Array:
        """The verdicts on what `inputs` made."""
        self.network.to(self.device).eval()
        size, verdicts = self.recipe.batch, []
        for part in torch.from_numpy(inputs).to(self.device).split(size):
            # A GPU plans each new shape of batch afresh, which takes longer than filling it up.
            is_short = self.device.type == "cuda" and len(part) < size
            batch = part[torch.arange(size) % len(part)] if is_short else part
            with mixed_precision(self.device):
                response = self.network(batch.float().contiguous(memory_format=torch.channels_last))
            verdicts.append(self.verdict(response)[: len(part)])
        return torch.cat(verdicts).cpu().numpy()

    def teach(
        self,
        held_out: Sequence[Piece],
        budget: Budget,
        looks: int,
        checkpoint: Path | None = None,
        tick: Callable[[float, Progress], None] = lambda _spent, _progress: None,
        seed: int = 0,
    ) -> Progress:
        """Train. Each mark has the step, then loss and accuracy on training and held-out pieces."""
        most = min(PROBE_PIECES, len(held_out))
        probes = [
            (self.inputs([p.picture.grey for p in some]), np.array([p.cracked for p in some]))
            for some in (spread(self.pieces, most), spread(held_out, most))
        ]

        def look() -> list[float]:
            signed = [np.where(cracked, 1, -1) * self.logits(inputs) for inputs, cracked in probes]
            return [float(x.mean()) for z in signed for x in (np.logaddexp(0, -z), z > 0)]

        return fit(
            self.network,
            self.batches(seed),
            self.loss,
            budget,
            self.recipe.learning_rate,
            checkpoint,
            Method(self.recipe.optimiser, self.recipe.cyclical, autotune=False),
            Watch(looks, look, tick),
            keep_checkpoint=True,
        )
