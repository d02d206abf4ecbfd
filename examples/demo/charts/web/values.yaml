image: nginx:1.27
# Whether the release has the volume claim.
uploads: true
