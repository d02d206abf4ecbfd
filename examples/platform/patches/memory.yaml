spec:
  template:
    spec:
      containers:
        - name: operator
          resources:
            limits:
              memory: 128Mi
