// The loader either refuses its input, or gives a window that saves, loads again and takes a push.
#include <miner/miner.h>

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <span>
#include <vector>

#include "tests/checkpoint/sealed.h"

namespace {

template <class Window>
std::optional<Window> try_to_load(std::span<const std::byte> bytes) {
  try {
    return Window::load(bytes);
  } catch (const miner::Error& error) {
    if (error.code() != miner::ErrorCode::invalid_input) std::abort();
    return std::nullopt;
  }
}

template <class Window>
void check(std::span<const std::byte> bytes) {
  std::optional<Window> window = try_to_load<Window>(bytes);
  if (!window) return;
  const std::vector<std::byte> saved = window->save();
  if (Window::load(saved).save() != saved) std::abort();

  const miner::Item item = 7;
  const miner::Time now = window->now().value_or(0);
  if constexpr (std::is_same_v<Window, miner::RepeatWindow>) {
    window->push(item, now);
  } else {
    window->push({item}, now);
  }
  if (window->count_of({&item, 1}) == 0) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto input = std::as_bytes(std::span(data, size));
  check<miner::ItemsetWindow>(input);
  // No mutation would pass the checksum, so it is put right.
  const std::vector<std::byte> sealed = miner::sealed({input.begin(), input.end()});
  check<miner::ItemsetWindow>(sealed);
  check<miner::RepeatWindow>(sealed);
  return 0;
}
