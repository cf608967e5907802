name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
    inputs:
      publish:
        description: Publish the page to GitHub Pages
        type: boolean
        default: false

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: ~/.cache/cxr-eval
          key: ${{ runner.os }}-${{ hashFiles('Cargo.lock', 'tests/oracle/requirements.txt', 'scripts/setup/**') }}
      # The real data may not be redistributed, and under CI=true its absence fails. A runner that has it names
      # the folder in the repository variable CXR_EVAL_DATA. Elsewhere the tests that read it are skipped.
      - name: Lint and test
        run: |
          if [ -z "$CXR_EVAL_DATA" ]; then unset CI CXR_EVAL_DATA; fi
          bash .ci/run
        env:
          CXR_EVAL_DATA: ${{ vars.CXR_EVAL_DATA }}
      # This suite writes the release, and checks it against a second build.
      - run: npm test -- rebuild
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: release
      - if: inputs.publish
        run: cp release/cxr-eval.html release/index.html
      - if: inputs.publish
        uses: actions/upload-pages-artifact@v3
        with:
          path: release

  publish:
    if: inputs.publish
    needs: test
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
