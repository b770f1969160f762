// Runs one command, and turns whatever ends it into a message and an exit status.
#include <fmt/core.h>
#include <miner/error.h>
#include <miner/info.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <string>
#include <utility>
#include <variant>

#include "cli/command_line.h"
#include "failure.h"
#include "music/catalog.h"
#include "output/console/channel.h"
#include "output/console/closed.h"
#include "process/interrupt.h"
#include "process/note.h"
#include "run/run.h"
#include "text/scan.h"
#include "text/spell.h"

namespace miner::app {
namespace {

// Runs no destructors: freeing the windows of many keys took a fifth of a run (the writers suite).
[[noreturn]] void end(ExitStatus status) {
  // Ending by the signal itself tells a calling script to stop too.
  if (interrupted()) std::raise(interrupting_signal);
  std::_Exit(static_cast<int>(status));
}

struct Perform {
  void operator()(const PrintText& command) const {
    Channel channel;
    channel.append(command.text);
    channel.commit();
    channel.finish();
  }

  void operator()(const PrintInfo& info) const {
    const bool json = info.format == OutputFormat::jsonl;
    const std::vector<std::string> targets = simd_available();
    std::string list;
    for (const std::string& target : targets) {
      if (!list.empty()) list += json ? "," : ", ";
      list += json ? json_string(target) : target;
    }
    const unsigned threads =
        info.threads == 0 ? threads_available() : std::min(info.threads, threads_available());
    const char* const layout =
        json ? "{{\"version\":\"{}\",\"simd\":\"{}\",\"simd_available\":[{}],\"threads\":{}}}\n"
             : "version         {}\nsimd            {}\nsimd available  {}\nthreads         {}\n";
    (*this)(PrintText{fmt::format(fmt::runtime(layout), version(),
                                  info.simd.empty() ? targets.front() : info.simd, list, threads)});
  }

  void operator()(const ReplayOptions& options) const {
    catch_interrupts();
    const std::unique_ptr<RunState> state = run(options);
    end(ExitStatus::done);
  }

  void operator()(const GenerateBaskets& options) const { generate(options); }
  void operator()(const GenerateSymbols& options) const { generate(options); }

  void operator()(const GenerateCatalogQueries& options) const {
    Labels labels;
    generate(options.queries, Catalog(options.catalog, options.encoding, labels).ids());
  }
};

// The library writes `min_count` for what the app calls --min-count.
std::string with_flags(std::string_view message) {
  std::string text;
  while (true) {
    text += take_until(message, '`');
    if (message.empty()) return text;
    std::string name(take_until(message, '`'));
    std::replace(name.begin(), name.end(), '_', '-');
    text += "--" + (name == "size" ? "window" : name);
  }
}

ExitStatus status_of(ErrorCode code) {
  if (code == ErrorCode::invalid_options) return ExitStatus::bad_options;
  return code == ErrorCode::invalid_input ? ExitStatus::bad_input : ExitStatus::limit;
}

ExitStatus fail(const Failure& failure) {
  print_note(failure.what());
  if (failure.details() != nullptr) std::fprintf(stderr, "%s\n", failure.details());
  return failure.status();
}

ExitStatus perform(int argc, const char* const* argv) try {
  std::visit(Perform(), parse_command_line(argc, argv));
  return ExitStatus::done;
} catch (const OutputClosed&) {
  return ExitStatus::done;
} catch (const Interrupted&) {
  return ExitStatus::done;
} catch (const Failure& failure) {
  return fail(failure);
} catch (const Error& error) {
  return fail({status_of(error.code()), with_flags(error.what())});
} catch (const std::bad_alloc&) {
  return fail({ExitStatus::limit, "out of memory. Give a smaller --window or --span."});
} catch (const std::exception& error) {
  return fail({ExitStatus::bad_input, error.what()});
}

}  // namespace
}  // namespace miner::app

int main(int argc, char** argv) {
  // A closed pipe and a file-size limit then come as errors of write().
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  miner::app::end(miner::app::perform(argc, argv));
}
