#include "output/console/terminal.h"

#include <sys/ioctl.h>

#include <cstdlib>
#include <string_view>

namespace miner::app {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

std::optional<Terminal> terminal_at(int descriptor) {
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0) return std::nullopt;
  Terminal terminal;
  if (size.ws_col != 0) terminal.columns = size.ws_col;
  if (size.ws_row != 0) terminal.rows = size.ws_row;
  terminal.moves_cursor = environment("TERM") != "dumb";
  terminal.styled = terminal.moves_cursor && environment("NO_COLOR").empty();
  return terminal;
}

}  // namespace miner::app
