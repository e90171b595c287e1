#include "grader/program/program_log.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "report/protocol.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "support/users_file.hpp"

namespace warpwise {
namespace {

// What is known of one place in machine code.
struct FrameLine {
  Location users;     // the innermost line of the user's, if there is one
  std::string chain;  // all its lines, with those that it was inlined at
};
using FrameLines = std::map<std::string, std::map<std::uint64_t, FrameLine>>;

// A process's sites. A compiler that unrolls a loop makes several of one, which are put together.
struct SitesRead {
  std::vector<HostCall> calls;
  std::vector<Site> first_alike;
};

// addr2line prints each address, and then a FILE:LINE for each inlined call, the innermost first.
void look_up_lines(const Path& addr2line, const std::string& file,
                   std::map<std::uint64_t, FrameLine>& lines, const Path& folder) {
  std::string offsets;
  for (const auto& [offset, line] : lines) offsets += fmt::format("{:#x}\n", offset);
  write_file(folder / "offsets", offsets);
  const Finished found = run({.arguments = {addr2line, "-a", "-i", "-e", file, "@offsets"},
                              .folder = folder,
                              .output_limit = kGeneratedFileLimit},
                             Seconds{60});
  std::uint64_t offset = 0;
  for (const std::string& text : split(found.output, '\n')) {
    if (text.starts_with("0x")) offset = std::strtoull(text.c_str(), nullptr, 16);
    const std::size_t colon = text.rfind(':');
    const Location where{text.substr(0, colon),
                         leading_integer(text.substr(colon + 1)).value_or(0)};
    if (colon == std::string::npos || where.line == 0) continue;
    FrameLine& frame = lines[offset];
    frame.chain += fmt::format("{}:{} ", where.file, where.line);
    if (frame.users.line == 0 && is_users_file(where.file)) frame.users = where;
  }
}

SitesRead read_sites(const std::vector<Reply>& sites, const Toolchain& tools,
                     const ProgramBuild& build, const Path& folder) {
  FrameLines lines;
  for (const Reply& site : sites) {
    for (const Frame& frame : site.frames) lines[frame.file][frame.offset];
  }
  const std::optional<Path> addr2line =
      find_program("addr2line", {tools.host_compiler.parent_path()});
  for (auto& [file, offsets] : lines) {
    const std::string name = Path(file).filename();
    const bool is_the_systems = file.starts_with("/usr/lib") || file.starts_with("/lib") ||
                                name.starts_with("libstdc++") || name.starts_with("libcu");
    if (addr2line && !is_the_systems) look_up_lines(*addr2line, file, offsets, folder);
  }
  SitesRead read;
  std::map<std::string, Site> by_lines;
  for (const Reply& site : sites) {
    Location where = site.found.finding.where;
    std::string all = fmt::format("{} {}:{} ", site.message, where.file, where.line);
    for (const Frame& frame : site.frames) {
      const FrameLine& known = lines[frame.file][frame.offset];
      if (where.line == 0) where = known.users;
      all += known.chain.empty() ? fmt::format("{} ", frame.offset) : known.chain;
    }
    read.first_alike.push_back(by_lines.emplace(all, read.calls.size()).first->second);
    read.calls.push_back({site.message, build.as_the_user_knows(where)});
  }
  return read;
}

Finding placed(const RunnerFinding& found, const std::vector<HostCall>& calls,
               const ProgramBuild& build) {
  Finding finding = found.finding;
  finding.where = build.as_the_user_knows(finding.where);
  for (Location& related : finding.related) related = build.as_the_user_knows(related);
  for (const std::uint64_t site : found.code_offsets) finding.where = calls.at(site).where;
  for (const std::uint64_t site : found.related_offsets)
    finding.related.push_back(calls.at(site).where);
  std::erase_if(finding.related, [](const Location& place) { return place.file.empty(); });
  return finding;
}

// What is slow with one block size may be fine with another, so a warning says which it means.
std::string which_launch(const LaunchProfile& meant, const std::vector<LaunchProfile>& launches) {
  const bool has_other_shapes = std::ranges::any_of(launches, [&](const LaunchProfile& other) {
    return other.kernel == meant.kernel && (other.grid != meant.grid || other.block != meant.block);
  });
  if (meant.kernel.empty() || !has_other_shapes) return "";
  return fmt::format(" This is about the launch with <<<({}), ({})>>>.",
                     fmt::join(meant.grid, ", "), fmt::join(meant.block, ", "));
}

// A process's numbers and times go on from those of the processes before it.
void add_spans(const std::string& bytes, std::size_t launches_before, const SitesRead& sites,
               ProgramReport& report) {
  Timeline& timeline = report.timeline;
  const double start = timeline.end();
  const auto calls_before = static_cast<Site>(timeline.calls.size());
  timeline.calls.insert(timeline.calls.end(), sites.calls.begin(), sites.calls.end());
  for (std::size_t at = 0; at + sizeof(Span) <= bytes.size(); at += sizeof(Span)) {
    Span& span = timeline.spans.emplace_back();
    std::memcpy(static_cast<void*>(&span), &bytes[at], sizeof span);
    span.site = calls_before + sites.first_alike.at(span.site);
    span.related = calls_before + sites.first_alike.at(span.related);
    span.launch += static_cast<std::uint32_t>(launches_before);
    for (double* time : {&span.called, &span.returned, &span.start, &span.end}) *time += start;
  }
}

}  // namespace

bool read_program_logs(const Toolchain& tools, const ProgramBuild& build, const Path& folder,
                       ProgramReport& report) {
  bool has_given_up = false;
  for (int number = 0; std::filesystem::exists(folder / fmt::format("{}.spans", number));
       ++number) {
    const std::size_t launches_before = report.launches.size();
    std::vector<Reply> sites;
    std::vector<Reply> findings;
    for (const std::string& line :
         split(read_bytes(folder / fmt::format("{}.log", number)), '\n')) {
      std::optional<Reply> reply = decode_reply(line);
      if (!reply) continue;  // the process was ended in the middle of it
      if (reply->kind == Reply::Kind::kFailed) throw UserError(reply->message);
      if (reply->kind == Reply::Kind::kOutOfMemory)
        throw UserError("the simulator ran out of memory");
      has_given_up = has_given_up || reply->kind == Reply::Kind::kGivingUp;
      if (reply->kind == Reply::Kind::kFound) findings.push_back(*reply);
      if (reply->kind == Reply::Kind::kSpoiltResult) report.results_are_spoilt = true;
      if (reply->kind == Reply::Kind::kShortOfWork)
        report.enough_work = std::max(report.enough_work, reply->work_scale);
      if (reply->kind == Reply::Kind::kSite) sites.push_back(*reply);
      if (reply->kind != Reply::Kind::kLaunched) continue;
      for (LineProfile& part : report.launches.emplace_back(std::move(reply->profile)).lines)
        part.where = build.as_the_user_knows(part.where);
    }
    const SitesRead read = read_sites(sites, tools, build, folder);
    for (const Reply& reply : findings) {
      report.findings.emplace_back(placed(reply.found, read.calls, build)).message +=
          which_launch(reply.profile, report.launches);
    }
    add_spans(read_bytes(folder / fmt::format("{}.spans", number), ~std::size_t{0}),
              launches_before, read, report);
  }
  return has_given_up;
}

}  // namespace warpwise
