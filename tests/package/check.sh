#!/usr/bin/env bash
# check.sh BUILD: builds and runs C and C++ programs outside the checkout, against the static
# library installed from BUILD, a shared one fetched from a git URL, and that one installed.
set -euo pipefail
build=$(realpath "$1")
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cp -r tests/package "$scratch/consumer"
sed -n '/^```cpp$/,/^```$/{/^```/!p}' README.md >"$scratch/consumer/readme.cpp"
mkdir "$scratch/origin"
cp -r CMakeLists.txt kernels libminer apps tests bench "$scratch/origin"
cd "$scratch"
git -C origin init --quiet --initial-branch main
git -C origin add .
git -C origin -c user.name=check -c user.email= -c commit.gpgsign=false commit --quiet -m Sources

# Shows a step's output only if it fails.
step() { "$@" >log 2>&1 || { cat log >&2 && echo "failed: $*" >&2 && exit 1; }; }

# with_cmake FOLDER LANGUAGES [CMAKE OPTION...]
with_cmake() {
  step cmake -S consumer -B "$1" -G Ninja -DLANGUAGES="$2" "${@:3}"
  step cmake --build "$1" --parallel "$(getconf _NPROCESSORS_ONLN)"
  for program in "$1"/*_consumer; do step "$program"; done
}

with_installed() {
  local prefix=$scratch/$1 libraries flags
  echo "$1: find_package and pkg-config"
  with_cmake "$1-c" C -DCMAKE_PREFIX_PATH="$prefix"
  with_cmake "$1-cpp" 'C;CXX' -DCMAKE_PREFIX_PATH="$prefix"
  libraries=$(dirname "$(find "$prefix" -name pkgconfig)")
  read -ra flags < <(PKG_CONFIG_PATH=$libraries/pkgconfig pkg-config --cflags --libs miner)
  step cc -std=c99 -pedantic -Wall -Wextra -Werror consumer/consumer.c "${flags[@]}" -o from_c
  step c++ -std=c++20 -Wall -Wextra -Werror consumer/consumer.cpp "${flags[@]}" -o from_cpp
  step env LD_LIBRARY_PATH="$libraries" ./from_c
  step env LD_LIBRARY_PATH="$libraries" ./from_cpp
}

step cmake --install "$build/libminer" --prefix static
with_installed static

echo "shared: FetchContent"
with_cmake fetched 'C;CXX' -DMINER_GIT_URL="file://$scratch/origin" -DBUILD_SHARED_LIBS=ON \
  -DMINER_INSTALL=ON
step cmake --install fetched --prefix shared
with_installed shared

echo "shared: exports"
library=$(find shared -name libminer.so)
nm --dynamic --defined-only --demangle --format=just-symbols "$library" | sed 's/[([].*//' >exported
public='miner::(Error|Patterns|Rules|StandingQuery|(Itemset|Repeat)?Window)::[^:]+'
public+='|miner::(validate|version|simd_available|threads_available)|.* for miner::Error|miner_\w+'
if grep -vxE "$public" exported; then
  echo "failed: the symbols above are exported, but are not public" >&2
  exit 1
fi
if grep MINER_API shared/include/miner/miner_c.h | grep -oP 'miner_\w+(?=\()' | grep -vxFf exported; then
  echo "failed: the functions above are declared, but are not exported" >&2
  exit 1
fi
