#include "repeats/report.h"

#include <array>

namespace miner::repeats {
namespace {

constexpr std::size_t kLongestCopy = 64;

// Copies stop once one report has made as many as this share of the text.
constexpr std::size_t kCopiesOneIn = 8;

}  // namespace

bool Report::put_copy(Position start, std::size_t length, Count count) {
  copied_ += length;
  if (length > kLongestCopy || copied_ > source_.text().size() / kCopiesOneIn) {
    spelled_ = source_.spell(sink_, 1);
    return sink_.add_view({spelled_ + start, length}, count);
  }
  std::array<Item, kLongestCopy> items;
  source_.text().codes().spell(start, length, source_.alphabet().items.data(), items.data());
  return sink_.add({items.data(), length}, count);
}

void report_pieces(Sink& sink, std::size_t begin, std::size_t end,
                   const std::function<void(Sink&, std::size_t)>& report) {
  for (; begin < end; ++begin) {
    if (sink.poll() && end - begin > 1) {
      const std::size_t middle = begin + (end - begin + 1) / 2;
      sink.fork([=](Sink& forked) { report_pieces(forked, middle, end, report); });
      end = middle;
    }
    report(sink, begin);
  }
}

}  // namespace miner::repeats
