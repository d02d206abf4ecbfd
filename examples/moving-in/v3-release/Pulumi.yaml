name: shop-v3-release
description: A shop that moves from pulumi-kubernetes' v3 Releases
runtime:
  name: python
  options:
    virtualenv: .venv
main: before.py
