# Copy to .github/workflows/. Replace OWNER/dlnet-cfg@REF, pod.yaml and the paths.
# It uses the runner and the fabric-read environment that push.yml describes.
name: Audit the fabric

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Not the push's group, where a waiting audit would displace a waiting push.
concurrency:
  group: fabric-audit
  cancel-in-progress: false

jobs:
  audit:
    runs-on: self-hosted # add the label of the runner that reaches the devices
    environment: fabric-read
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: OWNER/dlnet-cfg@REF
        env:
          NET_PASSWORD: ${{ secrets.NET_PASSWORD }}
        with:
          command: audit
          intent: pod.yaml
          # The state folder holds the history, and tells of a push in progress.
          args: |
            --access=/etc/dlnet-cfg/access.yaml
            --state=/var/lib/dlnet-cfg
