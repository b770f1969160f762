// Dense storage for the set tree's cells: for each set, a triangle with one cell for each pair of
// its seated children. A child's seat is its row and its column. Small triangles share pages, and a
// large one has a page to itself. The large ones have a fixed amount of memory between them, so a
// child may get no seat.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "query/budget.h"
#include "trackers/meter.h"

namespace miner {

class Triangles {
 public:
  using Cell = std::uint32_t;
  using Handle = std::uint32_t;  ///< A page and an offset in it; 0 for no triangle.

  static constexpr std::uint32_t kNoSeat = ~std::uint32_t{0};

  struct Seating {
    std::uint16_t seats = 0;
    bool turned_away = false;           ///< Whether a child has ever got no seat.
    std::uint32_t free_seat = kNoSeat;  ///< Each names the next in its cell on the diagonal.
  };

  /// `max_memory` is the query's, or 0.
  Triangles(std::size_t max_memory, Budget& budget, Meter& meter)
      : budget_(budget),
        meter_(meter),
        spare_large_cells_(max_memory == 0
                               ? kMostLargeCells
                               : std::min(kMostLargeCells, max_memory / kMemoryPerLargeCell)) {
    pages_.emplace_back(budget);
  }

  /// They move when a seat is taken in this triangle.
  [[nodiscard]] Cell* cells(Handle triangle) {
    return pages_[triangle / kPageCells].data() + triangle % kPageCells;
  }

  /// Within a triangle, of the cell that two seats share.
  static std::size_t index(std::size_t a, std::size_t b) {
    const std::size_t high = std::max(a, b);
    return high * (high + 1) / 2 + (a + b - high);
  }

  /// The seat's cells are set to `initial`. May be kNoSeat.
  std::uint32_t take_seat(Handle& triangle, Seating& seating, Cell initial) {
    std::uint32_t seat = seating.free_seat;
    if (seat == kNoSeat) {
      const bool full = triangle == 0 || seating.seats == kSeats[size_for(seating.seats)];
      if (full && !enlarge(triangle, seating)) {
        seating.turned_away = true;
        return kNoSeat;
      }
      seat = seating.seats++;
    } else {
      seating.free_seat = cells(triangle)[index(seat, seat)];
    }
    meter_.spend(std::size_t{2} * seating.seats);
    Cell* const all = cells(triangle);
    for (std::uint32_t other = 0; other < seating.seats; ++other) all[index(seat, other)] = initial;
    return seat;
  }

  void give_up_seat(Handle triangle, Seating& seating, std::uint32_t seat) {
    if (seat != kNoSeat)
      cells(triangle)[index(seat, seat)] = std::exchange(seating.free_seat, seat);
  }

  void release(Handle triangle, const Seating& seating) {
    if (triangle == 0) return;
    const std::size_t size = size_for(seating.seats);
    if (index(kSeats[size], 0) <= kMostSharedCells) {
      *cells(triangle) = std::exchange(free_[size], triangle);
    } else {
      spare_large_cells_ += index(kSeats[size], 0);
      pages_[triangle / kPageCells] = Buffer<Cell>(budget_);
      free_pages_.push_back(triangle / kPageCells);
    }
  }

 private:
  static constexpr std::size_t kPageCells = 4096;
  static constexpr std::size_t kMostSharedCells = kPageCells / 4;
  static constexpr std::size_t kMaxPages = (std::size_t{1} << 32) / kPageCells;

  // Past this, a pair table is as fast (standing suite, sparse and many items).
  static constexpr std::size_t kMostLargeCells = std::size_t{1} << 22;
  static constexpr std::size_t kMemoryPerLargeCell = 32 * sizeof(Cell);

  // The seats of each size of triangle. Each has about twice the cells of the last, and the last is
  // out of reach.
  static constexpr auto kSeats = [] {
    std::array<std::uint32_t, 22> seats{2};
    for (std::size_t i = 1; i < seats.size(); ++i) seats[i] = seats[i - 1] * 7 / 5 + 1;
    return seats;
  }();

  static std::size_t size_for(std::uint32_t seats) {
    std::size_t size = 0;
    while (kSeats[size] < seats) ++size;
    return size;
  }

  bool enlarge(Handle& triangle, const Seating& seating) {
    static_assert(std::size_t{kSeats.back()} * kSeats.back() / 2 > kMostLargeCells);
    const std::size_t size = size_for(seating.seats + 1);
    if (const std::size_t length = index(kSeats[size], 0); length > kMostSharedCells) {
      if (length > spare_large_cells_) return false;
      spare_large_cells_ -= length;
    }
    const Handle larger = allocate(size);
    for (std::uint32_t row = 0; row < seating.seats; ++row) {
      meter_.spend(1 + row / 4);
      std::copy_n(cells(triangle) + index(row, 0), row + 1, cells(larger) + index(row, 0));
    }
    release(std::exchange(triangle, larger), seating);
    return true;
  }

  Handle allocate(std::size_t size) {
    if (free_[size] != 0) return std::exchange(free_[size], *cells(free_[size]));
    const std::size_t length = index(kSeats[size], 0);
    if (length > kMostSharedCells) return add_page(length);
    if (spare_cells_ < length) {
      next_spare_ = add_page(kPageCells);
      spare_cells_ = kPageCells;
    }
    spare_cells_ -= length;
    return std::exchange(next_spare_, next_spare_ + length);
  }

  Handle add_page(std::size_t length) {
    if (free_pages_.empty()) {
      if (pages_.size() == kMaxPages) throw Overrun();
      free_pages_.push_back(pages_.size());
      pages_.emplace_back(budget_);
    }
    const std::uint32_t page = free_pages_.back();
    free_pages_.pop_back();
    pages_[page].resize(length);
    return page * kPageCells;
  }

  Budget& budget_;
  Meter& meter_;
  std::size_t spare_large_cells_;
  Buffer<Buffer<Cell>> pages_{budget_};
  Buffer<std::uint32_t> free_pages_{budget_};
  Handle next_spare_ = 0;
  std::size_t spare_cells_ = 0;
  std::array<Handle, kSeats.size()> free_{};  // By size; each names the next in its first cell.
};

}  // namespace miner
