# Copy to .gitlab-ci.yml. Set the CI/CD variables TEST_AGENT_GIT (where test-agent's source is) and TEST_API_BASE_URL,
# and the secrets that your project file names.
default:
  image: rust:1

stages: [install, test, verdict]

install:
  stage: install
  script:
    - cargo install --git "$TEST_AGENT_GIT" agent-cli --locked --root .
  artifacts:
    paths: [bin/test-agent]

shard:
  stage: test
  parallel: 4
  script:
    - bin/test-agent test cases --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --report-json "shard-$CI_NODE_INDEX.json"
  # The merged report decides, and it notices a shard that left none.
  allow_failure: true
  artifacts:
    when: always
    paths: [shard-*.json]

verdict:
  stage: verdict
  script:
    - bin/test-agent merge shard-*.json --report-html report.html --report-junit junit.xml
  artifacts:
    when: always
    paths: [report.html]
    reports:
      junit: junit.xml
