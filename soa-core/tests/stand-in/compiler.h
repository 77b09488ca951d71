// What the stand-in NVRTC and hiprtc share.
#ifndef STAND_IN_COMPILER_H
#define STAND_IN_COMPILER_H

#include <cstddef>
#include <string>

namespace stand_in {

// The values of `nvrtcResult`, and of `hiprtcResult`.
enum Status : int { success = 0, invalid_input = 3, invalid_option = 5, compilation = 6 };

struct Program {
    std::string source, log, ptx, code;
};

struct Dialect {
    const char *compiler, *extension;
    // More options for g++, and the stand-in driver that a kernel is linked to.
    const char *flags, *driver;
};

Status create(Program** program, const char* source, int headers);
Status destroy(Program** program);
// The path of the program's library. If that is empty, the program's log says why.
std::string compile(Program& program, const Dialect& dialect, bool fuse);
// As in NVRTC, sizes count a final NUL.
Status size_of(const std::string& text, std::size_t* size);
Status copy_out(const std::string& text, char* to);

}  // namespace stand_in

#endif
