package mistakes_test

import "strings"

// Each twin changes something too, so that its upgrade is a real one.
var upgradeRows = []row{
	{name: "Deployment's selector", check: immutable, refusal: "field is immutable",
		chart: withSpec("apps/v1", "Deployment",
			"selector: {matchLabels: {app: web<<, tier: front|>>}}, replicas: <<2|2|1>>, "+template("", ""))},
	{name: "StatefulSet's claim template", check: immutable, refusal: "cannot patch",
		chart: statefulSet("", "replicas: <<2|2|1>>, "+claimTemplate("<<2Gi|1Gi>>", ""))},
	{name: "StatefulSet's pod management", check: immutable, refusal: "cannot patch",
		chart: statefulSet("", "replicas: <<2|2|1>><<, podManagementPolicy: Parallel|>>")},
	{name: "Job's template", check: immutable, refusal: "field is immutable",
		chart: withMetadata("labels: {version: <<b|b|a>>}", job("args: [<<b|a>>]", ""))},
	{name: "Service that becomes headless", check: immutable, refusal: "may not change once set",
		chart: service("ports: [{port: <<81|81|80>>}]<<, clusterIP: None|>>")},
	{name: "claim that shrinks", check: immutable, refusal: "can not be less than",
		chart: claim("<<1Gi|3Gi|2Gi>>", "")},
	{name: "Secret's type", check: immutable, refusal: "field is immutable",
		chart: object("v1", "Secret", "type: <<kubernetes.io/basic-auth|Opaque>>", "stringData: {username: <<b|b|a>>}")},
	{name: "immutable ConfigMap", check: immutable, refusal: "field is immutable when `immutable` is set",
		chart: withMetadata("labels: {version: <<b|b|a>>}", object("v1", "ConfigMap", "immutable: true", "data: {colour: <<blue|red>>}"))},
	{name: "binding's role", check: immutable, refusal: "roleRef",
		chart: roleBinding("kind: ClusterRole, name: <<edit|view>>", "kind: User, name: <<bob|bob|alice>>")},
	{name: "StorageClass's parameters", check: immutable, refusal: "parameters",
		chart: clusterScoped(object("storage.k8s.io/v1", "StorageClass", "provisioner: example.com/disks",
			"parameters: {type: <<ssd|hdd>>}", "allowVolumeExpansion: <<true|true|false>>"))},
	{name: "CRD's scope", check: immutable, refusal: "field is immutable",
		chart: strings.NewReplacer("Namespaced", "<<Cluster|Namespaced>>", "widgets", sample+"s").Replace(widgetCRD("description: <<b|b|a>>"))},
}
