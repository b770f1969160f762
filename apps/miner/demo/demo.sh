#!/usr/bin/env bash
# demo.sh MINER: replays two generated streams, and shows their patterns change as the window slides.
set -euo pipefail
miner=$(printf %q "$1")
catalog=$(printf %q "$(dirname "$0")/catalog.csv")

# show TEXT COMMAND: what is printed is what runs, so it can be pasted.
show() {
  printf '\n%s\n\n$ %s\n\n' "$1" "$2"
  eval "$2"
}

show "1. Generated listeners ask for songs, and their taste drifts. Which bars of chords
   come together in the songs of the last half hour?" \
  "$miner generate queries --catalog $catalog --count 5300 --drift 450 |
    $miner music - --catalog $catalog --time time --item id \\
    --span 30m --every 30m --kind closed --min-length 3 --top 4"

show "2. A stream of symbols has runs hidden in it. Which of them start and stop repeating
   in the last 3,000 symbols?" \
  "$miner generate symbols --count 6000 |
    $miner repeats - --window 3000 --every 1000 --min-count 30 --min-length 3 \\
    --kind maximal --changes"

printf '\nAdd --live to watch a replay, or --html FILE for a page. See also: %s --help\n' "$miner"
