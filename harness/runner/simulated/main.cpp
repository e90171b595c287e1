// warpwise-sim-runner: exercises that it loads find our CUDA runtime in place of
// NVIDIA's. Its argument is the text of a card's file.
#include "device/card.hpp"
#include "runner/exercise_library.hpp"
#include "runner/filled_arrays.hpp"
#include "runner/launch_log.hpp"
#include "runner/serve.hpp"
#include "runner/simulated/device_arrays.hpp"
#include "runner/simulated/host_call.hpp"
#include "sim/model.hpp"

namespace warpwise::simulated {
namespace {

using device::Card;

class SimulatedBackend final : public Backend {
 public:
  [[nodiscard]] Device device() const override {
    return {.name = sim::model::name(),
            .architecture = sim::model::card.architecture,
            .free_bytes = sim::model::memory_bytes()};
  }

  CallReport call(const Call& call) override {
    Card& card = Card::get();
    card.replays = call.request.replays;
    card.threads = call.request.threads > 0 ? call.request.threads : host_threads();
    CallReport report = call_on(card, call);
    if (call.request.method == Method::kTime) report.replays = std::move(card.replays);
    return report;
  }

  double lost_share() override { return 0; }

 private:
  CallReport call_on(Card& card, const Call& call) {
    const CallRequest& request = call.request;
    card.begin(request.limits, request.method);
    if (request.instance.is_on_host) {
      const bool is_repeat =
          std::exchange(last_numbers_, request.instance.numbers) == request.instance.numbers;
      return call_on_host(card, call, is_repeat);
    }
    DeviceArrays arrays(call);
    if (request.method == Method::kWhole) fill_arrays(request, arrays.storage);
    if (request.traced) {
      card.numbers.emplace(card.memory);
      card.tracer.emplace(*request.traced, call.problem, request.instance, arrays.pointers,
                          arrays.storage);
    } else if (request.method == Method::kSample) {
      arrays.prepare_shadow(card.begin_sample(request.wanted, request.seed));
    }

    CallReport report;
    {
      const LaunchLog log(report);
      invoke_exercise(call, {request.instance, arrays.pointers});
    }
    cudaDeviceSynchronize();  // any error has already been sent, as a finding
    call.finished();
    if (request.traced && card.tracer) {
      report.trace = card.tracer->finish();
      const auto [array, index] = request.traced->cell;
      const auto bytes = static_cast<std::uint64_t>(request.instance.arrays[array].element.bytes);
      card.show_to_host(reinterpret_cast<std::uintptr_t>(arrays.pointers[array]) +
                            static_cast<std::uint64_t>(index) * bytes,
                        bytes);
      card.tracer.reset();
      return report;
    }
    card.add_time_to(report);
    if (!card.results_are_valid()) return report;
    if (request.method == Method::kWhole) verify_arrays(call, arrays.storage, report);
    if (card.shadow) arrays.verify_sample(*card.shadow, report);
    return report;
  }

  std::vector<double> last_numbers_;  // the sizes of the call before
};

}  // namespace
}  // namespace warpwise::simulated

int main(int argc, char** argv) {
  return warpwise::serve([&] {
    warpwise::device::require_processor();
    if (argc == 2) warpwise::sim::model::card = warpwise::card_from_json_text(argv[1]);
    return std::make_unique<warpwise::simulated::SimulatedBackend>();
  });
}
