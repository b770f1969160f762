#pragma once

namespace miner::app {

/// Has what the calling thread allocates next lie in huge pages, where the system offers them.
void use_huge_pages();

}  // namespace miner::app
