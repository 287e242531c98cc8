name: dlnet-cfg
description: Review, lint or audit a lossless RoCEv2 fabric, with annotations and a step summary.
branding: {icon: share-2, color: blue}

inputs:
  intent:
    description: The intent file. Without one, dlnet-cfg is only put on the PATH of later steps.
    default: ""
  command:
    description: review, lint, compile, diff or audit. By default, review in a pull request and lint elsewhere.
    default: ""
  base:
    description: What review compares with. By default, the branch that the pull request would be merged into.
    default: ""
  args:
    description: Further arguments, one on each line, such as --fail-on=warning.
    default: ""
  python:
    description: The Python, 3.11 or later, to install with.
    default: python3

outputs:
  exit-code:
    description: The command's exit code. Any but 0 fails the step.
    value: ${{ steps.run.outputs.exit-code }}
  markdown:
    description: The path of the report as Markdown, which fits in a comment.
    value: ${{ steps.run.outputs.markdown }}
  sarif:
    description: The path of the report as SARIF.
    value: ${{ steps.run.outputs.sarif }}

# Inputs reach the scripts only as variables, so none can be run as code.
runs:
  using: composite
  steps:
    - id: install
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
      run: |
        home="$RUNNER_TEMP/dlnet-cfg"
        if [ ! -x "$home/bin/dlnet-cfg" ]; then
          # -I keeps the modules of the checkout, which may be a stranger's, out of the installer.
          "$PYTHON" -I -m venv "$home/venv"
          "$home/venv/bin/python" -I -m pip install --quiet --disable-pip-version-check --no-compile \
            --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
          mkdir -p "$home/bin"
          ln -sf "$home/venv/bin/dlnet-cfg" "$home/bin/dlnet-cfg"
        fi
        echo "$home/bin" >> "$GITHUB_PATH"

    - id: run
      if: inputs.intent != '' || inputs.command != ''
      shell: bash
      env:
        INTENT: ${{ inputs.intent }}
        COMMAND: ${{ inputs.command }}
        BASE: ${{ inputs.base }}
        ARGS: ${{ inputs.args }}
      run: |
        refuse() {
          echo "::error title=dlnet-cfg::$1"
          echo "exit-code=2" >> "$GITHUB_OUTPUT"
          exit 2
        }

        base="${BASE:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}}"
        command="${COMMAND:-${base:+review}}"
        arguments=("${command:=lint}")
        case "$command" in
          review)
            [ -n "$base" ] || refuse "Outside a pull request, review needs the input base."
            arguments+=("--base=$base") ;;
          lint | compile | diff | audit)
            [ -z "$BASE" ] || refuse "The input base is only for review." ;;
          *) refuse "The input command is one of review, lint, compile, diff and audit." ;;
        esac
        [ -n "$INTENT" ] || refuse "The input intent is missing."
        while read -r argument; do
          [ -z "$argument" ] || arguments+=("$argument")
        done <<< "$ARGS"

        reports="$(mktemp -d "$RUNNER_TEMP/dlnet-cfg-reports.XXXXXX")"
        arguments+=(--format=github "--output=markdown=$reports/report.md" "--output=sarif=$reports/report.sarif")
        code=0
        dlnet-cfg "${arguments[@]}" -- "$INTENT" || code=$?
        {
          echo "exit-code=$code"
          echo "markdown=$reports/report.md"
          echo "sarif=$reports/report.sarif"
        } >> "$GITHUB_OUTPUT"
        exit "$code"
