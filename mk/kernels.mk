# `make kernels` builds the CUDA library that `measure` and `probe` load. It needs nvcc 12.5 or later
# and cuBLAS, but no GPU. `make test-gpu` runs the checks that need one.
NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
CUDA_HOME ?= $(abspath $(dir $(realpath $(shell command -v $(NVCC) 2>/dev/null)))..)
CUDA_LIBRARY = $(BUILD)/libtilesim-cuda.so

OPTIONAL_OBJECTS += $(call objects,$(wildcard kernels/harness/*.c))
OPTIONAL_LIBS += -ldl
CUDA_OBJECTS = $(patsubst %.cu,$(BUILD)/%.cu.o,$(wildcard kernels/*.cu kernels/harness/*.cu))

# Later GPUs compile the PTX when they first load it.
CUDA_TARGETS = '-gencode=arch=compute_80,code=[sm_80,sm_90,compute_80]'
$(BUILD)/kernels/attention.cu.o: CUDA_TARGETS = -gencode=arch=compute_90a,code=sm_90a
$(BUILD)/kernels/hopper.cu.o: CUDA_TARGETS = -gencode=arch=compute_90a,code=sm_90a
$(BUILD)/kernels/harness/probe_kernels.cu.o: CUDA_TARGETS = -gencode=arch=compute_80,code=sm_80 \
	'-gencode=arch=compute_90,code=[sm_90,compute_90]'
TS_NVCCFLAGS = -std=c++20 -O2 -I. --default-stream per-thread -Xcompiler -fPIC,-fvisibility=hidden,-Wall,-Wshadow \
	$(if $(WERROR),-Werror all-warnings -Xcompiler -Werror)

.PHONY: kernels test-gpu
ifeq ($(NVCC),)
kernels:
	@echo "The kernels need the CUDA toolkit; put nvcc on PATH, or set NVCC." >&2; exit 1
else
kernels: $(BUILD)/tilesim $(CUDA_LIBRARY)
endif

$(BUILD)/%.cu.o: %.cu
	@mkdir -p $(@D)
	$(NVCC) $(TS_NVCCFLAGS) $(CUDA_TARGETS) $(NVCCFLAGS) -MMD -MP -c $< -o $@

$(CUDA_LIBRARY): $(CUDA_OBJECTS) $(call objects,model/error.c model/workload/problem.c)
	$(NVCC) -shared $^ -lcublas -lcublasLt -ldl -Xlinker -Bsymbolic,-z,defs,-rpath,$(CUDA_HOME)/lib64 -o $@

test-gpu: kernels
	sh tests/gpu/run.sh $(BUILD)/tilesim

# The tests that need no GPU load this in place of the library.
TEST_PROGRAMS += $(BUILD)/fake-device.so
$(BUILD)/fake-device.so: $(BUILD)/tests/gpu/fake_device.o
	$(LINK) -shared $^ -o $@

# The shipped comparison with cuBLAS; then, on an H100 or H200, a new one, which takes four minutes.
BENCH_GPU ?= $(shell nvidia-smi -L 2>/dev/null | sed -n '1s/.* H\([12]00\).*/h\1/p')
AGAINST_CUBLAS = $(PYTHON) -B bench/against_cublas.py
.PHONY: bench-cublas
bench-cublas:
	$(AGAINST_CUBLAS) scenarios/measured/against-cublas-h100.csv
ifeq ($(BENCH_GPU),)
	@echo "Left out: a new comparison (it needs an H100 or H200)"
else
	$(MAKE) kernels
	$(AGAINST_CUBLAS) $(BUILD)/tilesim $(BENCH_GPU) >$(BUILD)/first-picks.csv
	$(BUILD)/tilesim measure $(BUILD)/first-picks.csv -o $(BUILD)/against-cublas.csv
	$(AGAINST_CUBLAS) $(BUILD)/against-cublas.csv
endif
