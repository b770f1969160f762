#include "checkpoint/state_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <initializer_list>
#include <system_error>

#include "input/source/byte_source.h"
#include "text/scan.h"

namespace miner::app {
namespace {

constexpr std::string_view kMagic = "MINERAPP";
constexpr std::string_view kVersion("\1\0\0\0", 4);
constexpr std::size_t kHeadBytes = kMagic.size() + kVersion.size();
constexpr std::size_t kStep = std::size_t{1} << 16;

void check(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

class Descriptor {
 public:
  Descriptor(const std::filesystem::path& path, int flags)
      : number_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
    check(number_ >= 0);
  }
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

/// The next version of a file, written beside it. Its name is fixed, so a crash leaves one at most.
class Draft {
 public:
  explicit Draft(const std::string& path)
      : target_(std::filesystem::weakly_canonical(std::filesystem::absolute(path))),
        path_(target_.string() + ".partial"),
        file_(path_, O_WRONLY | O_CREAT | O_NOFOLLOW) {
    // Another run may be writing this draft, or may just have renamed it.
    struct stat opened {};
    struct stat named {};
    if (flock(file_.number(), LOCK_EX | LOCK_NB) != 0 || fstat(file_.number(), &opened) != 0 ||
        stat(path_.c_str(), &named) != 0 || opened.st_ino != named.st_ino) {
      throw std::system_error(EBUSY, std::generic_category());
    }
    check(ftruncate(file_.number(), 0) == 0);
    if (stat(target_.c_str(), &named) == 0) fchmod(file_.number(), named.st_mode & 0777);
  }
  Draft(const Draft&) = delete;

  ~Draft() {
    if (!published_) unlink(path_.c_str());
  }

  void append(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = write(file_.number(), bytes.data(), bytes.size());
      check(written >= 0 || errno == EINTR);
      if (written > 0) bytes.remove_prefix(written);
    }
  }

  void publish() {
    check(fsync(file_.number()) == 0);
    check(std::rename(path_.c_str(), target_.c_str()) == 0);
    published_ = true;
    check(fsync(Descriptor(target_.parent_path(), O_RDONLY).number()) == 0 || errno == EINVAL);
  }

 private:
  std::filesystem::path target_;
  std::filesystem::path path_;
  Descriptor file_;
  bool published_ = false;
};

Failure unwritable(const std::string& path, std::string_view cause) {
  return {ExitStatus::bad_input,
          fmt::format("cannot save the checkpoint {}: {}. What it held is kept; make room, or give "
                      "--checkpoint another path.",
                      path, cause)};
}

// Appends until the input ends, or `bytes` holds at least `enough`.
void read_into(ByteSource& source, std::string& bytes, std::size_t enough) {
  for (std::size_t got = 1; got != 0 && bytes.size() < enough;) {
    const std::size_t held = bytes.size();
    bytes.resize(held + kStep);
    got = source.read(bytes.data() + held, kStep);
    bytes.resize(held + got);
  }
}

}  // namespace

Failure damaged_state(const std::string& path, std::string_view cause) {
  return {
      ExitStatus::bad_input,
      fmt::format("cannot resume from {}: {}. Restore a sound copy, or replay the input without "
                  "--resume.",
                  path, cause)};
}

std::string read_state(const std::string& path) {
  ByteSource source(path);
  std::string bytes;
  read_into(source, bytes, kHeadBytes);
  if (!bytes.starts_with(kMagic)) throw damaged_state(path, "it is no checkpoint of this app");
  bytes.reserve(source.size().value_or(0) + 2 * kStep);
  read_into(source, bytes, SIZE_MAX);
  const std::size_t end = bytes.size() - sizeof(XXH64_hash_t);
  if (end < kHeadBytes || XXH64(bytes.data(), end, 0) != load_word(&bytes[end])) {
    throw damaged_state(path, "it is cut short or damaged");
  }
  if (bytes.compare(kMagic.size(), kVersion.size(), kVersion) != 0) {
    throw Failure(ExitStatus::bad_input,
                  fmt::format("{} was saved by a newer version of miner; resume with that.", path));
  }
  bytes.resize(end);
  return bytes.erase(0, kHeadBytes);
}

void check_state_path(const std::string& path) try {
  if (struct stat status{}; stat(path.c_str(), &status) == 0) {
    if (!S_ISREG(status.st_mode)) throw unwritable(path, "it is not a plain file");
    ByteSource source(path);
    std::string start;
    read_into(source, start, kMagic.size());
    if (!kMagic.starts_with(start.substr(0, kMagic.size()))) {
      throw Failure(ExitStatus::bad_options,
                    fmt::format("--checkpoint would overwrite {}, which is no checkpoint; give it "
                                "another name",
                                path));
    }
  }
  const Draft trial(path);
} catch (const std::system_error& error) {
  throw unwritable(path, error.code().message());
}

void write_state(const std::string& path, std::string_view first, std::string_view second) try {
  Draft draft(path);
  XXH64_state_t hash;
  XXH64_reset(&hash, 0);
  for (const std::string_view part : {kMagic, kVersion, first, second}) {
    XXH64_update(&hash, part.data(), part.size());
    draft.append(part);
  }
  const XXH64_hash_t checksum = XXH64_digest(&hash);
  draft.append({reinterpret_cast<const char*>(&checksum), sizeof checksum});
  draft.publish();
} catch (const std::system_error& error) {
  throw unwritable(path, error.code().message());
}

}  // namespace miner::app
