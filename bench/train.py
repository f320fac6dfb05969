"""train.py STEPS: prints the median time of a training step of a small transformer."""

import statistics
import sys
import time

import torch

WARM_UP_STEPS = 5


def main() -> None:
    layer = torch.nn.TransformerEncoderLayer(256, 8, 1024, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, 4).cuda()
    optimiser = torch.optim.AdamW(model.parameters())
    batch = torch.randn(32, 128, 256, device="cuda")
    seconds = []
    for _ in range(WARM_UP_STEPS + int(sys.argv[1])):
        start = time.perf_counter()
        optimiser.zero_grad()
        model(batch).square().mean().backward()
        optimiser.step()
        torch.cuda.synchronize()
        seconds.append(time.perf_counter() - start)
    print("pytorch", statistics.median(seconds[WARM_UP_STEPS:]))


if __name__ == "__main__":
    main()
