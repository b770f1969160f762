// The only file that includes CLI11.
#include "cli/parser.h"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "failure.h"
#include "text/scan.h"

namespace miner::app {

Parser::Parser(const std::string& command, const char* purpose, const char* examples)
    : app_(std::make_unique<CLI::App>(purpose, "miner " + command)) {
  app_->footer(examples);
  app_->get_formatter()->column_width(28);
}

Parser::~Parser() = default;

void Parser::file(std::string& path) {
  app_->add_option("FILE", path, "The input, plain or gzip; - is standard input")
      ->type_name("")
      ->required();
}

void Parser::option(const char* name, const char* value, const std::string& help,
                    const std::function<void(const std::string&)>& take) {
  const auto take_all = [take](const CLI::results_t& texts) {
    for (const std::string& text : texts) take(text);
    return true;
  };
  app_->add_option(name, take_all, help)->type_name(value)->group(heading_);
}

void Parser::flag(const char* name, bool& value, const char* help) {
  const auto set = [&value] { value = true; };
  app_->add_flag_callback(name, set, help)->group(heading_);
}

void Parser::text(const char* name, const char* what, std::string& value, const char* help) {
  option(name, what, help, [name, &value](const std::string& text) {
    if (text.empty()) throw Failure(ExitStatus::bad_options, fmt::format("{} is empty", name));
    value = text;
  });
}

void Parser::labels(const char* name, std::vector<std::string>& values, const char* help) {
  option(name, "ITEM", help, [&values](const std::string& text) { values.push_back(text); });
  app_->get_option(name)->take_all();
}

void Parser::number(const char* name, double& value, const char* help) {
  option(name, "F", help, [name, &value](const auto& text) { value = parse_number(name, text); });
}

void Parser::duration(const char* name, Time& value, Time least, const char* help) {
  option(name, "DURATION", help,
         [name, least, &value](const auto& text) { value = parse_duration(name, text, least); });
}

void Parser::one_of(const char* name, const std::vector<std::string_view>& spellings,
                    const char* help, const std::function<void(std::size_t)>& take) {
  std::string names;
  for (const std::string_view each : spellings)
    names.append(names.empty() ? "" : ", ").append(each);
  option(name, "NAME", fmt::format("{}: {}", help, names), [=, this](const std::string& text) {
    for (std::size_t index = 0; index < spellings.size(); ++index) {
      if (same_name(spellings[index], text)) return take(index);
    }
    throw Failure(ExitStatus::bad_options, fmt::format("{} in {} takes one of {}; not {}", name,
                                                       app_->get_name(), names, excerpt(text)));
  });
}

void Parser::require(const char* name) { app_->get_option(name)->required(); }

std::optional<std::string> Parser::parse(int argc, const char* const* argv) {
  try {
    app_->parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return app_->help();
  } catch (const CLI::ParseError& error) {
    throw Failure(ExitStatus::bad_options,
                  fmt::format("{}. See {} --help.", error.what(), app_->get_name()));
  }
  return std::nullopt;
}

bool Parser::given(const std::string& name) const {
  const CLI::Option* option = app_->get_option_no_throw(name);
  return option != nullptr && option->count() > 0;
}

}  // namespace miner::app
