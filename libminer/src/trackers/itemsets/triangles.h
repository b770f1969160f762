// The itemset tracker's cells: for each set, a triangle with one cell for each pair of its
// children. A child has a seat, which is its row and its column. Small triangles share pages, and a
// large one has a page to itself.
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

  struct Seating {
    std::uint32_t seats = 0;
    std::uint32_t free_seat = kNoSeat;  ///< Each names the next in its cell on the diagonal.
  };

  Triangles(Budget& budget, Meter& meter) : budget_(budget), meter_(meter) {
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

  /// The seat's cells are set to `initial`.
  std::uint32_t take_seat(Handle& triangle, Seating& seating, Cell initial) {
    std::uint32_t seat = seating.free_seat;
    if (seat == kNoSeat) {
      if (triangle == 0 || seating.seats == kSeats[size_for(seating.seats)]) {
        enlarge(triangle, seating);
      }
      seat = seating.seats++;
    } else {
      seating.free_seat = cells(triangle)[index(seat, seat)];
    }
    meter_.spend(2 * seating.seats);
    Cell* const all = cells(triangle);
    for (std::uint32_t other = 0; other < seating.seats; ++other) all[index(seat, other)] = initial;
    return seat;
  }

  void give_up_seat(Handle triangle, Seating& seating, std::uint32_t seat) {
    cells(triangle)[index(seat, seat)] = std::exchange(seating.free_seat, seat);
  }

  void release(Handle triangle, const Seating& seating) {
    if (triangle == 0) return;
    const std::size_t size = size_for(seating.seats);
    if (index(kSeats[size], 0) <= kMostSharedCells) {
      *cells(triangle) = std::exchange(free_[size], triangle);
    } else {
      pages_[triangle / kPageCells] = Buffer<Cell>(budget_);
      free_pages_.push_back(triangle / kPageCells);
    }
  }

 private:
  static constexpr std::uint32_t kNoSeat = ~std::uint32_t{0};
  static constexpr std::size_t kPageCells = 4096;
  static constexpr std::size_t kMostSharedCells = kPageCells / 4;
  static constexpr std::size_t kMaxPages = (std::size_t{1} << 32) / kPageCells;

  // The seats of each size of triangle. Each has about twice the cells of the last, and the
  // largest fewer than 2^32.
  static constexpr auto kSeats = [] {
    std::array<std::uint32_t, 31> seats{2};
    for (std::size_t i = 1; i < seats.size(); ++i) seats[i] = seats[i - 1] * 7 / 5 + 1;
    return seats;
  }();

  static std::size_t size_for(std::uint32_t seats) {
    std::size_t size = 0;
    while (kSeats[size] < seats) ++size;
    return size;
  }

  void enlarge(Handle& triangle, const Seating& seating) {
    if (seating.seats == kSeats.back()) throw Overrun();
    const Handle larger = allocate(size_for(seating.seats + 1));
    for (std::uint32_t row = 0; row < seating.seats; ++row) {
      meter_.spend(1 + row / 4);
      std::copy_n(cells(triangle) + index(row, 0), row + 1, cells(larger) + index(row, 0));
    }
    release(std::exchange(triangle, larger), seating);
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
  Buffer<Buffer<Cell>> pages_{budget_};
  Buffer<std::uint32_t> free_pages_{budget_};
  Handle next_spare_ = 0;
  std::size_t spare_cells_ = 0;
  std::array<Handle, kSeats.size()> free_{};  // By size; each names the next in its first cell.
};

}  // namespace miner
