"""Enough of PyTorch's own launches for ptrguard to lie dormant."""

import torch


def run() -> None:
    values = torch.ones(64, 64, device="cuda")
    for _ in range(2000):
        values = torch.addmm(values[0], values, values).tanh()
    torch.cuda.synchronize()
