# Builds the stand-in CUDA driver and compiler into $(OUT)/lib64. docs/cuda.md says what they are for.

OUT ?= ../../../target/cuda/stand-in
LIB := $(OUT)/lib64
FLAGS := -std=c++17 -O1 -g1 -fPIC -Wall -Wextra -Werror
DRIVER := driver.cpp context.cpp memory.cpp stream.cpp launch.cpp graph.cpp checks.cpp threads.cpp profiler.cpp

.PHONY: all lint
all: $(LIB)/libcuda.so $(LIB)/libnvrtc-stand-in.so

$(OUT)/%.o: %.cpp driver.h entry.h threads.h Makefile
	@mkdir -p $(LIB)
	$(CXX) $(FLAGS) -c $< -o $@

$(LIB)/libcuda.so: $(DRIVER:%.cpp=$(OUT)/%.o)
	$(CXX) -shared -Wl,-soname,libcuda.so.1 $^ -o $@.1 -ldl -pthread
	ln -sf libcuda.so.1 $@

# Kernels are cached by their source alone, so a new header empties the cache.
$(LIB)/libnvrtc-stand-in.so: $(OUT)/nvrtc.o builtins.h entry.h
	rm -rf $(OUT)/kernels
	mkdir $(OUT)/kernels
	cp builtins.h entry.h $(OUT)/kernels
	$(CXX) -shared $< -o $@ -ldl

lint:
	clang-tidy --quiet *.cpp builtins.h -- -x c++ $(FLAGS)
