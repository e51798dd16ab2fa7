# This file marks a Lookglass workspace. Every setting is optional.
version: 1

# The keys that stop a run.
# stop_key: ctrl+alt+shift+q

# Sets of variables, chosen with --env NAME.
# environments:
#   staging:
#     vars: {server: staging.example.com}
