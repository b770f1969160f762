// A service that embeds libminer: one thread ingests orders, another asks what sells together
// right now, and a checkpoint lets the next run carry on where this one stopped.
//
//     example_service STATE_FILE ORDERS
#include <fcntl.h>
#include <miner/miner.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <future>
#include <iostream>
#include <iterator>
#include <random>
#include <string>
#include <system_error>
#include <vector>

namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

// Stands for a log that can be read from any offset. The best-selling pair changes as it goes.
std::vector<miner::Item> order_at(miner::Count offset) {
  std::minstd_rand random(offset + 1);
  random.discard(2);
  const auto pair = static_cast<miner::Item>(1000 + 2 * (offset / 1'000'000));
  std::vector<miner::Item> order(3);
  for (miner::Item& item : order) item = random() % 1000;
  if (offset % 4 == 0) order.insert(order.end(), {pair, pair + 1});
  return order;
}

miner::ItemsetWindow open_window(const fs::path& state) {
  if (!fs::exists(state)) return miner::ItemsetWindow({.size = 100'000});
  std::ifstream file(state, std::ios::binary);
  const std::vector<char> bytes(std::istreambuf_iterator<char>(file), {});
  return miner::ItemsetWindow::load(std::as_bytes(std::span(bytes)));
}

void sync_to_disk(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY);
  const int error = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) close(descriptor);
  if (error != 0) throw std::system_error(error, std::generic_category(), path);
}

// A crash at any moment leaves either the old checkpoint or the new one.
void save(const miner::Window& window, const fs::path& state) {
  const std::vector<std::byte> bytes = window.save();
  const fs::path fresh = state.string() + ".new";
  std::ofstream file(fresh, std::ios::binary);
  file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  file.close();
  if (!file) throw std::runtime_error("cannot write " + fresh.string());
  sync_to_disk(fresh);
  fs::rename(fresh, state);
  sync_to_disk(fs::absolute(state).parent_path());
}

void report(const miner::Window& window) {
  try {
    const miner::Patterns found = window.mine({.min_count = 100,
                                               .kind = miner::Kind::closed,
                                               .top = 3,
                                               .min_length = 2,
                                               .limits = {.max_memory = 64 << 20, .timeout = 5s},
                                               .threads = 1});
    std::cout << "after " << found.summary().position << " orders:";
    for (const miner::Pattern& pattern : found) {
      for (const miner::Item item : pattern.items) std::cout << ' ' << item;
      std::cout << " (" << pattern.count << ')';
    }
    std::cout << std::endl;
  } catch (const miner::Error& error) {
    // A query past its limits costs one report. The window is unharmed.
    std::cerr << "no report: " << error.what() << '\n';
  }
}

void serve(const fs::path& state, miner::Count orders) {
  miner::ItemsetWindow window = open_window(state);

  // The window's position is the log offset, so no order is lost or taken twice after a restart.
  std::future<void> ingest = std::async(std::launch::async, [&] {
    const miner::Count first = window.position();
    for (miner::Count offset = first; offset < first + orders; ++offset) {
      window.push(order_at(offset));
    }
  });

  // This is the query thread. Neither call stops the ingest, and neither needs a lock.
  for (bool done = false; !done;) {
    done = ingest.wait_for(100ms) == std::future_status::ready;
    report(window);
    save(window, state);
  }
  ingest.get();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: example_service STATE_FILE ORDERS\n";
    return 2;
  }
  try {
    serve(argv[1], std::stoull(argv[2]));
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
