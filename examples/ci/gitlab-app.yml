# Add to .gitlab-ci.yml, after a job `build` that keeps dist/ as an artifact. Set the variable PREFLIGHT_SOURCE.
# Set APP_PASSWORD too, as a masked variable.
accessibility:
  image: python:3.12-bookworm
  needs: [build]
  before_script:
    - apt-get update && apt-get install -y chromium fonts-liberation
    - pip install "$PREFLIGHT_SOURCE"
  script:
    - preflight scan dist --explore --baseline preflight-baseline.json --new-only --output preflight.xml
  artifacts:
    when: always
    reports:
      junit: preflight.xml
