# The C++ library, with exceptions. Zig's package carries LLVM's source for it, but not its build.

llvm := $(dir $(realpath $(SYSROOT)/bin/zig))lib

cxx_features := FILESYSTEM LOCALIZATION MONOTONIC_CLOCK MUSL_LIBC RANDOM_DEVICE TERMINAL THREADS UNICODE WIDE_CHARACTERS
cxx_flags := -fwasm-exceptions -isystem$(llvm)/libcxx/include -isystem$(llvm)/libcxxabi/include \
    $(cxx_features:%=-D_LIBCPP_HAS_%=1) -D_LIBCPP_ABI_VERSION=1 -D_LIBCPP_ABI_NAMESPACE=__1 -D_LIBCPP_PSTL_BACKEND_SERIAL \
    -D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE -D_GNU_SOURCE -pthread

cxx_sources := $(patsubst %,libcxx/src/%.cpp,algorithm call_once charconv chrono condition_variable \
    condition_variable_destructor error_category exception fstream functional future hash ios ios.instantiations iostream locale \
    memory mutex mutex_destructor new_handler new_helpers optional ostream shared_mutex stdexcept string system_error thread \
    typeinfo variant vector verbose_abort ryu/d2fixed ryu/d2s ryu/f2s) \
    $(filter-out %/cxa_noexception.cpp,$(patsubst $(llvm)/%,%,$(wildcard $(llvm)/libcxxabi/src/*.cpp)))

libcxx.a: $(cxx_sources:%.cpp=cxx/%.o) cxx/unwind.o
	$(archive)

cxx/%.o: $(llvm)/%.cpp
	@mkdir -p $(@D)
	$(package_cc) -Os -w -DNDEBUG -std=c++23 $(cxx_flags) -D_LIBCPP_BUILDING_LIBRARY -D_LIBCXXABI_BUILDING_LIBRARY \
	    -DLIBCXX_BUILDING_LIBCXXABI -DLIBC_NAMESPACE=__llvm_libc -I$(llvm)/libcxx/src -I$(llvm)/libcxx/libc \
	    -I$(llvm)/libunwind/include -c $< -o $@

cxx/unwind.o: $(llvm)/libunwind/src/Unwind-wasm.c
	@mkdir -p $(@D)
	$(package_cc) -Os -w -DNDEBUG -fwasm-exceptions -D__WASM_EXCEPTIONS__ -D_LIBUNWIND_HIDE_SYMBOLS -I$(llvm)/libunwind/include -c $< -o $@
