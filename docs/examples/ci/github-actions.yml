# Copy to .github/workflows/. Set the repository variables TEST_AGENT_GIT (where test-agent's source is) and
# TEST_API_BASE_URL, and the secrets that your project file names.
name: API tests

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  install:
    runs-on: ubuntu-latest
    steps:
      - run: cargo install --git "$SOURCE" agent-cli --locked --root .
        env:
          SOURCE: ${{ vars.TEST_AGENT_GIT }}
      - uses: actions/upload-artifact@v7
        with:
          name: test-agent
          path: bin/test-agent

  shard:
    needs: install
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: test-agent
      - name: Run one shard
        run: |
          chmod +x test-agent
          ./test-agent test cases --shard "$SHARD/4" --report-json "shard-$SHARD.json"
        # The merged report decides, so that a shard of nothing but skipped cases does not.
        continue-on-error: true
        env:
          SHARD: ${{ matrix.shard }}
          TEST_API_BASE_URL: ${{ vars.TEST_API_BASE_URL }}
          API_TOKEN: ${{ secrets.API_TOKEN }}
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json
          if-no-files-found: error

  verdict:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Merge the shards
        run: |
          chmod +x test-agent
          ./test-agent merge shard-*.json --report-html report.html --report-junit junit.xml
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: report
          path: |
            report.html
            junit.xml
