// The format long, from JSON Lines.
#include <fmt/core.h>

#include "input/limits.h"
#include "input/rows/formats.h"
#include "text/json.h"
#include "text/scan.h"

namespace miner::app {
namespace {

class JsonRows final : public RowReader {
 public:
  JsonRows(TextSource& source, const InputOptions& options, TimeParser& times, Labels* labels)
      : RowReader(source, options, times, labels),
        asked_(asked_columns(options)),
        fields_(names_of(asked_)) {}

 private:
  static std::vector<std::string> names_of(const std::vector<ColumnName>& columns) {
    std::vector<std::string> names;
    names.reserve(columns.size());
    for (const ColumnName& column : columns) names.push_back(column.name);
    return names;
  }

  bool read() override {
    for (std::string_view line; !(line = source_.take_line()).empty();) {
      place_ = line.data();
      if ((line = trim(line)).empty()) continue;
      if (const char* fault = fields_.parse(line)) {
        throw failure(fmt::format("{}. JSON Lines has one flat object on each line.", fault));
      }
      if (first_line_.empty()) first_line_ = excerpt(line);
      bool has_item = false;
      for (const std::string_view value : fields_.values(0)) {
        if (trim(value).empty()) continue;
        add_item(trim(value));
        has_item = true;
      }
      if (!has_item) continue;
      if (options_.content == Content::records && fields_.values(0).size() > kMaxRecordWidth) {
        throw failure(too_wide(), ExitStatus::limit);
      }
      std::size_t field = 0;
      if (!options_.time.empty()) time_ = only_value(++field);
      if (!options_.key.empty()) key_ = only_value(++field);
      if (!options_.group.empty()) group_ = only_value(++field);
      return true;
    }
    require_fields();
    return false;
  }

  [[nodiscard]] std::string_view only_value(std::size_t field) const {
    const auto values = fields_.values(field);
    if (values.size() > 1) {
      throw failure(fmt::format("the field {} holds several values, and {} takes one.",
                                excerpt(asked_[field].name), asked_[field].option));
    }
    return values.empty() ? std::string_view() : trim(values[0]);
  }

  // Any one line may lack a field.
  void require_fields() const {
    for (std::size_t field = 0; field < asked_.size() && !first_line_.empty(); ++field) {
      if (fields_.seen(field)) continue;
      throw Failure(
          ExitStatus::bad_input,
          fmt::format("{}: no line has a field {} for {}. The first is {}.", source_.name(),
                      excerpt(asked_[field].name), asked_[field].option, first_line_));
    }
  }

  std::vector<ColumnName> asked_;
  JsonFields fields_;
  std::string first_line_;
};

}  // namespace

std::unique_ptr<RowReader> open_json_rows(TextSource& source, const InputOptions& options,
                                          TimeParser& times, Labels* labels) {
  return std::make_unique<JsonRows>(source, options, times, labels);
}

}  // namespace miner::app
