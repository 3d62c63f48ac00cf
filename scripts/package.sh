#!/usr/bin/env bash
# Builds dist/pareido-VERSION-TARGET.tar.gz: the one program, its manual and its licences.
# Usage: scripts/package.sh [TARGET]. On Windows, run it in Git Bash.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo build --locked --release --package pareido ${1:+--target "$1"}
target=${1:-$(rustc --print host-tuple)}
program=pareido$([[ $target == *windows* ]] && echo .exe || true)
name=pareido-$(cargo pkgid pareido | sed 's/.*[#@]//')-$target

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$stage/$name" dist
cp "${CARGO_TARGET_DIR:-target}/${1:+$1/}release/$program" "$stage/$name"
cp -R README.md ARCHITECTURE.md CHANGELOG.md CREDITS.md CITATION.cff LICENSE-* docs "$stage/$name"
cp crates/report/assets/OFL.txt "$stage/$name/LICENSE-FONT"
tar -czf - -C "$stage" "$name" >"dist/$name.tar.gz"
echo "dist/$name.tar.gz"
