# Miri needs a nightly toolchain, which .ci/run does not install. This runs the kernels' memory checks with one.
name: Miri

on:
  push:
    paths: ["crates/kernels/**", ".ci/memory"]

permissions:
  contents: read

jobs:
  memory:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: rustup toolchain install nightly --profile minimal --component miri,rust-src
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq valgrind
      - run: .ci/memory
