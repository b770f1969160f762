#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>

namespace miner::app {

/// Where a writer puts its bytes.
class Buffer {
 public:
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  /// Room for at least `bytes`. Write there, then call advance().
  char* reserve(std::size_t bytes) {
    if (bytes > static_cast<std::size_t>(limit_ - end_)) [[unlikely]] {
      make_room(bytes);
    }
    return end_;
  }

  void advance(char* end) { end_ = end; }

  void append(std::string_view text) {
    std::memcpy(reserve(text.size()), text.data(), text.size());
    end_ += text.size();
  }

 protected:
  ~Buffer() = default;

  virtual void make_room(std::size_t bytes) = 0;

  char* end_ = nullptr;
  char* limit_ = nullptr;
};

/// Appends to a string, which is whole once this is destroyed.
class StringBuffer final : public Buffer {
 public:
  explicit StringBuffer(std::string& text) : text_(text) {
    end_ = limit_ = text.data() + text.size();
  }
  ~StringBuffer() { text_.resize(end_ - text_.data()); }

 private:
  void make_room(std::size_t bytes) override {
    const std::size_t used = end_ - text_.data();
    step_ = std::min(2 * step_, kLargestStep);
    text_.resize(used + std::max(bytes, step_));
    end_ = text_.data() + used;
    limit_ = text_.data() + text_.size();
  }

  // A string clears the room that it makes.
  static constexpr std::size_t kLargestStep = 2048;

  std::string& text_;
  std::size_t step_ = 64;
};

}  // namespace miner::app
