apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [size, mode]
              x-kubernetes-validations:
                - rule: "!has(self.replicas) || self.replicas <= self.size"
                  message: replicas must not exceed size
                - rule: "!has(oldSelf.id) || has(self.id)"
                  message: id cannot be removed
              properties:
                size: {type: integer, minimum: 1, maximum: 10}
                mode: {type: string, enum: [fast, slow], default: slow}
                replicas: {type: integer}
                id: {type: string}
                owner: {type: string, pattern: "^[a-z]+$", maxLength: 8}
                note: {type: string, nullable: true}
                port: {x-kubernetes-int-or-string: true}
                class:
                  type: string
                  x-kubernetes-validations:
                    - {rule: self == oldSelf, message: class is immutable}
                source:
                  type: object
                  oneOf: [{required: [git]}, {required: [url]}]
                  properties:
                    git: {type: string}
                    url: {type: string}
                tags:
                  type: array
                  x-kubernetes-list-type: set
                  items: {type: string}
                routes:
                  type: array
                  maxItems: 2
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string}
                      weight: {type: integer}
                limits:
                  type: object
                  additionalProperties: {type: integer}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                template:
                  type: object
                  x-kubernetes-embedded-resource: true
                  x-kubernetes-preserve-unknown-fields: true
            status:
              type: object
              properties:
                replicas: {type: integer}
    - name: v1beta1
      served: true
      storage: false
      deprecated: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
