# expect: clean
# needs: gpu torch pooled.cu
# options: verbosity=1
# prints: lay dormant
# Callbacks go off and on while other threads are inside the calls that they report.
import ctypes
from concurrent.futures import ThreadPoolExecutor

import torch

extension = ctypes.CDLL("./pooled.so")


def work(launches_between: int) -> float:
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        values = torch.ones(64, 64, device="cuda")
        for step in range(1, 3001):
            values = torch.addmm(values[0], values, values).clamp(max=1).clone()
            if step % launches_between == 0:
                extension.scale_on(ctypes.c_void_p(values.data_ptr()), 4096, ctypes.c_void_p(stream.cuda_stream))
        return float(values.mean())


with ThreadPoolExecutor(4) as threads:
    assert list(threads.map(work, [100, 300, 1000, 3000])) == [2] * 4
