# The repository is itself a workspace.
version: 1
