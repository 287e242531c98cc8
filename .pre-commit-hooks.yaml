# A rule needs the whole fabric, and a deleted include breaks it too. So the hooks take the intent from `args`,
# and run whichever files have changed.
- id: dlnet-cfg-lint
  name: dlnet-cfg lint
  description: "Checks an intent end to end. Name it in args: [pod.yaml]."
  entry: dlnet-cfg lint
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: dlnet-cfg-compiled
  name: dlnet-cfg compile --check
  description: "Fails when committed configs are stale. Name both in args: [pod.yaml, --out, configs]."
  entry: dlnet-cfg compile --check
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
