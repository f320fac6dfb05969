# expect: use-after-free error
# needs: gpu torch pooled.cu
# options: verbosity=1
# prints: lay dormant
import ctypes
import os

import plain_work
import torch

extension = ctypes.CDLL("./pooled.so")
table = torch.ones(500, 6000, device="cuda")
plain_work.run()
kept = table.t().contiguous() if os.environ.get("FIXED") else None
address = kept.data_ptr() if kept is not None else table.t().contiguous().data_ptr()  # cause
plain_work.run()
extension.scale_values(ctypes.c_void_p(address), 3000)  # launch
