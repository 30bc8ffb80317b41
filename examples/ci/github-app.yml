# Save as .github/workflows/accessibility.yml, and set the variable PREFLIGHT_SOURCE and the secret APP_PASSWORD.
name: Accessibility
on: pull_request
permissions:
  actions: read # The upload needs it in a private repository.
  contents: read
  security-events: write
jobs:
  preflight:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # The runner has Chrome already.
      - run: pip install "$SOURCE"
        env:
          SOURCE: ${{ vars.PREFLIGHT_SOURCE }}
      - run: npm ci && npm run build
      - run: preflight scan dist --explore --baseline preflight-baseline.json --new-only --output preflight.sarif
        env:
          APP_PASSWORD: ${{ secrets.APP_PASSWORD }}
      - if: ${{ !cancelled() && hashFiles('preflight.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: preflight.sarif
