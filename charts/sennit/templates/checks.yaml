{{- /* Mistakes that the schema cannot see, or could refuse only by showing a pattern. */}}

{{- /* lookup finds nothing without a cluster, so `helm template` and `helm lint` still work with no namespace. */}}
{{- if and (eq .Release.Namespace "default") (lookup "v1" "Namespace" "" "default") }}
{{- fail "Whoever can create pods in Sennit's namespace can act as its controller, so give it one of its own: --namespace sennit-system --create-namespace" }}
{{- end }}

{{- if regexMatch "[:@][^/]*$" .Values.image.repository }}
{{- fail "image.repository takes no tag or digest. Put it in image.tag or image.digest" }}
{{- end }}

{{- if hasPrefix "node.kubernetes.io/" .Values.taintKey }}
{{- fail "taintKey may not be under node.kubernetes.io/, whose taints mark a node as out of service" }}
{{- end }}

{{- if and .Values.gangTimeout (not (regexMatch "[1-9]" .Values.gangTimeout)) }}
{{- fail "gangTimeout must be above zero, or a gang would be evicted as soon as it had to replace a member" }}
{{- end }}
