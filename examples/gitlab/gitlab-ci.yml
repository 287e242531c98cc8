# Copy to .gitlab-ci.yml, and set the variables. Review needs nothing more. Plan, push and audit need:
# - one protected runner with the shell executor, tagged `fabric`, that reaches the devices;
# - NET_PASSWORD as a protected, masked variable, so that no merge request sees it;
# - a protected environment, fabric-write, that says who may start a push;
# - a pipeline schedule on the default branch, for the audit.
variables:
  DLNET_SOURCE: git+https://git.example.com/OWNER/dlnet-cfg.git@REF
  INTENT: pod.yaml
  DLNET_ACCESS: /etc/dlnet-cfg/access.yaml
  # Rollback, the lock and the audit's history need this folder to last, so it is outside the build's.
  DLNET_STATE: /var/lib/dlnet-cfg
  ALLOW:
    value: ""
    description: Risks that a push consents to, such as loss,flap

stages: [check, plan, push]

default:
  image: python:3.12
  before_script:
    - venv="$(mktemp -d)" && trap 'rm -rf "$venv"' EXIT
    - python3 -I -m venv "$venv"
    - '"$venv/bin/pip" install --quiet "$DLNET_SOURCE"'
    - export PATH="$venv/bin:$PATH"

.merged:
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $CI_PIPELINE_SOURCE != "schedule"

review:
  stage: check
  interruptible: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0" # the base is read from the history
  script:
    # GitLab makes its own comparison, so Code Quality gets every finding. Only the review decides the job.
    - dlnet-cfg lint "$INTENT" --output gitlab=code-quality.json >/dev/null || true
    - >-
      dlnet-cfg review "$INTENT" --base "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
      --output markdown=review.md --output junit=junit.xml
  artifacts:
    when: always
    expose_as: Fabric review
    paths: [review.md]
    reports: {codequality: code-quality.json, junit: junit.xml}

# A merge request's Code Quality report is compared with this one.
lint:
  extends: .merged
  stage: check
  script:
    - dlnet-cfg lint "$INTENT" --output gitlab=code-quality.json
  artifacts:
    when: always
    reports: {codequality: code-quality.json}

plan:
  extends: .merged
  stage: plan
  tags: [fabric]
  resource_group: fabric
  script:
    - dlnet-cfg push "$INTENT" --save-plan plan.json ${ALLOW:+"--allow=$ALLOW"} --output text=plan.txt
  artifacts:
    paths: [plan.json, plan.txt]

push:
  stage: push
  tags: [fabric]
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $CI_PIPELINE_SOURCE != "schedule"
      when: manual
  environment: fabric-write
  # One at a time, and never cancelled by the next: a push that is killed cannot roll back.
  resource_group: fabric
  interruptible: false
  timeout: 6h
  script:
    - dlnet-cfg push "$INTENT" --plan plan.json ${ALLOW:+"--allow=$ALLOW"} --yes

audit:
  stage: check
  tags: [fabric]
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  resource_group: fabric-audit
  script:
    - >-
      dlnet-cfg audit "$INTENT" --access "$DLNET_ACCESS" --state "$DLNET_STATE"
      --output junit=junit.xml --output html=audit.html
  artifacts:
    when: always
    paths: [audit.html]
    reports: {junit: junit.xml}
