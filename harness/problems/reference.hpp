/// @file
/// Calls into a compiled `problem.cu`. The runners use it to pass arguments to an exercise, and to
/// compute the right answer on the CPU.
#pragma once

#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

#include "problem_interface.hpp"
#include "problems/values.hpp"

namespace warpwise {

/// Where each of an Instance's arrays is.
using Buffers = std::span<void* const>;

/// A mistake in a `problem.cu`. The message follows that file's name.
class BadProblem : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A call's arguments, as a CompiledProblem takes them.
class ArgumentList {
 public:
  /// `instance` must outlive this.
  ArgumentList(const Instance& instance, Buffers arrays);

  /// Puts a reference's results in the place of `output`.
  void redirect(const Operand& output, RightValues right);
  /// Has `listener` told what a reference reads of `input`.
  void listen(const Operand& input, ReadListener* listener) {
    each_[input.position].listener = listener;
  }
  /// The arguments. They point into this.
  [[nodiscard]] Arguments get(bool is_checked = false) const {
    return {each_.data(), extents_, is_checked};
  }

 private:
  std::vector<Argument> each_;
  const int* extents_ = nullptr;
};

/// How many parts the reference splits the outputs into. Throws BadProblem if its indices do not
/// suit their extents.
int count_parts(const CompiledProblem& problem, const Instance& instance);

/// The right answer for some inputs in host memory. A part is computed when it is first asked for,
/// so a sample of a huge output costs little time and memory.
class Reference {
 public:
  /// All three must outlive this.
  Reference(const CompiledProblem& problem, const Instance& instance, Buffers arrays);

  /// The answer for `output`, of which at least `count` cells from `first` on have been computed.
  /// Throws BadProblem if the reference leaves an array.
  RightValues of(const Operand& output, std::int64_t first, std::int64_t count);

  /// As of(), but the answer lasts only until this is called again. A sample is spread over a huge
  /// output, and keeping all its right values would cost a page fault for every few.
  RightValues briefly(const Operand& output, std::int64_t first, std::int64_t count);

  /// Computes the part with `cell` of `output` afresh, as after a change to an input.
  RightValues again(const Operand& output, std::int64_t cell);
  /// Has `listener` told what is read of `input` from now on. Null ends that.
  void listen(const Operand& input, ReadListener* listener) {
    arguments_.listen(input, listener);
    has_listener_ = listener != nullptr;
  }
  /// How many cells of `output` are computed together.
  [[nodiscard]] std::int64_t cells_in_part(const Operand& output) const {
    return output.size() / parts_;
  }

  /// Whether a problem's code is running, so that a crash there is not blamed on the exercise.
  static inline volatile bool is_running = false;

 private:
  struct Unmap {
    void operator()(void* memory) const;
    std::size_t bytes;
  };

  void* zeros(std::int64_t bytes);
  [[nodiscard]] bool is_checked() const;
  void compute(const ArgumentList& list, int first_part, int parts) const;

  const CompiledProblem& problem_;
  const Instance& instance_;
  ArgumentList arguments_;
  std::vector<std::unique_ptr<void, Unmap>> storage_;
  int parts_;
  std::vector<bool> is_computed_;  // for each part, once of() has been called
  std::vector<std::byte> brief_values_;
  std::vector<float> brief_bounds_;
  bool has_listener_ = false;
};

}  // namespace warpwise
