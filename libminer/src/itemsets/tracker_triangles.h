// The itemset tracker's cells: for each set, a triangle with one cell for each pair of its
// children. A child has a seat, which is its row and its column. All triangles share one array.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include "query/budget.h"
#include "query/meter.h"

namespace miner {

class Triangles {
 public:
  using Cell = std::uint32_t;
  using Offset = std::uint32_t;  ///< Of a triangle in cells(); 0 for none.

  struct Seating {
    std::uint32_t seats = 0;
    std::uint32_t free_seat = kNoSeat;  ///< Each names the next in its cell on the diagonal.
  };

  Triangles(Budget& budget, Meter& meter) : meter_(meter), cells_(1, 0, budget) {}

  /// They move when a seat is taken.
  [[nodiscard]] Cell* cells() { return cells_.data(); }

  /// Within a triangle, of the cell that two seats share.
  static std::size_t index(std::size_t a, std::size_t b) {
    const std::size_t high = std::max(a, b);
    return high * (high + 1) / 2 + (a + b - high);
  }

  /// The seat's cells are set to `initial`.
  std::uint32_t take_seat(Offset& triangle, Seating& seating, Cell initial) {
    std::uint32_t seat = seating.free_seat;
    if (seat == kNoSeat) {
      if (triangle == 0 || seating.seats == kSeats[size_for(seating.seats)]) {
        enlarge(triangle, seating);
      }
      seat = seating.seats++;
    } else {
      seating.free_seat = cells_[triangle + index(seat, seat)];
    }
    meter_.spend(seating.seats);
    for (std::uint32_t other = 0; other < seating.seats; ++other) {
      cells_[triangle + index(seat, other)] = initial;
    }
    return seat;
  }

  void give_up_seat(Offset triangle, Seating& seating, std::uint32_t seat) {
    cells_[triangle + index(seat, seat)] = std::exchange(seating.free_seat, seat);
  }

  void release(Offset triangle, const Seating& seating) {
    if (triangle != 0) cells_[triangle] = std::exchange(free_[size_for(seating.seats)], triangle);
  }

 private:
  static constexpr std::uint32_t kNoSeat = ~std::uint32_t{0};

  // The seats of each size of triangle. Each has about twice the cells of the last, and the
  // largest more than an Offset can reach.
  static constexpr auto kSeats = [] {
    std::array<std::uint32_t, 32> seats{2};
    for (std::size_t i = 1; i < seats.size(); ++i) seats[i] = seats[i - 1] * 7 / 5 + 1;
    return seats;
  }();

  static std::size_t size_for(std::uint32_t seats) {
    std::size_t size = 0;
    while (kSeats[size] < seats) ++size;
    return size;
  }

  void enlarge(Offset& triangle, const Seating& seating) {
    const std::size_t size = size_for(seating.seats + 1);
    Offset larger = free_[size];
    if (larger != 0) {
      free_[size] = cells_[larger];
    } else {
      const std::size_t end = cells_.size() + index(kSeats[size], 0);
      if (end > std::numeric_limits<Offset>::max()) throw Overrun();
      larger = static_cast<Offset>(cells_.size());
      grow_metered(cells_, end, meter_);
    }
    for (std::uint32_t row = 0; row < seating.seats; ++row) {
      meter_.spend(1 + row / 8);
      std::copy_n(&cells_[triangle + index(row, 0)], row + 1, &cells_[larger + index(row, 0)]);
    }
    release(std::exchange(triangle, larger), seating);
  }

  Meter& meter_;
  Buffer<Cell> cells_;
  std::array<Offset, kSeats.size()> free_{};  // By size; each names the next in its first cell.
};

}  // namespace miner
