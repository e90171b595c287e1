#include "course/cards.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "support/error.hpp"
#include "support/installation.hpp"
#include "support/json_field.hpp"
#include "support/text.hpp"

namespace warpwise {
namespace {

constexpr int kCardFormat = 1;

// The model divides by most of these, and has a place for each warp.
void require_sane_limits(const Field& top, const CardModel& card) {
  top["architecture"].require(card.architecture >= 75,
                              "must be at least 75, for compute capability 7.5");
  top["threads_on_sm"].require(card.threads_on_sm >= 1024 && card.threads_on_sm <= 4096,
                               "must be from 1024 to 4096");
  top["multiprocessors"].require(card.multiprocessors <= 1024, "must be at most 1024");
  top["blocks_on_sm"].require(card.blocks_on_sm <= 128, "must be at most 128");
  top["shared_on_sm"].require(
      card.shared_on_sm >= card.shared_opt_in && card.shared_on_sm <= 1 << 20,
      "must be from shared_opt_in to 1048576");
}

LatencyCurve read_curve(const Field& list) {
  LatencyCurve curve;
  for (const Field& point : list.items()) {
    const std::vector<Field> pair = point.items();
    const double before = curve.empty() ? 0 : curve.back()[0];
    point.require(pair.size() == 2 && pair[0].number() > before && pair[1].number() > 0 &&
                      pair[1].number() < 1e9,
                  "must be [sectors a cycle, latency], at a higher rate than the one before");
    curve.push_back({pair[0].number(), pair[1].number()});
  }
  list.require(curve.size() >= 2, "needs at least two points");
  return curve;
}

}  // namespace

std::map<std::string, Path> card_files(const Path& root) {
  std::map<std::string, Path> files;
  std::error_code ignored;
  for (const Path& course : {root, own_course()}) {
    for (const Path& file : std::filesystem::directory_iterator(course / "cards", ignored)) {
      if (file.extension() == ".json") files.emplace(file.stem(), file);
    }
  }
  return files;
}

CardModel load_card(const Path& file) {
  const Json json = read_json_file(file, kCardFormat);
  const Field top(json, display_path(file), "");
  Keys keys = {"format", "name", "error_percent", "load_latency", "copy_latency"};
  std::ranges::copy(std::views::keys(card_limits()), std::back_inserter(keys));
  std::ranges::copy(std::views::keys(card_measurements()), std::back_inserter(keys));
  top.allow_only(keys);

  CardModel card{.name = top["name"].text(), .error_percent = top["error_percent"].number()};
  top["name"].require(card.name.size() <= 100, "may have at most 100 characters");
  for (const auto& [key, member] : card_limits()) {
    const Field field = top[std::string(key)];
    card.*member = key == "shared_reserved" && field.number() == 0 ? 0 : field.count();
  }
  for (const auto& [key, member] : card_measurements()) {
    const Field field = top[std::string(key)];
    card.*member = field.number();
    const bool may_be_zero =
        key == "warp_start" || key.starts_with("wgmma") || key.starts_with("bulk");
    field.require(
        (card.*member >= 1e-6 || (may_be_zero && card.*member == 0)) && card.*member < 1e10,
        "must be above 0, and under 1e10");
  }
  card.load_latency = read_curve(top["load_latency"]);
  card.copy_latency = read_curve(top["copy_latency"]);
  require_sane_limits(top, card);
  return card;
}

CardModel choose_card(const Path& root, const std::string& name_or_file) {
  const std::map<std::string, Path> files = card_files(root);
  for (const auto& [name, file] : files) {
    if (lower_case(name) == lower_case(name_or_file)) return load_card(file);
  }
  if (std::error_code ignored; std::filesystem::exists(name_or_file, ignored))
    return load_card(name_or_file);
  throw UserError(
      fmt::format("there is no card or file called \"{}\". The cards are: {}. On another, "
                  "`warpwise calibrate --out FILE` writes its file",
                  name_or_file, fmt::join(std::views::keys(files), ", ")));
}

}  // namespace warpwise
