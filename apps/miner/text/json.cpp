#include "text/json.h"

#include <simdjson.h>

#include <utility>

#include "text/scan.h"

namespace miner::app {
namespace {

namespace json = simdjson::ondemand;

static_assert(kTextPadding >= simdjson::SIMDJSON_PADDING);

// False for an object or an array. Numbers are kept as they were typed.
bool add_scalar(json::value value, std::vector<std::string_view>& texts) {
  const json::json_type type = value.type();
  if (type == json::json_type::object || type == json::json_type::array) return false;
  if (type == json::json_type::string) {
    texts.push_back(value.get_string());
    return true;
  }
  const std::string_view token = trim(value.raw_json_token());
  if (token == "null") return true;
  if (token != "true" && token != "false" &&
      token.find_first_not_of("0123456789+-.eE") != std::string_view::npos) {
    throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
  }
  texts.push_back(token);
  return true;
}

bool add_value(json::value value, std::vector<std::string_view>& texts) {
  if (value.type() != json::json_type::array) return add_scalar(value, texts);
  for (json::value element : value.get_array()) {
    if (!add_scalar(element, texts)) return false;
  }
  return true;
}

}  // namespace

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

struct JsonFields::Parser : json::parser {};

JsonFields::JsonFields(std::vector<std::string> names) : parser_(std::make_unique<Parser>()) {
  for (std::string& name : names) fields_.push_back({std::move(name)});
}

JsonFields::~JsonFields() = default;

const char* JsonFields::parse(std::string_view line) try {
  for (Field& field : fields_) {
    field.values.clear();
    field.exact = false;
  }
  json::document document =
      parser_->iterate(line.data(), line.size(), line.size() + simdjson::SIMDJSON_PADDING);
  for (json::field member : document.get_object()) {
    const std::string_view name = trim(member.unescaped_key().value());
    const json::value value = member.value();
    const Field* first = nullptr;  // A value can be read only once.
    for (Field& field : fields_) {
      if (!same_name(name, field.name) || (field.exact && name != field.name)) continue;
      field.exact = name == field.name;
      field.seen = true;
      field.values.clear();
      if (first != nullptr) {
        field.values = first->values;
      } else if (!add_value(value, field.values)) {
        return "a field that is asked for holds an object, or an array in an array";
      }
      first = &field;
    }
  }
  return document.current_location().error() == simdjson::SUCCESS ? "text follows the object"
                                                                  : nullptr;
} catch (const simdjson::simdjson_error&) {
  return "this is not one whole JSON object";
}

}  // namespace miner::app
