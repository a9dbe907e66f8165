"""The training loop."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

WARM_UP = 0.03
CHECKPOINT_EVERY_S = 30


@dataclass(frozen=True)
class Budget:
    """Training ends after `steps` or `minutes`, whichever comes first."""

    steps: float = math.inf
    minutes: float = math.inf

    def spent(self, steps: int, seconds: float) -> float:
        return max(steps / self.steps, seconds / 60 / self.minutes)


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fit(
    network: nn.Module,
    batches: Iterator[tuple[Tensor, Tensor]],
    loss_of: Callable[[Tensor, Tensor], Tensor],
    budget: Budget,
    learning_rate: float,
    checkpoint: Path,
) -> None:
    """Train with AdamW on a cosine schedule, going on from `checkpoint` if it exists."""
    device = best_device()
    torch.backends.cudnn.benchmark = True
    network.to(device).to(memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
    step, earlier_s = 0, 0.0
    if checkpoint.exists():
        weights, moments, step, earlier_s = torch.load(checkpoint, device, weights_only=True)
        network.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    started = saved = time.monotonic()
    losses = []
    while (spent := budget.spent(step, seconds := earlier_s + time.monotonic() - started)) < 1:
        rate = min(spent / WARM_UP + 0.01, (1 + math.cos(math.pi * spent)) / 2)
        optimiser.param_groups[0]["lr"] = learning_rate * rate
        inputs, targets = next(batches)
        with torch.autocast(device.type, torch.bfloat16):
            response = network(inputs.contiguous(memory_format=torch.channels_last))
        loss = loss_of(response, targets)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        step += 1
        losses.append(loss.detach())
        if time.monotonic() - saved > CHECKPOINT_EVERY_S:
            draft = checkpoint.with_suffix(".part")
            torch.save((network.state_dict(), optimiser.state_dict(), step, seconds), draft)
            draft.replace(checkpoint)
            print(f"{spent:4.0%}  step {step}  loss {torch.stack(losses).mean():.4f}", flush=True)
            saved, losses = time.monotonic(), []
    checkpoint.unlink(missing_ok=True)
    network.eval()
