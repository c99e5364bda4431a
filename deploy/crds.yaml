# Generated from charts/sennit by `npm run manifests`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
  name: nodeattributes.sennit.dev
spec:
  group: sennit.dev
  names:
    categories:
    - sennit
    kind: NodeAttribute
    listKind: NodeAttributeList
    plural: nodeattributes
    shortNames:
    - nattr
    singular: nodeattribute
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.type
      name: Type
      type: string
    - jsonPath: .status.nodes
      name: Nodes
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .spec.from.*
      name: From
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: 'A typed fact about nodes that placement expressions can test
          or use as a scope. It is written on each node as the label `attribute.sennit.dev/<name>`.
          It has no capacity and no ACL: what needs either is a partition.'
        properties:
          apiVersion:
            description: The API group and version.
            type: string
          kind:
            description: The kind of object.
            type: string
          metadata:
            properties:
              name:
                maxLength: 253
                type: string
            type: object
          spec:
            default: {}
            description: The attribute's type, and where its values come from.
            properties:
              from:
                description: Where each node reports its own value.
                properties:
                  annotation:
                    description: The key of a node annotation.
                    maxLength: 317
                    pattern: ^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?[/])?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                    type: string
                  field:
                    description: The path of a field of the Node.
                    enum:
                    - metadata.name
                    - spec.podCIDR
                    - spec.providerID
                    - status.nodeInfo.architecture
                    - status.nodeInfo.bootID
                    - status.nodeInfo.containerRuntimeVersion
                    - status.nodeInfo.kernelVersion
                    - status.nodeInfo.kubeProxyVersion
                    - status.nodeInfo.kubeletVersion
                    - status.nodeInfo.machineID
                    - status.nodeInfo.operatingSystem
                    - status.nodeInfo.osImage
                    - status.nodeInfo.systemUUID
                    type: string
                  label:
                    description: The key of a node label.
                    maxLength: 317
                    pattern: ^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?[/])?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                    type: string
                type: object
                x-kubernetes-validations:
                - message: set exactly one of label, annotation and field
                  rule: '(has(self.label) ? 1 : 0) + (has(self.annotation) ? 1 : 0)
                    + (has(self.field) ? 1 : 0) == 1'
                - fieldPath: .label
                  message: an attribute may not be read from the labels that Sennit
                    writes
                  rule: '!has(self.label) || !(self.label.startsWith(''sennit.dev/'')
                    || self.label.startsWith(''attribute.sennit.dev/''))'
              type:
                default: String
                description: How values compare. Versions compare by numeric segment,
                  so 1.10 is above 1.9.
                enum:
                - String
                - Boolean
                - Number
                - Version
                type: string
              values:
                description: Values set by an administrator. The first entry that
                  matches a node wins, and beats `from`.
                items:
                  properties:
                    nodeNames:
                      description: The nodes that have this value, by name.
                      items:
                        maxLength: 253
                        minLength: 1
                        pattern: ^[-a-z0-9.]+$
                        type: string
                      maxItems: 10000
                      type: array
                    nodeSelector:
                      description: The nodes that have this value, by label.
                      properties:
                        matchExpressions:
                          description: Tests on labels that must all pass.
                          items:
                            properties:
                              key:
                                description: The label to test.
                                maxLength: 317
                                pattern: ^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?[/])?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                type: string
                              operator:
                                description: How to test it.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: The values for `In` and `NotIn`.
                                items:
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  type: string
                                maxItems: 1000
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                            x-kubernetes-validations:
                            - message: In and NotIn need values; Exists and DoesNotExist
                                take none
                              rule: (self.operator in ['In', 'NotIn']) == (has(self.values)
                                && size(self.values) > 0)
                          maxItems: 32
                          type: array
                        matchLabels:
                          additionalProperties:
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            type: string
                          description: Labels that must all be present, with these
                            values.
                          maxProperties: 32
                          type: object
                          x-kubernetes-validations:
                          - message: every key must be a label key, such as example.com/disk
                            rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?[/])?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                      type: object
                      x-kubernetes-validations:
                      - message: 'an empty selector would take every node: give matchLabels
                          or matchExpressions, or leave it out'
                        rule: (has(self.matchLabels) && size(self.matchLabels) > 0)
                          || (has(self.matchExpressions) && size(self.matchExpressions)
                          > 0)
                      - message: a node selector may not use the labels that Sennit
                          writes
                        rule: '!(has(self.matchLabels) && self.matchLabels.exists(key,
                          (key.startsWith(''sennit.dev/'') || key.startsWith(''attribute.sennit.dev/''))))
                          && !(has(self.matchExpressions) && self.matchExpressions.exists(test,
                          (test.key.startsWith(''sennit.dev/'') || test.key.startsWith(''attribute.sennit.dev/''))))'
                    value:
                      description: The value, in quotes. For a Boolean it defaults
                        to `"true"`.
                      maxLength: 255
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - message: say which nodes have this value, with nodeNames or nodeSelector
                    rule: has(self.nodeNames) || has(self.nodeSelector)
                maxItems: 1000
                type: array
            type: object
            x-kubernetes-validations:
            - fieldPath: .values
              message: each entry needs a value, unless the type is Boolean
              rule: self.type == 'Boolean' || !has(self.values) || self.values.all(entry,
                has(entry.value))
            - fieldPath: .values
              message: each value of a Boolean attribute must be "true" or "false"
              rule: self.type != 'Boolean' || !has(self.values) || self.values.all(entry,
                !has(entry.value) || entry.value.matches('^(true|false)$'))
            - fieldPath: .values
              message: each value of a Number attribute must be a decimal number such
                as "8" or "-2.5"
              rule: self.type != 'Number' || !has(self.values) || self.values.all(entry,
                !has(entry.value) || entry.value.matches('^-?[0-9]+([.][0-9]+)?$'))
            - fieldPath: .values
              message: each value of a Version attribute must be a version such as
                "17", "1.8.0_292" or "v5.15.0-aws"
              rule: self.type != 'Version' || !has(self.values) || self.values.all(entry,
                !has(entry.value) || entry.value.matches('^v?[0-9][-0-9A-Za-z.+_~]*$'))
          status:
            description: Written by the controller.
            properties:
              conditions:
                description: '`Ready` says whether the object is in effect as written,
                  and if not, why.'
                items:
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, in a sentence.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: The `metadata.generation` that it was worked out
                        from.
                      maximum: 9007199254740991
                      minimum: 0
                      type: integer
                    reason:
                      description: Why, in one CamelCase word.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: What the condition is about, such as `Ready`.
                      maxLength: 316
                      minLength: 1
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              moreValues:
                description: How many values in use are not listed.
                maximum: 2147483647
                minimum: 0
                type: integer
              nodes:
                description: How many nodes have a value.
                maximum: 2147483647
                minimum: 0
                type: integer
              observedGeneration:
                description: The `metadata.generation` that this status describes.
                maximum: 9007199254740991
                minimum: 0
                type: integer
              values:
                description: The values in use, at most 50.
                items:
                  properties:
                    nodes:
                      description: How many nodes have it.
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    value:
                      description: A value.
                      type: string
                  required:
                  - value
                  - nodes
                  type: object
                maxItems: 50
                type: array
            type: object
        required: []
        type: object
        x-kubernetes-validations:
        - fieldPath: .metadata.name
          message: the name may have at most 63 characters, because it is written
            in node labels
          rule: size(self.metadata.name) <= 63
        - fieldPath: .metadata.name
          message: the name node is reserved for the scope that means one node
          rule: self.metadata.name != 'node'
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
  name: nodepartitions.sennit.dev
