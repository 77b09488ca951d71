# Builds the stand-ins for CUDA and HIP into $(OUT)/lib64. docs/cuda.md says what they are for.

OUT ?= ../../../target/cuda/stand-in
LIB := $(OUT)/lib64
FLAGS := -std=c++17 -O1 -g1 -fPIC -Wall -Wextra -Werror
DRIVER := $(patsubst %,$(OUT)/%.o,driver memory stream launch graph checks threads profiler)

.PHONY: all lint
all: $(LIB)/libcuda.so $(LIB)/libnvrtc-stand-in.so $(LIB)/libamdhip64-stand-in.so $(LIB)/libhiprtc-stand-in.so \
	$(OUT)/kernels/builtins.h

$(OUT)/%.o: %.cpp calls.h compiler.h driver.h entry.h threads.h Makefile
	@mkdir -p $(LIB)
	$(CXX) $(FLAGS) -c $< -o $@

$(LIB)/libcuda.so: $(OUT)/cuda.o $(DRIVER)
	$(CXX) -shared -Wl,-soname,libcuda.so.1 $^ -o $@.1 -ldl -pthread
	ln -sf libcuda.so.1 $@

$(LIB)/libamdhip64-stand-in.so: $(OUT)/hip.o $(DRIVER) hip.map
	$(CXX) -shared -Wl,-soname,$(@F),--version-script,hip.map $(filter %.o,$^) -o $@ -ldl -pthread

$(LIB)/libnvrtc-stand-in.so $(LIB)/libhiprtc-stand-in.so: $(LIB)/lib%-stand-in.so: $(OUT)/%.o $(OUT)/compiler.o
	$(CXX) -shared $^ -o $@ -ldl

# Kernels are cached by their source alone, so a new header or compiler empties the cache.
$(OUT)/kernels/builtins.h: builtins.h entry.h $(OUT)/compiler.o $(OUT)/nvrtc.o $(OUT)/hiprtc.o
	rm -rf $(@D)
	mkdir $(@D)
	cp builtins.h entry.h $(@D)

lint:
	clang-tidy --quiet *.cpp builtins.h -- -x c++ $(FLAGS)
	clang-tidy --quiet builtins.h -- -x c++ -DSTAND_IN_HIP $(FLAGS)
