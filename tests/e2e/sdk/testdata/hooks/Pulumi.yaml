name: hooks
runtime: python
