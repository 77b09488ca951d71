// Goes past the caches of a multiprocessor, which do not see other blocks' stores.
template <class T> __device__ T load_now(const char* table, u64 offset) {
    return *reinterpret_cast<const volatile T*>(table + offset);
}

template <class T> __device__ void store_now(char* table, u64 offset, T value) {
    *reinterpret_cast<volatile T*>(table + offset) = value;
}
