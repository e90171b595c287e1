// cuBLASLt: a matrix product that is set up through descriptors.
#include <cublasLt.h>
#include <fmt/format.h>

#include <bit>
#include <cstring>

#include "shims/cublas/product.hpp"
#include "shims/runtime/handles.hpp"

using namespace warpwise::cublas;
using warpwise::device::Handles;

namespace {

// A descriptor's attributes, as the bytes that the program gave. It starts with all those that the
// simulator understands. `Opaque` is the type that the program points to.
template <typename Opaque>
class Descriptor {
 public:
  static Descriptor& create(Opaque** handle) {
    insist(handle != nullptr, "it needs the address of a descriptor to fill in");
    Descriptor* made = nullptr;
    Handles<Descriptor>::create(&made, {});
    *handle = reinterpret_cast<Opaque*>(made);
    return *made;
  }
  static Descriptor& of(Opaque* handle) {
    auto* descriptor = reinterpret_cast<Descriptor*>(handle);
    insist(Handles<Descriptor>::has(descriptor),
           "a descriptor was never created, or has been destroyed");
    return *descriptor;
  }

  template <typename Value>
  void define(int attribute, Value value) {
    values_[attribute].assign(reinterpret_cast<const char*>(&value), sizeof value);
  }
  template <typename Value>
  [[nodiscard]] Value get(int attribute) const {
    std::array<char, sizeof(Value)> bytes{};
    values_.at(attribute).copy(bytes.data(), bytes.size());
    return std::bit_cast<Value>(bytes);
  }
  std::string& bytes_of(int attribute) {
    if (!values_.contains(attribute))
      warpwise::device::lacks(fmt::format("attribute {} of this cuBLASLt descriptor", attribute));
    return values_[attribute];
  }

