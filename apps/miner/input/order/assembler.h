// Turns rows, as they arrive, into what enters a window, in order of time.
//
//   no --group           rows -> put in order
//   --group              rows -> gather neighbours -> put in order
//   --group and --gap    rows -> put in order -> gather sessions
//
// Putting in order holds back what is within the lateness of the newest time. Sessions end in the
// order of their last rows, so the one to end next is always at the front of a list.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

#include "checkpoint/codec.h"
#include "input/options.h"
#include "input/order/seen_groups.h"
#include "input/rows/unit.h"
#include "labels/marks.h"

namespace miner::app {

/// The rows cannot be taken as they come.
class Disorder : public std::runtime_error {
 public:
  enum class Cause { time_went_back, group_came_back, group_too_wide };

  Disorder(Cause cause, const std::string& message) : std::runtime_error(message), cause_(cause) {}

  [[nodiscard]] Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

class Assembler {
 public:
  using Sink = std::function<void(const Unit&)>;

  Assembler(const InputOptions& options, Sink sink);

  /// Throws Disorder.
  void add(const Unit& row);

  /// Passes on all that is held. Throws Disorder.
  void finish();

  /// Changes how groups that come back are found. Call it before the first add().
  void remember(SeenGroups::Memory memory) { seen_.set_memory(memory); }

  /// Whether the open group, if it ended now, would be too late to enter.
  [[nodiscard]] bool is_behind() const {
    return !neighbours_.name.empty() && neighbours_.time < least_time_;
  }

  void mark(Marks& marks) const;
  void save(Encoder& encoder) const;
  void load(Decoder& decoder);

 private:
  /// A Unit that owns its content.
  struct Group {
    Time time = 0;
    Item key = 0;
    std::string name{};
    std::vector<Item> items{};
    std::vector<Time> times{};  ///< Of each item, where a sequence's rows may need sorting.
  };

  void gather_neighbours(const Unit& row);
  void end_neighbours();
  void put_in_order(const Unit& unit);
  void pass_on(const Unit& unit);
  void release_up_to(Time time);
  void gather_session(const Unit& row);
  void end_oldest_session();
  const std::string& session_id(Item key, std::string_view name);
  void extend(Group& group, const Unit& row) const;
  void narrow(Group& group) const;

  void save(const Group& group, Encoder& encoder) const;
  [[nodiscard]] Group load_group(Decoder& decoder) const;

  const InputOptions& options_;
  const bool gathers_neighbours_;
  const bool sorts_symbols_;
  Sink sink_;

  Group neighbours_;  ///< Has no name while none is open.
  SeenGroups seen_{SeenGroups::Memory::recent};

  Time least_time_ = -kMaxTime;  ///< That may still come.
  std::multimap<Time, Group> held_;

  std::list<Group> sessions_;
  std::unordered_map<std::string, std::list<Group>::iterator> session_by_id_;
  std::string session_id_;
};

}  // namespace miner::app
