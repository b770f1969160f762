#include "input/source/byte_source.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <new>

#include "failure.h"

namespace miner::app {
namespace {

constexpr std::string_view kGzipMagic = "\x1f\x8b";
constexpr int kWaitMilliseconds = 50;

Failure unreadable(const std::string& name, const std::string& cause) {
  return {ExitStatus::bad_input, "cannot read " + name + ": " + cause};
}

}  // namespace

void ByteSource::EndInflate::operator()(z_stream_s* stream) const {
  inflateEnd(stream);
  delete stream;
}

ByteSource::ByteSource(const std::string& path) : name_(path == "-" ? "standard input" : path) {
  if (path != "-") descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  struct stat status {};
  if (descriptor_ < 0 || ::fstat(descriptor_, &status) != 0) {
    throw unreadable(name_, std::strerror(errno));
  }
  if (S_ISREG(status.st_mode)) {
    start_ = ::lseek(descriptor_, 0, SEEK_CUR);
    size_ = std::max<std::int64_t>(status.st_size - start_, 0);
  }
}

ByteSource::~ByteSource() {
  if (descriptor_ != STDIN_FILENO) ::close(descriptor_);
}

std::size_t ByteSource::read(char* into, std::size_t capacity) {
  if (offset_ == 0) return read_first(into, capacity);
  return gzip_ ? unpack(into, capacity) : read_stored(into, capacity);
}

bool ByteSource::arrives_within(int milliseconds) const {
  if (size_ || ended_ || (gzip_ && gzip_->avail_in > 0)) return true;
  pollfd request{.fd = descriptor_, .events = POLLIN};
  return ::poll(&request, 1, milliseconds) > 0;
}

void ByteSource::rewind() {
  if (::lseek(descriptor_, start_, SEEK_SET) < 0) throw unreadable(name_, std::strerror(errno));
  offset_ = 0;
  ended_ = false;
  gzip_.reset();
  between_members_ = false;
}

std::size_t ByteSource::read_stored(char* into, std::size_t capacity) {
  while (!ended_) {
    for (int wait = 0; !arrives_within(wait); wait = kWaitMilliseconds) {
      if (on_wait_) on_wait_();
    }
    const ssize_t got = ::read(descriptor_, into, capacity);
    if (got > 0) {
      offset_ += got;
      return got;
    }
    ended_ = got == 0;
    if (!ended_ && errno != EINTR && errno != EAGAIN) throw unreadable(name_, std::strerror(errno));
  }
  return 0;
}

std::size_t ByteSource::read_first(char* into, std::size_t capacity) {
  std::size_t got = read_stored(into, capacity);
  if (got == 1 && into[0] == kGzipMagic[0]) got += read_stored(into + 1, capacity - 1);
  if (!std::string_view(into, got).starts_with(kGzipMagic)) return got;

  packed_.resize(capacity);
  std::copy_n(into, got, packed_.data());
  gzip_.reset(new z_stream{});
  constexpr int kGzipWrapper = 16;
  if (inflateInit2(gzip_.get(), MAX_WBITS + kGzipWrapper) != Z_OK) throw std::bad_alloc();
  gzip_->next_in = reinterpret_cast<Bytef*>(packed_.data());
  gzip_->avail_in = static_cast<uInt>(got);
  return unpack(into, capacity);
}

// gzread() would wait until its buffer is full, and so hold back the reports of a live pipe.
std::size_t ByteSource::unpack(char* into, std::size_t capacity) {
  z_stream& stream = *gzip_;
  stream.next_out = reinterpret_cast<Bytef*>(into);
  stream.avail_out = static_cast<uInt>(capacity);
  while (true) {
    if (between_members_ && stream.avail_in > 0) {
      inflateReset(&stream);
      between_members_ = false;
    }
    if (!between_members_) {
      const int status = inflate(&stream, Z_SYNC_FLUSH);
      between_members_ = status == Z_STREAM_END;
      if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
        throw unreadable(name_, std::string("its gzip data is damaged (") +
                                    (stream.msg ? stream.msg : zError(status)) +
                                    "). Get a sound copy.");
      }
    }
    if (stream.avail_out < capacity) return capacity - stream.avail_out;
    if (stream.avail_in > 0) continue;
    stream.next_in = reinterpret_cast<Bytef*>(packed_.data());
    stream.avail_in = static_cast<uInt>(read_stored(packed_.data(), packed_.size()));
    if (stream.avail_in > 0) continue;
    if (between_members_) return 0;
    throw unreadable(name_, "its gzip data is cut short. Get a whole copy.");
  }
}

}  // namespace miner::app
