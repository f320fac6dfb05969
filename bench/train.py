"""Trains a small transformer in turns, reading and printing the same lines as workloads.cu."""

import statistics
import sys
import time

import torch

STEPS_IN_A_TURN = 5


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

    for _ in sys.stdin:
        print("pytorch", statistics.median(step() for _ in range(STEPS_IN_A_TURN)), flush=True)


if __name__ == "__main__":
    main()
