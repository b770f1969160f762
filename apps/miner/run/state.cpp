#include "run/state.h"

#include <fmt/core.h>
#include <miner/error.h>

#include <array>
#include <utility>

#include "checkpoint/state_file.h"
#include "text/json.h"

namespace miner::app {
namespace {

// The options that give saved content its meaning, so that a resumed run must share them.
std::array<std::pair<const char*, bool>, 7> shape_of(const ReplayOptions& options) {
  return {{{"the command repeats", options.input.content == Content::symbols},
           {"the command music", !options.catalog.path.empty()},
           {"--transpose", options.catalog.transpose},
           {"--time", !options.input.time.empty()},
           {"--key", !options.input.key.empty()},
           {"--group", !options.input.group.empty()},
           {"--gap", options.input.gap != 0}}};
}

std::string spelled(const WindowOptions& window) {
  if (window.size != 0) return fmt::format("--window {}", window.size);
  if (window.span != 0)
    return fmt::format("--span {}s", static_cast<double>(window.span) / kSecond);
  return "no --window or --span";
}

}  // namespace

RunState::RunState(ReplayOptions given)
    : options(std::move(given)), times(options.input.date_order, options.input.time_unit) {
  if (options.resume.empty()) {
    make_parts();
    return;
  }
  try {
    load(read_state(options.resume));
  } catch (const Malformed& fault) {
    throw damaged_state(options.resume, fault.what());
  } catch (const Error& error) {
    if (error.code() != ErrorCode::invalid_input) throw;
    throw damaged_state(options.resume, error.what());
  }
}

void RunState::make_parts() {
  if (!options.catalog.path.empty()) {
    catalog = std::make_unique<Catalog>(options.catalog, options.input.encoding, labels);
  }
  reporter = std::make_unique<Reporter>(options, labels, catalog.get());
  replay = std::make_unique<Replay>(options, labels, catalog.get(), *reporter);
  start_again();
}

void RunState::start_again() {
  replay->clear();
  assembler =
      std::make_unique<Assembler>(options.input, [this](const Unit& unit) { replay->take(unit); });
}

Marks RunState::items_in_use() const {
  Marks marks{std::vector<bool>(labels.item_limit())};
  if (catalog) catalog->mark(marks);
  reporter->mark(marks);
  replay->lanes().mark(marks);
  assembler->mark(marks);
  return marks;
}

void RunState::sweep_labels() {
  const Marks marks = items_in_use();
  replay->lanes().forget_items();
  labels.sweep(marks.marked, marks.effort);
}

std::string RunState::encode_stream() const {
  Encoder encoder;
  for (const auto& [name, given] : shape_of(options)) encoder.flag(given);
  encoder.number(options.window.size);
  encoder.time(options.window.span);

  const Marks marks = items_in_use();
  encoder.number(marks.marked.size());
  for (Item item = 0; item < marks.marked.size(); ++item) {
    encoder.flag(marks.marked[item]);
    if (marks.marked[item]) encoder.text(labels.text(item));
  }

  encoder.number(bookmark.taken);
  encoder.flag(bookmark.sorted);
  encoder.flag(bookmark.ended);
  encoder.number(bookmark.read.bytes);
  encoder.number(bookmark.read.checksum);
  times.save(encoder);
  encoder.number(spmf_names.size());
  for (const auto& [number, name] : spmf_names) {
    encoder.text(number);
    encoder.text(name);
  }
  assembler->save(encoder);
  replay->save_windows(encoder);
  return std::move(encoder.bytes());
}

std::string RunState::encode_reports() const {
  Encoder encoder;
  replay->lanes().save_reports(encoder);
  return std::move(encoder.bytes());
}

void RunState::adopt_settings(Decoder& decoder) {
  const auto refuse = [&](const std::string& saved_with) {
    throw Failure(ExitStatus::bad_options,
                  fmt::format("{} was saved {}; resume it the same way, or start without --resume",
                              options.resume, saved_with));
  };
  for (const auto& [name, given] : shape_of(options)) {
    if (decoder.flag() != given) refuse(fmt::format("{} {}", given ? "without" : "with", name));
  }
  const WindowOptions saved{.size = decoder.number(kMaxWindowSize), .span = decoder.time()};
  Decoder::require(saved.span == 0 || (saved.span > 0 && saved.size == 0 && options.output.timed));
  if (options.window != saved && options.window != WindowOptions{})
    refuse("with " + spelled(saved));
  options.window = saved;
}

void RunState::load(std::string_view body) {
  Decoder decoder(body, labels);
  const auto label = [&] {
    const std::string_view text = decoder.text();
    Decoder::require(is_utf8(text));
    return std::string(text);
  };
  adopt_settings(decoder);

  std::vector<std::optional<std::string>> texts(decoder.length());
  for (auto& text : texts) {
    if (decoder.flag()) text = label();
  }
  labels.restore(texts);
  make_parts();

  bookmark = {.taken = decoder.number(),
              .sorted = decoder.flag(),
              .ended = decoder.flag(),
              .read = {decoder.number(), static_cast<std::uint32_t>(decoder.number(UINT32_MAX))}};
  times.load(decoder);
  for (std::size_t left = decoder.length(); left > 0; --left) {
    const std::string number = label();
    spmf_names[number] = label();
  }
  assembler->load(decoder);
  replay->load(decoder);
  Decoder::require(decoder.done());
}

}  // namespace miner::app
