# Checked with actionlint. It has not run on GitHub.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    container:
      # On the runner's own Ubuntu, Chromium is a snap, and the linters are not of LLVM 14.
      image: debian:12
      # The tests call perf_event_open and make namespaces, and a step below sets up the kernel.
      # Orphans need an init to reap them.
      options: --privileged --init --shm-size=2g
    steps:
      - uses: actions/checkout@v4
      - name: Allow sampling, and the address space that ThreadSanitizer expects
        run: |
          echo 2 > /proc/sys/kernel/perf_event_paranoid
          echo 28 > /proc/sys/vm/mmap_rnd_bits
      - run: .ci/run
