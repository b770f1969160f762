#include "music/chords.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "text/scan.h"

namespace miner::app {
namespace {

constexpr int kOctave = 12;

// Removes the note that starts `text`, and returns its semitones above C.
std::optional<int> take_note(std::string_view& text) {
  constexpr int kNaturals[] = {9, 11, 0, 2, 4, 5, 7};
  constexpr std::pair<std::string_view, int> kAccidentals[] = {
      {"#", 1}, {"♯", 1}, {"b", kOctave - 1}, {"♭", kOctave - 1}};
  if (text.empty() || text[0] < 'A' || text[0] > 'G') return std::nullopt;
  const int natural = kNaturals[text[0] - 'A'];
  text.remove_prefix(1);
  for (const auto& [sign, step] : kAccidentals) {
    if (!text.starts_with(sign)) continue;
    text.remove_prefix(sign.size());
    return (natural + step) % kOctave;
  }
  return natural;
}

std::string transposed(std::string_view chord, int tonic) {
  constexpr std::string_view kDegrees[kOctave] = {"I",  "bII", "II",  "bIII", "III",  "IV",
                                                  "bV", "V",   "bVI", "VI",   "bVII", "VII"};
  std::string result;
  while (!chord.empty()) {
    if (const auto note = take_note(chord)) result += kDegrees[(*note + kOctave - tonic) % kOctave];
    const std::size_t bass = std::min(chord.find('/'), chord.size() - 1) + 1;
    result += chord.substr(0, bass);
    chord.remove_prefix(std::min(bass, chord.size()));
  }
  return result;
}

}  // namespace

std::optional<int> tonic_of(std::string_view key) {
  std::string spelled(key);
  if (!spelled.empty() && is_letter(spelled[0])) spelled[0] &= ~' ';
  std::string_view rest = spelled;
  const auto note = take_note(rest);
  for (const std::string_view mode : {"", "m", "-", "min", "minor", "maj", "major"}) {
    if (same_name(trim(rest), mode)) return note;
  }
  return std::nullopt;
}

std::string chord_set(std::string_view bar, std::optional<int> tonic) {
  std::vector<std::string> chords;
  for (std::string_view chord; !(chord = take_word(bar)).empty();) {
    if ((chord = trim(chord)).empty()) continue;
    chords.push_back(tonic ? transposed(chord, *tonic) : std::string(chord));
  }
  std::sort(chords.begin(), chords.end());
  chords.erase(std::unique(chords.begin(), chords.end()), chords.end());
  std::string label;
  for (const std::string& chord : chords) label.append(label.empty() ? "" : " ").append(chord);
  return label;
}

}  // namespace miner::app
