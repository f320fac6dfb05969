# expect: device-overflow error
# needs: gpu torch cuda.bindings
# options: verbosity=1
# prints: lay dormant
# The program's only call of its own is one that PyTorch makes too.
import os

import plain_work
import torch
from cuda.bindings import driver

source, target = torch.ones(2000, device="cuda"), torch.ones(2000 if os.environ.get("FIXED") else 1000, device="cuda")
driver.cuInit(0)
plain_work.run()
driver.cuMemcpyDtoDAsync(target.data_ptr(), source.data_ptr(), 8000, 0)  # cause
