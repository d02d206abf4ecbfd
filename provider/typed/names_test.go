package typed

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	gogen "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	"github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helmchain/pulumi-helmchain/provider/spec"
)

// Users' programs are written in these names, so a row that changes breaks them.
func TestAKeyKeepsItsSpellingWhereEveryLanguageTakesIt(t *testing.T) {
	for _, key := range strings.Fields(`replicaCount kube-state-metrics image_tag podIP externalIPs TLS Enabled s3 ipv6-only
		global class self property str type urn id ID isSecret opts values`) {
		assert.Equal(t, map[string]string{key: key}, propertyNames([]string{key}))
	}
	for key, name := range map[string]string{
		"grafana.ini": "grafanaIni", "app.kubernetes.io/name": "appKubernetesIoName", "with space": "withSpace",
		"UPPER_CASE": "upperCase", "X-Frame-Options": "xFrameOptions", "TLS_key": "tlsKey",
		"2fa": "key2fa", "404": "key404", "_private": "private", "__proto__": "proto", "$ref": "ref", "trailing-": "trailing",
		"": "key", "*": "key", "café": "cafe", "名前": "key_7ec2",
		"pulumi": "pulumi_", "Pulumi": "Pulumi_", "elem": "elem_", "ElementType": "ElementType_", "applyT": "applyT_", "constructor": "constructor_",
	} {
		assert.Equal(t, map[string]string{key: name}, propertyNames([]string{key}))
	}
}

func TestKeysThatALanguageConfusesAreNamedForTheirSpelling(t *testing.T) {
	for _, names := range []map[string]string{
		{"kubeStateMetrics": "kubeStateMetricsCamel", "kube-state-metrics": "kubeStateMetricsKebab"},
		{"image_tag": "imageTagSnake", "imageTag": "imageTagCamel", "IMAGE_TAG": "imageTagUpper"},
		{"pullSecrets": "pullSecretsCamel", "PullSecrets": "pullSecretsPascal"},
		{"grafanaIni": "grafanaIniCamel", "grafana.ini": "grafanaIniDotted"},
		{"resources": "resourcesCamel", "resources:": "resourcesPunctuated"},
		{"podIP": "podIPCamel_2b08", "podIp": "podIpCamel_5e6a"},
		{"a_b": "aBSnake", "aB": "aBCamel_02b4", "aBCamel": "aBCamelCamel"},
		{"username": "username", "userName": "userName"},
	} {
		assert.Equal(t, names, propertyNames(slices.Collect(maps.Keys(names))))
	}
}

// randomKeys draws from few pieces, so that many keys are alike.
func randomKeys(random *rand.Rand) []string {
	pieces := []string{"a", "A", "b", "B", "s", "S", "IP", "ip", "1", "-", "_", ".", "é", "名", "Map", "Args", "elem", "pulumi", "if"}
	keys := map[string]bool{}
	for range 1 + random.IntN(12) {
		var key strings.Builder
		for range random.IntN(5) {
			key.WriteString(pieces[random.IntN(len(pieces))])
		}
		keys[key.String()] = true
	}
	return slices.Sorted(maps.Keys(keys))
}

func TestRandomKeysGetNamesThatPulumisGeneratorsTellApart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		keys := randomKeys(random)
		names := propertyNames(keys)
		inGo := map[string]bool{}
		inPython := map[string]bool{}
		for key, name := range names {
			require.Equal(t, gogen.Title(name), goName(name))
			require.Equal(t, python.PyName(name), python.EnsureKeywordSafe(pythonName(name)), name)
			require.True(t, name == key || !slices.Contains(keys, name), "%q is named as another of %q", key, keys)
			inGo[gogen.Title(name)] = true
			inPython[python.PyName(name)] = true
		}
		require.Len(t, inGo, len(keys), "%q", names)
		require.Len(t, inPython, len(keys), "%q", names)
	}
}

func TestANewKeyTakesNoNameFromAnOldOne(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		keys := randomKeys(random)
		i := random.IntN(len(keys))
		added := keys[i]
		before := propertyNames(slices.Delete(slices.Clone(keys), i, i+1))
		after := propertyNames(keys)
		for old, name := range before {
			for key, now := range after {
				isSame := goName(now) == goName(name) || pythonName(now) == pythonName(name)
				require.True(t, key == old || !isSame, "once %q is added, the name of %q means %q", added, old, key)
			}
		}
		if after[added] == preferredName(added) {
			require.Subset(t, after, before, "%q clashes with nothing", added)
		}
	}
}

func TestTypesAreNamedAfterTheirPaths(t *testing.T) {
	assert.Equal(t, "Values_Service_Account", typeName(typeName("Values", "service"), "account"))
	assert.Equal(t, "Values_ServiceAccount", typeName("Values", "serviceAccount"))
	assert.Equal(t, "Values_KubeStateMetrics", typeName("Values", "kube-state-metrics"))
	assert.Equal(t, "Values_ConfigMap_", typeName("Values", "configMap"))
}

func TestPackageNames(t *testing.T) {
	base := spec.Schema("1.0.0")
	assert.Equal(t, packageNames{
		Pulumi: "helmchain-cert-manager", Python: "helmchain_cert_manager", Node: "@helmchain/cert-manager",
		Go: "helmchain-cert-manager/certmanager", Class: "CertManager",
	}, namePackage("cert-manager", base))

	for chart, class := range map[string]string{
		"kubernetes": "Kubernetes", "helmchain": "Helmchain", "helmchain-helmchain-x": "HelmchainX", "class": "Class",
		"k8s_Gateway.v2": "K8sGatewayV2", "1password": "Chart1password", "名前": "Chart", "exporter": "Exporter",
		"pulumi": "PulumiChart", "provider": "ProviderChart", "go": "GoChart", "main": "MainChart",
		"values": "ValuesChart", "patch": "PatchChart", "export-map": "ExportMapChart", "check-values": "CheckValuesChart",
	} {
		names := namePackage(chart, base)
		assert.Equal(t, class, names.Class)
		assert.Equal(t, names, namePackage(names.Pulumi, base), "the package's own name gives the same package")
	}
}

func TestPackageVersions(t *testing.T) {
	for chart, version := range map[string]string{
		"1.2.3": "1.2.3", "v1.2": "1.2.0", "77": "77.0.0", "2024.01.5": "2024.1.5",
		"107.0.1+up8.0.0": "107.0.1", "1.0.0-0.rc-1": "1.0.0", "": "0.0.0", "latest": "0.0.0",
	} {
		assert.Equal(t, version, packageVersion(chart))
	}
}
