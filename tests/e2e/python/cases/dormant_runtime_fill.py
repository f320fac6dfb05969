# expect: device-overflow error
# needs: gpu torch
# options: verbosity=1
# prints: lay dormant
# A function that is looked up in the runtime itself passes the shim by.
import ctypes
import os

import plain_work
import torch

runtime = ctypes.CDLL(f"libcudart.so.{str(torch.version.cuda).split('.')[0]}")
values = torch.ones(1000, device="cuda")
size = ctypes.c_size_t(4000 if os.environ.get("FIXED") else 4080)
plain_work.run()
runtime.cudaMemsetAsync(ctypes.c_void_p(values.data_ptr()), 0, size, None)  # cause
