// What the stand-in NVRTC and hiprtc share: g++ compiles a source into a library that the stand-in driver loads.
#include "compiler.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>

using namespace stand_in;

namespace {

// The sanitizers' calls go to checks.cpp, not to their own libraries.
constexpr const char* flags =
    " -std=c++17 -shared -fPIC -pipe -nostdinc -nostdlib -fvisibility=hidden -fno-exceptions"
    " -fno-asynchronous-unwind-tables -fno-math-errno -Werror=overflow -Werror=return-type"
    " -fsanitize=kernel-address,signed-integer-overflow,shift,integer-divide-by-zero,float-cast-overflow"
    " -fsanitize=bounds"
    " --param asan-instrumentation-with-call-threshold=0 --param asan-stack=0 --param asan-globals=0";

// The folder that the Makefile built into.
std::string home() {
    Dl_info self{};
    dladdr(flags, &self);
    const std::string path = self.dli_fname;
    return path.substr(0, path.rfind('/')) + "/..";
}

std::string quoted(const std::string& word) {
    std::string text = "'";
    for (const char letter : word) {
        text += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    }
    return text + "'";
}

// The source, and an `Entry` for each of its kernels.
std::string with_entries(const std::string& source) {
    const std::string marker = "__global__ void ";
    std::ostringstream text;
    text << "#include \"builtins.h\"\n#line 1\n" << source << '\n';
    const std::array signs = {"__shared__", "__sync", "_sync(", "volatile T", "__shfl(", "__ballot(", "__hip_atomic"};
    const auto has = [&](const char* sign) { return source.find(sign) != std::string::npos; };
    const char* has_fibres = std::any_of(signs.begin(), signs.end(), has) ? "true" : "false";
    for (auto at = source.find(marker); at != std::string::npos; at = source.find(marker, at)) {
        at += marker.size();
        std::string most_threads = "1024";
        if (const std::string bounds = "__launch_bounds__("; source.compare(at, bounds.size(), bounds) == 0) {
            most_threads = std::to_string(std::atoi(&source[at + bounds.size()]));
            at = source.find(") ", at) + 2;
        }
        const std::string name = source.substr(at, source.find('(', at) - at);
        text << R"(extern "C" __attribute__((visibility("default"))) const stand_in::Entry )"
             << "stand_in_entry_" << name << " = stand_in::Launcher<" << name << ">::entry(" << most_threads << ", "
             << has_fibres << ");\n";
    }
    return text.str();
}

// Builds under a name of its own and then renames, since tests compile the same source at once.
bool build(Program& program, const std::string& command, const char* driver, const std::string& library) {
    static std::atomic<int> builds;
    const std::string scratch = library + "." + std::to_string(getpid()) + "." + std::to_string(++builds);
    const std::string source = scratch + ".cpp";
    const std::string log = scratch + ".log";
    std::ofstream(source) << with_entries(program.source);
    const std::string line = command + " " + quoted(source) + " -o " + quoted(scratch) + " " +
                             quoted(home() + "/lib64/" + driver) + " -lm -lc >" + quoted(log) + " 2>&1";
    const bool built = std::system(line.c_str()) == 0 && std::rename(scratch.c_str(), library.c_str()) == 0;
    std::getline(std::ifstream(log), program.log, '\0');
    std::remove(source.c_str());
    std::remove(log.c_str());
    return built;
}

}  // namespace

Status stand_in::create(Program** program, const char* source, int headers) {
    if (source == nullptr || headers != 0) {
        return invalid_input;
    }
    *program = new Program{source, "", "", ""};
    return success;
}

Status stand_in::destroy(Program** program) {
    delete *program;
    *program = nullptr;
    return success;
}

std::string stand_in::compile(Program& program, const Dialect& dialect, bool fuse) {
    const char* refused = std::getenv("SOA_STAND_IN_REFUSE");
    if (refused != nullptr && program.source.find(refused) != std::string::npos) {
        program.log = std::string("the stand-in ") + dialect.compiler + " is told to refuse " + refused;
        return "";
    }
    if (const char* folder = std::getenv("SOA_STAND_IN_SOURCES")) {
        const std::string name = std::to_string(std::hash<std::string>()(program.source));
        std::ofstream(std::string(folder) + "/" + name + dialect.extension) << program.source;
    }
    const char* crashing = std::getenv("SOA_STAND_IN_CRASH");
    if (crashing != nullptr && program.source.find(crashing) != std::string::npos) {
        program.source = "#define threadIdx (stand_in_crash(), threadIdx)\n" + program.source;
    }
    const char* compiler = std::getenv("SOA_STAND_IN_CXX");
    // The real ones fuse unless they are told not to, so a forgotten option changes results here too.
    const std::string command = std::string(compiler == nullptr ? "g++" : compiler) + flags + dialect.flags +
                                (fuse ? " -O2 -march=native -ffp-contract=fast" : " -Og -ffp-contract=off");
    const std::size_t key = std::hash<std::string>()(command + program.source);
    const std::string library = home() + "/kernels/" + std::to_string(key) + ".so";
    return access(library.c_str(), R_OK) == 0 || build(program, command, dialect.driver, library) ? library : "";
}

Status stand_in::size_of(const std::string& text, std::size_t* size) {
    *size = text.size() + 1;
    return success;
}

Status stand_in::copy_out(const std::string& text, char* to) {
    std::memcpy(to, text.c_str(), text.size() + 1);
    return success;
}
