# Add to .gitlab-ci.yml, after a job `build` that keeps dist/ as an artifact. Set the variable PREFLIGHT_SOURCE.
accessibility:
  image: python:3.12-bookworm
  needs: [build]
  before_script:
    - apt-get update && apt-get install -y chromium fonts-liberation
    - pip install "$PREFLIGHT_SOURCE"
  script:
    - preflight scan dist --baseline preflight-baseline.json --new-only --output preflight.xml
  artifacts:
    when: always
    reports:
      junit: preflight.xml
