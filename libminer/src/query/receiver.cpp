#include "query/receiver.h"

#include <array>
#include <utility>

namespace miner {
namespace {

// A chunk of long repeats or long labels spells out to any size, so it is encoded in small batches,
// and only so far ahead.
constexpr std::size_t kBatchPatterns = 128;
constexpr std::size_t kBatchItems = 1024;
constexpr std::size_t kMostTextBytes = std::size_t{1} << 19;

}  // namespace

void Receiver::prepare(Parcel& parcel) {
  if (encode_ == nullptr) return;
  if (const std::lock_guard lock(mutex_); !spare_texts_.empty()) {
    parcel.text = std::move(spare_texts_.back());
    spare_texts_.pop_back();
  }
  encode_more(parcel);
}

void Receiver::take(Parcel parcel, const Budget& budget) {
  budget.check();
  if (encode_ == nullptr) return parcel.chunk.for_each(*visit_);
  while (true) {
    if (!parcel.text.empty()) (*write_)(parcel.text);
    parcel.text.clear();
    if (parcel.encoded_cells == parcel.chunk.cells()) break;
    budget.check();
    encode_more(parcel);
  }
  const std::lock_guard lock(mutex_);
  spare_texts_.push_back(std::move(parcel.text));
}

void Receiver::encode_more(Parcel& parcel) const {
  std::array<Pattern, kBatchPatterns> batch;
  std::size_t& cell = parcel.encoded_cells;
  while (cell != parcel.chunk.cells() && parcel.text.size() < kMostTextBytes) {
    std::size_t size = 0;
    for (std::size_t items = 0;
         cell != parcel.chunk.cells() && size < kBatchPatterns && items < kBatchItems; ++size) {
      batch[size] = parcel.chunk.read(cell);
      items += batch[size].items.size();
    }
    (*encode_)(std::span(batch.data(), size), parcel.text);
  }
}

}  // namespace miner
