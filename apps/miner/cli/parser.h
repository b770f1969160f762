#pragma once

#include <miner/types.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/values.h"

namespace CLI {
class App;
}

namespace miner::app {

/// Declares options under headings. Each value is read by cli/values.h, for its messages.
class Parser {
 public:
  Parser(const std::string& command, const char* purpose, const char* examples);
  ~Parser();

  void heading(const char* text) { heading_ = text; }

  void file(std::string& path);
  void option(const char* name, const char* value, const std::string& help,
              const std::function<void(const std::string&)>& take);
  void flag(const char* name, bool& value, const char* help);
  void text(const char* name, const char* what, std::string& value, const char* help);
  void labels(const char* name, std::vector<std::string>& values, const char* help);
  void number(const char* name, double& value, const char* help);
  void duration(const char* name, Time& value, Time least, const char* help);

  template <class Number>
  void count(const char* name, Number& value, std::uint64_t least, const char* help) {
    option(name, "N", help, [name, least, &value](const std::string& text) {
      value =
          static_cast<Number>(parse_count(name, text, least, std::numeric_limits<Number>::max()));
    });
  }

  template <class Value>
  void choice(const char* name, Value& value,
              const std::vector<std::pair<std::string_view, Value>>& choices, const char* help) {
    std::vector<std::string_view> spellings;
    spellings.reserve(choices.size());
    for (const auto& choice : choices) spellings.push_back(choice.first);
    one_of(name, spellings, help,
           [choices, &value](std::size_t index) { value = choices[index].second; });
  }

  /// For an option that is declared already.
  void require(const char* name);

  /// Reads the words after argv[0]. Returns the help if that was asked for.
  std::optional<std::string> parse(int argc, const char* const* argv);

  [[nodiscard]] bool given(const std::string& name) const;

 private:
  void one_of(const char* name, const std::vector<std::string_view>& spellings, const char* help,
              const std::function<void(std::size_t)>& take);

  std::unique_ptr<CLI::App> app_;
  const char* heading_ = "Options";
};

}  // namespace miner::app
