#pragma once

#include <string>

namespace miner::app {

struct CatalogOptions {
  std::string path{};  ///< Empty for every command but `music` and `generate queries`.
  std::string id = "id";
  std::string melody = "melody";
  std::string key = "key";
  std::string title{};  ///< Empty takes the column `title`, or else the id.
  bool transpose = false;
  bool skip_unknown = false;
};

}  // namespace miner::app
