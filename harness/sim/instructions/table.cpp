#include "sim/instructions/table.hpp"

namespace warpwise::sim {

Decode find_decoder(const ptx::Instruction& instruction) {
  static const std::vector<Family> any_type = {
      bits_family(),     compare_family(),    convert_family(), memory_family(),  control_family(),
      warp_family(),     async_copy_family(), matrix_family(),  wmma_family(),    wgmma_family(),
      mbarrier_family(), cluster_family(),    clock_family(),   texture_family(), atomic_family()};
  static const Family integers = integer_family();
  static const Family floats = float_family();

  const auto look_in = [&](const Family& family) -> Decode {
    for (const auto& [opcode, decode] : family) {
      if (opcode == instruction.opcode) return decode;
    }
    return nullptr;
  };
  for (const Family& family : any_type) {
    if (const Decode decode = look_in(family)) return decode;
  }
  return look_in(instruction.type().is_float() ? floats : integers);
}

}  // namespace warpwise::sim
