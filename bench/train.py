"""For each number read from stdin, trains a small transformer for that many steps and prints the median step time.

It waits between turns so that several copies, each under another tool, can alternate on one GPU.
"""

import statistics
import sys
import time

import torch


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

    for line in sys.stdin:
        print("pytorch", statistics.median(step() for _ in range(int(line))), flush=True)


if __name__ == "__main__":
    main()
