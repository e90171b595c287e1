#include "grader/compile/symbols.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "support/error.hpp"
#include "support/text.hpp"

namespace warpwise {
namespace {

constexpr const char* kNotElf = "nvcc's output is not a 64-bit ELF file";

template <typename Record>
Record record_at(const std::string& image, std::uint64_t offset) {
  if (offset > image.size() || image.size() - offset < sizeof(Record)) throw UserError(kNotElf);
  Record record;
  std::memcpy(&record, image.data() + offset, sizeof(Record));
  return record;
}

// Calls `visit(name, symbol, is_writable)` for each symbol with a name, in the table of `kind`.
// An object file has only one table.
template <typename Visit>
void each_symbol(const Path& file, Elf64_Word kind, Visit visit) {
  const std::string image = read_bytes(file);
  const auto header = record_at<Elf64_Ehdr>(image, 0);
  if (!image.starts_with(ELFMAG) || header.e_ident[EI_CLASS] != ELFCLASS64)
    throw UserError(kNotElf);
  const auto section = [&](std::uint64_t index) {
    return record_at<Elf64_Shdr>(image, header.e_shoff + index * sizeof(Elf64_Shdr));
  };

  for (std::uint64_t index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr table = section(index);
    if (table.sh_type != (header.e_type == ET_REL ? SHT_SYMTAB : kind)) continue;
    const std::uint64_t names = section(table.sh_link).sh_offset;
    for (std::uint64_t offset = 0; offset < table.sh_size; offset += sizeof(Elf64_Sym)) {
      const auto symbol = record_at<Elf64_Sym>(image, table.sh_offset + offset);
      if (record_at<char>(image, names + symbol.st_name) == '\0') continue;
      visit(
          std::string_view(image.c_str() + names + symbol.st_name), symbol,
          symbol.st_shndx < header.e_shnum && (section(symbol.st_shndx).sh_flags & SHF_WRITE) != 0);
    }
  }
}

}  // namespace

Symbols read_symbols(const Path& library) {
  Symbols symbols;
  each_symbol(library, SHT_DYNSYM, [&](std::string_view name, const Elf64_Sym& symbol, bool) {
    (symbol.st_shndx == SHN_UNDEF ? symbols.undefined : symbols.defined).emplace_back(name);
  });
  return symbols;
}

bool has_own_variables(const Path& library) {
  constexpr std::array kAdded = {"__device_stub_",  "__cudaFatCubinHandle",
                                 "__fatDeviceText", "_ZStL8__ioinit",
                                 "DW.ref.",         "completed."};
  bool has_any = false;
  each_symbol(
      library, SHT_SYMTAB, [&](std::string_view name, const Elf64_Sym& symbol, bool is_writable) {
        const auto is_in_name = [&](const char* part) { return contains(name, part); };
        has_any = has_any ||
                  (is_writable && symbol.st_size > 0 && std::ranges::none_of(kAdded, is_in_name));
      });
  return has_any;
}

}  // namespace warpwise
