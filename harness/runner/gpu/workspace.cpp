#include "runner/gpu/workspace.hpp"

#include "problems/compare.hpp"

namespace warpwise::gpu {
namespace {

std::int64_t bytes_of_values(const Operand& output) {
  return output.size() * right_value_type(output.element).bytes;
}

std::int64_t bytes_of_bounds(const Operand& output) { return output.size() * int{sizeof(float)}; }

void upload(void* to, const void* from, std::int64_t bytes) {
  require(cudaMemcpy(to, from, static_cast<std::size_t>(bytes), cudaMemcpyHostToDevice));
}

std::vector<std::byte> download_bytes(const void* from, std::int64_t bytes) {
  return download(static_cast<const std::byte*>(from), bytes);
}

}  // namespace

Workspace::Workspace(Instance instance) : instance_(std::move(instance)), on_host_(instance_) {
  for (const Operand& array : instance_.arrays) {
    if (array.is_output) {
      right_[arrays_.size()] = {{allocate(bytes_of_values(array)), right_value_type(array.element)},
                                static_cast<float*>(allocate(bytes_of_bounds(array)))};
    }
    if (array.is_pinned) pinnings_.push_back(pin(on_host_.banded.at(arrays_.size())));
    const std::int64_t band = kGuardElements * array.element.bytes;
    arrays_.push_back(static_cast<std::byte*>(allocate(array.bytes() + 2 * band)) + band);
  }
}

void* Workspace::allocate(std::int64_t bytes) { return storage_.emplace_back(bytes).data(); }

void Workspace::fill(std::uint64_t seed) {
  for (std::size_t i = 0; i < arrays_.size(); ++i)
    gpu::fill(arrays_[i], {instance_.arrays[i], seed});
  copy_host_arrays(cudaMemcpyDeviceToHost);
}

// They are filled and verified on the card, bands and all, as any others are.
void Workspace::copy_host_arrays(cudaMemcpyKind way) {
  for (std::size_t i = 0; i < on_host_.banded.size(); ++i) {
    std::vector<std::byte>& host = on_host_.banded[i];
    std::byte* card =
        static_cast<std::byte*>(arrays_[i]) - kGuardElements * instance_.arrays[i].element.bytes;
    require(way == cudaMemcpyHostToDevice ? cudaMemcpy(card, host.data(), host.size(), way)
                                          : cudaMemcpy(host.data(), card, host.size(), way));
  }
}

std::vector<StrayWrite> Workspace::find_stray_writes(std::uint64_t seed) const {
  std::vector<StrayWrite> writes;
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    const Operand& array = instance_.arrays[i];
    require(cudaMemset(counter_.data(), 0xFF, sizeof(Counter)));
    find_stray_write(arrays_[i], {array, seed}, counter_.data());
    if (const Counter first = download(counter_.data(), 1).front(); first != ~Counter{0})
      writes.push_back(
          {array.name, static_cast<std::int64_t>(first) - kGuardElements, array.size()});
  }
  return writes;
}

void Workspace::solve_on_gpu(const CompiledProblem& problem) const {
  count_parts(problem, instance_);  // this throws if its indices would leave the extents
  ArgumentList list(instance_, arrays_);
  for (const auto& [i, right] : right_) {
    const Operand& output = instance_.arrays[i];
    require(cudaMemset(right.values.data, 0, static_cast<std::size_t>(bytes_of_values(output))));
    require(cudaMemset(right.bounds, 0, static_cast<std::size_t>(bytes_of_bounds(output))));
    list.redirect(output, right);
  }
  problem.reference_on_gpu(list.get());
  if (const cudaError_t fault = cudaDeviceSynchronize(); fault != cudaSuccess) {
    throw BadProblem(std::string(": the reference failed on the GPU: ") +
                     cudaGetErrorString(fault) +
                     ". With --backend sim, the check names the line of a bad index");
  }
}

void Workspace::solve_on_cpu(const CompiledProblem& problem) const {
  std::vector<std::vector<std::byte>> copies(arrays_.size());
  std::vector<void*> inputs(arrays_.size());
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    if (!right_.contains(i)) copies[i] = download_bytes(arrays_[i], instance_.arrays[i].bytes());
    inputs[i] = copies[i].data();
  }
  Reference reference(problem, instance_, inputs);
  for (const auto& [i, right] : right_) {
    const Operand& output = instance_.arrays[i];
    const RightValues computed = reference.of(output, 0, output.size());
    upload(right.values.data, computed.values.data, bytes_of_values(output));
    upload(right.bounds, computed.bounds, bytes_of_bounds(output));
  }
}

Mismatch Workspace::mismatch_in(std::size_t output) const {
  const Operand& array = instance_.arrays[output];
  const RightValues right = right_.at(output);
  require(cudaMemset(counter_.data(), 0, sizeof(Counter)));
  count_wrong({arrays_[output], array.element}, right, array.size(), counter_.data());
  require(cudaGetLastError());  // a kernel of ours that never ran would have counted nothing
  if (download(counter_.data(), 1).front() == 0) return {};
  return compare(
      array, download_bytes(arrays_[output], array.bytes()).data(),
      {{download_bytes(right.values.data, bytes_of_values(array)).data(), right.values.element},
       download(right.bounds, array.size()).data()});
}

// False if the reference is slow, and this code of the course's has been checked before.
bool Workspace::solve(const Call& call) {
  const bool is_trusted = call.request.is_trusted;
  const bool is_known = is_trusted && !trusted_and_verified_.insert(call.function).second;
  if (is_trusted && solved_seed_ == call.request.seed) return true;
  if (call.problem.reference_on_gpu != nullptr) {
    solve_on_gpu(call.problem);
  } else if (!is_known) {
    solve_on_cpu(call.problem);
  } else {
    return false;
  }
  solved_seed_ = call.request.seed;
  return true;
}

void Workspace::verify(const Call& call, CallReport& report) {
  copy_host_arrays(cudaMemcpyHostToDevice);
  report.stray_writes = find_stray_writes(call.request.seed);
  if (!report.stray_writes.empty() || !solve(call)) return;
  for (const auto& [output, right] : right_) {
    if (report.mismatch.wrong_cells == 0) report.mismatch = mismatch_in(output);
  }
}

}  // namespace warpwise::gpu
