template <class T> __device__ T load(const char* table, u64 offset) {
    return *reinterpret_cast<const T*>(table + offset);
}

template <class T> __device__ void store(char* table, u64 offset, T value) {
    *reinterpret_cast<T*>(table + offset) = value;
}

__device__ u32* word_at(char* table, u64 offset) { return reinterpret_cast<u32*>(table + offset); }

// A list's words in the report: the complement of its lowest row, and a 64-bit count.
__device__ void count_left_out(u32* words, u32 row) {
    atomicMax(words, ~row);
    if (atomicAdd(words + 1, 1u) == ~0u) atomicAdd(words + 2, 1u);
}

// Lets neighbouring fields move in one wide instruction.
template <class T> __device__ T* aligned(T* table) {
    return static_cast<T*>(__builtin_assume_aligned(table, 16));
}

// Neighbouring fields as one instruction loads them, and one of those fields.
template <int BYTES> struct __attribute__((aligned(BYTES), may_alias)) Wide { u32 words[BYTES / 4]; };
template <class T, int BYTES> __device__ T part(const Wide<BYTES>& wide, int offset) {
    T value;
    memcpy(&value, reinterpret_cast<const char*>(&wide) + offset, sizeof(T));
    return value;
}
