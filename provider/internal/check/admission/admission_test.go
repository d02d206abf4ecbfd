package admission_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/helmchain/pulumi-helmchain/provider/internal/check/admission"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/validate"
	"github.com/helmchain/pulumi-helmchain/provider/internal/cluster/model"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// cluster has a nil for each key, or with no name each list, that can't be read.
type cluster map[object.Key]*unstructured.Unstructured

var errForbidden = errors.New("forbidden")

func (c cluster) Get(key object.Key) (*unstructured.Unstructured, error) {
	if u, has := c[key]; has && u == nil {
		return nil, errForbidden
	}
	return c[key], nil
}

func (c cluster) List(kind schema.GroupKind, namespace string) (found []*unstructured.Unstructured, err error) {
	for _, key := range slices.SortedFunc(maps.Keys(c), object.Compare) {
		if key.GroupKind == kind && key.Namespace == namespace {
			if c[key] == nil {
				return nil, errForbidden
			}
			found = append(found, c[key])
		}
	}
	return found, nil
}

func parse(t *testing.T, text string) object.Object {
	u := &unstructured.Unstructured{}
	require.NoError(t, yaml.Unmarshal([]byte(text), u), text)
	return object.Object{Unstructured: u}
}

func namespace(labels string) string {
	return "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {" + labels + "}}}"
}

func inShop(kind, name, rest string) string {
	return "{apiVersion: v1, kind: " + kind + ", metadata: {name: " + name + ", namespace: shop}, " + rest + "}"
}

func pod(container string) string {
	return inShop("Pod", "web", "spec: {containers: [{name: main, image: app, "+container+"}]}")
}

func claim(size string) string {
	return inShop("PersistentVolumeClaim", "data", "spec: {storageClassName: disks, accessModes: [ReadWriteOnce], resources: {requests: {storage: "+size+"}}}, status: {phase: Bound}")
}

func policy(sort, name, spec, binding string) []string {
	head := "{apiVersion: admissionregistration.k8s.io/v1, metadata: {name: " + name + "}, kind: " + sort + "AdmissionPolicy"
	return []string{
		head + ", spec: {matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: ['*']}]}, " + spec + "}}",
		head + "Binding, spec: {policyName: " + name + ", " + binding + "}}",
	}
}

func requiring(expression, spec, binding string) []string {
	return policy("Validating", "rule", `validations: [{expression: "`+expression+`"}], `+spec, "validationActions: [Deny], "+binding)
}

func applying(name, reinvocation, expression string) []string {
	return policy("Mutating", name, "reinvocationPolicy: "+reinvocation+`, mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: "`+expression+`"}}]`, "")
}

func webhook(sort, selector string) string {
	return "{apiVersion: admissionregistration.k8s.io/v1, kind: " + sort + "WebhookConfiguration, metadata: {name: hook}, webhooks: [{name: a.b.c, " +
		selector + " rules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}]}]}"
}

const (
	baseline   = "pod-security.kubernetes.io/enforce: baseline"
	restricted = "pod-security.kubernetes.io/enforce: restricted"
	privileged = "securityContext: {privileged: true}"
	takesMap   = "paramKind: {apiVersion: v1, kind: ConfigMap}"
	ofProd     = "matchResources: {namespaceSelector: {matchLabels: {stage: prod}}}"
)

