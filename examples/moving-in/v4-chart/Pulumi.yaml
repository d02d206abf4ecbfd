name: shop-v4-chart
description: A shop that moves from pulumi-kubernetes' v4 Charts
runtime:
  name: python
  options:
    virtualenv: .venv
main: before.py
