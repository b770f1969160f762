#!/usr/bin/env bash
# Builds a wheel into dist/. Installs it, and then the last commit from a git URL, each in a new
# virtual environment outside the checkout, and runs the README's Python example and the app there.
set -euo pipefail
cd "$(dirname "$0")/../.."
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_QUIET=1

awk '/^```python/ { inside = 1; next } inside && /^```/ { exit } inside' README.md \
  >"$scratch/example.py"
cd "$scratch"

# check ENVIRONMENT
check() {
  local PATH=$scratch/$1/bin:$PATH package foreign
  python example.py
  [[ $(command -v miner) == "$scratch/$1/bin/miner" ]]
  [[ $(printf 'a b\na\n' | miner itemsets - --min-count 2 --output fimi) == "a (2)" ]]
  package=$(python -c 'import libminer; print(libminer.__path__[0])')
  [[ -f $package/py.typed && -f $package/_core.pyi ]]
  foreign=$(ldd "$package"/_core*.so "$package/bin/miner" | grep -F '=>' | grep -vF "$package/" |
    grep -vE '\blib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|z)\.so' || :)
  [[ -z $foreign ]] || { echo "the package does not carry: $foreign" >&2 && exit 1; }
}

echo "wheel"
python3 -m venv from_wheel
from_wheel/bin/pip wheel --no-deps --wheel-dir built "$checkout"
from_wheel/bin/pip install built/*.whl
check from_wheel
mkdir -p "$checkout/dist"
cp built/*.whl "$checkout/dist"

echo "git URL"
python3 -m venv from_git
from_git/bin/pip install "git+file://$checkout@$(git -C "$checkout" rev-parse HEAD)"
check from_git
