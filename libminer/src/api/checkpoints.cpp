// Saving and loading windows.
#include <miner/window.h>

#include "api/window_state.h"
#include "checkpoint/checkpoint.h"

namespace miner {
namespace {

std::shared_ptr<Window::State> load_state(std::span<const std::byte> checkpoint, Content content) {
  return reporting_allocation_failure(
      [&] { return std::make_shared<Window::State>(load_checkpoint(checkpoint, content)); });
}

}  // namespace

std::vector<std::byte> Window::save() const {
  return reporting_allocation_failure([&] { return save_checkpoint(state_->snapshot()); });
}

ItemsetWindow ItemsetWindow::load(std::span<const std::byte> checkpoint) {
  return ItemsetWindow(load_state(checkpoint, Content::records));
}

RepeatWindow RepeatWindow::load(std::span<const std::byte> checkpoint) {
  return RepeatWindow(load_state(checkpoint, Content::symbols));
}

}  // namespace miner
