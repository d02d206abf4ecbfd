name: team
runtime: python
