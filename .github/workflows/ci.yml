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
  all:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: debian:12
      # The slow tests make network namespaces and run Podman, whose images need a real file system.
      options: --privileged --volume /tmp
    steps:
      - name: Install what the checkout and .ci/run start from
        run: |
          apt-get update -qq
          apt-get install -qq --no-install-recommends bzip2 ca-certificates git python3-venv
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Run every check
        run: |
          git config --global --add safe.directory "$PWD"
          .ci/run
