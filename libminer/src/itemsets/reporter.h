// Turns the itemsets that the search finds into patterns, or into a count of them.
#pragma once

#include <span>

#include "itemsets/workspace.h"
#include "query/sink.h"

namespace miner::itemsets {

class Reporter {
 public:
  Reporter(Workspace& work, Sink& sink);

  /// `set` with `size` more items, of which `label_at(i)` gives each, and with their twins.
  template <class LabelAt>
  LabelSet joined(LabelSet set, std::uint32_t size, LabelAt label_at) {
    const bool has_twins = work_.database.later_twins != 0;
    if (size == 0 || (sink_.counting() && !has_twins)) return {set.labels, set.size + size};
    for (std::uint32_t i = 0; i < size; ++i) chosen_[i] = label_at(i);
    if (has_twins) [[unlikely]] {
      size = choose_twins(size);
      if (sink_.counting()) return {set.labels, set.size + size};
    }
    Label* const labels = work_.arena.take<Label>(set.size + size);
    join(set, size, labels);
    return {labels, set.size + size};
  }

  /// Reports the set, if its length is wanted.
  void report(LabelSet set, std::uint32_t count) {
    if (!work_.plan.admits_length(set.size)) return;
    if (sink_.counting()) return sink_.add_count(1);
    emit(set, count);
  }

  /// Reports `required` with each subset of `optional`, where the length is wanted. Counting needs
  /// their sizes alone.
  void report_subsets(LabelSet required, LabelSet optional, std::uint32_t count) {
    if (optional.size == 0) return report(required, count);
    if (sink_.counting() && optional.size < 63 && required.size >= work_.plan.min_length &&
        required.size + optional.size <= work_.plan.max_length) {
      return sink_.add_count(Count{1} << optional.size);
    }
    report_subsets_by_size(required, optional, count);
  }

 private:
  std::uint32_t choose_twins(std::uint32_t chosen);
  void join(LabelSet set, std::uint32_t chosen, Label* out);
  bool emit(LabelSet set, std::uint32_t count);
  void report_subsets_by_size(LabelSet required, LabelSet optional, std::uint32_t count);
  bool emit_subsets(LabelSet required, LabelSet optional, std::uint32_t size, std::uint32_t count);

  Workspace& work_;
  Sink& sink_;
  Buffer<Label> chosen_;
  Buffer<Label> stem_;
  Buffer<Label> subset_;
  Buffer<std::uint32_t> picks_;
  Buffer<Item> items_;
};

}  // namespace miner::itemsets
