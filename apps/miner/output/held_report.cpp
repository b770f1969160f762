#include "output/held_report.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "failure.h"

namespace miner::app {
namespace {

// Less than a Channel holds, so that it need not grow.
constexpr std::size_t kPieceBytes = std::size_t{128} << 10;

int nameless_file() {
  std::error_code missing;
  std::string path = std::filesystem::temp_directory_path(missing) / "miner-XXXXXX";
  const int file = missing ? -1 : mkstemp(path.data());
  if (file >= 0) unlink(path.c_str());
  return file;
}

}  // namespace

HeldReport::HeldReport(std::string& memory, std::uint64_t most_bytes)
    : memory_(memory), most_bytes_(most_bytes) {
  memory_.clear();
  memory_.reserve(kMemoryBytes);
}

HeldReport::~HeldReport() {
  if (file_ >= 0) close(file_);
}

bool HeldReport::add(std::string_view bytes) {
  const std::uint64_t total = memory_.size() + file_bytes_ + bytes.size();
  if (total > most_bytes_) return false;
  if (total <= kMemoryBytes && file_ < 0) {
    memory_ += bytes;
    return true;
  }
  if (file_ < 0) file_ = nameless_file();
  if (write(file_, bytes.data(), bytes.size()) != std::ssize(bytes)) return false;
  file_bytes_ += bytes.size();
  return true;
}

void HeldReport::write_to(Buffer& buffer) const {
  for (std::size_t done = 0; done < memory_.size(); done += kPieceBytes) {
    buffer.append(std::string_view(memory_).substr(done, kPieceBytes));
  }
  for (std::uint64_t done = 0; done < file_bytes_;) {
    char* const out = buffer.reserve(kPieceBytes);
    const ssize_t got = pread(file_, out, std::min<std::uint64_t>(kPieceBytes, file_bytes_ - done),
                              static_cast<off_t>(done));
    if (got <= 0) {
      throw Failure(ExitStatus::bad_input, "cannot read a report back from its temporary file: " +
                                               std::generic_category().message(errno));
    }
    buffer.advance(out + got);
    done += got;
  }
}

}  // namespace miner::app
