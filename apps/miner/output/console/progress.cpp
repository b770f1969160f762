#include "output/console/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "output/console/terminal.h"
#include "text/spell.h"

namespace miner::app {
namespace {

constexpr std::chrono::milliseconds kRedrawAfter{200};
constexpr const char* kClearLine = "\r\x1b[K";

std::string clock_text(double seconds) {
  const auto whole = static_cast<std::uint64_t>(std::min(seconds + 0.5, 1e9));
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string rate_text(double rate) {
  if (rate >= 1e6) return fmt::format("{:.1f}M", rate / 1e6);
  if (rate >= 1e3) return fmt::format("{:.1f}k", rate / 1e3);
  return fmt::format("{:.1f}", rate);
}

}  // namespace

Progress::Progress(std::string_view unit) : unit_(unit) {
  const auto terminal = terminal_at(STDERR_FILENO);
  enabled_ = terminal && terminal->moves_cursor;
}

std::string Progress::line(double seconds) const {
  std::string text = clock_text(seconds);
  const Count position = position_;
  if (position == 0) return text + "  working";
  text += fmt::format("  {} {}", grouped(position), unit_);
  const Count first = first_position_;
  if (position > first) {
    text += fmt::format("  {}/s", rate_text(static_cast<double>(position - first) / seconds));
  }
  const auto done = static_cast<double>(done_);
  const auto total = static_cast<double>(total_);
  if (done == 0 || total == 0) return text;
  if (done >= total) return text + "  all read, mining";
  return text + fmt::format("  {}%  {} left", static_cast<int>(100 * done / total),
                            clock_text(seconds * (total - done) / done));
}

void Progress::draw() {
  if (!enabled_) return;
  const auto now = Clock::now();
  if (now < due_) return;
  due_ = now + kRedrawAfter;
  const std::size_t columns = terminal_at(STDERR_FILENO).value_or(Terminal{}).columns;
  const double seconds = std::chrono::duration<double>(now - start_).count();
  std::fputs((kClearLine + fitted(line(seconds), columns - 1)).c_str(), stderr);
  shown_ = true;
}

void Progress::erase() {
  if (!enabled_) return;
  if (shown_) std::fputs(kClearLine, stderr);
  shown_ = false;
  due_ = std::max(due_, Clock::now() + kRedrawAfter);
}

}  // namespace miner::app
