name: team
runtime: go
