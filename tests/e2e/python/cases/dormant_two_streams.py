# expect: stream-order
# needs: gpu torch pooled.cu
# options: verbosity=1:strict=1
# prints: lay dormant
import ctypes
import os

import plain_work
import torch

extension = ctypes.CDLL("./pooled.so")
values = torch.ones(1000, device="cuda")
first, second = torch.cuda.Stream(), torch.cuda.Stream()
plain_work.run()
extension.scale_on(ctypes.c_void_p(values.data_ptr()), 1000, ctypes.c_void_p(first.cuda_stream))
if os.environ.get("FIXED"):
    second.wait_stream(first)
extension.scale_on(ctypes.c_void_p(values.data_ptr()), 500, ctypes.c_void_p(second.cuda_stream))  # cause
torch.cuda.synchronize()
