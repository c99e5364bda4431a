# Generated from src/api by `npm run crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodeattributes.sennit.dev
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: sennit.dev
  scope: Cluster
  names:
    kind: NodeAttribute
    listKind: NodeAttributeList
    plural: nodeattributes
    singular: nodeattribute
    shortNames:
      - nattr
    categories:
      - sennit
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Type
          type: string
          jsonPath: .spec.type
        - name: Nodes
          type: integer
          jsonPath: .status.nodes
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: From
          type: string
          jsonPath: .spec.from.*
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
              description: The attribute's type, and where its values come from.
              default: {}
              type: object
              properties:
                type:
                  default: String
                  description: How values compare. Versions compare by numeric segment, so 1.10 is above 1.9.
                  type: string
                  enum:
                    - String
                    - Boolean
                    - Number
                    - Version
                values:
                  description: Values set by an administrator. The first entry that matches a node wins, and beats `from`.
                  maxItems: 1000
                  type: array
                  items:
                    type: object
                    properties:
                      value:
                        description: The value, in quotes. For a Boolean it defaults to `"true"`.
                        type: string
                        maxLength: 255
                      nodeNames:
                        description: The nodes that have this value, by name.
                        maxItems: 10000
                        type: array
                        items:
                          type: string
                          minLength: 1
                          maxLength: 253
                          pattern: ^[-a-z0-9.]+$
                      nodeSelector:
                        description: The nodes that have this value, by label.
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
                            message: >-
                              an empty selector would take every node: give matchLabels or matchExpressions, or leave it
                              out
                          - rule: >-
                              !(has(self.matchLabels) && self.matchLabels.exists(key, (key.startsWith('sennit.dev/') ||
                              key.startsWith('attribute.sennit.dev/')))) && !(has(self.matchExpressions) &&
                              self.matchExpressions.exists(test, (test.key.startsWith('sennit.dev/') ||
                              test.key.startsWith('attribute.sennit.dev/'))))
                            message: a node selector may not use the labels that Sennit writes
                    x-kubernetes-validations:
                      - rule: has(self.nodeNames) || has(self.nodeSelector)
                        message: say which nodes have this value, with nodeNames or nodeSelector
                from:
                  description: Where each node reports its own value.
                  type: object
                  properties:
                    label:
                      description: The key of a node label.
                      type: string
                      maxLength: 317
                      pattern: ^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?[/])?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                    annotation:
                      description: The key of a node annotation.
                      type: string
                      maxLength: 317
                      pattern: ^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?[/])?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                    field:
                      description: The path of a field of the Node.
                      type: string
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
                  x-kubernetes-validations:
                    - rule: '(has(self.label) ? 1 : 0) + (has(self.annotation) ? 1 : 0) + (has(self.field) ? 1 : 0) == 1'
                      message: set exactly one of label, annotation and field
                    - rule: >-
                        !has(self.label) || !(self.label.startsWith('sennit.dev/') ||
                        self.label.startsWith('attribute.sennit.dev/'))
                      message: an attribute may not be read from the labels that Sennit writes
                      fieldPath: .label
              x-kubernetes-validations:
                - rule: self.type == 'Boolean' || !has(self.values) || self.values.all(entry, has(entry.value))
                  message: each entry needs a value, unless the type is Boolean
                  fieldPath: .values
                - rule: >-
                    self.type != 'Boolean' || !has(self.values) || self.values.all(entry, !has(entry.value) ||
                    entry.value.matches('^(true|false)$'))
                  message: each value of a Boolean attribute must be "true" or "false"
                  fieldPath: .values
                - rule: >-
                    self.type != 'Number' || !has(self.values) || self.values.all(entry, !has(entry.value) ||
                    entry.value.matches('^-?[0-9]+([.][0-9]+)?$'))
                  message: each value of a Number attribute must be a decimal number such as "8" or "-2.5"
                  fieldPath: .values
                - rule: >-
                    self.type != 'Version' || !has(self.values) || self.values.all(entry, !has(entry.value) ||
                    entry.value.matches('^v?[0-9][-0-9A-Za-z.+_~]*$'))
                  message: each value of a Version attribute must be a version such as "17", "1.8.0_292" or "v5.15.0-aws"
                  fieldPath: .values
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
                  description: How many nodes have a value.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                values:
                  description: The values in use, at most 50.
                  maxItems: 50
                  type: array
                  items:
                    type: object
                    properties:
                      value:
                        type: string
                        description: A value.
                      nodes:
                        type: integer
                        minimum: 0
                        maximum: 2147483647
                        description: How many nodes have it.
                    required:
                      - value
                      - nodes
                moreValues:
                  description: How many values in use are not listed.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
          required: []
          x-kubernetes-validations:
            - rule: size(self.metadata.name) <= 63
              message: the name may have at most 63 characters, because it is written in node labels
              fieldPath: .metadata.name
            - rule: self.metadata.name != 'node'
              message: the name node is reserved for the scope that means one node
              fieldPath: .metadata.name
          description: >-
            A typed fact about nodes that placement expressions can test or use as a scope. It is written on each node
            as the label `attribute.sennit.dev/<name>`. It has no capacity and no ACL: what needs either is a partition.
