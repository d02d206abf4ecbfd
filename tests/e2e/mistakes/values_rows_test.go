package mistakes_test

var valuesRows = []row{
	{name: "misspelt value", check: values, says: "did you mean replicas?", harm: "the default applies",
		chart: showing(".Values.replicas"), values: "<<replcas|replicas>>: 2"},
	{name: "value at the wrong depth", check: values, says: "did you mean server.port?", harm: "the default applies",
		chart: showing("(.Values.server).port"), values: "<<port: 81|server: {port: 81}>>"},
	{name: "value under a sub-chart's name and not its alias", check: values, says: "value db:", harm: "the default applies",
		chart: documents(
			showing(".Release.Name"),
			inFile("Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: db, version: 1.0.0, alias: store}]}"),
			inFile("charts/db/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}"),
			inFile("charts/db/templates/all.yaml", named("db", showing(".Values.size")))),
		values: "<<db|store>>: {size: 2}"},
	{name: "null that removes nothing", check: values, says: "null removes nothing", harm: "the default stays",
		chart:  documents(showing(".Values.limits"), inFile("values.yaml", "limits: {memory: 1Gi}")),
		values: "limits: {<<memroy|memory>>: null}",
		// A YAML program doesn't send an inline null.
		inputs: "valueYamlFiles: [{fn::stringAsset: 'limits: {<<memroy|memory>>: null}'}]"},
	{name: "value that the new version doesn't read", check: values, says: "no longer reads it", harm: "the setting is lost",
		chart: showing("<<.Values.replicaCount|default 1 .Values.replicas|.Values.replicas>>"), values: "replicas: 2"},
}

// showing is a ConfigMap that holds what an expression gives.
func showing(expression string) string {
	return object("v1", "ConfigMap", "data: {shown: {{ "+expression+" | toJson | quote }} }")
}
