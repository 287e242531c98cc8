# Copy to .github/workflows/. Replace OWNER/dlnet-cfg@REF, pod.yaml and the paths.
# A merge makes a plan, a person approves it, and exactly that plan is pushed. It needs:
# - one runner that reaches the devices and that no pull request can use;
# - the environments fabric-read and fabric-write, each for main only and with the secret NET_PASSWORD;
# - required reviewers on fabric-write. Without them, nothing waits for approval.
name: Push the fabric

on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      allow:
        description: Risks to consent to, such as loss,flap
        default: ""

permissions:
  contents: read

# One at a time, and never cancelled by the next: a push that is killed cannot roll back.
concurrency:
  group: fabric-push
  cancel-in-progress: false

env:
  DLNET_ACCESS: /etc/dlnet-cfg/access.yaml
  # Rollback and the lock need the journal, so it is kept on the runner, outside the workspace.
  DLNET_STATE: /var/lib/dlnet-cfg
  ALLOW: ${{ inputs.allow }}

jobs:
  plan:
    runs-on: self-hosted # add the label of the runner that reaches the devices
    environment: fabric-read
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: OWNER/dlnet-cfg@REF
      - name: Plan, and send nothing
        env:
          NET_PASSWORD: ${{ secrets.NET_PASSWORD }}
        run: dlnet-cfg push pod.yaml --save-plan plan.json ${ALLOW:+"--allow=$ALLOW"} --output text=plan.txt
      - name: Show the plan to the approver
        run: sed 's/^/    /' plan.txt | head -c 1000000 >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: plan
          path: |
            plan.json
            plan.txt
          if-no-files-found: error

  push:
    needs: plan
    runs-on: self-hosted # add the label of the runner that reaches the devices
    environment: fabric-write
    timeout-minutes: 360 # longer than all the waves and the way back
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: OWNER/dlnet-cfg@REF
      - uses: actions/download-artifact@v4
        with:
          name: plan
      - name: Push the plan, unless anything has moved since
        env:
          NET_PASSWORD: ${{ secrets.NET_PASSWORD }}
        run: exec dlnet-cfg push pod.yaml --plan plan.json ${ALLOW:+"--allow=$ALLOW"} --yes
