# Save as .gitlab-ci.yml, in a repository that has stoker.yaml at its top.
#
# Set these CI/CD variables, and those that stoker.yaml names:
#   STOKER_REQUIREMENT  a pip requirement that pins your release, with the postgresql extra
#   STOKER_STATE        the database's URL
#   OS_AUTH_URL, OS_APPLICATION_CREDENTIAL_ID, OS_APPLICATION_CREDENTIAL_SECRET
#   COMMENT_TOKEN       a project access token with the api scope
default:
  image: python:3.12
  before_script:
    - pip install "$STOKER_REQUIREMENT"

variables:
  OS_AUTH_TYPE: v3applicationcredential

plan:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - stoker check --all
    - stoker plan --all --format markdown --lock-timeout 30m > plan.md
  # A plan that failed is posted too, since it says why.
  after_script:
    - >
      test ! -s plan.md ||
      curl --fail --silent --show-error --output /dev/null
      --header "PRIVATE-TOKEN: $COMMENT_TOKEN" --data-urlencode body@plan.md
      "$CI_API_V4_URL/projects/$CI_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"

apply:
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  # One at a time. Set the group's process mode to oldest_first.
  resource_group: apply
  script:
    - stoker up --all --yes --lock-timeout 30m

drift:
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - stoker drift --all --exit-code
