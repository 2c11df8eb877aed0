#!/bin/sh
# The check step of action.yml. A job shows only its first annotations, so the summary has the full list.
set -eu
if [ -n "${KUBEPLAIN_DIFF_AGAINST:-}" ]; then
  # A difference is what a change is for, so only an error fails the job.
  kubeplain diff --no-env --left-ref="$KUBEPLAIN_DIFF_AGAINST" --format markdown >>"$GITHUB_STEP_SUMMARY" || [ $? = 1 ] || exit 2
fi
set -- check --no-env --fail-on-partial
while IFS= read -r argument; do
  [ -z "$argument" ] || set -- "$@" "$argument"
done <<END
${KUBEPLAIN_ARGS:-}
END

# The last run prints the messages and gives the exit status.
kubeplain "$@" --format markdown >>"$GITHUB_STEP_SUMMARY" 2>/dev/null || true
[ -z "${KUBEPLAIN_SARIF_FILE:-}" ] || kubeplain "$@" --format sarif >"$KUBEPLAIN_SARIF_FILE" 2>/dev/null || true
exec kubeplain "$@" --format github
