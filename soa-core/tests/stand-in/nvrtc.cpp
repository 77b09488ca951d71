// The stand-in NVRTC.
#include <algorithm>
#include <array>

#include "compiler.h"

using namespace stand_in;

namespace {

constexpr Dialect cuda = {"NVRTC", ".cu", "", "libcuda.so.1"};

// Those of the real 12.4.
constexpr std::array architectures = {50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90};

struct Options {
    // `sm` or `compute`.
    std::string kind = "compute";
    int architecture = 52;
    bool fuse = true;
};

bool parse(const std::string& option, Options& options) {
    for (const char* kind : {"sm", "compute"}) {
        for (const int architecture : architectures) {
            if (option == std::string("--gpu-architecture=") + kind + "_" + std::to_string(architecture)) {
                options.kind = kind;
                options.architecture = architecture;
                return true;
            }
        }
    }
    options.fuse = options.fuse && option != "--fmad=false";
    const std::array known = {"--fmad=false",    "--fmad=true",      "--ftz=false",
                              "--prec-div=true", "--prec-sqrt=true", "--std=c++17"};
    return std::find(known.begin(), known.end(), option) != known.end();
}

}  // namespace

extern "C" {

Status nvrtcVersion(int* major, int* minor) {
    *major = 12;
    *minor = 4;
    return success;
}

const char* nvrtcGetErrorString(Status result) {
    return result == compilation ? "NVRTC_ERROR_COMPILATION" : "NVRTC_ERROR_INVALID_INPUT or _OPTION";
}

Status nvrtcGetNumSupportedArchs(int* count) {
    *count = architectures.size();
    return success;
}

Status nvrtcGetSupportedArchs(int* list) {
    std::copy(architectures.begin(), architectures.end(), list);
    return success;
}

Status nvrtcCreateProgram(Program** program, const char* source, const char*, int headers, void*, void*) {
    return create(program, source, headers);
}

Status nvrtcDestroyProgram(Program** program) { return destroy(program); }

Status nvrtcCompileProgram(Program* program, int count, const char* const* words) {
    Options options;
    for (int i = 0; i < count; ++i) {
        if (!parse(words[i], options)) {
            program->log = std::string("the stand-in NVRTC does not know the option ") + words[i];
            return invalid_option;
        }
    }
    const std::string library = compile(*program, cuda, options.fuse);
    if (library.empty()) {
        return compilation;
    }
    const std::string target = " " + std::to_string(options.architecture) + " " + library;
    program->ptx = "stand-in compute" + target;
    program->code = options.kind == "sm" ? "stand-in sm" + target : "";
    return success;
}

Status nvrtcGetProgramLogSize(Program* program, std::size_t* size) { return size_of(program->log, size); }
Status nvrtcGetProgramLog(Program* program, char* log) { return copy_out(program->log, log); }
Status nvrtcGetPTXSize(Program* program, std::size_t* size) { return size_of(program->ptx, size); }
Status nvrtcGetPTX(Program* program, char* ptx) { return copy_out(program->ptx, ptx); }
Status nvrtcGetCUBINSize(Program* program, std::size_t* size) { return size_of(program->code, size); }
Status nvrtcGetCUBIN(Program* program, char* cubin) { return copy_out(program->code, cubin); }

}  // extern "C"
