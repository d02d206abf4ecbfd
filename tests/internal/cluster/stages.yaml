# What kwok does to nodes and pods. It leaves a scripted pod alone until pods.go releases it.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: node-ready
spec:
  resourceRef: {apiGroup: v1, kind: Node}
  selector:
    matchExpressions:
    - {key: .status.phase, operator: NotIn, values: [Running]}
  next:
    statusTemplate: |
      phase: Running
      conditions:
      - {type: Ready, status: "True", reason: KubeletReady, lastTransitionTime: {{ Now | Quote }} }
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: pod-run
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
    - {key: .metadata.deletionTimestamp, operator: DoesNotExist}
    - {key: .status.phase, operator: In, values: [Pending, Running]}
    - key: '.status.conditions.[] | select(.type == "Ready") | .status'
      operator: NotIn
      values: ["True"]
    - key: >-
        .metadata.annotations
        | if .["test.helmchain.dev/pod"] == null or .["test.helmchain.dev/released"] != null
        then "free" else "scripted" end
      operator: In
      values: [free]
  next:
    # A pod that restarts forever becomes ready; any other completes.
    statusTemplate: |
      {{ $now := Now | Quote }}
      {{ $serves := eq .spec.restartPolicy "Always" }}
      {{ $running := printf "{running: {startedAt: %s}}" $now }}
      {{ $completed := printf "{terminated: {exitCode: 0, reason: Completed, startedAt: %s, finishedAt: %s}}" $now $now }}
      {{ $ready := ternary `"True"` `"False"` $serves }}
      phase: {{ ternary "Running" "Succeeded" $serves }}
      startTime: {{ $now }}
      {{ range PodIPsWith .spec.nodeName (or .spec.hostNetwork false) .metadata.uid .metadata.name .metadata.namespace }}
      podIP: {{ Quote . }}
      podIPs: [{ip: {{ Quote . }} }]
      {{ end }}
      conditions:
      - {type: Initialized, status: "True", lastTransitionTime: {{ $now }} }
      - {type: ContainersReady, status: {{ $ready }}, reason: "", lastTransitionTime: {{ $now }} }
      - {type: Ready, status: {{ $ready }}, reason: "", lastTransitionTime: {{ $now }} }
      {{ range .spec.readinessGates }}
      - {type: {{ Quote .conditionType }}, status: "True", lastTransitionTime: {{ $now }} }
      {{ end }}
      initContainerStatuses:
      {{ range .spec.initContainers }}
      - name: {{ Quote .name }}
        image: {{ Quote .image }}
        ready: true
        state: {{ ternary $running $completed (and $serves (eq (or .restartPolicy "") "Always")) }}
      {{ end }}
      containerStatuses:
      {{ range .spec.containers }}
      - name: {{ Quote .name }}
        image: {{ Quote .image }}
        ready: {{ $serves }}
        started: {{ $serves }}
        state: {{ ternary $running $completed $serves }}
      {{ end }}
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: pod-delete
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
    # The API server itself removes a pod that has no grace period. kwok deletes by name, and would hit its successor.
    - {key: '.metadata.deletionGracePeriodSeconds | select(. > 0)', operator: Exists}
  next:
    delete: true
