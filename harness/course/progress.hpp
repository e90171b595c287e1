/// @file
/// What a learner has done so far, kept in `.warpwise/progress.json` in the course's folder.
#pragma once

#include "support/files.hpp"

namespace warpwise {

/// How many of a chapter's hints the learner has seen.
/// A damaged or newer file throws UserError, and is left as it is.
int hints_seen(const Path& course_root, int chapter);

/// Records that number. Whatever else the file holds is kept.
void set_hints_seen(const Path& course_root, int chapter, int count);

}  // namespace warpwise
