#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace miner::app {

/// The semitones from C up to the tonic of a key such as Bb, F#m or "A minor".
std::optional<int> tonic_of(std::string_view key);

/// The label of a bar: its distinct chords in byte order, with a blank between. With a tonic, each
/// root and bass note is named by its degree, so Dm7 in C is IIm7. What has no root, as NC, stays.
std::string chord_set(std::string_view bar, std::optional<int> tonic = {});

}  // namespace miner::app
