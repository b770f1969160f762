// What the app takes from simdjson, whose header stays in json.cpp.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace miner::app {

bool is_utf8(std::string_view text);

/// Picks named fields out of JSON objects.
class JsonFields {
 public:
  /// Names match whatever their case; one spelled exactly so comes first.
  explicit JsonFields(std::vector<std::string> names);
  ~JsonFields();

  /// Reads a line that TextSource has padded. Returns what is wrong with it, or null.
  const char* parse(std::string_view line);

  /// What the field at `index` in the names holds, as text: nothing for null or no such field, and
  /// each element of an array. Valid until the next parse().
  [[nodiscard]] std::span<const std::string_view> values(std::size_t index) const {
    return fields_[index].values;
  }

  /// Whether any line so far had that field.
  [[nodiscard]] bool seen(std::size_t index) const { return fields_[index].seen; }

 private:
  struct Parser;
  struct Field {
    std::string name;
    std::vector<std::string_view> values{};
    bool exact = false;
    bool seen = false;
  };

  std::unique_ptr<Parser> parser_;
  std::vector<Field> fields_;
};

}  // namespace miner::app
