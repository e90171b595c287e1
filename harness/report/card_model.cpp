#include "report/card_model.hpp"

#include <nlohmann/json.hpp>

namespace warpwise {

std::string CardModel::short_name() const {
  std::string_view rest = name;
  for (const std::string_view maker : {"NVIDIA ", "GeForce ", "Tesla "}) {
    if (rest.starts_with(maker)) rest.remove_prefix(maker.size());
  }
  const std::size_t memory = rest.find("GB");
  return std::string(
      memory == std::string_view::npos ? rest : rest.substr(0, rest.find_last_of(" -", memory)));
}

const std::vector<std::pair<std::string_view, int CardModel::*>>& card_limits() {
  static const std::vector<std::pair<std::string_view, int CardModel::*>> keys = {
      {"architecture", &CardModel::architecture},
      {"multiprocessors", &CardModel::multiprocessors},
      {"threads_on_sm", &CardModel::threads_on_sm},
      {"blocks_on_sm", &CardModel::blocks_on_sm},
      {"registers_on_sm", &CardModel::registers_on_sm},
      {"shared_on_sm", &CardModel::shared_on_sm},
      {"shared_opt_in", &CardModel::shared_opt_in},
      {"shared_reserved", &CardModel::shared_reserved},
      {"memory_mib", &CardModel::memory_mib},
      {"memory_clock_khz", &CardModel::memory_clock_khz},
      {"memory_bus_bits", &CardModel::memory_bus_bits},
      {"l2_size", &CardModel::l2_size}};
  return keys;
}

const std::vector<std::pair<std::string_view, double CardModel::*>>& card_measurements() {
  static const std::vector<std::pair<std::string_view, double CardModel::*>> keys = {
      {"clock_mhz", &CardModel::clock_mhz},
      {"first_launch", &CardModel::first_launch},
      {"next_launch", &CardModel::next_launch},
      {"block_interval", &CardModel::block_interval},
      {"block_latency", &CardModel::block_latency},
      {"warp_start", &CardModel::warp_start},
      {"fp32_interval", &CardModel::fp32_interval},
      {"fp64_interval", &CardModel::fp64_interval},
      {"fp64_latency", &CardModel::fp64_latency},
      {"half_interval", &CardModel::half_interval},
      {"integer_interval", &CardModel::integer_interval},
      {"multiply_interval", &CardModel::multiply_interval},
      {"wide_multiply_interval", &CardModel::wide_multiply_interval},
      {"special_interval", &CardModel::special_interval},
      {"special_latency", &CardModel::special_latency},
      {"wide_conversion_interval", &CardModel::wide_conversion_interval},
      {"mma_interval", &CardModel::mma_interval},
      {"wgmma_interval", &CardModel::wgmma_interval},
      {"wgmma_latency", &CardModel::wgmma_latency},
      {"bulk_latency", &CardModel::bulk_latency},
      {"loop_latency", &CardModel::loop_latency},
      {"barrier_latency", &CardModel::barrier_latency},
      {"barrier_interval", &CardModel::barrier_interval},
      {"shuffle_interval", &CardModel::shuffle_interval},
      {"shuffle_latency", &CardModel::shuffle_latency},
      {"shared_interval", &CardModel::shared_interval},
      {"shared_latency", &CardModel::shared_latency},
      {"pass_interval", &CardModel::pass_interval},
      {"l1_interval", &CardModel::l1_interval},
      {"l1_line_interval", &CardModel::l1_line_interval},
      {"l1_latency", &CardModel::l1_latency},
      {"l1_bytes", &CardModel::l1_bytes},
      {"constant_interval", &CardModel::constant_interval},
      {"constant_latency", &CardModel::constant_latency},
      {"port_load_sector", &CardModel::port_load_sector},
      {"port_load_line", &CardModel::port_load_line},
      {"port_store_sector", &CardModel::port_store_sector},
      {"l2_latency", &CardModel::l2_latency},
      {"l2_bytes", &CardModel::l2_bytes},
      {"l2_load_sector", &CardModel::l2_load_sector},
      {"l2_load_line", &CardModel::l2_load_line},
      {"l2_store_sector", &CardModel::l2_store_sector},
      {"atomic_same_address", &CardModel::atomic_same_address},
      {"atomic_same_line", &CardModel::atomic_same_line},
      {"atomic_sector", &CardModel::atomic_sector},
      {"memory_load_sector", &CardModel::memory_load_sector},
      {"memory_store_sector", &CardModel::memory_store_sector},
      {"memory_copy_sector", &CardModel::memory_copy_sector},
      {"memory_scattered", &CardModel::memory_scattered},
      {"memory_line_latency", &CardModel::memory_line_latency}};
  return keys;
}

std::string to_json_text(const CardModel& card) {
  nlohmann::ordered_json json = {
      {"format", 1}, {"name", card.name}, {"error_percent", card.error_percent}};
  for (const auto& [key, member] : card_limits()) json[std::string(key)] = card.*member;
  for (const auto& [key, member] : card_measurements()) json[std::string(key)] = card.*member;
  json["load_latency"] = card.load_latency;
  json["copy_latency"] = card.copy_latency;
  return json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

CardModel card_from_json_text(std::string_view text) {
  const auto json = nlohmann::ordered_json::parse(text);
  CardModel card{.name = json.at("name"),
                 .load_latency = json.at("load_latency"),
                 .copy_latency = json.at("copy_latency"),
                 .error_percent = json.at("error_percent")};
  for (const auto& [key, member] : card_limits()) card.*member = json.at(std::string(key));
  for (const auto& [key, member] : card_measurements()) card.*member = json.at(std::string(key));
  return card;
}

}  // namespace warpwise
