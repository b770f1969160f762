// The itemset search: depth first, with the most frequent items first at every node, so that the
// children with many candidates have few rows.
//
// - An item in every row of a projection is a perfect extension. It is carried, never branched on.
// - A branch is dropped if an excluded item is in all its rows, since another branch has the same
//   sets with that item. So closed and maximal sets need no store of those found so far.
// - A greedy look-ahead grows one frequent set from the candidates. All its subsets are frequent,
//   so they are counted by formula, and none is maximal: only the other candidates are branched on.
//
// Each node holds its projection in the cheapest form (see node.h). The wide and narrow forms walk
// the same tree, so a choice between them never shows. The cost is a few kernel calls for each
// closed set at most, and the memory is that of one path from the root.
#include "itemsets/search.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "itemsets/costs.h"
#include "itemsets/list_form.h"
#include "itemsets/narrow_form.h"
#include "itemsets/repacker.h"
#include "itemsets/reporter.h"
#include "itemsets/root.h"
#include "itemsets/wide_form.h"

namespace miner::itemsets {
namespace {

constexpr std::uint64_t kEffortPerNode = 24;
constexpr std::uint64_t kEffortPerPoll = 20'000;

// Later children have more candidates. Their output stays about level for this share of those
// before.
constexpr std::uint64_t kSteadyOneIn = 8;

// A node on the path from the root.
struct Step {
  Node node;
  Arena::Mark mark;  // Past the node's own memory.

  // What its children have cost foretells what the next will.
  std::uint64_t counts_before;
  std::uint64_t heaviest;  // The most columns counted under one child so far.
  std::uint64_t output_before;
  std::uint64_t last_output;  // Of the last child that had children.
};

// Where a job starts: a path, and for each step of it the arena that holds its node.
struct Start {
  std::shared_ptr<const Database> database;
  std::vector<Step> path;
  std::vector<std::shared_ptr<const Arena>> arenas;
};

// One job: the walk through the children that are left along a path.
class Walk {
 public:
  Walk(Sink& sink, const Start& start)
      : sink_(sink),
        plan_(sink.plan()),
        start_(start),
        arena_(std::make_shared<Arena>(sink.budget())),
        work_(plan_, sink.budget(), *arena_, *start.database),
        reporter_(work_, sink),
        lists_(work_),
        wide_(work_),
        narrow_(work_),
        repacker_(work_),
        taken_(start.database->columns + 1, sink.budget()),
        path_(start.path.size() + 16, sink.budget()),
        inherited_(start.path.size()) {
    std::copy(start.path.begin(), start.path.end(), path_.begin());
    follow_floor();
  }

  void from_root(Node root) {
    if (root.candidates == 0) return report_leaf(root, false);
    if (!settle(root, 0)) return;
    path_[0] = {root, work_.arena.mark()};
    from(0);
  }

  void from(std::size_t depth) {
    // The first child may be a long step, and idle threads should not wait for it.
    while (poll(depth)) {
    }
    while (true) {
      Step& step = path_[depth];
      if (step.node.next == step.node.end) {
        if (depth == 0) break;
        Step& parent = path_[depth - 1];
        parent.heaviest = std::max(parent.heaviest, work_.column_counts - step.counts_before);
        parent.last_output = work_.output - step.output_before;
        inherited_ = std::min(inherited_, depth--);
        continue;
      }
      work_.arena.rewind(step.mark);
      Step& child = path_[depth + 1];
      child.counts_before = work_.column_counts;
      child.output_before = work_.output;
      if (visit(step, child.node)) {
        child.mark = work_.arena.mark();
        child.heaviest = child.last_output = 0;
        if (++depth + 1 == path_.size()) path_.resize(2 * path_.size());
      }
      if ((work_.effort += kEffortPerNode) >= next_poll_) poll(depth);
    }
    work_.arena.trim(lent_);
  }

 private:
  // With `top` the floor rises. What is maximal is still judged by the query's own threshold.
  void follow_floor() {
    floor_ = static_cast<std::uint32_t>(sink_.floor());
    work_.min_count = work_.kind == Kind::maximal ? plan_.min_count : floor_;
  }

