// The stand-in hiprtc, with the two functions of comgr that tell which processors it knows.
#include <algorithm>
#include <array>
#include <cstdint>

#include "compiler.h"

using namespace stand_in;

namespace {

constexpr Dialect hip = {"hiprtc", ".hip", " -DSTAND_IN_HIP", "libamdhip64-stand-in.so"};

constexpr std::array processors = {"gfx906", "gfx908", "gfx90a", "gfx942", "gfx1030", "gfx1100"};
constexpr std::array options_without_effect = {"-std=c++17", "-O3", "-ffp-contract=fast", "-Wno-tautological-compare",
                                               "-fbracket-depth=1024",
                                               "-fno-gpu-flush-denormals-to-zero",
                                               "-fhip-fp32-correctly-rounded-divide-sqrt"};

// What follows `prefix` in `text`, if that is a known processor and any features.
std::string target_after(const std::string& prefix, const std::string& text) {
    const std::string target = text.rfind(prefix, 0) == 0 ? text.substr(prefix.size()) : "";
    return std::count(processors.begin(), processors.end(), target.substr(0, target.find(':'))) > 0 ? target : "";
}

}  // namespace

extern "C" {

int amd_comgr_get_isa_metadata(const char* isa, std::uint64_t*) {
    return target_after("amdgcn-amd-amdhsa--", isa).empty() ? 2 : 0;
}

int amd_comgr_destroy_metadata(std::uint64_t) { return 0; }

const char* hiprtcGetErrorString(Status result) {
    return result == compilation ? "HIPRTC_ERROR_COMPILATION" : "HIPRTC_ERROR_INVALID_INPUT or _OPTION";
}

Status hiprtcCreateProgram(Program** program, const char* source, const char*, int headers, void*, void*) {
    return create(program, source, headers);
}

Status hiprtcDestroyProgram(Program** program) { return destroy(program); }

Status hiprtcCompileProgram(Program* program, int count, const char* const* words) {
    std::string target;
    bool fuse = true;
    for (int i = 0; i < count; ++i) {
        const std::string option = words[i];
        if (const std::string named = target_after("--offload-arch=", option); !named.empty()) {
            target = named;
        } else if (option == "-ffp-contract=off") {
            fuse = false;
        } else if (std::count(options_without_effect.begin(), options_without_effect.end(), option) == 0) {
            program->log = "the stand-in hiprtc does not know the option " + option;
            return invalid_option;
        }
    }
    const std::string library = compile(*program, hip, fuse);
    program->code = "stand-in amdgcn " + target + " " + library;
    return library.empty() ? compilation : success;
}

Status hiprtcGetProgramLogSize(Program* program, std::size_t* size) { return size_of(program->log, size); }
Status hiprtcGetProgramLog(Program* program, char* log) { return copy_out(program->log, log); }
Status hiprtcGetCodeSize(Program* program, std::size_t* size) { return size_of(program->code, size); }
Status hiprtcGetCode(Program* program, char* code) { return copy_out(program->code, code); }

}  // extern "C"
