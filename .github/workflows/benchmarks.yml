---
# Measures on each GPU of the matrix, and merges the results into one report.
# Each `gpu` is the label of self-hosted runners that have it, with Rust, and the NVIDIA driver and NVRTC or else ROCm.
name: Benchmarks

"on": workflow_dispatch

permissions:
  contents: read

jobs:
  measure:
    strategy:
      fail-fast: false
      matrix:
        gpu: [t4, a100, h100, mi100, mi300x]
        shard: [0, 1]
    runs-on: [self-hosted, "${{ matrix.gpu }}"]
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: cargo build --release --locked --features cuda,hip
      - run: .github/measure --time 500ms --shard ${{ matrix.shard }}/2
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: results-${{ matrix.gpu }}-${{ matrix.shard }}
          path: results

  report:
    needs: measure
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: results-*
          path: results
      # It runs no kernel, so it is built in the quickest way.
      - run: cargo run --locked --no-default-features --features kernels -p soa-bench -- report results/*/* --out report
        env:
          SOA_ISA: scalar
      - run: cat report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: report
