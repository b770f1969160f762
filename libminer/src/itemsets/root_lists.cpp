#include "itemsets/root_lists.h"

#include <miner/error.h>

#include <numeric>
#include <utility>
#include <vector>

#include "parallel/tasks.h"

namespace miner::itemsets {
namespace {

// After the rows of each part, for what is written or read past their end.
constexpr std::uint32_t kSpareCells = kernels::kListPadding;

// Where one part of the window writes its rows, and its share of each item's list.
struct Portion {
  Buffer<std::uint32_t> cursors;  // By column.
  std::uint32_t first_cell;
};

class RootLists {
 public:
  RootLists(const SelectedRecords& records, std::span<const Slot> slots, unsigned threads,
            Database& database)
      : records_(records),
        slots_(slots),
        slot_count_(records.snapshot.counts.size()),
        threads_(threads),
        database_(database),
        budget_(database.cells.get_allocator().budget()) {}

  void write(Node& root) {
    const auto cells = std::reduce(root.counts, root.counts + root.candidates, std::uint64_t{0});
    const auto parts = records_.parts(cells);
    const std::size_t size = cells + root.count + (parts.size() + 1) * kSpareCells;
    if (size > ~std::uint32_t{0}) {
      throw Error(
          ErrorCode::input_too_large,
          "the frequent items of a sparse window may occur at most 2^32 times in all; use a "
          "smaller window or a higher `min_count`");
    }
    database_.cells.resize(size);
    auto* const lists = database_.arena.take<std::size_t>(root.candidates);
    const std::uint32_t spare = parts.size() * kSpareCells;
    auto* const starts = database_.arena.take<std::uint32_t>(cells + spare);
    for (std::uint32_t column = 0, next = 0; column < root.candidates; ++column) {
      lists[column] = std::exchange(next, next + root.counts[column]);
    }
    const std::vector<Portion> portions = share_out(parts, lists);
    parallel_for(threads_, portions.size(), [&](std::size_t i) {
      write_rows(parts[i], portions[i], starts, cells + spare - 1 - i * kSpareCells);
    });
    root.form = Form::lists;
    root.lists = {starts, lists, nullptr, 0};
  }

 private:
  // Each part starts where the one before it ends, which a count of that one tells.
  std::vector<Portion> share_out(std::span<const SelectedRecords::Part> parts,
                                 const std::size_t* lists) const {
    std::vector<Portion> portions(parts.size(), {Buffer<std::uint32_t>(budget_), 0});
    portions[0].cursors.assign(lists, lists + slots_.size());
    parallel_for(threads_, portions.size() - 1, [&](std::size_t i) {
      Buffer<std::uint32_t> counts(slot_count_, 0, budget_);
      Portion& next = portions[i + 1];
      std::uint32_t rows = 0;
      records_.for_each(parts[i], [&](std::span<const Slot> record) {
        ++rows;
        for (const Slot slot : record) ++counts[slot];
      });
      next.cursors.reserve(slots_.size());
      for (const Slot slot : slots_) next.cursors.push_back(counts[slot]);
      next.first_cell = std::reduce(next.cursors.begin(), next.cursors.end(), rows + kSpareCells);
    });
    for (std::size_t i = 1; i < portions.size(); ++i) {
      portions[i].first_cell += portions[i - 1].first_cell;
      for (std::size_t column = 0; column < slots_.size(); ++column) {
        portions[i].cursors[column] += portions[i - 1].cursors[column];
      }
    }
    return portions;
  }

  // An infrequent item is written too, but its cursor stays on `spare`, so no branch sorts it out.
  void write_rows(SelectedRecords::Part part, const Portion& portion, std::uint32_t* starts,
                  std::uint32_t spare) const {
    struct Place {
      std::uint32_t column;
      std::uint32_t cursor;
    };
    Buffer<Place> places(slot_count_, Place{0, spare}, budget_);
    for (std::uint32_t column = 0; column < slots_.size(); ++column) {
      places[slots_[column]] = {column, portion.cursors[column]};
    }
    std::uint32_t* const cells = database_.cells.data();
    records_.for_each(part, [=, place_of = places.data(),
                             end = portion.first_cell](std::span<const Slot> record) mutable {
      const std::uint32_t start = end;
      std::uint32_t next = start + 1;
      for (const Slot slot : record) {
        const Place place = place_of[slot];
        const std::uint32_t frequent = place.cursor != spare ? 1 : 0;
        cells[next] = place.column;
        __builtin_prefetch(starts + place.cursor + kernels::kLineBytes / sizeof start, 1);
        starts[place.cursor] = start;
        place_of[slot].cursor = place.cursor + frequent;
        next += frequent;
      }
      cells[start] = next - start - 1;
      end = next == start + 1 ? start : next;
    });
  }

  const SelectedRecords& records_;
  const std::span<const Slot> slots_;
  const std::size_t slot_count_;
  const unsigned threads_;
  Database& database_;
  Budget& budget_;
};

}  // namespace

void list_root_rows(const SelectedRecords& records, std::span<const Slot> slots, unsigned threads,
                    Database& database, Node& root) {
  RootLists(records, slots, threads, database).write(root);
}

}  // namespace miner::itemsets
