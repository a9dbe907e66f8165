"""The hyperparameters that the paper lists. No torch here."""

from dataclasses import dataclass
from typing import Literal

Optimiser = Literal["adamw", "sgd", "rmsprop"]


@dataclass(frozen=True)
class Recipe:
    """`kernel`, `filters` and `activation` shape `ocnn` alone; the others are fixed designs."""

    learning_rate: float
    batch: int = 16
    epochs: int = 10
    dropout: float = 0.2
    optimiser: Optimiser = "adamw"
    cyclical: bool = False
    kernel: int = 5
    filters: int = 16
    activation: Literal["relu", "leaky-relu", "elu"] = "relu"
