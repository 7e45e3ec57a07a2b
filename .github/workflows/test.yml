name: test

on:
  push:
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # Every check and test, with the packages that scripts/setup names.
  linux:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    container:
      image: debian:12
      # Some tests make namespaces, and attach a debugger.
      options: --init --privileged
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git procps python3
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: scripts/setup
      - run: scripts/test
      - run: scripts/soak --clones 2000

  # The C library against the newest glibc and JDK, before users have them.
  newest:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    container:
      image: debian:sid
      options: --init
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates gcc git libc6-dev maven openjdk-26-jdk-headless python3
      - uses: actions/checkout@v4
      - run: scripts/isorun --version
      - run: scripts/soak --clones 5000

  # The release archive, as a user has it. Linux is given the process control of macOS.
  portable:
    strategy:
      fail-fast: false
      matrix:
        include:
          - runner: macos-14
          - runner: windows-2022
          - runner: ubuntu-24.04
            options: --without-setsid
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: mvn -B --no-transfer-progress -DskipTests package
      - run: python scripts/check-platform ${{ matrix.options }}
      - run: scripts/test --quick
        if: ${{ !cancelled() }}
