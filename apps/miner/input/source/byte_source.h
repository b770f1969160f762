#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

struct z_stream_s;

namespace miner::app {

/// The bytes of a file, or of standard input for "-", unpacked if they are gzip.
class ByteSource {
 public:
  explicit ByteSource(const std::string& path);
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  ~ByteSource();

  /// Reads what is at hand, and waits only for the first byte. Returns 0 at the end.
  std::size_t read(char* into, std::size_t capacity);

  /// Whether read() would soon return, without waiting for a writer.
  [[nodiscard]] bool arrives_within(int milliseconds) const;

  /// Called before a wait for a pipe, and several times a second during it.
  void on_wait(std::function<void()> callback) { on_wait_ = std::move(callback); }

  /// Starts again. Only for a source with a size.
  void rewind();

  [[nodiscard]] const std::string& name() const { return name_; }

  /// The stored size; none for a pipe.
  [[nodiscard]] std::optional<std::uint64_t> size() const { return size_; }

  /// How many of the stored bytes were read.
  [[nodiscard]] std::uint64_t offset() const { return offset_; }

 private:
  struct EndInflate {
    void operator()(z_stream_s* stream) const;
  };

  std::size_t read_stored(char* into, std::size_t capacity);
  std::size_t read_first(char* into, std::size_t capacity);
  std::size_t unpack(char* into, std::size_t capacity);

  std::string name_;
  int descriptor_ = 0;
  std::optional<std::uint64_t> size_;
  std::int64_t start_ = 0;
  std::uint64_t offset_ = 0;
  bool ended_ = false;
  std::function<void()> on_wait_;
  std::unique_ptr<z_stream_s, EndInflate> gzip_;
  std::vector<char> packed_;
  bool between_members_ = false;
};

}  // namespace miner::app
