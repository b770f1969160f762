// Exits with 0 if the C API mines, and reports an error as a status.
#include <miner/miner_c.h>

int main(void) {
  const uint32_t items[] = {1, 2, 1, 2, 3, 4};
  const size_t offsets[] = {0, 2, 5, 6};
  const miner_query query = {.min_count = 2, .kind = MINER_CLOSED};
  const miner_query no_threshold = {0};
  miner_window* window = NULL;
  miner_patterns* found = NULL;

  const int right = miner_window_new(MINER_RECORDS, 100, 0, &window, NULL) == MINER_OK &&
                    miner_push_records(window, items, 6, offsets, NULL, 3, NULL) == MINER_OK &&
                    miner_mine(window, &no_threshold, &found, NULL) == MINER_INVALID_OPTIONS &&
                    miner_mine(window, &query, &found, NULL) == MINER_OK && found->size == 1 &&
                    found->offsets[1] == 2 && found->items[0] == 1 && found->items[1] == 2 &&
                    found->counts[0] == 2;

  miner_free(found);
  miner_window_free(window);
  return right ? 0 : 1;
}
