#include <gtest/gtest.h>
#include <miner/miner.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include "tests/checkpoint/sealed.h"

namespace miner {
namespace {

using Bytes = std::vector<std::byte>;
using Items = std::vector<Item>;

// These two files follow docs/checkpoints.md. They must load in every later version.
Bytes version1(const std::string& content) {
  const std::string path = MINER_CHECKPOINTS "/version1_" + content + ".bin";
  Bytes bytes(std::filesystem::file_size(path));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  return bytes;
}

// The message, or nothing if the bytes load.
template <class W>
std::string refusal(const Bytes& bytes) {
  try {
    static_cast<void>(W::load(bytes));
    return "";
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::invalid_input);
    return error.what();
  }
}

std::vector<std::pair<Items, Count>> listed(const Window& window) {
  std::vector<std::pair<Items, Count>> list;
  for (const Pattern& pattern : window.mine({.min_count = 3, .kind = Kind::closed})) {
    list.emplace_back(Items(pattern.items.begin(), pattern.items.end()), pattern.count);
  }
  return list;
}

void step(ItemsetWindow& window, std::mt19937 random, Time time) {
  Items record(random() % 5);
  for (Item& item : record) item = 0xfffffff0 + random() % 12;
  window.push(record, time);
}

void step(RepeatWindow& window, std::mt19937 random, Time time) {
  window.push(random() % 4, time);
  if (random() % 5 == 0) window.boundary();
}

template <class W>
class Checkpoint : public testing::Test {
 protected:
  const Bytes file = version1(std::is_same_v<W, ItemsetWindow> ? "records" : "symbols");
};
using Windows = testing::Types<ItemsetWindow, RepeatWindow>;
TYPED_TEST_SUITE(Checkpoint, Windows);

TEST(SymbolCheckpoint, KeepsLongSequencesAndTheirBoundaries) {
  std::mt19937 random(1);
  RepeatWindow window({.size = 9000});
  for (const int length : {700, 1, 1023, 1024, 1025, 2048, 64, 3500}) {
    window.boundary();
    for (int i = 0; i < length; ++i) window.push(random() % 3);
  }
  const RepeatWindow loaded = RepeatWindow::load(window.save());
  EXPECT_EQ(listed(loaded), listed(window));
  EXPECT_EQ(loaded.save(), window.save());
}

TYPED_TEST(Checkpoint, AWindowThatIsOftenReloadedEqualsAnUnbrokenOne) {
  for (const WindowOptions options : {WindowOptions{},
                                      {.size = 1},
                                      {.size = 65},
                                      {.size = 700},
                                      {.span = 90},
                                      {.size = 40, .span = 60}}) {
    std::mt19937 random(options.size + options.span);
    TypeParam unbroken(options);
    TypeParam resumed = TypeParam::load(unbroken.save());
    Time time = -500;
    for (int i = 0; i < 1500; ++i) {
      const std::mt19937 draws(random());
      step(unbroken, draws, time += random() % 3);
      step(resumed, draws, time);
      if (random() % 40 != 0) continue;
      unbroken.advance(time += random() % 100);
      resumed.advance(time);
      resumed = TypeParam::load(resumed.save());
      ASSERT_EQ(resumed.options(), options);
      ASSERT_EQ(resumed.position(), unbroken.position());
      ASSERT_EQ(resumed.size(), unbroken.size());
      ASSERT_EQ(resumed.now(), unbroken.now());
      ASSERT_EQ(listed(resumed), listed(unbroken));
      ASSERT_EQ(resumed.save(), unbroken.save());
    }
  }
}

TYPED_TEST(Checkpoint, AVersion1FileIsSavedAsItWasLoaded) {
  EXPECT_EQ(TypeParam::load(this->file).save(), this->file);
}

TYPED_TEST(Checkpoint, EveryTruncationAndEveryFlippedBitIsRefused) {
  for (std::size_t size = 0; size < this->file.size(); ++size) {
    const Bytes cut(this->file.begin(), this->file.begin() + size);
    EXPECT_NE(refusal<TypeParam>(cut), "") << size;
    EXPECT_NE(refusal<TypeParam>(sealed(cut)), "") << size;
    for (int bit = 0; bit < 8; ++bit) {
      Bytes flipped = this->file;
      flipped[size] ^= std::byte{1} << bit;
      EXPECT_NE(refusal<TypeParam>(flipped), "") << size << ' ' << bit;
    }
  }
}

TYPED_TEST(Checkpoint, NonsenseUnderARightChecksumIsRefusedByName) {
  const auto with_byte = [&](std::size_t offset, int value) {
    Bytes bytes = this->file;
    bytes[offset] = static_cast<std::byte>(value);
    return refusal<TypeParam>(sealed(bytes));
  };
  EXPECT_NE(with_byte(8, 2).find("version 2"), std::string::npos);
  EXPECT_NE(with_byte(13, 1).find("flags"), std::string::npos);
  EXPECT_NE(with_byte(16, 2).find("more than its window keeps"), std::string::npos);
  EXPECT_NE(with_byte(31, 0x80).find("out of range"), std::string::npos);
  EXPECT_NE(with_byte(40, 2).find("bytes follow"), std::string::npos);
  EXPECT_NE(with_byte(47, 1).find("out of range"), std::string::npos);
}

TEST(Version1, RecordsKeepTheirTimesAndPositionsPast32Bits) {
  ItemsetWindow window = ItemsetWindow::load(version1("records"));
  const Count position = (Count{1} << 32) + 5;
  EXPECT_EQ(window.options(), (WindowOptions{.size = 3, .span = 100}));
  EXPECT_EQ(window.now(), 10);
  EXPECT_EQ(window.positions_of(Items{1, 2}), (std::vector{position - 2, position}));
  EXPECT_EQ(window.count_of(Items{0xffffffff}), 1U);
  window.advance(79);
  EXPECT_EQ(window.size(), 3U);
  window.advance(80);
  EXPECT_EQ(window.size(), 2U);
}

TEST(Version1, SymbolsKeepTheirBoundariesAlsoAfterTheNewest) {
  RepeatWindow window = RepeatWindow::load(version1("symbols"));
  EXPECT_EQ(window.positions_of(Items{1, 2}), (std::vector<Count>{6, 8}));
  EXPECT_EQ(window.positions_of(Items{2, 1}), (std::vector<Count>{9}));
  window.push(2);
  EXPECT_EQ(window.positions_of(Items{1, 2}), (std::vector<Count>{8}));
}

TEST(Version1, TheOtherKindOfWindowIsRefused) {
  EXPECT_NE(refusal<RepeatWindow>(version1("records")).find("of records"), std::string::npos);
  EXPECT_NE(refusal<ItemsetWindow>(version1("symbols")).find("of symbols"), std::string::npos);
}

}  // namespace
}  // namespace miner
