name: kubeplain check
description: Render Ansible and Terraform sources offline, validate the Kubernetes objects, and guard committed output.
branding:
  icon: check-square
  color: blue
inputs:
  working-directory:
    description: The folder to run in.
    default: .
  args:
    description: Arguments of `kubeplain check`, one a line. With none, it does what kubeplain.yaml says, or searches the folder.
    default: ""
  sarif-file:
    description: Also write the findings to this file as SARIF.
    default: ""
  diff-against:
    description: A git revision, such as origin/main. What each target of kubeplain.yaml changes from it goes to the job summary.
    default: ""
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - name: Build kubeplain
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        CGO_ENABLED=0 go build -o "$RUNNER_TEMP/kubeplain/" ./cmd/kubeplain
        echo "$RUNNER_TEMP/kubeplain" >>"$GITHUB_PATH"
    - name: Check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs travel in the environment, so that the shell never reads them as code.
      env:
        KUBEPLAIN_ARGS: ${{ inputs.args }}
        KUBEPLAIN_SARIF_FILE: ${{ inputs.sarif-file }}
        KUBEPLAIN_DIFF_AGAINST: ${{ inputs.diff-against }}
      run: sh "$GITHUB_ACTION_PATH/integrations/github-check.sh"
