// The envelope of a state file, and how it reaches the disk. docs/checkpoints.md has the format.
#pragma once

#include <string>
#include <string_view>

#include "failure.h"

namespace miner::app {

/// The body of a state file, once its version and checksum are checked.
std::string read_state(const std::string& path);

/// Fails now, and not after hours, if write_state() could not write there or would replace
/// something that is no state file.
void check_state_path(const std::string& path);

/// Replaces the file atomically and durably, with the two parts as its body.
void write_state(const std::string& path, std::string_view first, std::string_view second);

Failure damaged_state(const std::string& path, std::string_view cause);

}  // namespace miner::app
