name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        include:
          - runner: ubuntu-24.04
          # Only the steps whose result depends on the processor.
          - runner: ubuntu-24.04-arm
            steps: clippy test workspace starters loom audit stress aarch64
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
          init-shell: none
      # A fixed version, so that a new clippy lint cannot fail an unrelated change.
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: PATH="$RUNNER_TEMP/bin:$PATH" .ci/run ${{ matrix.steps }}
      - if: github.ref == 'refs/heads/main' && matrix.runner == 'ubuntu-24.04'
        uses: actions/upload-pages-artifact@v3
        with:
          path: book/book

  publish:
    if: github.ref == 'refs/heads/main'
    needs: check
    runs-on: ubuntu-24.04
    concurrency: pages
    permissions:
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
