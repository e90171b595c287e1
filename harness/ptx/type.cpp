#include "ptx/type.hpp"

#include <utility>

namespace warpwise::ptx {

std::optional<Type> type_named(std::string_view name) {
  using enum Type::Kind;
  if (name == "pred") return ptx::kPredicate;
  if (name == "f16x2") return Type{kFloat, 32, true};
  if (name == "bf16x2") return Type{kBfloat, 32, true};
  if (name == "u16x2") return Type{kUnsigned, 32, true};
  if (name == "s16x2") return Type{kSigned, 32, true};
  if (name == "bf16") return Type{kBfloat, 16};
  for (const auto& [letter, kind] :
       {std::pair{'b', kBits}, {'u', kUnsigned}, {'s', kSigned}, {'f', kFloat}}) {
    for (const auto& [digits, bits] : {std::pair{"8", 8U}, {"16", 16U}, {"32", 32U}, {"64", 64U}}) {
      if (name.starts_with(letter) && name.substr(1) == digits && name != "f8")
        return Type{kind, bits};
    }
  }
  return {};
}

std::optional<Space> space_named(std::string_view name) {
  if (name == "global") return Space::kGlobal;
  if (name == "shared" || name == "shared::cta") return Space::kShared;
  if (name == "local") return Space::kLocal;
  if (name == "const") return Space::kConst;
  if (name == "param" || name == "param::entry" || name == "param::func") return Space::kParam;
  return {};
}

}  // namespace warpwise::ptx
