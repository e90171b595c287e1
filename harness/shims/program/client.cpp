// The simulated card's way to the grader, in a whole program. Everything goes into files at once,
// so that however the program ends, there is a report of it so far.
#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <link.h>

#include <cerrno>

#include "device/card.hpp"
#include "shims/program/clocks.hpp"
#include "shims/program/program_folder.hpp"
#include "shims/program/progress.hpp"
#include "shims/program/script.hpp"
#include "sim/model.hpp"
#include "support/interrupt.hpp"

namespace warpwise::device {
namespace {

// Nothing, for a frame of our own.
std::optional<Frame> frame_at(const char* address) {
  const auto object_of = [](const void* inside) {
    Dl_info ignored{};
    link_map* object = nullptr;
    ::dladdr1(inside, &ignored, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
    return object;
  };
  static const link_map* const ours = object_of(reinterpret_cast<const void*>(&frame_at));
  const link_map* object = object_of(address);
  if (object == nullptr || object == ours) return {};
  return Frame{real_path(*object->l_name == '\0' ? "/proc/self/exe" : object->l_name),
               reinterpret_cast<std::uintptr_t>(address) - object->l_addr};
}

class ProgramClient final : public Client {
 public:
  ProgramClient() {
    // A script may start several programs. Each takes the next number.
    for (int number = 0; !log_.is_open(); ++number) {
      const std::string name = folder_.path / std::to_string(number);
      constexpr int kNew = O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC;
      log_ = Descriptor(::open((name + ".log").c_str(), kNew, 0600));
      if (log_.is_open()) spans_ = Descriptor(::open((name + ".spans").c_str(), kNew, 0600));
      if (!log_.is_open() && errno != EEXIST) fail_to_write();
    }
    sim::model::card = card_from_json_text(folder_.settings.card);
    std::setvbuf(stdout, nullptr, _IOLBF, 0);  // what was printed before a crash is worth seeing
    clocks::watch();
    // The grader knows the signal, and words the finding.
    on_fatal_signals(
        [] { Card::query("", [](Card& card) { card.report({.kind = FindingKind::kCrash}); }); });
  }

  [[nodiscard]] std::optional<std::uint64_t> program_work_scale() const override {
    return folder_.settings.work_scale;
  }

  void tell(const Reply& reply) override {
    if (reply.kind == Reply::Kind::kGivingUp || reply.kind == Reply::Kind::kFailed ||
        reply.kind == Reply::Kind::kOutOfMemory) {
      progress_.set("");
      std::fflush(stdout);  // the process is about to end
    }
    const std::string line = encode(reply) + '\n';
    append(log_, line.data(), line.size());
  }

  std::vector<std::uint64_t> offsets_of(const Sites& sites, Site site) override {
    tell_of_new(sites);
    return {site};
  }

  std::string files_for(const void* fat_binary) override {
    require_processor();
    return folder_.files_for(fat_binary);
  }

  std::optional<Location> script_line() override { return script::line(); }

  double on_call() override { return clocks::stop(); }
  void on_return(double now) override { clocks::start(now); }
  void on_simulating(std::string_view name) override { progress_.set(name); }

  void on_span(const Sites& sites, const Span& span) override {
    tell_of_new(sites);
    append(spans_, &span, sizeof span);
    clocks::watch();
  }

 private:
  [[noreturn]] void fail_to_write() const {
    std::perror(fmt::format("warpwise: cannot write in {}", folder_.path.string()).c_str());
    std::_Exit(2);
  }

  void append(const Descriptor& file, const void* bytes, std::size_t count) const {
    if (::write(file.get(), bytes, count) != static_cast<ssize_t>(count)) fail_to_write();
  }

  void tell_of_new(const Sites& sites) {
    for (; sites_told_ < sites.size(); ++sites_told_) {
      const Sites::Place& place = sites[sites_told_];
      Reply reply{.kind = Reply::Kind::kSite, .message = place.function};
      reply.found.finding.where = {place.script_line.first, place.script_line.second};
      for (const char* address : place.frames) {
        const auto [known, is_new] = frames_.try_emplace(address);
        if (is_new) known->second = frame_at(address);
        if (const std::optional<Frame>& frame = known->second) reply.frames.push_back(*frame);
      }
      tell(reply);
    }
  }

  const ProgramFolder& folder_ = ProgramFolder::get();
  Descriptor log_;
  Descriptor spans_;
  Site sites_told_ = 0;
  std::map<const char*, std::optional<Frame>> frames_;
  Progress progress_;
};

}  // namespace

Client& connect() { return *new ProgramClient; }

}  // namespace warpwise::device
