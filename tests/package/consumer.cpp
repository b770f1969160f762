// Exits with 0 if both miners and a standing query answer, and an Error crosses the library's edge.
#include <miner/miner.h>

int main() {
  miner::ItemsetWindow baskets({.size = 2});
  baskets.push({7});
  baskets.push({1, 2});
  baskets.push({1, 2, 3});
  const miner::Query query{.min_count = 2, .kind = miner::Kind::closed};
  const miner::Patterns found = miner::ItemsetWindow::load(baskets.save()).mine(query);
  if (found.size() != 1 || found[0].items.size() != 2 || found[0].count != 2) return 1;
  if (baskets.rules({.itemsets = query}).size() != 2) return 2;

  miner::RepeatWindow symbols;
  miner::StandingQuery standing = symbols.watch(query);
  for (const miner::Item symbol : {1, 2, 3, 1, 2}) symbols.push(symbol);
  if (standing.changes().entered.size() != 1) return 3;

  try {
    static_cast<void>(baskets.mine({}));
  } catch (const miner::Error& error) {
    return error.code() == miner::ErrorCode::invalid_options ? 0 : 4;
  }
  return 5;
}