func TestJudge(t *testing.T) {
	t.Parallel()
	plain := []string{namespace("")}
	with := func(objects ...[]string) []string { return slices.Concat(append(objects, plain)...) }
	class := func(expands string) []string {
		return []string{"{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disks}, provisioner: a, allowVolumeExpansion: " + expands + "}"}
	}
	limitsQuota := []string{inShop("ResourceQuota", "budget", "spec: {hard: {limits.cpu: 2}}")}
	addsSidecar := applying("b", "Never", "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'proxy', image: 'proxy'}]}}")
	setsAlways := func(reinvocation string) []string {
		return applying("a", reinvocation, "Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, tty: true})}}")
	}
	allTTY := requiring("object.spec.containers.all(c, has(c.tty))", "", "")
	mutated := func(objects ...string) []string { return append(objects, webhook("Mutating", "")) }
	limitRange := func(item string) []string {
		return with(mutated(inShop("LimitRange", "l", "spec: {limits: [{"+item+"}]}")))
	}
	budget := func(spec string) []string {
		return with(mutated(inShop("ResourceQuota", "budget", "spec: {"+spec+"}")))
	}
	twoCPUs := pod("resources: {limits: {cpu: 2}}")
	openShift := []string{"security.openshift.io/v1"}
	probeHost := pod("livenessProbe: {tcpSocket: {host: db, port: 1}}")

	for name, c := range map[string]struct {
		cluster    []string
		unread     object.Key
		write, old string
		minor      int
		apis       []string
		// want has a word for each fault: its check, and a ? if it is doubtful, a ~ if it is likely, or a ! if it is a plain warning.
		want       string
		notChecked bool
	}{
		"a level is enforced":             {cluster: []string{namespace(baseline)}, write: pod(privileged), want: "podSecurity"},
		"a level is met":                  {cluster: []string{namespace(baseline)}, write: pod("")},
		"a level only warns":              {cluster: []string{namespace("pod-security.kubernetes.io/warn: baseline")}, write: pod(privileged), want: "podSecurity!"},
		"a later standard":                {cluster: []string{namespace(baseline)}, write: probeHost, want: "podSecurity"},
		"a later standard, on an old one": {cluster: []string{namespace(baseline)}, write: probeHost, minor: 29},
		"a misspelt level":                {write: namespace(baseline + "s"), want: "podSecurity"},

		"a mutating webhook":           {cluster: []string{namespace(baseline), webhook("Mutating", "")}, write: pod(privileged), want: "podSecurity~"},
		"a webhook and a frozen field": {cluster: []string{webhook("Mutating", "")}, write: pod("tty: true"), old: pod(""), want: "immutable"},
		"a validating webhook":         {cluster: []string{namespace(baseline), webhook("Validating", "")}, write: pod(privileged), want: "podSecurity"},
		"a webhook for other pods":     {cluster: []string{namespace(baseline), webhook("Mutating", "objectSelector: {matchLabels: {a: b}},")}, write: pod(privileged), want: "podSecurity"},
		"a webhook and an undecodable": {cluster: []string{webhook("Mutating", "")}, write: pod("tty: 3"), want: "validation"},

		"a webhook may fill in a securityContext": {cluster: mutated(namespace(restricted)), write: pod(""), want: "podSecurity?"},
		"but hardly overrules one":                {cluster: mutated(namespace(restricted)), write: pod("securityContext: {runAsUser: 0}"), want: "podSecurity~"},
		"it may raise a request":                  {cluster: limitRange("type: Container, min: {cpu: 3}"), write: twoCPUs, want: "limitRange?"},
		"it may set a limit":                      {cluster: limitRange("type: Pod, max: {cpu: 1}"), write: pod(""), want: "limitRange?"},
		"but hardly lowers a container's":         {cluster: limitRange("type: Container, max: {cpu: 1}"), write: twoCPUs, want: "limitRange~"},
		"or a pod's":                              {cluster: limitRange("type: Pod, max: {cpu: 1}"), write: twoCPUs, want: "limitRange~"},
		"it may set what a quota wants":           {cluster: budget("hard: {limits.cpu: 1}"), write: pod(""), want: "quota?"},
		"or take a pod out of its scope":          {cluster: budget("hard: {limits.cpu: 1}, scopes: [NotTerminating]"), write: twoCPUs, want: "quota?"},
		"but hardly makes one fit":                {cluster: budget("hard: {limits.cpu: 1}"), write: twoCPUs, want: "quota~"},
		"it may add what a policy wants":          {cluster: with(mutated(allTTY...)), write: pod(""), want: "admissionPolicy?"},
		"but hardly drops what one forbids": {
			cluster: with(mutated(requiring("!object.spec.containers.exists(c, has(c.tty))", "", "")...)), write: pod("tty: true"), want: "admissionPolicy~",
		},
		"webhooks that can't be read": {cluster: []string{namespace(restricted)}, unread: object.Key{GroupKind: object.MutatingWebhook}, write: pod(""), want: "podSecurity~"},

		"OpenShift fills in a securityContext": {cluster: []string{namespace(restricted)}, apis: openShift, write: pod(""), notChecked: true},
		"no other cluster does":                {cluster: []string{namespace(restricted)}, write: pod(""), want: "podSecurity"},
		"OpenShift overrules none":             {cluster: []string{namespace(restricted)}, apis: openShift, write: pod(privileged), want: "podSecurity"},
		"it may satisfy a policy":              {cluster: with(requiring("has(object.spec.securityContext.fsGroup)", "", "")), apis: openShift, write: pod(""), want: "admissionPolicy?"},
		"but sets no limits":                   {cluster: with(limitsQuota), apis: openShift, write: pod(""), want: "quota"},

		"a policy sees defaults":          {cluster: with(requiring("object.spec.restartPolicy == 'Always' && object.spec.serviceAccountName == 'default'", "", "")), write: pod("")},
		"a policy fails on an object":     {cluster: with(requiring("object.data.a == 'b'", "", "")), write: inShop("ConfigMap", "a", ""), want: "admissionPolicy"},
		"a policy fails on a pod":         {cluster: with(requiring("size(object.spec.nodeSelector) > 0", "", "")), write: pod(""), want: "admissionPolicy?"},
		"a pod has its tolerations":       {cluster: with(requiring("size(object.spec.tolerations) == 2", "", "")), write: pod("")},
		"a policy's failure is ignored":   {cluster: with(requiring("object.data.a == 'b'", "failurePolicy: Ignore", "")), write: inShop("ConfigMap", "a", "")},
		"a policy's condition is not met": {cluster: with(requiring("false", "matchConditions: [{name: a, expression: 'false'}]", "")), write: pod("")},
		"a policy on the old object":      {cluster: with(requiring("object.data == oldObject.data", "", "")), write: inShop("ConfigMap", "a", "data: {a: b}"), old: inShop("ConfigMap", "a", "data: {a: c}"), want: "admissionPolicy"},
		"a policy on the user":            {cluster: with(requiring("request.?userInfo.username.orValue('') == 'ci'", "", "")), write: pod(""), want: "admissionPolicy?", notChecked: true},
		"a policy in a newer CEL":         {cluster: with(requiring("novel(object)", "", "")), write: pod(""), notChecked: true},
		"a policy for this namespace":     {cluster: append(requiring("false", "", ofProd), namespace("stage: prod")), write: pod(""), want: "admissionPolicy"},
		"a policy for other namespaces":   {cluster: with(requiring("false", "", ofProd)), write: pod("")},
		"a policy and unknown labels":     {cluster: requiring("false", "", ofProd), write: pod(""), want: "admissionPolicy?", notChecked: true},
		"missing params deny":             {cluster: with(requiring("true", takesMap, "paramRef: {name: p, parameterNotFoundAction: Deny}")), write: pod(""), want: "admissionPolicy"},
		"missing params allow":            {cluster: with(requiring("false", takesMap, "paramRef: {name: p, parameterNotFoundAction: Allow}")), write: pod("")},
		"unread params": {
			cluster: with(requiring("true", takesMap, "paramRef: {name: p, parameterNotFoundAction: Deny}")), write: pod(""),
			unread: object.Key{GroupKind: object.ConfigMap, Namespace: "shop", Name: "p"}, notChecked: true,
		},
		"each of the selected params": {
			cluster: with(requiring("params.data.ok == 'y'", takesMap, "paramRef: {selector: {}}"), []string{inShop("ConfigMap", "p", "data: {ok: 'y'}"), inShop("ConfigMap", "q", "data: {ok: 'n'}")}),
			write:   pod(""), want: "admissionPolicy",
		},

		"a mutation cures":          {cluster: with(setsAlways("Never"), allTTY), write: pod("")},
		"a mutation comes too soon": {cluster: with(setsAlways("Never"), addsSidecar, allTTY), write: pod(""), want: "admissionPolicy"},
		"a mutation is run again":   {cluster: with(setsAlways("IfNeeded"), addsSidecar, allTTY), write: pod("")},
		"a mutation can't be run":   {cluster: with(applying("a", "Never", "novel()"), allTTY), write: pod(""), want: "admissionPolicy?", notChecked: true},

		"a quota wants limits":    {cluster: with(limitsQuota), write: pod(""), want: "quota"},
		"a LimitRange sets them":  {cluster: with(limitsQuota, addsSidecar, []string{inShop("LimitRange", "l", "spec: {limits: [{type: Container, max: {cpu: 1}}]}")}), write: pod("")},
		"a LimitRange may do so":  {cluster: with(limitsQuota), unread: object.Key{GroupKind: object.LimitRange, Namespace: "shop"}, write: pod(""), want: "quota?"},
		"a quota of other scopes": {cluster: with([]string{inShop("ResourceQuota", "budget", "spec: {scopes: [Terminating], hard: {pods: 0}}")}), write: pod("")},
		"a quota of none, new":    {cluster: with([]string{inShop("ResourceQuota", "budget", "spec: {hard: {configmaps: 0}}")}), write: inShop("ConfigMap", "a", ""), want: "quota"},
		"a quota of none, stored": {cluster: with([]string{inShop("ResourceQuota", "budget", "spec: {hard: {configmaps: 0}}")}), write: inShop("ConfigMap", "a", ""), old: inShop("ConfigMap", "a", "")},

		"a claim may grow":     {cluster: with(class("true")), write: claim("2Gi"), old: claim("1Gi")},
		"a claim may not grow": {cluster: with(class("false")), write: claim("2Gi"), old: claim("1Gi"), want: "immutable"},
	} {
		t.Run(name, func(t *testing.T) {
			objects := cluster{}
			for _, text := range c.cluster {
				o := parse(t, text)
				objects[o.Key()] = o.Unstructured
			}
			if c.unread.Kind != "" {
				objects[c.unread] = nil
			}
			base, err := model.Offline("", c.apis)
			require.NoError(t, err)
			chain := &admission.Chain{Server: validate.Server{Minor: c.minor}, APIs: base.Catalog}
			w := admission.Write{Object: parse(t, c.write)}
			if c.old != "" {
				w.Old = parse(t, c.old).Unstructured
			}
			w.Validate = func(o object.Object) []validate.Fault { return chain.Server.BuiltIn(o, w.Old) }
			before := w.DeepCopy()

			verdict := chain.Judge(t.Context(), objects, w)
			var got []string
			for _, f := range verdict.Faults {
				mark := map[[2]bool]string{{true, true}: "?", {true, false}: "!"}[[2]bool{f.Warning, f.Conditional}]
				if f.IsLikely() {
					mark = "~"
				}
				got = append(got, string(f.Check)+mark)
			}
			assert.Equal(t, c.want, strings.Join(got, " "), verdict.Faults)
			assert.Equal(t, c.notChecked, len(verdict.NotChecked) > 0, verdict.NotChecked)
			assert.Equal(t, before, w.Unstructured, "the object was changed")
		})
	}
}

func TestAStatefulSetsPodHasWhatItsControllerAdds(t *testing.T) {
	t.Parallel()
	for name, valid := range map[string]bool{"db": true, "db.main": false, strings.Repeat("a", 52): true, strings.Repeat("a", 58): false} {
		set := parse(t, "{apiVersion: apps/v1, kind: StatefulSet, metadata: {namespace: shop, name: "+name+"}, spec: {volumeClaimTemplates: [{metadata: {name: data}}], "+
			"template: {spec: {containers: [{name: main, image: app, volumeMounts: [{name: data, mountPath: /data}]}]}}}}")
		pod, path := admission.PodOf(set)
		assert.Equal(t, []string{"spec", "template"}, path)
		faults := validate.Server{}.BuiltIn(pod, nil)
		assert.Equal(t, valid, !validate.Fails(faults), faults)
		assert.Equal(t, "data-"+name+"-2", admission.ClaimsOf(set, 2)[0].GetName())
	}
}
