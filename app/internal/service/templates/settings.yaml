# This file marks a Lookglass workspace. Every setting is optional.
version: 1

# The keys that stop a run.
# stop_key: ctrl+alt+shift+q

# Sets of variables, chosen with --env NAME.
# environments:
#   staging:
#     base_url: https://staging.example.com
#     vars: {user: ada}
#   production:
#     base_url: https://example.com
#     protected: true # runs only with --confirm production

# Sets of cases, chosen with --suite NAME.
# suites:
#   smoke: {paths: [cases], tags: [smoke], env: staging, parallel: 2, retries: 1}

# Older runs are removed once a day, unless a defect needs them.
# retention: {age: 90d, size: 5GB}

# notify:
#   - {slack: "{{secret.SLACK_WEBHOOK}}", when: change}

# browser:
#   use: chrome       # edge, chrome, chromium, a program's path, or a debugging address
#   cursor: false     # do not draw the gliding pointer

# network:
#   proxy: http://proxy.example.com:8080
#   ca_file: company-ca.pem
