// The smallest use of shared memory: threads hand values to each other.

// ANCHOR: kernel
// Reverses 256 numbers in place. Launch it as one block of 256 threads.
__global__ void reverse(float* numbers) {
  __shared__ float copy[256];  // one array for the whole block
  copy[threadIdx.x] = numbers[threadIdx.x];
  __syncthreads();  // wait until every thread has done the line above
  numbers[threadIdx.x] = copy[255 - threadIdx.x];
}
// ANCHOR_END: kernel
