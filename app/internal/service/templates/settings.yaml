# This file marks a Lookglass workspace. Every setting is optional.
version: 1

# The keys that stop a run.
# stop_key: ctrl+alt+shift+q

# Sets of variables, chosen with --env NAME.
# environments:
#   staging:
#     base_url: https://staging.example.com
#     vars: {user: ada}

# browser:
#   use: chrome       # edge, chrome, chromium, a program's path, or a debugging address
#   cursor: false     # do not draw the gliding pointer

# network:
#   proxy: http://proxy.example.com:8080
#   ca_file: company-ca.pem
