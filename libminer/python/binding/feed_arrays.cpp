// Filling a window from NumPy and Arrow arrays.
#include <bit>

#include "arrow.h"
#include "feed.h"
#include "feeder.h"

namespace miner::python {
namespace {

// Codes the values of an array, and asks Python about each distinct one about once.
class ArrayCoder {
 public:
  ArrayCoder(Labels& labels, nb::handle dictionary, std::size_t values)
      : labels_(labels), dictionary_(dictionary), values_(values) {
    if (!dictionary.is_none()) by_index_.resize(nb::cast<nb::list>(dictionary).size(), kMissing);
  }

  /// Says whether any is missing.
  template <class Value>
  bool code(std::span<const Value> values, Item* items) {
    if (!dictionary_.is_none()) {
      const Item* const known = by_index_.data();
      const std::size_t size = by_index_.size();
      bool missing = false;
      for (const std::size_t index : values) {
        Item item = index < size ? known[index] : kMissing;
        if (item == kMissing) [[unlikely]] {
          item = look_up_index(index);
          missing |= item == kMissing;
        }
        *items++ = item;
      }
      return missing;
    }
    std::make_unsigned_t<Value> bits = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      items[i] = values[i];
      bits |= values[i];
    }
    if (bits < kFirstTableItem) return false;
    by_value_.resize(std::bit_ceil(std::clamp<std::size_t>(4 * values_, 2, kMaxCachedValues)));
    const int shift = 64 - std::countr_zero(by_value_.size());
    for (const std::int64_t value : values) {
      auto& [known, item] = by_value_[(value * std::uint64_t{0x9E3779B97F4A7C15}) >> shift];
      if (known != value) [[unlikely]] {
        item = labels_.item_of(nb::int_(value).ptr());
        known = value;
      }
      *items++ = item;
    }
    return false;
  }

  template <class Offset>
  bool code(Strings<Offset> strings, Item* items) {
    std::string led;
    for (std::size_t i = 0; i < strings.size(); ++i) {
      const std::size_t start = strings.bounds[i];
      Text text{strings.bytes + start, strings.bounds[i + 1] - start, Text::kUtf8};
      if (start < Text::kLead) [[unlikely]] {
        text.bytes =
            led.assign(Text::kLead, ' ').append(text.bytes, text.size).data() + Text::kLead;
      }
      items[i] = labels_.item_of(text);
    }
    return false;
  }

  void forget() {
    std::ranges::fill(by_index_, kMissing);
    by_value_.clear();
  }

 private:
  static constexpr std::size_t kMaxCachedValues = 1 << 17;

  Item look_up_index(std::int64_t index) {
    if (index < 0) return kMissing;
    const nb::object label = dictionary_[nb::int_(index)];
    return by_index_.at(index) = label.is_none() ? kMissing : labels_.item_of(label.ptr());
  }

  Labels& labels_;
  nb::handle dictionary_;
  std::size_t values_;
  std::vector<Item> by_index_;
  std::vector<std::pair<std::int64_t, Item>> by_value_;  // Starts out right, for 0 is item 0.
};

template <class Values, class Offset>
void feed_arrays(LabelledWindow& window, Values values, std::span<const Offset> offsets,
                 nb::handle dictionary, std::span<const Time> times) {
  window.change([&] {
    Feeder feeder(window, !offsets.empty(), times);
    const std::size_t used = offsets.empty() ? values.size() : offsets.back() - offsets.front();
    ArrayCoder coder(window.labels(), dictionary, used);
    const auto feed = [&](Values chunk) {
      if (feeder.items.size() < chunk.size()) feeder.items.resize(chunk.size());
      feeder.has_missing = coder.code(chunk, feeder.items.data());
      if (feeder.flush(chunk.size())) coder.forget();
    };
    for (std::size_t at = 0; offsets.empty() && at < values.size(); at += kChunk) {
      feed(values.subspan(at, std::min(kChunk, values.size() - at)));
    }
    for (std::size_t row = 1; row < offsets.size();) {
      const std::size_t first = offsets[row - 1];
      const std::size_t last_row = std::min(row + kChunk, offsets.size());
      std::size_t end = first;
      for (; row < last_row && end - first < kChunk; ++row) {
        const std::size_t next = offsets[row];
        if (next < end || next > values.size()) throw nb::value_error("an offset is out of range");
        end = next;
        feeder.offsets.push_back(end - first);
      }
      feed(values.subspan(first, end - first));
    }
  });
}

}  // namespace

template <class Value>
void extend(LabelledWindow& window, std::span<const Value> values,
            std::span<const std::int64_t> offsets, nb::handle dictionary,
            std::span<const Time> times) {
  feed_arrays(window, values, offsets, dictionary, times);
}

template void extend(LabelledWindow&, std::span<const std::int32_t>, std::span<const std::int64_t>,
                     nb::handle, std::span<const Time>);
template void extend(LabelledWindow&, std::span<const std::uint32_t>, std::span<const std::int64_t>,
                     nb::handle, std::span<const Time>);
template void extend(LabelledWindow&, std::span<const std::int64_t>, std::span<const std::int64_t>,
                     nb::handle, std::span<const Time>);

bool extend_arrow(LabelledWindow& window, nb::handle array, std::span<const Time> times) {
  const std::optional<ArrowColumn> column = ArrowColumn::of(array);
  if (!column) return false;
  const auto feed = [&](auto values, auto offsets) {
    feed_arrays(window, values, offsets, nb::none(), times);
  };
  std::visit(feed, column->values, column->offsets);
  return true;
}

}  // namespace miner::python
