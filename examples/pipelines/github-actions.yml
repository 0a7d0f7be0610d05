# Save as .github/workflows/stacks.yml, in a repository that has stoker.yaml at its top.
name: Stacks

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "17 5 * * *"

permissions:
  contents: read

env:
  # A pip requirement that pins your release of Stoker, with the postgresql extra.
  STOKER_REQUIREMENT: ${{ vars.STOKER_REQUIREMENT }}
  STOKER_STATE: ${{ secrets.STOKER_STATE }}
  OS_AUTH_TYPE: v3applicationcredential
  OS_AUTH_URL: ${{ vars.OS_AUTH_URL }}
  OS_APPLICATION_CREDENTIAL_ID: ${{ secrets.OS_APPLICATION_CREDENTIAL_ID }}
  OS_APPLICATION_CREDENTIAL_SECRET: ${{ secrets.OS_APPLICATION_CREDENTIAL_SECRET }}
  # The variables that stoker.yaml names.
  DEV_DB_PASSWORD: ${{ secrets.DEV_DB_PASSWORD }}
  PROD_DB_PASSWORD: ${{ secrets.PROD_DB_PASSWORD }}

jobs:
  plan:
    # A pull request from a fork gets no secrets.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - run: pip install "$STOKER_REQUIREMENT"
      - run: stoker check --all
      - run: stoker plan --all --format markdown --lock-timeout 30m > plan.md
      # A plan that failed is posted too, since it says why.
      - if: ${{ !cancelled() && hashFiles('plan.md') != '' }}
        run: gh pr comment "$PULL_REQUEST" --body-file plan.md
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.number }}

  apply:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    # One at a time, so that an older commit does not overtake a newer one.
    concurrency: apply
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - run: pip install "$STOKER_REQUIREMENT"
      - run: stoker up --all --yes --lock-timeout 30m

  drift:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - run: pip install "$STOKER_REQUIREMENT"
      - run: stoker drift --all --exit-code
