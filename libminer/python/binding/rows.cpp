#include "rows.h"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "builder.h"
#include "sort_key.h"

namespace miner::python {
namespace {

// Remembers a value for each item; the array in front spares most uses the hash table.
template <class Value>
class Memo {
 public:
  explicit Memo(std::size_t uses) : recent_(std::bit_ceil(std::min(uses, kMaxRecent))) {}

  template <class Make>
  const Value& get(Item item, Make make) {
    auto*& entry = recent_[item & (recent_.size() - 1)];
    if (entry == nullptr || entry->first != item) [[unlikely]] {
      auto found = values_.find(item);
      if (found == values_.end()) found = values_.emplace(item, make()).first;
      entry = &*found;
    }
    return entry->second;
  }

 private:
  static constexpr std::size_t kMaxRecent = 1 << 15;

  std::unordered_map<Item, Value> values_;
  std::vector<const std::pair<const Item, Value>*> recent_;
};

}  // namespace

Rows::Rows(std::size_t size, std::function<Pattern(std::size_t)> at,
           std::shared_ptr<const LabelTable> table)
    : size_(size), at_(std::move(at)), table_(std::move(table)) {}

Rows::Rows(Patterns patterns, std::shared_ptr<const LabelTable> table)
    : size_(patterns.size()),
      at_([kept = std::make_shared<const Patterns>(std::move(patterns))](std::size_t i) {
        return (*kept)[i];
      }),
      table_(std::move(table)) {}

Rows Rows::copy_of(std::span<const Pattern> patterns, std::shared_ptr<const LabelTable> table) {
  if (patterns.empty()) return {0, nullptr, std::move(table)};
  // Repeats overlap in one copy of their window, and are copied as the stretches that they cover.
  std::vector<Pattern> copies(patterns.begin(), patterns.end());
  std::vector<Pattern*> by_address;
  by_address.reserve(copies.size());
  for (Pattern& pattern : copies) by_address.push_back(&pattern);
  std::ranges::sort(by_address, {}, [](const Pattern* pattern) { return pattern->items.data(); });

  auto items = std::make_shared<std::vector<Item>>();
  std::vector<std::size_t> starts;
  const Item* copied = nullptr;
  for (const Pattern* pattern : by_address) {
    const Item* const begin = pattern->items.data();
    const Item* const end = begin + pattern->items.size();
    copied = std::max(copied, begin, std::less());
    starts.push_back(items->size() - (copied - begin));
    if (copied < end) items->insert(items->end(), std::exchange(copied, end), end);
  }
  for (std::size_t i = 0; i < starts.size(); ++i) {
    by_address[i]->items = {items->data() + starts[i], by_address[i]->items.size()};
  }
  return {Patterns({}, std::move(copies), std::move(items)), std::move(table)};
}

Rows Rows::from_pairs(const nb::list& pairs) {
  Labels labels;
  auto lists = std::make_shared<std::vector<std::vector<Item>>>();
  std::vector<Pattern> patterns;
  for (const nb::handle pair : pairs) {
    std::vector<Item>& items = lists->emplace_back();
    for (const nb::handle label : nb::object(pair[0])) {
      items.push_back(labels.item_of(label.ptr()));
      if (items.back() == kMissing) throw nb::value_error("a label does not equal itself");
    }
    patterns.push_back({items, nb::cast<Count>(pair[1])});
  }
  return {Patterns({}, std::move(patterns), std::move(lists)), labels.table()};
}

nb::object Rows::pairs(std::size_t begin, std::size_t end) const {
  end = std::min(end, size_);
  begin = std::min(begin, end);
  Builder build(*table_, end - begin);
  return build.list(begin, end, [&](std::size_t i) { return build.pair(at_(i)); });
}

nb::object Rows::rules(const Rows& right, const Measures& measures, const nb::type_object& type,
                       std::size_t begin, std::size_t end) const {
  auto* const tuple_type = reinterpret_cast<PyTypeObject*>(type.ptr());
  if (right.size_ != size_ || measures.shape(0) != size_ ||
      PyType_IsSubtype(tuple_type, &PyTuple_Type) == 0) {
    throw nb::value_error("these are not the parts of rules");
  }
  end = std::min(end, size_);
  begin = std::min(begin, end);
  Builder build(*table_, end - begin);
  Builder build_right(*right.table_, end - begin);
  return build.list(begin, end, [&](std::size_t i) {
    const std::span row(&measures(i, 0), measures.shape(1));
    return build.rule(tuple_type, at_(i), build_right, right.at_(i), row);
  });
}

nb::object Rows::collections(bool as_sets) const {
  Builder build(*table_, size_);
  return build.list(0, size_, [&](std::size_t i) {
    return as_sets ? build.set(at_(i).items) : build.tuple(at_(i).items);
  });
}

nb::object Rows::counts() const {
  std::vector<std::int64_t> counts(size_);
  for (std::size_t i = 0; i < size_; ++i) counts[i] = at_(i).count;
  return to_numpy(std::move(counts));
}

nb::tuple Rows::flat() const {
  std::vector<std::int64_t> offsets(size_ + 1);
  for (std::size_t i = 0; i < size_; ++i) offsets[i + 1] = offsets[i] + at_(i).items.size();
  nb::list labels;
  Memo<std::int32_t> memo(offsets.back());
  std::vector<std::int32_t> indices;
  indices.reserve(offsets.back());
  for (std::size_t i = 0; i < size_; ++i) {
    for (const Item item : at_(i).items) {
      indices.push_back(memo.get(item, [&] {
        labels.append(label_of(item, *table_));
        return labels.size() - 1;
      }));
    }
  }
  return nb::make_tuple(labels, to_numpy(std::move(indices)), to_numpy(std::move(offsets)));
}

Rows Rows::ranked(std::size_t limit) const {
  limit = std::min(limit, size_);
  Count least = 0;
  if (limit != 0 && limit < size_) {
    std::vector<Count> counts(size_);
    for (std::size_t i = 0; i < size_; ++i) counts[i] = at_(i).count;
    std::nth_element(counts.begin(), counts.begin() + limit - 1, counts.end(), std::greater());
    least = counts[limit - 1];
  }
  std::vector<Pattern> leading;
  for (std::size_t i = 0; i < size_; ++i) {
    if (const Pattern pattern = at_(i); pattern.count >= least) leading.push_back(pattern);
  }
  Memo<std::string> keys(size_);
  const auto key = [&](Item item) -> const std::string& {
    return keys.get(item, [&] { return sort_key(label_of(item, *table_)); });
  };
  Patterns patterns({}, std::move(leading), std::make_shared<Rows>(*this));
  patterns.rank([&](Item a, Item b) {
    return (a | b) < kFirstTableItem ? a < b : std::tie(key(a), a) < std::tie(key(b), b);
  });
  Rows rows(std::move(patterns), table_);
  rows.size_ = limit;
  return rows;
}

}  // namespace miner::python