 private:
  std::map<int, std::string> values_;
};

using Layout = Descriptor<cublasLtMatrixLayoutOpaque_t>;
using Matmul = Descriptor<cublasLtMatmulDescOpaque_t>;
using Preference = Descriptor<cublasLtMatmulPreferenceOpaque_t>;

// The bias's type until the program sets one, which stands for the result's.
constexpr std::int32_t kTypeOfResult = -1;

template <typename Opaque>
cublasStatus_t destroy_descriptor(const char* name, Opaque* handle) {
  return call(name, [&](Card&) {
    if (handle != nullptr) Handles<Descriptor<Opaque>>::destroy(&Descriptor<Opaque>::of(handle));
  });
}

template <typename Opaque>
cublasStatus_t set_attribute(const char* name, Opaque* handle, int attribute, const void* value,
                             size_t size) {
  return call(name, [&](Card&) {
    std::string& bytes = Descriptor<Opaque>::of(handle).bytes_of(attribute);
    insist(value != nullptr && size == bytes.size(),
           "the value does not have this attribute's size");
    std::memcpy(bytes.data(), value, size);
  });
}

template <typename Opaque>
cublasStatus_t get_attribute(const char* name, Opaque* handle, int attribute, void* value,
                             size_t size, size_t* written) {
  return call(name, [&](Card&) {
    const std::string& bytes = Descriptor<Opaque>::of(handle).bytes_of(attribute);
    insist(size == 0 ? written != nullptr : value != nullptr && size == bytes.size(),
           "the value does not have this attribute's size");
    bytes.copy(static_cast<char*>(value), size);
    if (written != nullptr) *written = bytes.size();
  });
}

Batch batch_of(const char* name, const void* pointer, cublasLtMatrixLayout_t handle) {
  const Layout& layout = Layout::of(handle);
  const Stored stored{pointer, layout.get<cudaDataType>(CUBLASLT_MATRIX_LAYOUT_TYPE),
                      layout.get<std::int64_t>(CUBLASLT_MATRIX_LAYOUT_LD),
                      layout.get<int>(CUBLASLT_MATRIX_LAYOUT_ORDER) == CUBLASLT_ORDER_ROW
                          ? CUBLAS_OP_T
                          : CUBLAS_OP_N};
  if (layout.get<int>(CUBLASLT_MATRIX_LAYOUT_ORDER) > CUBLASLT_ORDER_ROW)
    warpwise::device::lacks("cuBLASLt's tiled orders of elements");
  return {stored.used_as(name, layout.get<std::int64_t>(CUBLASLT_MATRIX_LAYOUT_ROWS),
                         layout.get<std::int64_t>(CUBLASLT_MATRIX_LAYOUT_COLS)),
          layout.get<std::int64_t>(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET)};
}

void add_epilogue(Product& product, const Matmul& matmul) {
  const auto epilogue = matmul.get<int>(CUBLASLT_MATMUL_DESC_EPILOGUE);
  const int activation = epilogue & ~CUBLASLT_EPILOGUE_BIAS;
  if (activation == CUBLASLT_EPILOGUE_RELU) {
    product.activation = Activation::kRelu;
  } else if (activation == CUBLASLT_EPILOGUE_GELU) {
    product.activation = Activation::kGelu;
  } else if (activation > CUBLASLT_EPILOGUE_DEFAULT) {
    warpwise::device::lacks("cuBLASLt's epilogues other than a bias, ReLU and GELU");
  }
  if (activation == epilogue) return;
  const auto type = matmul.get<std::int32_t>(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE);
  product.bias = {
      vector_at("the bias", matmul.get<const void*>(CUBLASLT_MATMUL_DESC_BIAS_POINTER),
                type == kTypeOfResult ? product.d.first.type : static_cast<cudaDataType>(type),
                product.d.first.rows),
      matmul.get<std::int64_t>(CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE)};
}

// All of a product but its factors. The arrays are for A, B, C and D.
Product describe(cublasLtHandle_t handle, const Matmul& matmul,
                 const std::array<const void*, 4>& pointers,
                 const std::array<cublasLtMatrixLayout_t, 4>& layouts) {
  if (!Handles<cublasContext>::has(reinterpret_cast<cublasHandle_t>(handle)))
    throw Refusal{CUBLAS_STATUS_NOT_INITIALIZED,
                  "its handle was never created, or has been destroyed"};
  Product product{
      {}, batch_of("A", pointers[0], layouts[0]), batch_of("B", pointers[1], layouts[1]),
      {}, batch_of("C", pointers[2], layouts[2]), batch_of("D", pointers[3], layouts[3])};
  Matrix& a = product.a.first;
  Matrix& b = product.b.first;
  const Matrix& c = product.c.first;
  const Matrix& d = product.d.first;
  a = a.after(matmul.get<cublasOperation_t>(CUBLASLT_MATMUL_DESC_TRANSA));
  b = b.after(matmul.get<cublasOperation_t>(CUBLASLT_MATMUL_DESC_TRANSB));
  if (a.columns != b.rows || a.rows != d.rows || b.columns != d.columns || c.rows != d.rows ||
      c.columns != d.columns) {
    throw Refusal{
        CUBLAS_STATUS_INVALID_VALUE,
        fmt::format("the shapes do not fit. After any transposing, A is {} x {}, B is {} x {}, C "
                    "is {} x {} and D is {} x {}",
                    a.rows, a.columns, b.rows, b.columns, c.rows, c.columns, d.rows, d.columns)};
  }
  product.count = Layout::of(layouts[3]).get<int>(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT);
  for (cublasLtMatrixLayout_t layout : layouts) {
    insist(Layout::of(layout).get<int>(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT) == product.count,
           "the layouts have different batch counts");
  }
  product.pipe = pipe_for(a.type, b.type, d.type,
                          matmul.get<cublasComputeType_t>(CUBLASLT_MATMUL_DESC_COMPUTE_TYPE));
  add_epilogue(product, matmul);
  return product;
}

}  // namespace

// A handle of cuBLAS may be used as one of these, so here they are the same thing.
cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  return call(__func__, [&](Card&) { cublasCreate(reinterpret_cast<cublasHandle_t*>(handle)); });
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  return call(__func__, reinterpret_cast<cublasHandle_t>(handle),
              [](Card&, cublasContext& context) { cublasDestroy(&context); });
}

size_t cublasLtGetVersion() {
  return CUBLAS_VER_MAJOR * 10000 + CUBLAS_VER_MINOR * 100 + CUBLAS_VER_PATCH;
}
const char* cublasLtGetStatusName(cublasStatus_t status) { return cublasGetStatusName(status); }
const char* cublasLtGetStatusString(cublasStatus_t status) { return cublasGetStatusString(status); }

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* handle, cudaDataType type,
                                          uint64_t rows, uint64_t columns, int64_t leading) {
  return call(__func__, [&](Card&) {
    Layout& layout = Layout::create(handle);
    layout.define(CUBLASLT_MATRIX_LAYOUT_TYPE, type);
    layout.define(CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_COL);
    layout.define(CUBLASLT_MATRIX_LAYOUT_ROWS, rows);
    layout.define(CUBLASLT_MATRIX_LAYOUT_COLS, columns);
    layout.define(CUBLASLT_MATRIX_LAYOUT_LD, leading);
    layout.define(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 1);
    layout.define(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, std::int64_t{0});
  });
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* handle,
                                        cublasComputeType_t arithmetic, cudaDataType_t factors) {
  return call(__func__, [&](Card&) {
    Matmul& matmul = Matmul::create(handle);
    matmul.define(CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, arithmetic);
    matmul.define(CUBLASLT_MATMUL_DESC_SCALE_TYPE, factors);
    matmul.define(CUBLASLT_MATMUL_DESC_POINTER_MODE, CUBLASLT_POINTER_MODE_HOST);
    matmul.define(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_N);
    matmul.define(CUBLASLT_MATMUL_DESC_TRANSB, CUBLAS_OP_N);
    matmul.define(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_DEFAULT);
    matmul.define(CUBLASLT_MATMUL_DESC_BIAS_POINTER, std::uint64_t{0});
    matmul.define(CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE, std::int64_t{0});
    matmul.define(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, kTypeOfResult);
  });
}

