// The kernels of the itemset search on each target, beside AND with popcount written by hand.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "kernels/intersection.h"
#include "kernels/lists.h"
#include "kernels/narrow.h"
#include "kernels/threshold.h"
#include "kernels/wide.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace miner::kernels {
namespace {

constexpr std::size_t kWords = 512;  // A window of 32,768.
constexpr std::uint32_t kColumns = 64;

#ifdef __x86_64__
[[gnu::target("popcnt")]] std::uint64_t by_scalar_popcnt(const Word* a, const Word* b) {
  std::uint64_t sum = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kWords; ++i) sum += _mm_popcnt_u64(a[i] & b[i]);
  return sum;
}

[[gnu::target("avx512f,avx512vpopcntdq")]] std::uint64_t by_intrinsics(const Word* a,
                                                                       const Word* b) {
  __m512i sums[2] = {_mm512_setzero_si512(), _mm512_setzero_si512()};
  for (std::size_t i = 0; i < kWords; i += 16) {
    sums[0] += _mm512_popcnt_epi64(_mm512_load_si512(a + i) & _mm512_load_si512(b + i));
    sums[1] += _mm512_popcnt_epi64(_mm512_load_si512(a + i + 8) & _mm512_load_si512(b + i + 8));
  }
  alignas(kLineBytes) Word lanes[kLineWords];
  _mm512_store_si512(lanes, sums[0] + sums[1]);
  return std::reduce(lanes, lanes + kLineWords);
}
#endif

// Random bits, seen as each kernel takes them.
struct Input {
  Input() {
    std::mt19937_64 random(1);
    std::generate_n(matrix.get(), (kColumns + 1) * kWords, random);
    std::iota(positions.begin(), positions.end(), 0);
    for (std::size_t i = 0; i < 8; ++i) {
      bands.push_back({matrix.get() + i * kWords, Word{0x0101} << i, 0});
      folded.push_back({out.get() + i * kColumns, 0, 0});
      starts.insert(starts.end(), {positions[2 * i] * 8, positions[2 * i + 1] * 8});
    }
    for (std::size_t row = 0; row < kWords; ++row) {
      rows.push_back(cells.size());
      cells.push_back(10);
      for (int i = 0; i < 10; ++i) cells.push_back(random() % 1000);
    }
    cells.resize(cells.size() + 2 * kListPadding);
  }

  [[nodiscard]] const Word* column(std::size_t index) const { return &matrix[index * kWords]; }
  [[nodiscard]] WideColumns wide() const { return {column(1), kWords, nullptr, positions.data()}; }
  Tally tally(std::uint32_t least) { return {least, 16, numbers.data(), keys.data()}; }

  AlignedArray<Word> matrix = make_aligned<Word>((kColumns + 1) * kWords);
  AlignedArray<Word> out = make_aligned<Word>(kWords);
  std::vector<std::uint32_t> positions = std::vector<std::uint32_t>(kColumns);
  std::vector<std::size_t> offsets = std::vector<std::size_t>(kColumns);
  std::vector<std::uint32_t> numbers = std::vector<std::uint32_t>(32 * kWords);
  std::vector<Key> keys = std::vector<Key>(2 * kWords);
  std::vector<Band> bands, folded, spare = std::vector<Band>(8);
  std::vector<Fold> folds = std::vector<Fold>(8);
  std::vector<std::uint32_t> starts, cells, rows;
};

// `units` is what one call goes through: words, or numbers for the kernels over lists.
template <class Call>
void add(const std::string& name, std::size_t units, Call call) {
  benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State& state) {
    Input input;
    for ([[maybe_unused]] auto round : state) {
      benchmark::DoNotOptimize((call(input), input));
    }
    state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(units));
  });
}

void add_wide(Target target, const std::string& on) {
  const WideKernels& wide = wide_kernels(target);
  add("and_popcount" + on, kWords,
      [=](Input& in) { wide.and_popcount(in.column(0), in.column(1), kWords); });
  add("intersect" + on, kWords,
      [=](Input& in) { wide.intersect(in.column(0), in.column(1), in.out.get(), kWords); });
  add("tally_batch" + on, 8 * kWords, [=](Input& in) {
    Tally tally = in.tally(1);
    wide.tally(in.wide(), in.column(0), 0, 8, tally);
  });
  add("covered" + on, kWords,
      [=](Input& in) { wide.covered(in.wide(), in.column(1), 0, 1, in.positions.data(), 0); });
  add("grow" + on, 8 * kWords, [=](Input& in) {
    wide.grow(in.wide(), in.column(0), 8, 1, 2000, in.numbers.data(), in.out.get());
  });
  add("transpose" + on, kWords, [=](Input& in) { wide.transpose(in.matrix.get(), kLineWords); });
  add("count_intersection" + on, 3 * kWords, [count = count_intersection_for(target)](Input& in) {
    count(std::array{in.column(0), in.column(1), in.column(2)}, kWords);
  });
}

void add_narrow(Target target, const std::string& on) {
  const NarrowKernels& narrow = narrow_kernels(target);
  add("select_bands" + on, 8,
      [=](Input& in) { narrow.select(in.bands.data(), 8, 0, in.spare.data()); });
  add("tally_by_bands" + on, 8 * kWords, [=](Input& in) {
    Tally tally = in.tally(14);
    narrow.tally(in.bands.data(), 8, kWords, 0, tally);
  });
  add("tally_by_rows" + on, 8 * kWords, [=](Input& in) {
    Tally tally = in.tally(14);
    narrow.tally_by_rows(in.column(0), in.starts.data(), in.bands.data(), 8, kWords, kWords, tally);
  });
  add("fold" + on, 8 * kColumns, [=](Input& in) {
    narrow.plan_folds(in.bands.data(), 8, in.folds.data(), in.spare.data());
    narrow.fold(in.bands.data(), 8, in.folds.data(), in.offsets.data(), kColumns, in.folded.data());
  });
  add("sort_keys" + on, 24, [=](Input& in) {
    std::copy_n(in.column(0), 24, in.keys.data());
    narrow.sort_keys(in.keys.data(), 24);
  });
  add("flatten" + on, 10 * kWords, [flatten = list_kernels(target).flatten](Input& in) {
    Flattened out{in.numbers.data(), in.numbers.data() + 16 * kWords, 0, 12 * kWords};
    flatten(in.cells.data(), in.rows.data(), 0, kWords, 500, out);
  });
}

[[maybe_unused]] const bool registered = [] {
#ifdef __x86_64__
  add("and_popcount/scalar_popcnt", kWords,
      [](Input& in) { in.out[0] = by_scalar_popcnt(in.column(0), in.column(1)); });
  if (available_targets().front() == Target::avx512) {
    add("and_popcount/intrinsics", kWords,
        [](Input& in) { in.out[0] = by_intrinsics(in.column(0), in.column(1)); });
  }
#endif
  for (const Target target : available_targets()) {
    const std::string on = std::string(1, '/').append(name_of(target));
    add_wide(target, on);
    add_narrow(target, on);
  }
  add("indices_reaching/baseline", 10 * kWords,
      [](Input& in) { indices_reaching(in.cells.data(), 10 * kWords, 995, in.numbers.data()); });
  return true;
}();

}  // namespace
}  // namespace miner::kernels
