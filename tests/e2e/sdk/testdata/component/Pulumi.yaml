name: component
runtime: python