  // Reports the next child of `step`. True if `child` has children of its own.
  bool visit(Step& step, Node& child) {
    const Node& parent = step.node;
    const std::uint32_t index = step.node.next++;
    if (plan_.query.top != 0) follow_floor();
    child.count = parent.counts[index];
    child.labels = parent.labels;
    if (child.count < floor_) return false;

    Extensions found;
    if (!count_extensions(parent, index, found)) return false;
    add_items(parent, index, found, child);

    const std::size_t longest =
        child.required.size + child.optional.size + found.candidates + work_.database.later_twins;
    if (longest < plan_.min_length || child.required.size > plan_.max_length) return false;
    if (found.candidates == 0 || child.required.size == plan_.max_length) {
      const bool extends =
          work_.kind == Kind::maximal &&
          (found.total != 0 || (parent.form == Form::wide && wide_.child_extends(parent, index)));
      report_leaf(child, extends);
      return false;
    }
    project(parent, index, found, child);
    const bool bands_from_lists = parent.form == Form::lists && child.form == Form::narrow;
    if (!settle(child, step.heaviest)) return false;
    if (bands_from_lists) lists_.add_row_bits(child);
    return true;
  }

  bool count_extensions(const Node& parent, std::uint32_t index, Extensions& found) {
    if (parent.form == Form::narrow) return narrow_.count(parent, index, found);
    if (parent.form == Form::wide) return wide_.count(parent, index, found);
    return parent.form == Form::none || lists_.count(parent, index, found);
  }

  void add_items(const Node& parent, std::uint32_t index, const Extensions& found, Node& child) {
    const auto perfect = [&](std::uint32_t i) {
      return parent.form == Form::lists ? parent.labels[found.perfect[i]]
                                        : parent.label(found.perfect[i]);
    };
    const bool apart = work_.kind == Kind::all;
    child.required = reporter_.joined(
        parent.required, 1 + (apart ? 0 : found.perfect_size),
        [&](std::uint32_t i) { return i == 0 ? parent.label(index) : perfect(i - 1); });
    child.optional = reporter_.joined(parent.optional, apart ? found.perfect_size : 0, perfect);
  }

  void project(const Node& parent, std::uint32_t index, const Extensions& found, Node& child) {
    if (work_.kind == Kind::all && child.required.size + 1 == plan_.max_length) {
      std::sort(found.keys, found.keys + found.candidates, std::greater<>());
      adopt(found, parent.form == Form::lists ? nullptr : parent.columns, found.total, work_.arena,
            child);
      child.form = Form::none;
    } else if (parent.form == Form::narrow) {
      narrow_.project(parent, found, child);
    } else if (parent.form == Form::wide) {
      wide_.project(parent, index, found, child);
    } else {
      lists_.project(parent, index, found, child);
    }
  }

  // Reports the node's own itemset. `extends` tells if some item is frequent together with it.
  void report_leaf(const Node& node, bool extends) {
    if (work_.kind == Kind::all) {
      reporter_.report_subsets(node.required, node.optional, node.count);
    } else if (work_.kind == Kind::closed || !extends) {
      reporter_.report(node.required, node.count);
    }
  }

  // Reports a node that has candidates, and readies it for its children. False if none is left.
  bool settle(Node& node, std::uint64_t heaviest_sibling) {
    node.next = 0;
    node.end = node.candidates;
    const bool has_columns = node.form == Form::wide || node.form == Form::narrow;
    if (has_columns &&
        (work_.kind == Kind::maximal || (work_.kind == Kind::all && sink_.counting()))) {
      look_ahead(node);
      if (node.next == node.end) return false;
    } else {
      report_leaf(node, true);
    }
    if (node.form == Form::wide) thin_out(node, heaviest_sibling);
    return true;
  }

  void look_ahead(Node& node) {
    const bool wide = node.form == Form::wide;
    const kernels::Grown grown =
        wide ? wide_.grow(node, taken_.data()) : narrow_.grow(node, taken_.data());
    if (work_.kind == Kind::all) {
      reporter_.report_subsets(node.required, {nullptr, node.optional.size + grown.size}, 0);
    } else if (!(wide ? wide_.grown_extends(node) : narrow_.grown_extends(node, grown))) {
      const auto taken = [&](std::uint32_t i) { return node.label(taken_[i]); };
      reporter_.report(reporter_.joined(node.required, grown.size, taken), grown.count);
    }
    node.next = grown.size;
    if (taken_[grown.size - 1] == grown.size - 1) return;
    move_taken_first(node.columns, grown.size);
    move_taken_first(node.counts, grown.size);
    for (std::size_t i = 0; !wide && i < node.narrow.size; ++i) {
      move_taken_first(node.narrow.bands[i].cells, grown.size);
    }
  }

