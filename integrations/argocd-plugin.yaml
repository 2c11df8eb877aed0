# The Dockerfile puts this file where the repo-server's sidecar reads it. It is not a cluster resource.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: kubeplain
spec:
  parameters:
    static:
      - name: path
        title: The source to render, relative to the application's folder
        string: .
      - name: inventory
        title: An Ansible inventory
      - name: var-files
        title: Variable files; later ones win
        collectionType: array
      - name: skip
        title: Patterns of the steps to leave out knowingly
        collectionType: array
  generate:
    command: [sh, -c]
    args:
      - |
        set -eu
        # kubeplain reads whatever its command line names, and an Application must not name the sidecar's files.
        inside() {
          case /$1/ in //* | */../*) echo "$1 lies outside the application's folder" >&2; exit 2 ;; esac
        }
        # With pruning on, an empty or partial output would delete what it lacks. Both give a status other than 0.
        set -- render --fail-on-empty --no-env --env 'ARGOCD_ENV_*' --root .
        index=0
        while pattern=$(printenv "PARAM_SKIP_$index"); do
          set -- "$@" --skip "$pattern"
          index=$((index + 1))
        done
        index=0
        while file=$(printenv "PARAM_VAR_FILES_$index"); do
          inside "$file"
          set -- "$@" --var-file "$file"
          index=$((index + 1))
        done
        if [ -n "${PARAM_INVENTORY:-}" ]; then
          inside "$PARAM_INVENTORY"
          set -- "$@" --inventory "$PARAM_INVENTORY"
        fi
        inside "${PARAM_PATH:-.}"
        exec kubeplain "$@" -- "${PARAM_PATH:-.}"
