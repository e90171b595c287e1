/// @file
/// Scores, in the forms that other systems read.
#pragma once

#include "classroom/grades.hpp"

namespace warpwise::classroom {

/// A row for each student and chapter.
std::string export_csv(const Gradebook& book);

/// The class's Canvas gradebook, filled in. Throws UserError if the roster is not one.
std::string export_canvas(const Gradebook& book);

/// The class's Moodle worksheet, filled in with the sum of the chapters that it came with. Throws
/// UserError likewise.
std::string export_moodle(const Gradebook& book);

/// One student's `results.json` for Gradescope. Throws UserError if they are ungraded.
std::string export_gradescope(const Gradebook& book, const std::string& id);

/// One student's last line for Autolab. Throws UserError likewise.
std::string export_autolab(const Gradebook& book, const std::string& id);

/// Writes a page for each student and chapter, into `feedback/` in the class's folder.
void write_feedback(const Gradebook& book);

}  // namespace warpwise::classroom
