"""Low-rank adapters (Hu et al. 2021): a frozen linear layer, plus a small one that learns."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

RANK = 32
SCALE = 2.0


def quantised(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Values within ±127 and a column of scales, as the engine makes them."""
    scales = rows.abs().amax(1, keepdim=True).clamp(min=1e-30) / 127
    return (rows / scales).round().to(torch.int8), scales


class _Int8Product(torch.autograd.Function):
    """`x @ weight.T` for a frozen weight, with a scale for each token in both directions."""

    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, scales: Tensor) -> Tensor:
        context.save_for_backward(weight, scales)
        values, tokens = quantised(x)
        return torch._int_mm(values, weight.T) * tokens * scales.T

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        weight, scales = context.saved_tensors
        values, tokens = quantised(gradient * scales.T)
        return torch._int_mm(values, weight) * tokens, None, None


_int8_product: Callable[..., Tensor] = _Int8Product.apply


class Adapted(nn.Linear):
    """Its weight is in effect `weight + SCALE * adapter_out.T @ adapter_in`."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__(linear.in_features, linear.out_features, device="meta")
        self.weight, self.bias = linear.weight.requires_grad_(False), linear.bias
        self.adapter_in = nn.Parameter(torch.randn(RANK, self.in_features) / self.in_features**0.5)
        self.adapter_out = nn.Parameter(torch.zeros(RANK, self.out_features))
        self._int8: tuple[Tensor, Tensor] | None = None

    def use_int8(self) -> None:
        self._int8 = quantised(self.weight)

    def merged(self) -> Tensor:
        return self.weight + SCALE * self.adapter_out.T @ self.adapter_in

    def forward(self, input: Tensor) -> Tensor:
        x = input.flatten(0, -2)
        frozen = _int8_product(x, *self._int8) if self._int8 else x @ self.weight.T
        learnt = (SCALE * (x @ self.adapter_in.T)) @ self.adapter_out
        return torch.unflatten(frozen + learnt + self.bias, 0, input.shape[:-1])
