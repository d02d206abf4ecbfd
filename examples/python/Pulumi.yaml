name: backups-python
description: A CRD chart, a Secret and the operator that needs both
runtime:
  name: python
  options:
    virtualenv: .venv
