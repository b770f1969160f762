#pragma once

// Marks what a shared build exports.
#define MINER_API __attribute__((visibility("default")))
