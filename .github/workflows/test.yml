name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: Slurm ${{ matrix.slurm }}
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        slurm: ["22.05", "24.11", "26.05"]
    steps:
      - uses: actions/checkout@v4
      - name: Install what the runner lacks
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends libclang-dev libslurm-dev tmux
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.7
          echo "$HOME/go/bin" >>"$GITHUB_PATH"
      - run: ci/test ${{ matrix.slurm }}
