// Usage: exchange LAYOUT ROWS COLUMN_LEN TABLE VALUES
//
// Prints the bits of every leaf in the file TABLE, and replaces them with those listed in VALUES.
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

typedef unsigned long long u64;

// Integers are extended by their own type's sign, so a wrong type shows.
template <class T> u64 bits(T value) { return static_cast<u64>(value); }
template <> u64 bits(float value) { unsigned word; std::memcpy(&word, &value, 4); return word; }
template <> u64 bits(double value) { u64 word; std::memcpy(&word, &value, 8); return word; }

template <class T> void show(T value) { std::printf("%llu\n", bits(value)); }

template <class T> T next(std::FILE* values, T value) {
    u64 word = 0;
    if (std::fscanf(values, "%llu", &word) != 1) std::abort();
    std::memcpy(&value, &word, sizeof value);
    return value;
}

// The headers, `exchange`, and the list `layouts` of its instances.
#include "generated.h"

static_assert(Odd0::enum_side_Backward == -128 && Odd0::enum_side_Forward == 5, "as in Rust");
static_assert(Odd0::enum_era_First + 1 == -Odd0::enum_era_Last, "as in Rust");
static_assert(Odd0::enum_era_Last == 0x7fffffffffffffff, "as in Rust");
static_assert(Odd0::enum_mask_All == 0xffffffffffffffff, "as in Rust");

int main(int, char** arguments) {
    std::FILE* table = std::fopen(arguments[4], "r+b");
    std::FILE* values = std::fopen(arguments[5], "r");
    std::fseek(table, 0, SEEK_END);
    std::vector<char> bytes(std::ftell(table));
    std::rewind(table);
    if (std::fread(bytes.data(), 1, bytes.size(), table) != bytes.size()) return 1;
    layouts[std::atoi(arguments[1])](bytes.data(), std::atoi(arguments[2]), std::atoi(arguments[3]), values);
    std::rewind(table);
    std::fwrite(bytes.data(), 1, bytes.size(), table);
    return std::fclose(table) | std::fclose(values);
}