spec:
  group: sennit.dev
  names:
    categories:
    - sennit
    kind: NodePartition
    listKind: NodePartitionList
    plural: nodepartitions
    shortNames:
    - npart
    singular: nodepartition
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.exclusive
      name: Exclusive
      type: boolean
    - jsonPath: .status.nodes
      name: Nodes
      type: integer
    - jsonPath: .status.used.cpu
      name: CPU-Used
      type: string
    - jsonPath: .status.capacity.cpu
      name: CPU
      type: string
    - jsonPath: .status.used.memory
      name: Memory-Used
      type: string
    - jsonPath: .status.capacity.memory
      name: Memory
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.borrowed.cpu
      name: CPU-Borrowed
      priority: 1
      type: string
    - jsonPath: .spec.strategy
      name: Strategy
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A set of nodes that queues share out and pods ask for by name.
          A node is in exactly one partition, and the nodes that none takes form `default`.
          An object named `default` carries that partition's settings and status.
        properties:
          apiVersion:
            description: The API group and version.
            type: string
          kind:
            description: The kind of object.
            type: string
          metadata:
            properties:
              name:
                maxLength: 253
                type: string
            type: object
          spec:
            default: {}
            description: Which nodes belong, and who may use them.
            properties:
              exclusive:
                default: true
                description: If true, the nodes run only pods that ask for this partition.
                  If false, they also lend idle room to pods that name no partition
                  and do not fit in `default`; those are evicted when an owner needs
                  the room.
                type: boolean
              lending:
                description: 'Narrows who may borrow, and how much. Only with `exclusive:
                  false`.'
                properties:
                  maximumPercent:
                    description: The most of the partition that borrowers may hold.
                      Unset, all of it.
                    maximum: 100
                    minimum: 0
                    type: number
                  queues:
                    description: The queues that may borrow, each with its subtree.
                      Unset, every queue may.
                    items:
                      maxLength: 258
                      minLength: 1
                      type: string
                    maxItems: 1000
                    minItems: 1
                    type: array
                type: object
              nodeNames:
                description: More members, by name. A name beats another partition's
                  selector.
                items:
                  maxLength: 253
                  minLength: 1
                  pattern: ^[-a-z0-9.]+$
                  type: string
                maxItems: 10000
                type: array
              nodeSelector:
                description: Selects the member nodes by label. Unset, it selects
                  none; it may not be empty.
                properties:
                  matchExpressions:
                    description: Tests on labels that must all pass.
                    items:
                      properties:
                        key:
                          description: The label to test.
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?[/])?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                          type: string
                        operator:
                          description: How to test it.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: The values for `In` and `NotIn`.
                          items:
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            type: string
                          maxItems: 1000
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: In and NotIn need values; Exists and DoesNotExist
                          take none
                        rule: (self.operator in ['In', 'NotIn']) == (has(self.values)
                          && size(self.values) > 0)
                    maxItems: 32
                    type: array
                  matchLabels:
                    additionalProperties:
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                      type: string
                    description: Labels that must all be present, with these values.
                    maxProperties: 32
                    type: object
                    x-kubernetes-validations:
                    - message: every key must be a label key, such as example.com/disk
                      rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?[/])?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                type: object
                x-kubernetes-validations:
                - message: 'an empty selector would take every node: give matchLabels
                    or matchExpressions, or leave it out'
                  rule: (has(self.matchLabels) && size(self.matchLabels) > 0) || (has(self.matchExpressions)
                    && size(self.matchExpressions) > 0)
                - message: a node selector may not use the labels that Sennit writes
                  rule: '!(has(self.matchLabels) && self.matchLabels.exists(key, (key.startsWith(''sennit.dev/'')
                    || key.startsWith(''attribute.sennit.dev/'')))) && !(has(self.matchExpressions)
                    && self.matchExpressions.exists(test, (test.key.startsWith(''sennit.dev/'')
                    || test.key.startsWith(''attribute.sennit.dev/''))))'
              otherSchedulers:
                description: '`Deny` taints the nodes to keep other schedulers'' pods
                  off them. Unset, it is `Allow` for the partition named `default`
                  and `Deny` for every other.'
                enum:
                - Deny
                - Allow
                type: string
              strategy:
                default: Spread
                description: Whether a pod goes to the emptiest node that fits (`Spread`)
                  or the fullest (`Pack`).
                enum:
                - Spread
                - Pack
                type: string
            type: object
            x-kubernetes-validations:
            - fieldPath: .lending
              message: 'lending needs exclusive: false'
              rule: '!has(self.lending) || !self.exclusive'
          status:
            description: Written by the controller.
            properties:
              borrowed:
                additionalProperties:
                  type: string
                description: The part of `used` that borrowers hold.
                type: object
              capacity:
                additionalProperties:
                  type: string
                description: What the members can allocate, less other schedulers'
                  pods.
                type: object
              conditions:
                description: '`Ready` says whether the object is in effect as written,
                  and if not, why.'
                items:
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, in a sentence.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: The `metadata.generation` that it was worked out
                        from.
                      maximum: 9007199254740991
                      minimum: 0
                      type: integer
                    reason:
                      description: Why, in one CamelCase word.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: What the condition is about, such as `Ready`.
                      maxLength: 316
                      minLength: 1
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              nodes:
                description: How many nodes are members.
                maximum: 2147483647
                minimum: 0
                type: integer
              observedGeneration:
                description: The `metadata.generation` that this status describes.
                maximum: 9007199254740991
                minimum: 0
                type: integer
              used:
                additionalProperties:
                  type: string
                description: What Sennit's pods request on the members.
                type: object
            type: object
        required: []
        type: object
        x-kubernetes-validations:
        - fieldPath: .metadata.name
          message: the name may have at most 63 characters, because it is written
            in node labels
          rule: size(self.metadata.name) <= 63
        - fieldPath: .spec
          message: the default partition holds the nodes that no other takes, so it
            has no nodeSelector or nodeNames
          rule: self.metadata.name != 'default' || !(has(self.spec.nodeSelector) ||
            (has(self.spec.nodeNames) && size(self.spec.nodeNames) > 0))
        - fieldPath: .spec.lending
          message: the default partition cannot lend, because borrowers are the pods
            that do not fit in it
          rule: self.metadata.name != 'default' || !has(self.spec.lending)
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
  name: placementpolicies.sennit.dev
spec:
  group: sennit.dev
  names:
    categories:
    - sennit
    kind: PlacementPolicy
    listKind: PlacementPolicyList
    plural: placementpolicies
    shortNames:
    - plpol
    singular: placementpolicy
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.level
      name: Level
      type: string
    - jsonPath: .spec.sourceTags
      name: Tags
      type: string
    - jsonPath: .spec.partition
      name: Partition
      type: string
    - jsonPath: .status.violations
      name: Violations
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Affinity, anti-affinity, cardinality and attribute rules for
          the pods that carry certain allocation tags.
        properties:
          apiVersion:
            description: The API group and version.
            type: string
          kind:
            description: The kind of object.
            type: string
          metadata:
            properties:
              name:
                maxLength: 253
                type: string
            type: object
          spec:
            description: Which pods the policy covers, and where they may run.
            properties:
              application:
                description: Narrows the policy to one application.
                maxLength: 253
                minLength: 1
                type: string
              constraints:
                description: All must hold, except that one with a weight is a preference.
                items:
                  properties:
                    expression:
                      description: A placement expression, such as `java >= 11 &&
                        !legacy`.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    max:
                      description: The highest total once the pod is placed, itself
                        included if it has the tag.
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    min:
                      description: The lowest total once the pod is placed, itself
                        included if it has the tag.
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    scope:
                      description: 'Where pods are counted: `node`, `rack`, `zone`,
                        `region`, a NodeAttribute''s name or a node label''s key.'
                      maxLength: 319
                      minLength: 1
                      type: string
                    targetTags:
                      description: The tags to count, each bounded separately. A bare
                        tag counts the pod's namespace; the prefixes are `self/`,
                        `revision/`, `not-self/`, `all/`, `ns/<namespace>/`, `app-id/<application>/`
                        and `app-tag/<tag>/`.
                      items:
                        maxLength: 1024
                        minLength: 1
                        type: string
                      maxItems: 32
                      minItems: 1
                      type: array
                    type:
                      description: At least one other pod with each tag in the scope,
                        no other, or a total between `min` and `max`.
                      enum:
                      - Affinity
                      - AntiAffinity
                      - Cardinality
                      type: string
                    weight:
                      description: Makes the entry a preference of this strength.
                      maximum: 100
                      minimum: 1
                      type: number
                  type: object
                  x-kubernetes-validations:
                  - message: give either expression, or all of type, scope and targetTags
                    rule: 'has(self.expression) ? !(has(self.type) || has(self.scope)
                      || has(self.targetTags)) : has(self.type) && has(self.scope)
                      && has(self.targetTags)'
                  - message: Cardinality needs min or max, and no other entry takes
                      them
                    rule: (has(self.type) && self.type == 'Cardinality') == (has(self.min)
                      || has(self.max))
                  - fieldPath: .min
                    message: min may not be above max
                    rule: '!has(self.min) || !has(self.max) || self.min <= self.max'
                maxItems: 64
                type: array
              level:
                default: Application
                description: An `Application` policy covers its own namespace. A `Cluster`
                  policy covers every namespace, and counts only when it is in the
                  controller's. A lower level may only tighten a higher one.
                enum:
                - Application
                - Cluster
                type: string
              namespaceSelector:
                description: Narrows a `Cluster` policy to namespaces with these labels.
                properties:
                  matchExpressions:
                    description: Tests on labels that must all pass.
                    items:
                      properties:
                        key:
                          description: The label to test.
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?[/])?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                          type: string
                        operator:
                          description: How to test it.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: The values for `In` and `NotIn`.
                          items:
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            type: string
                          maxItems: 1000
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: In and NotIn need values; Exists and DoesNotExist
                          take none
                        rule: (self.operator in ['In', 'NotIn']) == (has(self.values)
                          && size(self.values) > 0)
                    maxItems: 32
                    type: array
                  matchLabels:
                    additionalProperties:
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                      type: string
                    description: Labels that must all be present, with these values.
                    maxProperties: 32
                    type: object
                    x-kubernetes-validations:
                    - message: every key must be a label key, such as example.com/disk
                      rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?[/])?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                type: object
              partition:
                description: The partition that the pods run in.
                maxLength: 1024
                minLength: 1
                type: string
              podSelector:
                description: Narrows the policy to pods with these labels.
                properties:
                  matchExpressions:
                    description: Tests on labels that must all pass.
                    items:
                      properties:
                        key:
                          description: The label to test.
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?[/])?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                          type: string
                        operator:
                          description: How to test it.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: The values for `In` and `NotIn`.
                          items:
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            type: string
                          maxItems: 1000
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: In and NotIn need values; Exists and DoesNotExist
                          take none
                        rule: (self.operator in ['In', 'NotIn']) == (has(self.values)
                          && size(self.values) > 0)
                    maxItems: 32
                    type: array
                  matchLabels:
                    additionalProperties:
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                      type: string
                    description: Labels that must all be present, with these values.
                    maxProperties: 32
                    type: object
                    x-kubernetes-validations:
                    - message: every key must be a label key, such as example.com/disk
                      rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?[/])?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                type: object
              sourceTags:
                description: The policy applies to pods with any of these tags. Unset,
                  to every pod.
                items:
                  maxLength: 253
                  minLength: 1
                  pattern: ^[A-Za-z0-9_.-]+$
                  type: string
                maxItems: 32
                minItems: 1
                type: array
            type: object
            x-kubernetes-validations:
            - message: a policy needs a partition or constraints
              rule: has(self.partition) || has(self.constraints)
            - fieldPath: .namespaceSelector
              message: 'namespaceSelector needs level: Cluster'
              rule: '!has(self.namespaceSelector) || self.level == ''Cluster'''
          status:
            description: Written by the controller.
            properties:
              conditions:
                description: '`Ready` says whether the object is in effect as written,
                  and if not, why.'
                items:
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, in a sentence.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: The `metadata.generation` that it was worked out
                        from.
                      maximum: 9007199254740991
                      minimum: 0
                      type: integer
                    reason:
                      description: Why, in one CamelCase word.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: What the condition is about, such as `Ready`.
                      maxLength: 316
                      minLength: 1
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: The `metadata.generation` that this status describes.
                maximum: 9007199254740991
                minimum: 0
                type: integer
              violatingPods:
                description: The first 20 of them.
                items:
                  type: string
                maxItems: 20
                type: array
              violations:
                description: How many placed pods break the policy. A change of policy
                  evicts nothing.
                maximum: 2147483647
                minimum: 0
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
  name: queues.sennit.dev
spec:
  group: sennit.dev
  names:
    categories:
    - sennit
    kind: Queue
    listKind: QueueList
    plural: queues
    shortNames:
    - senq
    singular: queue
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.summary.cpu
      name: CPU
      type: string
    - jsonPath: .status.summary.memory
      name: Memory
      type: string
    - jsonPath: .status.summary.extended
      name: Extended
      type: string
    - jsonPath: .status.runningPods
      name: Running
      type: integer
    - jsonPath: .status.pendingPods
      name: Pending
      type: integer
    - jsonPath: .metadata.labels.sennit\.dev/auto-created
      name: Auto-Created
      type: string
    - jsonPath: .spec.state
      name: State
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A share of the cluster. The name is the path, so `eng.ml` is
          a child of `eng`, and pods run in leaves. The root is implicit; an optional
          Queue named `root` holds the mappings and the top ACL.
        properties:
          apiVersion:
            description: The API group and version.
            type: string
          kind:
            description: The kind of object.
            type: string
          metadata:
            properties:
              name:
                maxLength: 253
                type: string
            type: object
          spec:
            default: {}
            description: What the queue gets, and who may use it.
            properties:
              accessiblePartitions:
                description: The partitions that the queue may use beside `default`;
                  `"*"` is all. A top-level queue must list them. Below that the list
                  is inherited when unset, and can only narrow the parent's.
                items:
                  maxLength: 258
                  minLength: 1
                  type: string
                maxItems: 1000
                type: array
              acl:
                description: Who may use the queue.
                properties:
                  createQueues:
                    description: Whose pods may cause a leaf to be created, beside
                      `submit`. If nothing on the path sets it, only a mapping creates,
                      and only from names that the submitter cannot choose.
                    properties:
                      groups:
                        description: Group names. `"*"` is any.
                        items:
                          maxLength: 512
                          minLength: 1
                          type: string
                        maxItems: 10000
                        type: array
                      namespaces:
                        description: Namespaces whose pods match. `"*"` is any.
                        items:
                          maxLength: 63
                          minLength: 1
                          pattern: ^(\*|[-a-z0-9]+)$
                          type: string
                        maxItems: 10000
                        type: array
                      serviceAccounts:
                        description: Service accounts, as `namespace/name` or `namespace/*`.
                          `"*"` is any.
                        items:
                          maxLength: 317
                          minLength: 1
                          pattern: ^(\*|[-a-z0-9]+\/([-a-z0-9.]+|\*))$
                          type: string
                        maxItems: 10000
                        type: array
                      users:
                        description: User names. `"*"` is any.
                        items:
                          maxLength: 512
                          minLength: 1
                          type: string
                        maxItems: 10000
                        type: array
                    type: object
                  submit:
                    description: Who may run pods here and below. A queue is open
                      if nothing on its path sets this; otherwise the union of the
                      lists on its path applies. `{}` is nobody.
                    properties:
                      groups:
                        description: Group names. `"*"` is any.
                        items:
                          maxLength: 512
                          minLength: 1
                          type: string
                        maxItems: 10000
                        type: array
                      namespaces:
                        description: Namespaces whose pods match. `"*"` is any.
                        items:
                          maxLength: 63
                          minLength: 1
                          pattern: ^(\*|[-a-z0-9]+)$
                          type: string
                        maxItems: 10000
                        type: array
                      serviceAccounts:
                        description: Service accounts, as `namespace/name` or `namespace/*`.
                          `"*"` is any.
                        items:
                          maxLength: 317
                          minLength: 1
                          pattern: ^(\*|[-a-z0-9]+\/([-a-z0-9.]+|\*))$
                          type: string
                        maxItems: 10000
                        type: array
                      users:
                        description: User names. `"*"` is any.
                        items:
                          maxLength: 512
                          minLength: 1
                          type: string
                        maxItems: 10000
                        type: array
                    type: object
                type: object
              autoCreate:
                description: Makes this a parent whose leaves are created on demand.
                properties:
                  idleSeconds:
                    default: 300
                    description: How long a leaf without pods is kept.
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  maxQueues:
                    default: 1000
                    description: How many leaves may be created here.
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  template:
                    description: The spec of each leaf. With no guarantee in it, leaves
                      share the parent equally.
                    properties:
                      accessiblePartitions:
                        description: The partitions that the queue may use beside
                          `default`; `"*"` is all. A top-level queue must list them.
                          Below that the list is inherited when unset, and can only
                          narrow the parent's.
                        items:
                          maxLength: 258
                          minLength: 1
                          type: string
                        maxItems: 1000
                        type: array
                      acl:
                        description: Who may use the queue.
                        properties:
                          createQueues:
                            description: Whose pods may cause a leaf to be created,
                              beside `submit`. If nothing on the path sets it, only
                              a mapping creates, and only from names that the submitter
                              cannot choose.
                            properties:
                              groups:
                                description: Group names. `"*"` is any.
                                items:
                                  maxLength: 512
                                  minLength: 1
                                  type: string
                                maxItems: 10000
                                type: array
                              namespaces:
                                description: Namespaces whose pods match. `"*"` is
                                  any.
                                items:
                                  maxLength: 63
                                  minLength: 1
                                  pattern: ^(\*|[-a-z0-9]+)$
                                  type: string
                                maxItems: 10000
                                type: array
                              serviceAccounts:
                                description: Service accounts, as `namespace/name`
                                  or `namespace/*`. `"*"` is any.
                                items:
                                  maxLength: 317
                                  minLength: 1
                                  pattern: ^(\*|[-a-z0-9]+\/([-a-z0-9.]+|\*))$
                                  type: string
                                maxItems: 10000
                                type: array
                              users:
                                description: User names. `"*"` is any.
                                items:
                                  maxLength: 512
                                  minLength: 1
                                  type: string
                                maxItems: 10000
                                type: array
                            type: object
                          submit:
                            description: Who may run pods here and below. A queue
                              is open if nothing on its path sets this; otherwise
                              the union of the lists on its path applies. `{}` is
                              nobody.
                            properties:
                              groups:
                                description: Group names. `"*"` is any.
                                items:
                                  maxLength: 512
                                  minLength: 1
                                  type: string
                                maxItems: 10000
                                type: array
                              namespaces:
                                description: Namespaces whose pods match. `"*"` is
                                  any.
                                items:
                                  maxLength: 63
                                  minLength: 1
                                  pattern: ^(\*|[-a-z0-9]+)$
                                  type: string
                                maxItems: 10000
                                type: array
                              serviceAccounts:
                                description: Service accounts, as `namespace/name`
                                  or `namespace/*`. `"*"` is any.
                                items:
                                  maxLength: 317
                                  minLength: 1
                                  pattern: ^(\*|[-a-z0-9]+\/([-a-z0-9.]+|\*))$
                                  type: string
                                maxItems: 10000
                                type: array
                              users:
                                description: User names. `"*"` is any.
                                items:
                                  maxLength: 512
                                  minLength: 1
                                  type: string
                                maxItems: 10000
                                type: array
                            type: object
                        type: object
                      defaultPartition:
                        description: The partition of pods that name none. Inherited
                          when unset.
                        maxLength: 258
                        minLength: 1
                        type: string
                      limits:
                        description: Limits on applications, drivers and users. Only
                          drivers are limited by default.
                        properties:
                          maxDriverPercent:
                            description: How much of the maximum drivers may fill,
                              in each partition. One driver always fits. Unset, the
                              parent's, or 50.
                            maximum: 100
                            minimum: 0
                            type: number
                          maxRunningApplications:
                            description: How many applications may run at once.
                            maximum: 2147483647
                            minimum: 0
                            type: integer
                          userMaximumPercent:
                            description: The most that one user may hold, as a percentage
                              of the maximum. Inherited when unset.
                            maximum: 100
                            minimum: 0
                            type: number
                          userMinimumPercent:
                            description: While N users wait in a leaf, each is held
                              to the larger of 1/N and this percentage. Inherited
                              when unset.
                            maximum: 100
                            minimum: 0
                            type: number
                        type: object
                      ordering:
                        default: Fifo
                        description: 'The order of pods in a leaf: by priority and
                          then age (`Fifo`), or evenly between applications (`Fair`).'
                        enum:
                        - Fifo
                        - Fair
                        type: string
                      preemption:
                        description: When the queue takes room back, and whether it
                          gives any up.
                        properties:
                          delaySeconds:
                            description: How long a pod waits before others are evicted
                              for it. Unset, the parent's, or 15.
                            maximum: 2147483647
                            minimum: 0
                            type: integer
                          protected:
                            description: If true, pods here and below are never victims,
                              and so never borrow. Earlier loans can still be recalled.
                            type: boolean
                        type: object
                      shares:
                        description: The guarantee and the maximum, for each partition.
                        items:
                          properties:
                            guaranteed:
                              description: What the queue can always get, by preemption
                                if need be. Unset, weight 1.
                              properties:
                                percent:
                                  description: A percentage of the parent's guarantee.
                                  maximum: 100
                                  minimum: 0
                                  type: number
                                resources:
                                  additionalProperties:
                                    maxLength: 64
                                    minimum: 0
                                    pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                    x-kubernetes-int-or-string: true
                                  description: Amounts by resource name. An unlisted
                                    resource gets the same fraction as the largest
                                    listed one.
                                  maxProperties: 64
                                  type: object
                                  x-kubernetes-validations:
                                  - message: list at least one resource
                                    rule: size(self) > 0
                                weight:
                                  description: A part of what `percent` and `resources`
                                    siblings leave.
                                  maximum: 1000000000
                                  minimum: 0
                                  type: number
                              type: object
                              x-kubernetes-validations:
                              - message: set exactly one of percent, weight and resources
                                rule: '(has(self.percent) ? 1 : 0) + (has(self.weight)
                                  ? 1 : 0) + (has(self.resources) ? 1 : 0) == 1'
                            maximum:
                              description: What the queue may never exceed. Unset,
                                its parent's maximum.
                              properties:
                                percent:
                                  description: A percentage of the parent's maximum.
                                  maximum: 100
                                  minimum: 0
                                  type: number
                                resources:
                                  additionalProperties:
                                    maxLength: 64
                                    minimum: 0
                                    pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                    x-kubernetes-int-or-string: true
                                  description: Amounts by resource name. An unlisted
                                    resource is uncapped.
                                  maxProperties: 64
                                  type: object
                                  x-kubernetes-validations:
                                  - message: list at least one resource
                                    rule: size(self) > 0
                              type: object
                              x-kubernetes-validations:
                              - message: set exactly one of percent and resources
                                rule: '(has(self.percent) ? 1 : 0) + (has(self.resources)
                                  ? 1 : 0) == 1'
                            partition:
                              default: default
                              description: The partition that this share is of.
                              maxLength: 258
                              minLength: 1
                              type: string
                          type: object
                        maxItems: 100
                        type: array
                        x-kubernetes-validations:
                        - message: each partition may have only one share
                          rule: self.all(a, self.exists_one(b, a.partition.lowerAscii().replace('_',
                            '-') == b.partition.lowerAscii().replace('_', '-')))
                      state:
                        default: Running
                        description: In a `Stopped` queue and below it, running applications
                          finish and new ones wait.
                        enum:
                        - Running
                        - Stopped
                        type: string
                    type: object
                  whenFull:
                    default: Wait
                    description: If a new leaf cannot have its guarantee, its pod
                      waits (`Wait`) or it starts with none (`BestEffort`).
                    enum:
                    - Wait
                    - BestEffort
                    type: string
                type: object
              defaultPartition:
                description: The partition of pods that name none. Inherited when
                  unset.
                maxLength: 258
                minLength: 1
                type: string
              limits:
                description: Limits on applications, drivers and users. Only drivers
                  are limited by default.
                properties:
                  maxDriverPercent:
                    description: How much of the maximum drivers may fill, in each
                      partition. One driver always fits. Unset, the parent's, or 50.
                    maximum: 100
                    minimum: 0
                    type: number
                  maxRunningApplications:
                    description: How many applications may run at once.
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  userMaximumPercent:
                    description: The most that one user may hold, as a percentage
                      of the maximum. Inherited when unset.
                    maximum: 100
                    minimum: 0
                    type: number
                  userMinimumPercent:
                    description: While N users wait in a leaf, each is held to the
                      larger of 1/N and this percentage. Inherited when unset.
                    maximum: 100
                    minimum: 0
                    type: number
                type: object
              mappings:
                description: Only on `root`. Chooses the queue of a pod that names
                  none; the first rule to place or reject wins.
                items:
                  properties:
                    fallback:
                      default: Skip
                      description: 'If the target is no leaf and cannot be created:
                        try the next rule, use `default`, or refuse the pod.'
                      enum:
                      - Skip
                      - Default
                      - Reject
                      type: string
                    rule:
                      description: '`<u|g|ns|app>:<name>:<queue>`, such as `g:finance:finance.%user`.
                        The variables are `%user`, `%primary_group`, `%secondary_group`,
                        `%namespace`, `%application` and `%specified`.'
                      maxLength: 1024
                      minLength: 1
                      type: string
                  required:
                  - rule
                  type: object
                maxItems: 10000
                type: array
              mappingsOverride:
                description: Only on `root`. If true, mappings beat the queue that
                  a pod names.
                type: boolean
              ordering:
                default: Fifo
                description: 'The order of pods in a leaf: by priority and then age
                  (`Fifo`), or evenly between applications (`Fair`).'
                enum:
                - Fifo
                - Fair
                type: string
              preemption:
                description: When the queue takes room back, and whether it gives
                  any up.
                properties:
                  delaySeconds:
                    description: How long a pod waits before others are evicted for
                      it. Unset, the parent's, or 15.
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  protected:
                    description: If true, pods here and below are never victims, and
                      so never borrow. Earlier loans can still be recalled.
                    type: boolean
                type: object
              shares:
                description: The guarantee and the maximum, for each partition.
                items:
                  properties:
                    guaranteed:
                      description: What the queue can always get, by preemption if
                        need be. Unset, weight 1.
                      properties:
                        percent:
                          description: A percentage of the parent's guarantee.
                          maximum: 100
                          minimum: 0
                          type: number
                        resources:
                          additionalProperties:
                            maxLength: 64
                            minimum: 0
                            pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                            x-kubernetes-int-or-string: true
                          description: Amounts by resource name. An unlisted resource
                            gets the same fraction as the largest listed one.
                          maxProperties: 64
                          type: object
                          x-kubernetes-validations:
                          - message: list at least one resource
                            rule: size(self) > 0
                        weight:
                          description: A part of what `percent` and `resources` siblings
                            leave.
                          maximum: 1000000000
                          minimum: 0
                          type: number
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of percent, weight and resources
                        rule: '(has(self.percent) ? 1 : 0) + (has(self.weight) ? 1
                          : 0) + (has(self.resources) ? 1 : 0) == 1'
                    maximum:
                      description: What the queue may never exceed. Unset, its parent's
                        maximum.
                      properties:
                        percent:
                          description: A percentage of the parent's maximum.
                          maximum: 100
                          minimum: 0
                          type: number
                        resources:
                          additionalProperties:
                            maxLength: 64
                            minimum: 0
                            pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                            x-kubernetes-int-or-string: true
                          description: Amounts by resource name. An unlisted resource
                            is uncapped.
                          maxProperties: 64
                          type: object
                          x-kubernetes-validations:
                          - message: list at least one resource
                            rule: size(self) > 0
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of percent and resources
                        rule: '(has(self.percent) ? 1 : 0) + (has(self.resources)
                          ? 1 : 0) == 1'
                    partition:
                      default: default
                      description: The partition that this share is of.
                      maxLength: 258
                      minLength: 1
                      type: string
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-validations:
                - message: each partition may have only one share
                  rule: self.all(a, self.exists_one(b, a.partition.lowerAscii().replace('_',
                    '-') == b.partition.lowerAscii().replace('_', '-')))
              state:
                default: Running
                description: In a `Stopped` queue and below it, running applications
                  finish and new ones wait.
                enum:
                - Running
                - Stopped
                type: string
            type: object
          status:
            description: Written by the controller.
            properties:
              conditions:
                description: '`Ready` says whether the object is in effect as written,
                  and if not, why.'
                items:
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, in a sentence.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: The `metadata.generation` that it was worked out
                        from.
                      maximum: 9007199254740991
                      minimum: 0
                      type: integer
                    reason:
                      description: Why, in one CamelCase word.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: What the condition is about, such as `Ready`.
                      maxLength: 316
                      minLength: 1
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: The `metadata.generation` that this status describes.
                maximum: 9007199254740991
                minimum: 0
                type: integer
              partitions:
                description: The queue's account in each partition.
                items:
                  properties:
                    borrowed:
                      additionalProperties:
                        type: string
                      description: What the queue's pods hold here as borrowers.
                      type: object
                    guaranteed:
                      additionalProperties:
                        type: string
                      description: The guarantee, on today's nodes.
                      type: object
                    maximum:
                      additionalProperties:
                        type: string
                      description: The maximum, on today's nodes.
                      type: object
                    name:
                      description: The partition.
                      type: string
                    pending:
                      additionalProperties:
                        type: string
                      description: What waiting pods request.
                      type: object
                    used:
                      additionalProperties:
                        type: string
                      description: What running pods request.
                      type: object
                  required:
                  - name
                  type: object
                type: array
              pendingPods:
                description: Waiting pods, here and below.
                maximum: 2147483647
                minimum: 0
                type: integer
              runningPods:
                description: Bound pods, here and below.
                maximum: 2147483647
                minimum: 0
                type: integer
              summary:
                description: Use against guarantee, for the columns of `kubectl get`.
                properties:
                  cpu:
                    description: CPU, such as `3/8`.
                    type: string
                  extended:
                    description: Extended resources, such as GPUs.
                    type: string
                  memory:
                    description: Memory.
                    type: string
                type: object
            type: object
        required: []
        type: object
        x-kubernetes-validations:
        - fieldPath: .metadata.name
          message: 'the root is implicit: leave root. out of the name'
          rule: '!self.metadata.name.startsWith(''root.'')'
        - fieldPath: .metadata.name
          message: a queue path may have at most 16 levels
          rule: size(self.metadata.name.split('.')) <= 16
        - fieldPath: .spec
          message: mappings and mappingsOverride belong on the Queue named root
          rule: self.metadata.name == 'root' || !(has(self.spec.mappings) || (has(self.spec.mappingsOverride)
            && self.spec.mappingsOverride))
        - fieldPath: .spec
          message: 'root holds all of every partition: set shares, accessiblePartitions
            and defaultPartition on its children'
          rule: self.metadata.name != 'root' || !(has(self.spec.shares) || has(self.spec.accessiblePartitions)
            || has(self.spec.defaultPartition))
    served: true
    storage: true
    subresources:
      status: {}
