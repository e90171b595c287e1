/// @file
/// Turns Ctrl-C into an exception, so that destructors clean up.
#pragma once

namespace warpwise {

/// Makes SIGINT, SIGTERM and SIGHUP set a flag where they would end the process.
void catch_interrupts();

/// Throws Interrupted if one of those signals has come.
void throw_if_interrupted();

/// Dies of the signal that was caught, so that a calling shell or `make` stops too.
[[noreturn]] void die_of_interrupt();

}  // namespace warpwise