// Preferences choose among a card's kernels, so here they are only kept.
cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* handle) {
  return call(__func__, [&](Card&) {
    Preference& preference = Preference::create(handle);
    preference.define(CUBLASLT_MATMUL_PREF_SEARCH_MODE, CUBLASLT_SEARCH_BEST_FIT);
    preference.define(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, std::uint64_t{0});
    preference.define(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, CUBLASLT_REDUCTION_SCHEME_MASK);
    for (const int alignment :
         {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
          CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES})
      preference.define(alignment, 256);
  });
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t matmul,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t results[],
                                              int* found) {
  return call(__func__, [&](Card&) {
    insist(wanted > 0 && results != nullptr && found != nullptr, "it needs room for a result");
    *found = 0;
    Preference::of(preference);
    describe(handle, Matmul::of(matmul), {}, {a, b, c, d});
    results[0] = {};  // the one way that the simulator has, which needs no workspace
    *found = 1;
  });
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor,
                              const void* alpha, const void* a, cublasLtMatrixLayout_t layout_a,
                              const void* b, cublasLtMatrixLayout_t layout_b, const void* beta,
                              const void* c, cublasLtMatrixLayout_t layout_c, void* d,
                              cublasLtMatrixLayout_t layout_d,
                              const cublasLtMatmulAlgo_t* /*algorithm*/, void* /*workspace*/,
                              size_t /*workspace_size*/, cudaStream_t stream) {
  return call(__func__, [&](Card& card) {
    const Matmul& matmul = Matmul::of(descriptor);
    Product product =
        describe(handle, matmul, {a, b, c, d},
                 {layout_a, layout_b, layout_c != nullptr ? layout_c : layout_d, layout_d});
    const auto mode = matmul.get<int>(CUBLASLT_MATMUL_DESC_POINTER_MODE);
    if (mode > CUBLASLT_POINTER_MODE_DEVICE) card.lacks("cuBLASLt's vectors of factors");
    const auto type = matmul.get<cudaDataType>(CUBLASLT_MATMUL_DESC_SCALE_TYPE);
    product.alpha = Factor::at(card, static_cast<cublasPointerMode_t>(mode), "alpha", alpha, type);
    product.beta = Factor::at(card, static_cast<cublasPointerMode_t>(mode), "beta", beta, type);
    queue(card, stream, product);
  });
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t handle) {
  return destroy_descriptor(__func__, handle);
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t handle,
                                                cublasLtMatrixLayoutAttribute_t attribute,
                                                const void* value, size_t size) {
  return set_attribute(__func__, handle, attribute, value, size);
}

cublasStatus_t cublasLtMatrixLayoutGetAttribute(cublasLtMatrixLayout_t handle,
                                                cublasLtMatrixLayoutAttribute_t attribute,
                                                void* value, size_t size, size_t* written) {
  return get_attribute(__func__, handle, attribute, value, size, written);
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t handle) {
  return destroy_descriptor(__func__, handle);
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t handle,
                                              cublasLtMatmulDescAttributes_t attribute,
                                              const void* value, size_t size) {
  return set_attribute(__func__, handle, attribute, value, size);
}

cublasStatus_t cublasLtMatmulDescGetAttribute(cublasLtMatmulDesc_t handle,
                                              cublasLtMatmulDescAttributes_t attribute, void* value,
                                              size_t size, size_t* written) {
  return get_attribute(__func__, handle, attribute, value, size, written);
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t handle) {
  return destroy_descriptor(__func__, handle);
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t handle,
                                                    cublasLtMatmulPreferenceAttributes_t attribute,
                                                    const void* value, size_t size) {
  return set_attribute(__func__, handle, attribute, value, size);
}

cublasStatus_t cublasLtMatmulPreferenceGetAttribute(cublasLtMatmulPreference_t handle,
                                                    cublasLtMatmulPreferenceAttributes_t attribute,
                                                    void* value, size_t size, size_t* written) {
  return get_attribute(__func__, handle, attribute, value, size, written);
}
