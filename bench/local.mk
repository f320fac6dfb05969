EXTRA_DIST += bench/run.py bench/train.py bench/workloads.cu
CLEANFILES += bench/workloads

bench/workloads: bench/workloads.cu
	$(AM_V_GEN)$(MKDIR_P) bench && $(NVCC) -g -O2 -o $@ $(srcdir)/bench/workloads.cu

# Needs a GPU. BENCH_FLAGS go to run.py, whose --help lists them.
.PHONY: bench
bench: all bench/workloads
	python3 $(srcdir)/bench/run.py .libs/libptrguard.so bench/workloads $(BENCH_FLAGS)
