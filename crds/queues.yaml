# Generated from src/api by `npm run crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: queues.sennit.dev
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: sennit.dev
  scope: Cluster
  names:
    kind: Queue
    listKind: QueueList
    plural: queues
    singular: queue
    shortNames:
      - senq
    categories:
      - sennit
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: CPU
          type: string
          jsonPath: .status.summary.cpu
        - name: Memory
          type: string
          jsonPath: .status.summary.memory
        - name: Extended
          type: string
          jsonPath: .status.summary.extended
        - name: Running
          type: integer
          jsonPath: .status.runningPods
        - name: Pending
          type: integer
          jsonPath: .status.pendingPods
        - name: Auto-Created
          type: string
          jsonPath: .metadata.labels.sennit\.dev/auto-created
        - name: State
          type: string
          jsonPath: .spec.state
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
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
              description: What the queue gets, and who may use it.
              default: {}
              type: object
              properties:
                accessiblePartitions:
                  description: >-
                    The partitions that the queue may use beside `default`; `"*"` is all. A top-level queue must list
                    them. Below that the list is inherited when unset, and can only narrow the parent's.
                  maxItems: 1000
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 258
                shares:
                  description: The guarantee and the maximum, for each partition.
                  maxItems: 100
                  type: array
                  items:
                    type: object
                    properties:
                      partition:
                        default: default
                        description: The partition that this share is of.
                        type: string
                        minLength: 1
                        maxLength: 258
                      guaranteed:
                        description: What the queue can always get, by preemption if need be. Unset, weight 1.
                        type: object
                        properties:
                          percent:
                            description: A percentage of the parent's guarantee.
                            type: number
                            minimum: 0
                            maximum: 100
                          weight:
                            description: A part of what `percent` and `resources` siblings leave.
                            type: number
                            minimum: 0
                            maximum: 1000000000
                          resources:
                            description: >-
                              Amounts by resource name. An unlisted resource gets the same fraction as the largest
                              listed one.
                            type: object
                            additionalProperties:
                              x-kubernetes-int-or-string: true
                              pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                              maxLength: 64
                              minimum: 0
                            maxProperties: 64
                            x-kubernetes-validations:
                              - rule: size(self) > 0
                                message: list at least one resource
                        x-kubernetes-validations:
                          - rule: >-
                              (has(self.percent) ? 1 : 0) + (has(self.weight) ? 1 : 0) + (has(self.resources) ? 1 : 0)
                              == 1
                            message: set exactly one of percent, weight and resources
                      maximum:
                        description: What the queue may never exceed. Unset, its parent's maximum.
                        type: object
                        properties:
                          percent:
                            description: A percentage of the parent's maximum.
                            type: number
                            minimum: 0
                            maximum: 100
                          resources:
                            description: Amounts by resource name. An unlisted resource is uncapped.
                            type: object
                            additionalProperties:
                              x-kubernetes-int-or-string: true
                              pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                              maxLength: 64
                              minimum: 0
                            maxProperties: 64
                            x-kubernetes-validations:
                              - rule: size(self) > 0
                                message: list at least one resource
                        x-kubernetes-validations:
                          - rule: '(has(self.percent) ? 1 : 0) + (has(self.resources) ? 1 : 0) == 1'
                            message: set exactly one of percent and resources
                  x-kubernetes-validations:
                    - rule: >-
                        self.all(a, self.exists_one(b, a.partition.lowerAscii().replace('_', '-') ==
                        b.partition.lowerAscii().replace('_', '-')))
                      message: each partition may have only one share
                defaultPartition:
                  description: The partition of pods that name none. Inherited when unset.
                  type: string
                  minLength: 1
                  maxLength: 258
                acl:
                  description: Who may use the queue.
                  type: object
                  properties:
                    submit:
                      description: >-
                        Who may run pods here and below. A queue is open if nothing on its path sets this; otherwise the
                        union of the lists on its path applies. `{}` is nobody.
                      type: object
                      properties:
                        namespaces:
                          description: Namespaces whose pods match. `"*"` is any.
                          maxItems: 10000
                          type: array
                          items:
                            type: string
                            minLength: 1
                            maxLength: 63
                            pattern: ^(\*|[-a-z0-9]+)$
                        serviceAccounts:
                          description: Service accounts, as `namespace/name` or `namespace/*`. `"*"` is any.
                          maxItems: 10000
                          type: array
                          items:
                            type: string
                            minLength: 1
                            maxLength: 317
                            pattern: ^(\*|[-a-z0-9]+\/([-a-z0-9.]+|\*))$
                        users:
                          description: User names. `"*"` is any.
                          maxItems: 10000
                          type: array
                          items:
                            type: string
                            minLength: 1
                            maxLength: 512
                        groups:
                          description: Group names. `"*"` is any.
                          maxItems: 10000
                          type: array
                          items:
                            type: string
                            minLength: 1
                            maxLength: 512
                    createQueues:
                      description: >-
                        Whose pods may cause a leaf to be created, beside `submit`. If nothing on the path sets it, only
                        a mapping creates, and only from names that the submitter cannot choose.
                      type: object
                      properties:
                        namespaces:
                          description: Namespaces whose pods match. `"*"` is any.
                          maxItems: 10000
                          type: array
                          items:
                            type: string
                            minLength: 1
                            maxLength: 63
                            pattern: ^(\*|[-a-z0-9]+)$
                        serviceAccounts:
                          description: Service accounts, as `namespace/name` or `namespace/*`. `"*"` is any.
                          maxItems: 10000
                          type: array
                          items:
                            type: string
                            minLength: 1
                            maxLength: 317
                            pattern: ^(\*|[-a-z0-9]+\/([-a-z0-9.]+|\*))$
                        users:
                          description: User names. `"*"` is any.
                          maxItems: 10000
                          type: array
                          items:
                            type: string
                            minLength: 1
                            maxLength: 512
                        groups:
                          description: Group names. `"*"` is any.
                          maxItems: 10000
                          type: array
                          items:
                            type: string
                            minLength: 1
                            maxLength: 512
                ordering:
                  default: Fifo
                  description: >-
                    The order of pods in a leaf: by priority and then age (`Fifo`), or evenly between applications
                    (`Fair`).
                  type: string
                  enum:
                    - Fifo
                    - Fair
                limits:
                  description: Limits on applications, drivers and users. Only drivers are limited by default.
                  type: object
                  properties:
                    maxRunningApplications:
                      description: How many applications may run at once.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    maxDriverPercent:
                      description: >-
                        How much of the maximum drivers may fill, in each partition. One driver always fits. Unset, the
                        parent's, or 50.
                      type: number
                      minimum: 0
                      maximum: 100
                    userMinimumPercent:
                      description: >-
                        While N users wait in a leaf, each is held to the larger of 1/N and this percentage. Inherited
                        when unset.
                      type: number
                      minimum: 0
                      maximum: 100
                    userMaximumPercent:
                      description: The most that one user may hold, as a percentage of the maximum. Inherited when unset.
                      type: number
                      minimum: 0
                      maximum: 100
                preemption:
                  description: When the queue takes room back, and whether it gives any up.
                  type: object
                  properties:
                    delaySeconds:
                      description: How long a pod waits before others are evicted for it. Unset, the parent's, or 15.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    protected:
                      description: >-
                        If true, pods here and below are never victims, and so never borrow. Earlier loans can still be
                        recalled.
                      type: boolean
                state:
                  default: Running
                  description: In a `Stopped` queue and below it, running applications finish and new ones wait.
                  type: string
                  enum:
                    - Running
                    - Stopped
                autoCreate:
                  description: Makes this a parent whose leaves are created on demand.
                  type: object
                  properties:
                    template:
                      description: The spec of each leaf. With no guarantee in it, leaves share the parent equally.
                      type: object
                      properties:
                        accessiblePartitions:
                          description: >-
                            The partitions that the queue may use beside `default`; `"*"` is all. A top-level queue must
                            list them. Below that the list is inherited when unset, and can only narrow the parent's.
                          maxItems: 1000
                          type: array
                          items:
                            type: string
                            minLength: 1
                            maxLength: 258
                        shares:
                          description: The guarantee and the maximum, for each partition.
                          maxItems: 100
                          type: array
                          items:
                            type: object
                            properties:
                              partition:
                                default: default
                                description: The partition that this share is of.
                                type: string
                                minLength: 1
                                maxLength: 258
                              guaranteed:
                                description: What the queue can always get, by preemption if need be. Unset, weight 1.
                                type: object
                                properties:
                                  percent:
                                    description: A percentage of the parent's guarantee.
                                    type: number
                                    minimum: 0
                                    maximum: 100
                                  weight:
                                    description: A part of what `percent` and `resources` siblings leave.
                                    type: number
                                    minimum: 0
                                    maximum: 1000000000
                                  resources:
                                    description: >-
                                      Amounts by resource name. An unlisted resource gets the same fraction as the
                                      largest listed one.
                                    type: object
                                    additionalProperties:
                                      x-kubernetes-int-or-string: true
                                      pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                      maxLength: 64
                                      minimum: 0
                                    maxProperties: 64
                                    x-kubernetes-validations:
                                      - rule: size(self) > 0
                                        message: list at least one resource
                                x-kubernetes-validations:
                                  - rule: >-
                                      (has(self.percent) ? 1 : 0) + (has(self.weight) ? 1 : 0) + (has(self.resources) ?
                                      1 : 0) == 1
                                    message: set exactly one of percent, weight and resources
                              maximum:
                                description: What the queue may never exceed. Unset, its parent's maximum.
                                type: object
                                properties:
                                  percent:
                                    description: A percentage of the parent's maximum.
                                    type: number
                                    minimum: 0
                                    maximum: 100
                                  resources:
                                    description: Amounts by resource name. An unlisted resource is uncapped.
                                    type: object
                                    additionalProperties:
                                      x-kubernetes-int-or-string: true
                                      pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                      maxLength: 64
                                      minimum: 0
                                    maxProperties: 64
                                    x-kubernetes-validations:
                                      - rule: size(self) > 0
                                        message: list at least one resource
                                x-kubernetes-validations:
                                  - rule: '(has(self.percent) ? 1 : 0) + (has(self.resources) ? 1 : 0) == 1'
                                    message: set exactly one of percent and resources
                          x-kubernetes-validations:
                            - rule: >-
                                self.all(a, self.exists_one(b, a.partition.lowerAscii().replace('_', '-') ==
                                b.partition.lowerAscii().replace('_', '-')))
                              message: each partition may have only one share
                        defaultPartition:
                          description: The partition of pods that name none. Inherited when unset.
                          type: string
                          minLength: 1
                          maxLength: 258
                        acl:
                          description: Who may use the queue.
                          type: object
                          properties:
                            submit:
                              description: >-
                                Who may run pods here and below. A queue is open if nothing on its path sets this;
                                otherwise the union of the lists on its path applies. `{}` is nobody.
                              type: object
                              properties:
                                namespaces:
                                  description: Namespaces whose pods match. `"*"` is any.
                                  maxItems: 10000
                                  type: array
                                  items:
                                    type: string
                                    minLength: 1
                                    maxLength: 63
                                    pattern: ^(\*|[-a-z0-9]+)$
                                serviceAccounts:
                                  description: Service accounts, as `namespace/name` or `namespace/*`. `"*"` is any.
                                  maxItems: 10000
                                  type: array
                                  items:
                                    type: string
                                    minLength: 1
                                    maxLength: 317
                                    pattern: ^(\*|[-a-z0-9]+\/([-a-z0-9.]+|\*))$
                                users:
                                  description: User names. `"*"` is any.
                                  maxItems: 10000
                                  type: array
                                  items:
                                    type: string
                                    minLength: 1
                                    maxLength: 512
                                groups:
                                  description: Group names. `"*"` is any.
                                  maxItems: 10000
                                  type: array
                                  items:
                                    type: string
                                    minLength: 1
                                    maxLength: 512
                            createQueues:
                              description: >-
                                Whose pods may cause a leaf to be created, beside `submit`. If nothing on the path sets
                                it, only a mapping creates, and only from names that the submitter cannot choose.
                              type: object
                              properties:
                                namespaces:
                                  description: Namespaces whose pods match. `"*"` is any.
                                  maxItems: 10000
                                  type: array
                                  items:
                                    type: string
                                    minLength: 1
                                    maxLength: 63
                                    pattern: ^(\*|[-a-z0-9]+)$
                                serviceAccounts:
                                  description: Service accounts, as `namespace/name` or `namespace/*`. `"*"` is any.
                                  maxItems: 10000
                                  type: array
                                  items:
                                    type: string
                                    minLength: 1
                                    maxLength: 317
                                    pattern: ^(\*|[-a-z0-9]+\/([-a-z0-9.]+|\*))$
                                users:
                                  description: User names. `"*"` is any.
                                  maxItems: 10000
                                  type: array
                                  items:
                                    type: string
                                    minLength: 1
                                    maxLength: 512
                                groups:
                                  description: Group names. `"*"` is any.
                                  maxItems: 10000
                                  type: array
                                  items:
                                    type: string
                                    minLength: 1
                                    maxLength: 512
                        ordering:
                          default: Fifo
                          description: >-
                            The order of pods in a leaf: by priority and then age (`Fifo`), or evenly between
                            applications (`Fair`).
                          type: string
                          enum:
                            - Fifo
                            - Fair
                        limits:
                          description: Limits on applications, drivers and users. Only drivers are limited by default.
                          type: object
                          properties:
                            maxRunningApplications:
                              description: How many applications may run at once.
                              type: integer
                              minimum: 0
                              maximum: 2147483647
                            maxDriverPercent:
                              description: >-
                                How much of the maximum drivers may fill, in each partition. One driver always fits.
                                Unset, the parent's, or 50.
                              type: number
                              minimum: 0
                              maximum: 100
                            userMinimumPercent:
                              description: >-
                                While N users wait in a leaf, each is held to the larger of 1/N and this percentage.
                                Inherited when unset.
                              type: number
                              minimum: 0
                              maximum: 100
                            userMaximumPercent:
                              description: The most that one user may hold, as a percentage of the maximum. Inherited when unset.
                              type: number
                              minimum: 0
                              maximum: 100
                        preemption:
                          description: When the queue takes room back, and whether it gives any up.
                          type: object
                          properties:
                            delaySeconds:
                              description: How long a pod waits before others are evicted for it. Unset, the parent's, or 15.
                              type: integer
                              minimum: 0
                              maximum: 2147483647
                            protected:
                              description: >-
                                If true, pods here and below are never victims, and so never borrow. Earlier loans can
                                still be recalled.
                              type: boolean
                        state:
                          default: Running
                          description: In a `Stopped` queue and below it, running applications finish and new ones wait.
                          type: string
                          enum:
                            - Running
                            - Stopped
                    whenFull:
                      default: Wait
                      description: >-
                        If a new leaf cannot have its guarantee, its pod waits (`Wait`) or it starts with none
                        (`BestEffort`).
                      type: string
                      enum:
                        - Wait
                        - BestEffort
                    maxQueues:
                      default: 1000
                      description: How many leaves may be created here.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    idleSeconds:
                      default: 300
                      description: How long a leaf without pods is kept.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                mappings:
                  description: Only on `root`. Chooses the queue of a pod that names none; the first rule to place or reject wins.
                  maxItems: 10000
                  type: array
                  items:
                    type: object
                    properties:
                      rule:
                        type: string
                        minLength: 1
                        maxLength: 1024
                        description: >-
                          `<u|g|ns|app>:<name>:<queue>`, such as `g:finance:finance.%user`. The variables are `%user`,
                          `%primary_group`, `%secondary_group`, `%namespace`, `%application` and `%specified`.
                      fallback:
                        default: Skip
                        description: >-
                          If the target is no leaf and cannot be created: try the next rule, use `default`, or refuse
                          the pod.
                        type: string
                        enum:
                          - Skip
                          - Default
                          - Reject
                    required:
                      - rule
                mappingsOverride:
                  description: Only on `root`. If true, mappings beat the queue that a pod names.
                  type: boolean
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
                partitions:
                  description: The queue's account in each partition.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The partition.
                      guaranteed:
                        description: The guarantee, on today's nodes.
                        type: object
                        additionalProperties:
                          type: string
                      maximum:
                        description: The maximum, on today's nodes.
                        type: object
                        additionalProperties:
                          type: string
                      used:
                        description: What running pods request.
                        type: object
                        additionalProperties:
                          type: string
                      borrowed:
                        description: What the queue's pods hold here as borrowers.
                        type: object
                        additionalProperties:
                          type: string
                      pending:
                        description: What waiting pods request.
                        type: object
                        additionalProperties:
                          type: string
                    required:
                      - name
                runningPods:
                  description: Bound pods, here and below.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                pendingPods:
                  description: Waiting pods, here and below.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                summary:
                  description: Use against guarantee, for the columns of `kubectl get`.
                  type: object
                  properties:
                    cpu:
                      description: CPU, such as `3/8`.
                      type: string
                    memory:
                      description: Memory.
                      type: string
                    extended:
                      description: Extended resources, such as GPUs.
                      type: string
          required: []
          x-kubernetes-validations:
            - rule: '!self.metadata.name.startsWith(''root.'')'
              message: 'the root is implicit: leave root. out of the name'
              fieldPath: .metadata.name
            - rule: size(self.metadata.name.split('.')) <= 16
              message: a queue path may have at most 16 levels
              fieldPath: .metadata.name
            - rule: >-
                self.metadata.name == 'root' || !(has(self.spec.mappings) || (has(self.spec.mappingsOverride) &&
                self.spec.mappingsOverride))
              message: mappings and mappingsOverride belong on the Queue named root
              fieldPath: .spec
            - rule: >-
                self.metadata.name != 'root' || !(has(self.spec.shares) || has(self.spec.accessiblePartitions) ||
                has(self.spec.defaultPartition))
              message: 'root holds all of every partition: set shares, accessiblePartitions and defaultPartition on its children'
              fieldPath: .spec
          description: >-
            A share of the cluster. The name is the path, so `eng.ml` is a child of `eng`, and pods run in leaves. The
            root is implicit; an optional Queue named `root` holds the mappings and the top ACL.
