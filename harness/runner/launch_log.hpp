/// @file
/// Notes the kernel launches of the call in progress.
#pragma once

#include "report/measurement.hpp"

namespace warpwise {

/// While one of these exists, launches are added to its report.
class LaunchLog {
 public:
  /// Starts logging into `report`, which must outlive this.
  explicit LaunchLog(CallReport& report);
  LaunchLog(const LaunchLog&) = delete;
  LaunchLog& operator=(const LaunchLog&) = delete;
  ~LaunchLog();

  /// Notes that the next launch is made by the call that returns to `return_address`.
  static void note_site(const void* return_address);
  /// Notes a launch, filling in its Launch::code_offset.
  static void note(Launch launch);
};

}  // namespace warpwise
