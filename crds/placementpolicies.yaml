# Generated from src/api by `npm run crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: placementpolicies.sennit.dev
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: sennit.dev
  scope: Namespaced
  names:
    kind: PlacementPolicy
    listKind: PlacementPolicyList
    plural: placementpolicies
    singular: placementpolicy
    shortNames:
      - plpol
    categories:
      - sennit
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Level
          type: string
          jsonPath: .spec.level
        - name: Tags
          type: string
          jsonPath: .spec.sourceTags
        - name: Partition
          type: string
          jsonPath: .spec.partition
        - name: Violations
          type: integer
          jsonPath: .status.violations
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
              type: object
              properties:
                level:
                  default: Application
                  description: >-
                    An `Application` policy covers its own namespace. A `Cluster` policy covers every namespace, and
                    counts only when it is in the controller's. A lower level may only tighten a higher one.
                  type: string
                  enum:
                    - Application
                    - Cluster
                sourceTags:
                  description: The policy applies to pods with any of these tags. Unset, to every pod.
                  minItems: 1
                  maxItems: 32
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 253
                    pattern: ^[A-Za-z0-9_.-]+$
                application:
                  description: Narrows the policy to one application.
                  type: string
                  minLength: 1
                  maxLength: 253
                podSelector:
                  description: Narrows the policy to pods with these labels.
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
                namespaceSelector:
                  description: Narrows a `Cluster` policy to namespaces with these labels.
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
                partition:
                  description: The partition that the pods run in.
                  type: string
                  minLength: 1
                  maxLength: 1024
                constraints:
                  description: All must hold, except that one with a weight is a preference.
                  maxItems: 64
                  type: array
                  items:
                    type: object
                    properties:
                      expression:
                        description: A placement expression, such as `java >= 11 && !legacy`.
                        type: string
                        minLength: 1
                        maxLength: 4096
                      type:
                        description: >-
                          At least one other pod with each tag in the scope, no other, or a total between `min` and
                          `max`.
                        type: string
                        enum:
                          - Affinity
                          - AntiAffinity
                          - Cardinality
                      scope:
                        description: >-
                          Where pods are counted: `node`, `rack`, `zone`, `region`, a NodeAttribute's name or a node
                          label's key.
                        type: string
                        minLength: 1
                        maxLength: 319
                      targetTags:
                        description: >-
                          The tags to count, each bounded separately. A bare tag counts the pod's namespace; the
                          prefixes are `self/`, `revision/`, `not-self/`, `all/`, `ns/<namespace>/`,
                          `app-id/<application>/` and `app-tag/<tag>/`.
                        minItems: 1
                        maxItems: 32
                        type: array
                        items:
                          type: string
                          minLength: 1
                          maxLength: 1024
                      min:
                        description: The lowest total once the pod is placed, itself included if it has the tag.
                        type: integer
                        minimum: 0
                        maximum: 2147483647
                      max:
                        description: The highest total once the pod is placed, itself included if it has the tag.
                        type: integer
                        minimum: 0
                        maximum: 2147483647
                      weight:
                        description: Makes the entry a preference of this strength.
                        type: number
                        minimum: 1
                        maximum: 100
                    x-kubernetes-validations:
                      - rule: >-
                          has(self.expression) ? !(has(self.type) || has(self.scope) || has(self.targetTags)) :
                          has(self.type) && has(self.scope) && has(self.targetTags)
                        message: give either expression, or all of type, scope and targetTags
                      - rule: (has(self.type) && self.type == 'Cardinality') == (has(self.min) || has(self.max))
                        message: Cardinality needs min or max, and no other entry takes them
                      - rule: '!has(self.min) || !has(self.max) || self.min <= self.max'
                        message: min may not be above max
                        fieldPath: .min
              x-kubernetes-validations:
                - rule: has(self.partition) || has(self.constraints)
                  message: a policy needs a partition or constraints
                - rule: '!has(self.namespaceSelector) || self.level == ''Cluster'''
                  message: 'namespaceSelector needs level: Cluster'
                  fieldPath: .namespaceSelector
              description: Which pods the policy covers, and where they may run.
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
                violations:
                  description: How many placed pods break the policy. A change of policy evicts nothing.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                violatingPods:
                  description: The first 20 of them.
                  maxItems: 20
                  type: array
                  items:
                    type: string
          required:
            - spec
          description: Affinity, anti-affinity, cardinality and attribute rules for the pods that carry certain allocation tags.
