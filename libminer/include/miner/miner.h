// libminer: the exact frequent itemsets and repeating patterns of a sliding window.
//
// Conventions of the whole API:
// - Options are plain structs, meant for designated initialisers. A zero leaves an option unset.
// - Every failure is a miner::Error. A call that fails leaves the window usable.
// - An answer depends on the window's content and the query alone: never on the thread count, the
//   SIMD target or the strategy.
// - Nothing is printed, no clock decides what a window holds, and there is no global state.
#pragma once

#include <miner/error.h>
#include <miner/info.h>
#include <miner/patterns.h>
#include <miner/query.h>
#include <miner/rules.h>
#include <miner/standing.h>
#include <miner/types.h>
#include <miner/window.h>
