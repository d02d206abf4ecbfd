package mistakes_test

const (
	mountsData = "volumeMounts: [{name: data, mountPath: /data}]"
	// renewedCertificate is generated anew by each render.
	renewedCertificate = `{{ $certificate := genSelfSignedCert "web" nil nil 365 }}`
)

// A removal has no row, since a row can't take a Chart out of the program.
var riskRows = []row{
	{name: "major version over a volume", risk: "major version", harm: "the new version refuses the old one's data",
		chart: withSpec("apps/v1", "StatefulSet", "serviceName: web, selector: {matchLabels: {app: web}}, "+claimTemplate("1Gi", "")+
			", template: {metadata: {labels: {app: web}}, spec: {containers: [{name: db, image: 'example.invalid/postgres:<<17.0|16.5|16.4>>-alpine', "+mountsData+"}]}}")},
	{name: "replicas going to 0", risk: "scale to zero", harm: "the service has no pods",
		chart: workload("Deployment", "", "", "replicas: <<0|1|2>>")},
	{name: "new certificate under running pods", risk: "certificate", harm: "the pods go on serving the old certificate",
		chart: documents(
			object("v1", "Secret", renewedCertificate+"data: {server: '{{ b64enc $certificate.Cert }}'}", "stringData: {colour: <<blue|blue|red>>}"),
			named("web", deployment("args: [<<old|new|old>>]", "volumes: [{name: tls, secret: {secretName: "+sample+"}}]")))},
	{name: "takeOwnership beside an auto-named release", risk: "nothing adopted", harm: "a second copy is installed", says: "-3a2d7ac4",
		inputs: "takeOwnership: true", chart: configMap(""),
		live: withMetadata("labels: {owner: helm, name: <<app|queue>>-3a2d7ac4, version: '1', status: deployed}",
			named("sh.helm.release.v1.<<app|queue>>-3a2d7ac4.v1", object("v1", "Secret")))},
}
