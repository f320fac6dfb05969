# expect: kernel-host-pointer
# needs: triton torch gpu
# options: verbosity=1
# prints: lay dormant
# mypy: allow-untyped-defs
# Only the driver's callback sees Triton's launches, and the second loads no code.
import os

import plain_work
import torch
import triton
import triton.language as tl


@triton.jit
def gather(address, out, BLOCK: tl.constexpr):
    offsets = tl.arange(0, BLOCK)
    tl.store(out + offsets, tl.load(address.to(tl.pointer_type(tl.float32)) + offsets))


out, first = torch.empty(256, device="cuda"), torch.ones(256, device="cuda")
second = torch.ones(1 << 20, device="cuda" if os.environ.get("FIXED") else "cpu")
plain_work.run()
gather[(1,)](first.data_ptr(), out, 256)
plain_work.run()
gather[(1,)](second.data_ptr(), out, 256)  # cause
assert out.sum() == 256
