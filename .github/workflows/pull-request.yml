# A pull request's code runs here, so there are no secrets and the token can only read.
name: Pull request
on: pull_request
permissions:
  contents: read

jobs:
  results:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      BASE: ${{ github.event.pull_request.base.sha }}
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0, persist-credentials: false }
      - uses: actions/setup-python@v5
        with: { python-version-file: .python-version }
      - run: pip install --editable .
      - name: Published records are only ever added, and only maintainers mark them
        run: |
          git diff --exit-code --name-status --diff-filter=a "$BASE"...HEAD -- 'results/*/*'
          git diff --exit-code --name-status "$BASE"...HEAD -- results/checked
      - name: Verify, before any adapter has run
        run: radarbench verify results
      - name: Check each new adapter
        run: python .ci/check_submissions.py "$BASE"

  tests:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with: { persist-credentials: false }
      - uses: actions/setup-python@v5
        with: { python-version-file: .python-version }
      - run: .ci/run
