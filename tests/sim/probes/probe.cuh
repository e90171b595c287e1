// What the probes share.
#pragma once

#include <cstdio>
#include <vector>

// The same numbers everywhere, from 0 to 32767.
inline unsigned next_random() {
  static unsigned state = 1;
  state = state * 1103515245 + 12345;
  return state >> 16 & 0x7FFF;
}

// A megabyte of device memory that converts to any pointer. It holds random integers below 256.
class Buffer {
 public:
  Buffer() {
    std::vector<unsigned> values(1 << 18);
    for (unsigned& value : values) value = next_random() % 256;
    cudaMalloc(&data_, values.size() * 4);
    cudaMemcpy(data_, values.data(), values.size() * 4, cudaMemcpyHostToDevice);
  }

  template <class T>
  operator T*() const {
    return static_cast<T*>(data_);
  }

 private:
  void* data_ = nullptr;
};

inline int finish() {
  const cudaError_t status = cudaDeviceSynchronize();
  std::puts(cudaGetErrorString(status));
  return status != cudaSuccess;
}
