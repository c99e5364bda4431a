# Generated from src/api by `npm run crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodepartitions.sennit.dev
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: sennit.dev
  scope: Cluster
  names:
    kind: NodePartition
    listKind: NodePartitionList
    plural: nodepartitions
    singular: nodepartition
    shortNames:
      - npart
    categories:
      - sennit
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Exclusive
          type: boolean
          jsonPath: .spec.exclusive
        - name: Nodes
          type: integer
          jsonPath: .status.nodes
        - name: CPU-Used
          type: string
          jsonPath: .status.used.cpu
        - name: CPU
          type: string
          jsonPath: .status.capacity.cpu
        - name: Memory-Used
          type: string
          jsonPath: .status.used.memory
        - name: Memory
          type: string
          jsonPath: .status.capacity.memory
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: CPU-Borrowed
          type: string
          jsonPath: .status.borrowed.cpu
          priority: 1
        - name: Strategy
          type: string
          jsonPath: .spec.strategy
          priority: 1
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
          priority: 1
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          properties:
            apiVersion:
              type: string
              description: The API group and version.
            kind:
              type: string
              description: The kind of object.
            metadata:
              type: object
              properties:
                name:
                  type: string
                  maxLength: 253
            spec:
              description: Which nodes belong, and who may use them.
              default: {}
              type: object
              properties:
                nodeSelector:
                  description: Selects the member nodes by label. Unset, it selects none; it may not be empty.
                  type: object
                  properties:
                    matchLabels:
                      description: Labels that must all be present, with these values.
                      type: object
                      additionalProperties:
                        type: string
                        maxLength: 63
                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                      maxProperties: 32
                      x-kubernetes-validations:
                        - rule: >-
                            self.all(key,
                            key.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?[/])?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                          message: every key must be a label key, such as example.com/disk
                    matchExpressions:
                      description: Tests on labels that must all pass.
                      maxItems: 32
                      type: array
                      items:
                        type: object
                        properties:
                          key:
                            type: string
                            maxLength: 317
                            pattern: ^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?[/])?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                            description: The label to test.
                          operator:
                            type: string
                            enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                            description: How to test it.
                          values:
                            description: The values for `In` and `NotIn`.
                            maxItems: 1000
                            type: array
                            items:
                              type: string
                              maxLength: 63
                              pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                        required:
                          - key
                          - operator
                        x-kubernetes-validations:
                          - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                            message: In and NotIn need values; Exists and DoesNotExist take none
                  x-kubernetes-validations:
                    - rule: >-
                        (has(self.matchLabels) && size(self.matchLabels) > 0) || (has(self.matchExpressions) &&
                        size(self.matchExpressions) > 0)
                      message: 'an empty selector would take every node: give matchLabels or matchExpressions, or leave it out'
                    - rule: >-
                        !(has(self.matchLabels) && self.matchLabels.exists(key, (key.startsWith('sennit.dev/') ||
                        key.startsWith('attribute.sennit.dev/')))) && !(has(self.matchExpressions) &&
                        self.matchExpressions.exists(test, (test.key.startsWith('sennit.dev/') ||
                        test.key.startsWith('attribute.sennit.dev/'))))
                      message: a node selector may not use the labels that Sennit writes
                nodeNames:
                  description: More members, by name. A name beats another partition's selector.
                  maxItems: 10000
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 253
                    pattern: ^[-a-z0-9.]+$
                exclusive:
                  default: true
                  description: >-
                    If true, the nodes run only pods that ask for this partition. If false, they also lend idle room to
                    pods that name no partition and do not fit in `default`; those are evicted when an owner needs the
                    room.
                  type: boolean
                lending:
                  description: 'Narrows who may borrow, and how much. Only with `exclusive: false`.'
                  type: object
                  properties:
                    queues:
                      description: The queues that may borrow, each with its subtree. Unset, every queue may.
                      minItems: 1
                      maxItems: 1000
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 258
                    maximumPercent:
                      description: The most of the partition that borrowers may hold. Unset, all of it.
                      type: number
                      minimum: 0
                      maximum: 100
                otherSchedulers:
                  description: >-
                    `Deny` taints the nodes to keep other schedulers' pods off them. Unset, it is `Allow` for the
                    partition named `default` and `Deny` for every other.
                  type: string
                  enum:
                    - Deny
                    - Allow
                strategy:
                  default: Spread
                  description: Whether a pod goes to the emptiest node that fits (`Spread`) or the fullest (`Pack`).
                  type: string
                  enum:
                    - Spread
                    - Pack
              x-kubernetes-validations:
                - rule: '!has(self.lending) || !self.exclusive'
                  message: 'lending needs exclusive: false'
                  fieldPath: .lending
            status:
              description: Written by the controller.
              type: object
              properties:
                observedGeneration:
                  description: The `metadata.generation` that this status describes.
                  type: integer
                  minimum: 0
                  maximum: 9007199254740991
                conditions:
                  description: '`Ready` says whether the object is in effect as written, and if not, why.'
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                  maxItems: 32
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        minLength: 1
                        maxLength: 316
                        description: What the condition is about, such as `Ready`.
                      status:
                        type: string
                        enum:
                          - 'True'
                          - 'False'
                          - Unknown
                        description: Whether it holds.
                      reason:
                        type: string
                        minLength: 1
                        maxLength: 1024
                        description: Why, in one CamelCase word.
                      message:
                        type: string
                        maxLength: 32768
                        description: Why, in a sentence.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When `status` last changed.
                      observedGeneration:
                        description: The `metadata.generation` that it was worked out from.
                        type: integer
                        minimum: 0
                        maximum: 9007199254740991
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                nodes:
                  description: How many nodes are members.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                capacity:
                  description: What the members can allocate, less other schedulers' pods.
                  type: object
                  additionalProperties:
                    type: string
                used:
                  description: What Sennit's pods request on the members.
                  type: object
                  additionalProperties:
                    type: string
                borrowed:
                  description: The part of `used` that borrowers hold.
                  type: object
                  additionalProperties:
                    type: string
          required: []
          x-kubernetes-validations:
            - rule: size(self.metadata.name) <= 63
              message: the name may have at most 63 characters, because it is written in node labels
              fieldPath: .metadata.name
            - rule: >-
                self.metadata.name != 'default' || !(has(self.spec.nodeSelector) || (has(self.spec.nodeNames) &&
                size(self.spec.nodeNames) > 0))
              message: the default partition holds the nodes that no other takes, so it has no nodeSelector or nodeNames
              fieldPath: .spec
            - rule: self.metadata.name != 'default' || !has(self.spec.lending)
              message: the default partition cannot lend, because borrowers are the pods that do not fit in it
              fieldPath: .spec.lending
          description: >-
            A set of nodes that queues share out and pods ask for by name. A node is in exactly one partition, and the
            nodes that none takes form `default`. An object named `default` carries that partition's settings and
            status.
