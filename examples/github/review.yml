# Copy to .github/workflows/. Replace OWNER/dlnet-cfg@REF with where you keep dlnet-cfg, and pod.yaml with your intent.
# It needs no secret and reaches no device, so it is safe on a pull request from anyone.
name: Review the fabric

on: pull_request

permissions:
  contents: read

concurrency:
  group: fabric-review-${{ github.ref }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the base is read from the history
          persist-credentials: false
      - uses: OWNER/dlnet-cfg@REF
        with:
          intent: pod.yaml
