name: Nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  full:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-go@v5
        with:
          go-version-file: servers/a2a-go/go.mod
      # The release in the Rust stacks' Dockerfile, since each new clippy has new lints.
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt && rustup default 1.95
      # .ci/run installs actionlint, Traefik, Caddy and the newest Python with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run --full

  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install .
      # The merged report decides. A shard that wrote nothing shows there as a gap.
      - run: a2a-interop run --all --latest --runtime docker --shard ${{ matrix.shard }}/4
        continue-on-error: true
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: a2a-interop-out/results.json

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    outputs:
      site: ${{ steps.site.outcome }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
      - uses: ./
        with:
          command: report shard-1 shard-2 shard-3 shard-4
          out: site
      # A run that failed is published too. One that lacks a shard has no report.
      - if: ${{ !cancelled() && hashFiles('site/report.html') != '' }}
        run: cp site/report.html site/index.html
      - id: site
        uses: actions/upload-pages-artifact@v3
        if: ${{ !cancelled() && hashFiles('site/index.html') != '' }}
        with:
          path: site

  publish:
    needs: merge
    if: ${{ !cancelled() && needs.merge.outputs.site == 'success' }}
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment: github-pages
    steps:
      - uses: actions/deploy-pages@v4
