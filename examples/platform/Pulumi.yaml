name: platform
description: A backup operator and a shop that uses it, on one cluster for each stack
runtime:
  name: python
  options:
    virtualenv: .venv
