package mistakes_test

import (
	"strings"

	"github.com/helmchain/pulumi-helmchain/tests/internal/e2e"
)

// The arguments of these functions are entries of YAML maps on one line, unless a comment says otherwise.

const (
	// sample names the object at fault.
	sample = "sample"
	// fileMark starts a first line that moves a document from templates/ to another file of the chart.
	fileMark = "# file: "
	inCRDs   = fileMark + "crds/all.yaml\n"

	rbac      = "rbac.authorization.k8s.io/v1"
	admission = "admissionregistration.k8s.io/v1"

	// ownNamespace keeps what is cluster-wide away from other rows.
	ownNamespace = "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: $NS}}"
	// ownGroup does the same for CRDs.
	ownGroup = "$NS.example.com"
)

var documents = e2e.Documents

// inFile makes a document of a chart's file, such as values.yaml or charts/db/Chart.yaml.
func inFile(path, text string) string { return fileMark + path + "\n" + text }

// object takes its top-level fields one to an argument.
func object(apiVersion, kind string, fields ...string) string {
	return "apiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata: {name: " + sample + "}\n" + strings.Join(fields, "\n")
}

func withSpec(apiVersion, kind, spec string) string {
	return object(apiVersion, kind, "spec: {"+spec+"}")
}

func named(name, manifest string) string {
	return strings.Replace(manifest, "name: "+sample, "name: "+name, 1)
}

// clusterScoped gives an object a name that no other row has.
func clusterScoped(manifest string) string { return named(sample+"-$NS", manifest) }

func withMetadata(entries, manifest string) string {
	return strings.Replace(manifest, "\nmetadata: {", "\nmetadata: {"+entries+", ", 1)
}

func hook(events, manifest string) string {
	return withMetadata("annotations: {helm.sh/hook: '"+events+"'}", manifest)
}

func podSpec(container, pod string) string {
	return "containers: [{name: main, image: example.invalid/app, " + container + "}], " + pod
}

func template(container, pod string) string {
	return "template: {metadata: {labels: {app: web, tier: front}}, spec: {" + podSpec(container, pod) + "}}"
}

func workload(kind, container, pod, spec string) string {
	return withSpec("apps/v1", kind, "selector: {matchLabels: {app: web}}, "+template(container, pod)+", "+spec)
}

func deployment(container, pod string) string { return workload("Deployment", container, pod, "") }

func statefulSet(container, spec string) string {
	return workload("StatefulSet", container, "", "serviceName: web, "+spec)
}

func barePod(container string) string { return withSpec("v1", "Pod", podSpec(container, "")) }

func job(container, pod string) string {
	return withSpec("batch/v1", "Job", template(container, "restartPolicy: Never, "+pod))
}

func cronJob(spec string) string {
	return withSpec("batch/v1", "CronJob", "jobTemplate: {spec: {"+template("", "restartPolicy: Never")+"}}, "+spec)
}

func service(spec string) string { return withSpec("v1", "Service", "selector: {app: web}, "+spec) }

func ingress(host, path string) string {
	return withSpec("networking.k8s.io/v1", "Ingress",
		"rules: [{host: '"+host+"', http: {paths: [{backend: {service: {name: web, port: {number: 80}}}, "+path+"}]}}]")
}

func claimSpec(size, spec string) string {
	return "accessModes: [ReadWriteOnce], resources: {requests: {storage: " + size + "}}, " + spec
}

func claim(size, spec string) string {
	return withSpec("v1", "PersistentVolumeClaim", claimSpec(size, spec))
}

func claimTemplate(size, spec string) string {
	return "volumeClaimTemplates: [{metadata: {name: data}, spec: {" + claimSpec(size, spec) + "}}]"
}

func configMap(data string) string { return object("v1", "ConfigMap", "data: {"+data+"}") }

func roleBinding(role, subject string) string {
	return object(rbac, "RoleBinding", "roleRef: {apiGroup: rbac.authorization.k8s.io, "+role+"}", "subjects: [{"+subject+"}]")
}

func widgetCRD(spec string) string { return e2e.WidgetCRD(ownGroup, "{type: object, "+spec+"}") }

func widget(spec string) string { return withSpec(ownGroup+"/v1", "Widget", spec) }
