EXTRA_DIST += \
	bench/cpu/compare.py \
	bench/cpu/device.h \
	bench/cpu/kernels.cl \
	bench/cpu/kernels.cu \
	bench/cpu/measure.c \
	bench/cpu/opencl.c \
	bench/cpu/problems.c \
	bench/cpu/problems.h \
	bench/extension.cu \
	bench/run.py \
	bench/train.py \
	bench/workloads.cu
CLEANFILES += bench/workloads bench/extension.so bench/cpu/kernels bench/cpu/opencl bench/cpu/measure.o bench/cpu/problems.o

bench/workloads: bench/workloads.cu
	$(AM_V_GEN)$(MKDIR_P) bench && $(NVCC) -g -O2 -o $@ $(srcdir)/bench/workloads.cu

bench/extension.so: bench/extension.cu
	$(AM_V_GEN)$(MKDIR_P) bench && $(NVCC) -g -O2 -shared -Xcompiler -fPIC -o $@ $(srcdir)/bench/extension.cu

.PHONY: bench bench-cpu bench-gpu
# One after the other, even under -j.
bench: bench-cpu
	@if nvidia-smi -L >/dev/null 2>&1; then $(MAKE) $(AM_MAKEFLAGS) bench-gpu; else echo 'No GPU: bench-gpu is left out.'; fi

# Kernels on the CPU. BENCH_CPU_FLAGS go to cpu/compare.py, whose --help lists them.
bench-cpu: all
	python3 $(srcdir)/bench/cpu/compare.py --ptrguard ./ptrguard --nvcc $(NVCC) --build bench/cpu $(BENCH_CPU_FLAGS)

# The cost of watching a program on a GPU. BENCH_FLAGS go to run.py.
bench-gpu: all bench/workloads bench/extension.so
	python3 $(srcdir)/bench/run.py .libs/libptrguard.so bench/workloads $(BENCH_FLAGS)
