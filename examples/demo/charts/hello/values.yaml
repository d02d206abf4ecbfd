image: nginx:1.27
host: hello.example.com
# The name of a cert-manager Issuer in the release's namespace.
issuer: ""
