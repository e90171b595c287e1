// Loops of launches, and ways for a program to end. Its argument chooses one.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <string>
#include <vector>

__global__ void add(int* x, int amount) { x[blockIdx.x * blockDim.x + threadIdx.x] += amount; }

__global__ void copy_plus_one(const int* in, int* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i] + 1;
}

__global__ void hash_into(unsigned* out, int rounds) {
  unsigned hash = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = 0; i < rounds; ++i) hash = (hash ^ hash >> 7) * 2654435761U;
  out[blockIdx.x * blockDim.x + threadIdx.x] += hash;
}

__global__ void hash_of(const int* in, int* out, int rounds) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned hash = in[i];
  for (int round = 0; round < rounds; ++round) hash = (hash ^ hash >> 7) * 2654435761U;
  out[i] = static_cast<int>(hash);
}

// Where `places` has no value yet, this leaves its array.
__global__ void look_up(const unsigned* places, int* out) {
  if (places[threadIdx.x * 4099] == 0) out[1 << 30] = 1;
}

constexpr int kCount = 1 << 16;

int last_of(const int* x, int count = kCount) {
  int value = 0;
  cudaMemcpy(&value, x + count - 1, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

// Each launch has the arguments of the one before. Only the first two loops have its inputs too.
void repeats(int* in, int* out) {
  for (int i = 0; i < 500; ++i) copy_plus_one<<<kCount / 256, 256>>>(in, out);
  std::printf("%d ", last_of(out));
  for (int i = 0; i < 500; ++i) {
    cudaMemset(out, 0, kCount * sizeof(int));
    add<<<kCount / 256, 256>>>(out, 7);
  }
  std::printf("%d ", last_of(out));
  for (int i = 0; i < 20; ++i) {
    cudaMemcpy(in + kCount - 1, &i, sizeof i, cudaMemcpyHostToDevice);
    copy_plus_one<<<kCount / 256, 256>>>(in, out);
    add<<<kCount / 256, 256>>>(out, 7);
  }
  std::printf("%d ", last_of(out));
  int* managed = nullptr;
  cudaMallocManaged(&managed, 256 * sizeof(int));
  for (int i = 0; i < 5; ++i) {
    managed[255] = i;
    copy_plus_one<<<1, 256>>>(managed, out);
    cudaDeviceSynchronize();
  }
  std::printf("%d\n", last_of(out, 256));
}

void graph(int* x) {
  cudaStream_t stream = nullptr;
  cudaGraph_t captured = nullptr;
  cudaGraphExec_t runnable = nullptr;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (int amount = 1; amount <= 10; ++amount) add<<<1, 32, 0, stream>>>(x, amount);
  cudaStreamEndCapture(stream, &captured);
  std::printf("%d ", last_of(x, 32));
  cudaGraphInstantiate(&runnable, captured, 0);
  for (int i = 0; i < 100; ++i) cudaGraphLaunch(runnable, stream);
  std::printf("%d\n", last_of(x, 32));
}

// The launch is too long to watch, but not to run.
void long_launch() {
  constexpr unsigned kThreads = 1 << 16;
  constexpr int kRounds = 4500;
  unsigned* out = nullptr;
  cudaMalloc(&out, kThreads * sizeof(unsigned));
  cudaMemset(out, 0, kThreads * sizeof(unsigned));
  hash_into<<<kThreads / 64, 64>>>(out, kRounds);
  std::vector<unsigned> got(kThreads);
  cudaMemcpy(got.data(), out, kThreads * sizeof(unsigned), cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (unsigned thread = 0; thread < kThreads; thread += 61) {
    unsigned hash = thread;
    for (int i = 0; i < kRounds; ++i) hash = (hash ^ hash >> 7) * 2654435761U;
    wrong += got[thread] != hash;
  }
  std::printf("%d wrong\n", wrong);
}

void too_much(int* x) {
  unsigned* out = nullptr;
  cudaMalloc(&out, 1 << 26);
  cudaMemset(out, 0, 1 << 26);
  for (int i = 0; i < 100; ++i) hash_into<<<1 << 16, 256>>>(out, 4000);
  look_up<<<1, 1024>>>(out + 1, x);
  std::printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}

// The second addition would only add to what is spoilt. The third starts afresh.
void reset_after_too_much() {
  int* x = nullptr;
  cudaMalloc(&x, 1 << 26);
  cudaMemset(x, 0, 1 << 26);
  hash_of<<<1 << 16, 256>>>(x, x, 4000);
  for (int i = 0; i < 3; ++i) {
    if (i == 2) cudaMemset(x, 0, 1 << 26);
    add<<<kCount / 256, 256>>>(x, 7);
  }
  std::printf("%d\n", last_of(x));
}

// Warms up on memory that nothing has written, fills the first `filled` inputs with `byte`, and
// fetches the first and the last result of one more launch.
void warm_up(int warm_ups, int filled, int byte, int count = kCount, int rounds = 40) {
  int* in = nullptr;
  int* out = nullptr;
  cudaMalloc(&in, count * sizeof(int));
  cudaMalloc(&out, count * sizeof(int));
  for (int i = 0; i < warm_ups; ++i) hash_of<<<count / 256, 256>>>(in, out, rounds);
  cudaMemset(in, byte, filled * sizeof(int));
  hash_of<<<count / 256, 256>>>(in, out, rounds);
  last_of(out, 1);
  last_of(out, count);
}

// The last launch of each could be replayed, runs unwatched, or is too long to run.
void warm_ups() {
  warm_up(1, kCount, 0);
  warm_up(10, kCount, 1);
  warm_up(1, 1 << 22, 1, 1 << 22, 8000);
}

int main(int /*argc*/, char** argv) {
  const std::string what = argv[1];
  int* in = nullptr;
  int* out = nullptr;
  cudaMalloc(&in, kCount * sizeof(int));
  cudaMalloc(&out, kCount * sizeof(int));
  cudaMemset(in, 0, kCount * sizeof(int));
  if (what == "repeats") repeats(in, out);
  if (what == "graph") graph(in);
  if (what == "long") long_launch();
  if (what == "too-much") too_much(in);
  if (what == "reset") reset_after_too_much();
  if (what == "warm-ups") warm_ups();
  if (what == "half-filled") warm_up(10, kCount / 2, 1);
  if (what == "never-filled") warm_up(1, 0, 1, 1 << 22, 8000);
  if (what == "many") {
    for (int i = 0; i < 100'000; ++i) add<<<1, 32>>>(in, i % 10);
    std::printf("%d\n", last_of(in, 32));
  }
  if (what == "fails" || what == "interrupted" || what == "crashes") add<<<1, 32>>>(in, 1);
  if (what == "crashes") *static_cast<volatile int*>(in) = 1;  // <- here
  if (what == "interrupted") {
    kill(getppid(), SIGINT);
    pause();
  }
  return what == "fails" ? 5 : 0;
}
