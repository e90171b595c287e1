#pragma once

#include <ctime>

// The usual clocks give a program the card's predicted time. This one has the simulator's.
inline double real_seconds() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}
