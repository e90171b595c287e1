#include "sim/program_builder.hpp"

#include <algorithm>

#include "ptx/control_flow.hpp"
#include "sim/deferred_atomics.hpp"
#include "sim/fault.hpp"
#include "sim/instructions/table.hpp"
#include "sim/register_places.hpp"

namespace warpwise::sim {
namespace {

using ptx::Space;

constexpr std::uint32_t kRecursionStack = 8192;

std::uint32_t round_up(std::uint64_t size, std::uint64_t alignment) {
  return static_cast<std::uint32_t>((size + alignment - 1) / alignment * alignment);
}

Extent place(const ptx::Variable& variable, std::uint32_t& used) {
  const Extent extent{round_up(used, variable.alignment),
                      static_cast<std::uint32_t>(variable.size)};
  used = extent.offset + extent.size;
  return extent;
}

Op stop_at(const ptx::Instruction& instruction, const Unsupported& reason) {
  const Fault fault{
      .kind = FindingKind::kUnsupported,
      .line = instruction.source,
      .message =
          "The simulator lacks " +
          (reason.what.empty() ? "the instruction `" + instruction.text + "`" : reason.what) + ".",
      .advice = "docs/simulator.md lists what it models. This code needs a real GPU.",
      .stop = Stop::kUnsupported};
  return {.run = run_scalar,
          .scalar = [fault](const Values&) -> std::uint64_t { throw Fault(fault); }};
}

}  // namespace

ProgramBuilder::ProgramBuilder(const Image& image, const ptx::Function& kernel,
                               std::uint32_t dynamic_start)
    : image_(image) {
  program_.dynamic_start = dynamic_start;
  program_.frame = {0, Slot::Width::k32};
  program_.register_bytes = kSlotBytes;
  program_.functions.push_back({.source = &kernel});
  for (; current_ < program_.functions.size(); ++current_) {  // calls add to the list
    decode_function();
    program_.local_bytes += program_.functions[current_].frame_bytes;
  }
  if (program_.may_recurse) program_.local_bytes += kRecursionStack;
}

Slot ProgramBuilder::new_register(Slot::Width width) {
  const Slot slot{program_.register_bytes, width};
  program_.register_bytes += bytes_of(width);
  program_.functions[current_].registers.push_back(slot);
  return slot;
}

Slot ProgramBuilder::named_register(std::uint64_t index) {
  Slot& slot = named_registers_[index];
  if (!slot) slot = new_register(width_of(function().registers[index]));
  return slot;
}

Slot ProgramBuilder::carry() {
  if (!carry_) carry_ = new_register(Slot::Width::kPredicate);
  return carry_;
}

Slot ProgramBuilder::new_constant_slot(Slot::Width width) {
  program_.constant_bytes += bytes_of(width);
  return {-program_.constant_bytes, width};
}

Slot ProgramBuilder::constant(std::uint64_t value, Slot::Width width) {
  Slot& slot = constants_[{value, width}];
  if (!slot) slot = program_.constants.emplace_back(new_constant_slot(width), value).first;
  return slot;
}

std::optional<Slot> ProgramBuilder::special(const std::string& name) {
  const std::optional<SpecialRegister> found = special_register(name);
  if (!found) return {};
  if (name.starts_with("%envreg")) program_.needs_grid_workspace = true;
  Slot& slot = specials_[name];
  if (!slot)
    slot = program_.specials.emplace_back(new_constant_slot(Slot::Width::k32), *found).first;
  return slot;
}

// ptxas packs them one after another. That decides their banks, and which accesses it can merge.
std::uint32_t ProgramBuilder::place_shared(const ptx::Variable& variable) {
  if (variable.size == 0) return program_.dynamic_start;
  for (const SharedVariable& placed : program_.shared) {
    if (placed.name == variable.name) return placed.extent.offset;
  }
  Extent extent = place(variable, program_.shared_bytes);
  extent.offset += kSharedGap * static_cast<std::uint32_t>(program_.shared.size() + 1);
  if (std::uint64_t{extent.offset} + variable.size > kDynamicShared)
    throw Unsupported{"room for so many `__shared__` variables"};
  program_.shared.push_back({variable.name, extent, image_.layout_of(variable)});
  return extent.offset;
}

// Cooperative groups keep the barriers of tiles that are wider than a warp in a block's reserved
// shared memory. It counts towards no limit, and is small enough to lie in a gap.
std::uint32_t ProgramBuilder::place_reserved_shared() {
  const auto placed = std::ranges::find_if(program_.shared, &SharedVariable::is_reserved);
  if (placed != program_.shared.end()) return placed->extent.offset;
  constexpr std::uint32_t kBytes = 288;
  const std::uint32_t offset = round_up(program_.shared_bytes, 16) +
                               kSharedGap * static_cast<std::uint32_t>(program_.shared.size() + 1);
  program_.shared.push_back({"reserved shared memory", {offset, kBytes}, {}, true});
  return offset;
}

std::optional<Symbol> ProgramBuilder::symbol(const std::string& name) {
  if (name == "%reserved_smem_offset_1") return Symbol{Space::kShared, place_reserved_shared(), 0};
  if (const auto found = symbols_.find(name); found != symbols_.end()) return found->second;
  for (const std::vector<ptx::Variable>* variables :
       {&function().variables, &image_.module().variables}) {
    for (const ptx::Variable& variable : *variables) {
      if (variable.name == name && variable.space == Space::kShared)
        return Symbol{Space::kShared, place_shared(variable), 0};
    }
  }
  const std::optional<std::uint64_t> address = image_.address_of(name);
  if (!address) return {};
  return Symbol{Space::kGlobal, *address, 0};
}

void ProgramBuilder::will_call(const ptx::Function* callee) {
  for (const ptx::Function& candidate : image_.module().functions) {
    if (candidate.is_kernel || (callee != nullptr && callee != &candidate)) continue;
    const auto next_index = static_cast<std::uint32_t>(program_.functions.size());
    const auto [entry, is_new] =
        program_.function_at.emplace(image_.address_of(candidate.name).value_or(0), next_index);
    if (is_new) program_.functions.push_back({.source = &candidate});
    // Every cycle of calls has a call to an earlier function in it.
    if (entry->second <= current_) program_.may_recurse = true;
  }
}

void ProgramBuilder::lay_out_frame() {
  FunctionCode& code = program_.functions[current_];
  const auto add = [&](const ptx::Variable& variable, Space space) {
    const Extent extent =
        place(variable, space == Space::kParam ? program_.parameter_bytes : code.frame_bytes);
    symbols_[variable.name] = {space, extent.offset, extent.size};
    return extent;
  };
  symbols_.clear();
  for (const ptx::Variable& parameter : function().parameters) {
    code.parameters.push_back(add(parameter, function().is_kernel ? Space::kParam : Space::kLocal));
  }
  for (const ptx::Variable& result : function().results)
    code.results.push_back(add(result, Space::kLocal));
  for (const ptx::Variable& variable : function().variables) {
    if (variable.space == Space::kLocal || variable.space == Space::kParam)
      add(variable, Space::kLocal);
    if (variable.space == Space::kShared && variable.size < kDynamicShared / 2 &&
        program_.shared.size() < 64)
      place_shared(variable);
  }
  // A device function's frame is never empty, so that endless recursion overflows the stack.
  code.frame_bytes = round_up(code.frame_bytes + (function().is_kernel ? 0 : 1), 16);
}

void ProgramBuilder::decode_instruction(std::uint32_t index, std::uint32_t reconvergence) {
  const ptx::Instruction& instruction = function().instructions[index];
  std::vector<Op>& ops = program_.ops;
  const std::size_t first = ops.size();
  Decoder decoder(*this, instruction);
  try {
    const Decode decode = find_decoder(instruction);
    require(decode != nullptr);
    decode(decoder);
    require(decoder.is_used_up());
  } catch (const Unsupported& reason) {
    ops.resize(first);
    decoder.emit(stop_at(instruction, reason));
  }
  // The last Op stands for the instruction, unless the decoder has picked others.
  ops.back().is_helper =
      ops.back().is_helper && std::any_of(ops.begin() + static_cast<std::ptrdiff_t>(first),
                                          ops.end(), [](const Op& op) { return !op.is_helper; });
  ops.back().reconvergence = reconvergence;
  if (!instruction.guard || instruction.guard->kind != ptx::Operand::Kind::kRegister) return;

  const Slot guard = named_register(instruction.guard->value);
  const Mask flip = instruction.guard->negated ? kAllLanes : 0;
  if (ops.back().flow == Flow::kNext || ops.back().flow == Flow::kBranch) {
    for (std::size_t i = first; i < ops.size(); ++i)
      std::tie(ops[i].guard, ops[i].guard_flip) = std::pair(guard, flip);
  } else {  // a call or a barrier moves a whole path, so the other lanes go round it
    ops.insert(ops.begin() + static_cast<std::ptrdiff_t>(first), {.flow = Flow::kBranch,
                                                                  .guard_flip = ~flip,
                                                                  .guard = guard,
                                                                  .target = index + 1,
                                                                  .reconvergence = index + 1,
                                                                  .origin = &instruction,
                                                                  .line = instruction.source});
  }
}

void ProgramBuilder::decode_function() {
  lay_out_frame();
  named_registers_.assign(function().registers.size(), {});
  carry_ = {};
  std::vector<Op>& ops = program_.ops;
  const std::size_t first_table = program_.jump_tables.size();
  const std::vector<std::size_t> reconvergences = ptx::reconvergence_points(function());

  std::vector<std::uint32_t> first_op;  // for each instruction
  for (std::uint32_t index = 0; index < reconvergences.size(); ++index) {
    first_op.push_back(static_cast<std::uint32_t>(ops.size()));
    decode_instruction(index, static_cast<std::uint32_t>(reconvergences[index]));
  }
  first_op.push_back(static_cast<std::uint32_t>(ops.size()));
  ops.push_back({.flow = function().is_kernel ? Flow::kExit : Flow::kReturn, .target = current_});

  // Until now, places were instructions' indices.
  program_.functions[current_].entry = first_op.front();
  for (std::size_t pc = first_op.front(); pc < ops.size(); ++pc) {
    ops[pc].reconvergence = first_op[ops[pc].reconvergence];
    if (ops[pc].flow == Flow::kBranch) ops[pc].target = first_op[ops[pc].target];
  }
  for (std::size_t table = first_table; table < program_.jump_tables.size(); ++table) {
    for (std::uint32_t& target : program_.jump_tables[table]) target = first_op[target];
  }
  // Library code that was not inlined has no line of the user's, and borrows its first caller's.
  const auto is_call_here = [&](const Op& op) {
    return op.flow == Flow::kCall && op.origin != nullptr &&
           std::any_of(
               op.origin->operands.begin(), op.origin->operands.end(),
               [&](const ptx::Operand& operand) { return operand.name == function().name; });
  };
  const auto caller = std::find_if(ops.begin(), ops.end(), is_call_here);
  for (std::size_t pc = first_op.front(); pc < ops.size() && caller != ops.end(); ++pc) {
    if (ops[pc].line.line == 0) ops[pc].line = caller->line;
  }
}

void renumber_targets(Program& program, const std::vector<std::uint32_t>& places) {
  for (Op& op : program.ops) {
    op.reconvergence = places[op.reconvergence];
    if (op.flow == Flow::kBranch) op.target = places[op.target];
  }
  for (std::vector<std::uint32_t>& table : program.jump_tables) {
    for (std::uint32_t& target : table) target = places[target];
  }
}

Program decode(const Image& image, const ptx::Function& kernel) {
  const auto finished = [](Program& program) {
    program.polls = find_polls(program.ops);
    find_deferrable_atomics(program);
    place_registers(program);
    return std::move(program);
  };
  ProgramBuilder first(image, kernel, kDynamicShared);
  if (!first.program().has_transfers) return finished(first.program());
  // A `wgmma` descriptor has 18 bits for an address, and a swizzle goes by its low bits. So dynamic
  // memory must follow the static variables as on a card, and only now are they all known.
  std::uint64_t alignment = 16;
  for (const ptx::Variable& variable : image.module().variables) {
    if (variable.space == Space::kShared && variable.size == 0)
      alignment = std::max(alignment, variable.alignment);
  }
  const auto gaps = static_cast<std::uint32_t>(first.program().shared.size() + 1);
  const std::uint32_t start = round_up(first.program().shared_bytes, alignment) + gaps * kSharedGap;
  return finished(ProgramBuilder(image, kernel, std::min(start, kDynamicShared)).program());
}

}  // namespace warpwise::sim
