# `make measure-memory` prints the tables of docs/memory.md. It needs an H100 or H200, nvcc and ncu,
# so it is no part of `make bench`.
$(BUILD)/bench/memory_probe.cu.o: CUDA_TARGETS = -gencode=arch=compute_90a,code=sm_90a
$(BUILD)/bench/memory_probe.cu.o: TS_NVCCFLAGS += -Xcompiler -fvisibility=default

$(BUILD)/memory-probe.so: $(BUILD)/bench/memory_probe.cu.o
	$(NVCC) -shared $< -o $@

.PHONY: measure-memory
measure-memory:
	$(if $(BENCH_GPU),,$(error measure-memory needs an H100 or H200))
	@$(MAKE) $(BUILD)/memory-probe.so
	$(PYTHON) -B bench/memory_probe.py $(BUILD)/memory-probe.so
