# Include this file, and set KUBEPLAIN_IMAGE to an image built from kubeplain's Dockerfile.
kubeplain:
  stage: test
  image:
    name: $KUBEPLAIN_IMAGE
    entrypoint: [""]
  script:
    # The last run prints the messages and gives the exit status.
    - kubeplain check --no-env --fail-on-partial --format gitlab >gl-code-quality-report.json 2>/dev/null || true
    - kubeplain check --no-env --fail-on-partial --format junit >kubeplain-junit.xml 2>/dev/null || true
    - kubeplain check --no-env --fail-on-partial
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
      junit: kubeplain-junit.xml
