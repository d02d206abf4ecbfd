package mistakes_test

import "strings"

// dedicatedNode takes only the pods of its own row.
const dedicatedNode = `{apiVersion: v1, kind: Node, metadata: {name: $NS, labels: {pool: $NS}}, spec: {taints: [{key: pool, effect: NoSchedule}]},
  status: {allocatable: {cpu: 1, memory: 1Gi, pods: 10}}}`

var schedulingRows = []row{
	{name: "nodeSelector", check: scheduling, event: "didn't match Pod's node affinity/selector",
		chart: deployment("", "nodeSelector: {kubernetes.io/arch: <<x86_64|amd64>>}")},
	{name: "node affinity of a hook", check: scheduling, event: "didn't match Pod's node affinity/selector",
		chart: hook("pre-install", job("", "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "+
			"[{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [<<zone-9|zone-1>>]}]}]}}}"))},
	{name: "taint that isn't tolerated", check: scheduling, event: "untolerated taint",
		live:  dedicatedNode,
		chart: deployment("", "nodeSelector: {pool: $NS}<<|, tolerations: [{key: pool, operator: Exists}]>>")},
	{name: "request beyond any node", check: scheduling, event: "Insufficient cpu",
		chart: deployment("resources: {requests: {cpu: 1500<<|m>>}}", "")},
}

func withImage(image, manifest string) string {
	return strings.Replace(manifest, "example.invalid/app", "'"+image+"'", 1)
}

var imageRows = []row{
	{name: "tag that doesn't exist", check: images, harm: "a kubelet can't pull the image", provider: "checkImages: true",
		chart: withImage("$IMAGE:<<v|>>1.0", deployment("", ""))},
	{name: "hook's tag that doesn't exist", check: images, harm: "a kubelet can't pull the image", provider: "checkImages: true",
		chart: hook("pre-install", withImage("$IMAGE<<|:1.0>>", job("", "")))},
}
