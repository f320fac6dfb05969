"""Trains a small transformer in turns, reading and printing the same lines as workloads.cu.

From the first turn called `own_kernel`, each layer's output also goes through the extension that is named as argument.
"""

import ctypes
import statistics
import sys
import time

import torch

STEPS_IN_A_TURN = 5


def add_own_kernel(model: torch.nn.TransformerEncoder) -> None:
    extension = ctypes.CDLL(sys.argv[1])

    def clamp(_layer: torch.nn.Module, _inputs: object, output: torch.Tensor) -> None:
        extension.clamp_values(ctypes.c_void_p(output.data_ptr()), output.numel())

    for layer in model.layers:
        layer.register_forward_hook(clamp)


def main() -> None:
    layer = torch.nn.TransformerEncoderLayer(256, 8, 1024, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, 4).cuda()
    optimiser = torch.optim.AdamW(model.parameters())
    batch = torch.randn(32, 128, 256, device="cuda")

    def step() -> float:
        start = time.perf_counter()
        optimiser.zero_grad()
        model(batch).square().mean().backward()
        optimiser.step()
        torch.cuda.synchronize()
        return time.perf_counter() - start

    has_own_kernel = False
    for name in map(str.strip, sys.stdin):
        if name == "own_kernel" and not has_own_kernel:
            add_own_kernel(model)
            has_own_kernel = True
        print(name, statistics.median(step() for _ in range(STEPS_IN_A_TURN)), flush=True)


if __name__ == "__main__":
    main()
