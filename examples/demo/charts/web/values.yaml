image: nginx:1.27
replicas: 1
# Whether the release has the volume claim.
uploads: true
