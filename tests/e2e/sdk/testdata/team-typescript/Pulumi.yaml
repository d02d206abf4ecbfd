name: team
runtime: nodejs
