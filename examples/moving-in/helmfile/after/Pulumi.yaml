name: shop-helmfile
description: A shop that moves from a helmfile, with a stack for each environment
runtime:
  name: python
  options:
    virtualenv: .venv