  // A stable partition by position.
  template <class T>
  void move_taken_first(T* values, std::uint32_t taken) {
    kernels::Key* const saved = work_.frequent.data();
    std::uint32_t to = taken_[taken - 1];
    for (std::uint32_t from = to + 1, left = taken; from-- > 0;) {
      const T value = values[from];
      const bool is_taken = from == taken_[left - 1];
      saved[left - 1] = static_cast<kernels::Key>(value);
      values[to] = value;
      left -= is_taken ? 1 : 0;
      to -= is_taken ? 0 : 1;
    }
    for (std::uint32_t i = 0; i < taken; ++i) values[i] = static_cast<T>(saved[i]);
  }

  // Sheds the items and rows that a wide node no longer needs, where that is worth its cost.
  void thin_out(Node& node, std::uint64_t heaviest_sibling) {
    if (node.candidates < kCandidatesToDropExcluded) return;
    if (node.total > node.candidates) wide_.drop_infrequent(node);
    if (should_narrow(node)) return narrow_.convert(node);
    const std::uint64_t pairs = std::uint64_t{node.end - node.next} * node.total / 2;
    const std::uint64_t subsets = std::uint64_t{4} << std::min(node.candidates, 40U);
    if (should_repack(node, std::max(pairs, std::min(heaviest_sibling, subsets)))) {
      repacker_.repack(node);
    }
  }

  // If a thread is idle, gives it the later half of the children left nearest the root. But a fork
  // gets only so far ahead of a callback, so then this job keeps no more than that much output.
  // True if it forked.
  bool poll(std::size_t depth) {
    next_poll_ = work_.effort + kEffortPerPoll;
    if (!sink_.poll()) return false;
    const std::uint64_t lead = sink_.lead();
    bool has_more = false;
    for (std::size_t level = 0; level <= depth; ++level) {
      const Step& step = path_[level];
      const std::uint32_t left = step.node.end - step.node.next;
      has_more = has_more || left != 0;
      const std::uint64_t output =
          level == depth
              ? 0
              : std::max(step.last_output, work_.output - path_[level + 1].output_before);
      if (!has_more || output > lead) continue;
      std::uint64_t kept = left / 2;
      if (lead != Sink::kAnyLead) {
        kept =
            std::min({kept, lead / (output + 1), 1 + std::uint64_t{step.node.next} / kSteadyOneIn});
      }
      if (level == depth && kept == 0) return false;
      fork(level, static_cast<std::uint32_t>(kept));
      return true;
    }
    return false;
  }

  // Gives away all that is left down to `level`, but for the next `kept` children there. Nothing is
  // then left above those, so this job never again rewinds over what the fork reads.
  void fork(std::size_t level, std::uint32_t kept) {
    Start rest{start_.database, {path_.data(), path_.data() + level + 1}, {}};
    rest.path.back().node.next += kept;
    for (std::size_t i = 0; i <= level; ++i) {
      rest.arenas.push_back(i < inherited_ ? start_.arenas[i] : arena_);
      rest.path[i].mark = {};
      rest.path[i].counts_before = 0;
      rest.path[i].output_before -= work_.output;
      path_[i].node.end = path_[i].node.next + (i == level ? kept : 0);
    }
    lent_ = path_[level].mark;
    sink_.fork([rest = std::move(rest), level](Sink& sink) { Walk(sink, rest).from(level); });
  }

  Sink& sink_;
  const Plan& plan_;
  const Start& start_;
  std::shared_ptr<Arena> arena_;
  Workspace work_;
  Reporter reporter_;
  ListForm lists_;
  WideForm wide_;
  NarrowForm narrow_;
  Repacker repacker_;
  Buffer<std::uint32_t> taken_;
  Buffer<Step> path_;
  std::size_t inherited_;  // The steps of the path that are still those of the start.
  Arena::Mark lent_;       // Forks read the arena up to here.
  std::uint32_t floor_ = 0;
  std::uint64_t next_poll_ = kEffortPerPoll;
};

}  // namespace
}  // namespace miner::itemsets

namespace miner {

void search_itemsets(const Snapshot& snapshot, Sink& sink) {
  using namespace itemsets;
  const auto database = std::make_shared<Database>(sink.budget());
  const std::optional<Node> root = make_root(snapshot, sink, *database);
  const Start start{database, {}, {}};
  if (root) Walk(sink, start).from_root(*root);
}

}  // namespace miner
