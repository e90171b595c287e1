/// @file
/// Wraps a problem's functions as a CompiledProblem. The grader puts this after `problem.cu` and
/// `rival.cu`, with these macros:
///
/// - `WARPWISE_TYPES`: the types of the signature's parameters.
/// - `WARPWISE_REFERENCE`: the reference's declaration, for the message if there is none.
/// - `WARPWISE_RIVAL`: the rival's name, if there is one.
/// - `WARPWISE_ON_DEVICE`: defined if the reference is marked `__device__`.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "problem.cuh"

namespace warpwise::glue {

/// An argument as an exercise takes it.
template <typename Type>
Type for_exercise(const Argument& argument) {
  if constexpr (std::is_pointer_v<Type>) {
    return static_cast<Type>(argument.data);
  } else {
    return static_cast<Type>(argument.number);
  }
}

/// An argument as a reference takes it.
template <typename Type>
auto for_reference(const Argument& argument, bool is_checked) {
  using Element = std::remove_const_t<std::remove_pointer_t<Type>>;
  if constexpr (std::is_same_v<Type, const Element*>) {
    return In<Element>{{static_cast<Type>(argument.data), argument.size, is_checked},
                       argument.listener};
  } else if constexpr (std::is_pointer_v<Type>) {
    auto* values = static_cast<RightValue<Element>*>(argument.data);
    return Out<Element>{{values, argument.size, is_checked}, argument.bounds};
  } else {
    return for_exercise<Type>(argument);
  }
}

/// Whether the problem has a `reference` that takes these.
template <typename... Taken>
concept HasReference = requires(Taken... taken) {
  reference(taken...);
};
/// The same for a `reference_on_gpu`.
template <typename... Taken>
concept HasReferenceOnGpu = requires(Taken... taken) {
  reference_on_gpu(taken...);
};

/// What a reference takes after the signature's parameters.
struct Form {
  int integers = -1;         ///< How many indices; -1 if there is no reference at all.
  bool has_columns = false;  ///< Whether Columns follow them.
};

/// Tries a reference with more and more indices.
template <int kIntegers, typename... Taken>
constexpr Form find_form() {
  if constexpr (HasReference<Taken...> || HasReference<Taken..., Columns>) {
    return {kIntegers, !HasReference<Taken...>};
  } else if constexpr (kIntegers < 4) {
    return find_form<kIntegers + 1, Taken..., int>();
  } else {
    return {};
  }
}

/// The extents that number the parts.
struct Extents {
  int of[4];  ///< NOLINT(*-c-arrays): a kernel cannot index a std::array.

  /// A part's index along extent `along`, of the first `used`.
  [[nodiscard]] __host__ __device__ int index(int part, int along, int used) const {
    for (int later = used - 1; later > along; --later) part /= of[later];
    return part % of[along];
  }
};

#if defined(__CUDACC__) && defined(WARPWISE_ON_DEVICE)
/// Calls the reference with the indices of `part`.
template <int... kAlong, typename... Taken>
__device__ void compute_part(std::integer_sequence<int, kAlong...> /*indices*/, Extents extents,
                             int part, Taken... taken) {
  reference(taken..., extents.index(part, kAlong, sizeof...(kAlong))...);
}

/// One thread computes one part.
template <typename Along, typename... Taken>
__global__ void reference_kernel(Along along, Extents extents, int parts, Taken... taken) {
  const std::int64_t part = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (part < parts) compute_part(along, extents, static_cast<int>(part), taken...);
}
#endif

/// The functions of a CompiledProblem, for a signature with the parameters `Types`.
template <typename Positions, typename... Types>
struct Functions;

/// @cond
template <std::size_t... kAt, typename... Types>
struct Functions<std::index_sequence<kAt...>, Types...> {
  template <typename Type>
  using Taken = decltype(for_reference<Type>({}, false));

  static constexpr Form kForm = find_form<0, Taken<Types>...>();
  static_assert(kForm.integers >= 0,
                "there is no reference with the problem's parameters. "
                "Write: " WARPWISE_REFERENCE ", with any indices of your own at the end");
  static constexpr int kIndices = kForm.integers + (kForm.has_columns ? 1 : 0);
  using Along = std::make_integer_sequence<int, std::max(kForm.integers, 0)>;

  static void call(void* function, const Arguments& arguments) {
    reinterpret_cast<void (*)(Types...)>(function)(for_exercise<Types>(arguments.each[kAt])...);
  }

  static Extents extents_of(const Arguments& arguments) {
    Extents extents{};
    std::copy_n(arguments.extents, std::max(kIndices, 0), extents.of);
    return extents;
  }

  // With everything inlined, the compiler can drop the checks of indices and use vectors.
  template <bool kIsChecked, int... kAlong>
  [[gnu::flatten]] static void compute(std::integer_sequence<int, kAlong...> /*indices*/,
                                       const Arguments& arguments, int part, int end) {
    [[maybe_unused]] const Extents extents = extents_of(arguments);
    for (int done = 1; part < end; part += done) {
      if constexpr (kForm.has_columns) {
        const int first = extents.index(part, kIndices - 1, kIndices);
        done = std::min({end - part, extents.of[kIndices - 1] - first, Columns::kMost});
        reference(for_reference<Types>(arguments.each[kAt], kIsChecked)...,
                  extents.index(part, kAlong, kIndices)..., Columns{first, done});
      } else if constexpr (kForm.integers >= 0) {
        reference(for_reference<Types>(arguments.each[kAt], kIsChecked)...,
                  extents.index(part, kAlong, kIndices)...);
      }
    }
  }

  static void on_cpu(const Arguments& arguments, int first_part, int parts) {
    if (arguments.is_checked)
      return compute<true>(Along(), arguments, first_part, first_part + parts);
    compute<false>(Along(), arguments, first_part, first_part + parts);
  }

  static constexpr auto on_gpu() -> void (*)(const Arguments&) {
    if constexpr (HasReferenceOnGpu<Taken<Types>...>) {
      return [](const Arguments& arguments) {
        reference_on_gpu(for_reference<Types>(arguments.each[kAt], false)...);
      };
    }
#if defined(__CUDACC__) && defined(WARPWISE_ON_DEVICE)
    else if constexpr (kIndices > 0 && !kForm.has_columns) {
      return [](const Arguments& arguments) {
        int parts = 1;
        for (int along = 0; along < kIndices; ++along) parts *= arguments.extents[along];
        // A few long parts are spread over the whole card.
        const int threads = std::clamp(parts / 2048, 1, 128);
        reference_kernel<<<static_cast<unsigned>((parts - 1) / threads + 1),
                           static_cast<unsigned>(threads)>>>(
            Along(), extents_of(arguments), parts,
            for_reference<Types>(arguments.each[kAt], false)...);
      };
    }
#endif
    else {
      return nullptr;
    }
  }

  static CompiledProblem all(void (*rival)(Types...)) {
    return {call, kIndices, on_cpu, on_gpu(), reinterpret_cast<void*>(rival)};
  }
};

template <typename... Types>
using FunctionsFor = Functions<std::index_sequence_for<Types...>, Types...>;
/// @endcond

}  // namespace warpwise::glue

#ifndef WARPWISE_RIVAL
/// There is no rival.
#define WARPWISE_RIVAL nullptr
#endif

/// What the runner looks for: see kProblemSymbol.
extern "C" const warpwise::CompiledProblem warpwise_problem_1 =
    warpwise::glue::FunctionsFor<WARPWISE_TYPES>::all(WARPWISE_RIVAL);
