package mistakes_test

// filledRows have policies that read what the server fills in or allocates, and no manifest has.
var filledRows = []row{
	{name: "policy against headless Services", check: admissionPolicy, since: validatingPolicies, refusal: againstPolicy,
		live:  requiring("", "services", "has(object.spec.clusterIP) && object.spec.clusterIP != 'None' && size(object.spec.clusterIPs) == 1"),
		chart: service("ports: [{port: 80}]<<, clusterIP: None|>>")},
	{name: "policy on IP families and node ports", check: admissionPolicy, since: validatingPolicies, refusal: againstPolicy,
		live:  requiring("", "services", "has(object.spec.ipFamilies) && has(object.spec.ipFamilyPolicy) && object.spec.ports.all(p, has(p.nodePort))"),
		chart: service("type: <<ClusterIP|NodePort>>, ports: [{port: 80}]")},
	{name: "policy on a range of addresses", check: admissionPolicy, since: validatingPolicies, refusal: againstPolicy,
		live:  requiring("", "services", "has(object.spec.clusterIP) && object.spec.clusterIP != 'None' && !object.spec.clusterIP.startsWith('10.96.0.100')"),
		chart: service("ports: [{port: 80}]<<, clusterIP: None|>>")},
	{name: "policy on a Job's selector and generation", check: admissionPolicy, since: validatingPolicies, refusal: againstPolicy,
		live:  requiring("batch", "jobs", "has(object.metadata.generation) && has(object.spec.selector) && 'job-name' in object.spec.template.metadata.labels && object.spec.template.spec.containers[0].args == ['a']"),
		chart: job("args: [<<b|a>>]", "")},
	{name: "policy on a pod's token, tolerations and class", check: admissionPolicy, since: validatingPolicies, event: againstPolicy,
		live:  requiring("", "pods", "has(object.spec.volumes) && has(object.spec.tolerations) && has(object.spec.priority) && has(object.status.qosClass)"),
		chart: deployment("", "automountServiceAccountToken: <<false|true>>")},
	{name: "policy on a claim's finalizer", check: admissionPolicy, since: validatingPolicies, refusal: againstPolicy,
		live:  requiring("", "persistentvolumeclaims", "has(object.metadata.finalizers) && object.spec.resources.requests.storage == '1Gi'"),
		chart: claim("<<2Gi|1Gi>>", "")},
}
