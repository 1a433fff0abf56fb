# Set these under Settings > CI/CD > Variables, masked but not protected:
#   ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY; each further one adds a vendor to the panel
#   COUNCIL_GITLAB_TOKEN, an access token with the scope `api`, for the note
council:
  stage: test
  needs: []
  image: python:3.13
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # For schedules, and for the report that GitLab compares a merge request's with.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      allow_failure: true
  variables:
    GIT_DEPTH: "0"
    COUNCIL_PACKAGE: "PACKAGE_TO_INSTALL"
  # Runs take turns, so a reply that has been paid for is never cancelled.
  resource_group: council-$CI_MERGE_REQUEST_IID
  interruptible: false
  inherit:
    default: [tags]
  script:
    - tools=$(mktemp -d)
    - python3 -I -m venv "$tools"
    - $tools/bin/python -I -m pip install --quiet --no-compile "$COUNCIL_PACKAGE"
    - $tools/bin/python -I -m council gitlab
  artifacts:
    when: always
    expire_in: 90 days
    paths: [council-record]
    reports:
      codequality: council-code-quality.json
