# Copy to .github/workflows/, and fill in the step that builds the driver.
# The repository variables CLVET_GIT and CLVET_REV say where clvet comes from.
name: clvet
on: [pull_request]

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - name: Build the driver into dist/libdriver.so
        run: make DESTDIR=dist
      - run: cargo install --locked --git "$CLVET_GIT" --rev "$CLVET_REV" --root dist clvet
        env:
          CLVET_GIT: ${{ vars.CLVET_GIT }}
          CLVET_REV: ${{ vars.CLVET_REV }}
      - run: tar -cf dist.tar dist ci/baselines
      - uses: actions/upload-artifact@v7
        with: { name: dist, path: dist.tar }

  shard:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/download-artifact@v8
        with: { name: dist }
      - run: tar -xf dist.tar && sudo apt-get update && sudo apt-get install -y ocl-icd-libopencl1
      # Exit codes 1 and 2 are left to the gate job.
      - run: >-
          dist/bin/clvet --icd dist/libdriver.so --baseline ci/baselines --output results
          --shard ${{ matrix.shard }}/${{ strategy.job-total }} || [ $? -le 2 ]
      - uses: actions/upload-artifact@v7
        if: always()
        with: { name: "shard-${{ matrix.shard }}", path: results/results.jsonl }

  gate:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
      - run: tar -xf dist/dist.tar && dist/bin/clvet report shard-* --output report
      - if: always()
        run: cat report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: always()
        with: { name: report, path: report }
