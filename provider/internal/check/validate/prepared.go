package validate

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/check/builtin"
	"github.com/helmchain/pulumi-helmchain/provider/internal/object"
)

// Created returns a copy of an object as the API server stores it when it is new, with Usual allocations.
func Created(o object.Object) object.Object {
	created := Prepared(o, nil)
	Allocate(created, nil, Usual)
	return created
}

// Prepared returns a copy of an object with what the server's storage fills in before validating admission, but for what
// Allocate does. live is nil for a new object.
func Prepared(o object.Object, live *unstructured.Unstructured) object.Object {
	o = object.AsStored(object.Object{Unstructured: o.DeepCopy(), Source: o.Source})
	if o.GetUID() == "" {
		o.SetUID("00000000-0000-0000-0000-000000000000")
		o.SetCreationTimestamp(metav1.NewTime(time.Now()))
	}
	if prefix := o.GetGenerateName(); o.GetName() == "" && prefix != "" {
		o.SetName(generatedName(prefix))
	}
	typed, _ := Typed(o)
	if typed == nil {
		o.SetGeneration(generationAfter(o, live))
		return o
	}
	prepared, err := builtin.Prepare(typed, typedLive(o, live))
	if err != nil {
		return o
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(prepared)
	if err != nil {
		return o
	}
	delete(o.Object, "status")
	o.Object, _ = withUnknown(content, o.Object).(map[string]any)
	return o
}

// generationAfter is that of a custom resource, which counts the changes to anything but its metadata and status.
func generationAfter(o object.Object, live *unstructured.Unstructured) int64 {
	if live == nil {
		return 1
	}
	for name, value := range o.Object {
		if name != "metadata" && name != "status" && !tree.Equal(value, live.Object[name]) {
			return live.GetGeneration() + 1
		}
	}
	return live.GetGeneration()
}

// Choices stand in for what only the server can choose.
type Choices struct {
	// Families holds the cluster's IP families, the primary one first.
	Families []any
	Address  func(family any) any
	// Number is given a likely value.
	Number func(likely int64) any
}

// Usual choices are those of a common cluster. Opaque ones are there, and are no text or number, so that an expression which
// computes with one fails.
var (
	Usual = Choices{
		Families: []any{"IPv4", "IPv6"},
		Address:  func(family any) any { return map[bool]any{false: "10.96.0.100", true: "fd00::100"}[family == "IPv6"] },
		Number:   func(likely int64) any { return likely },
	}
	Opaque = Choices{
		Families: []any{"IPv6", "IPv4"},
		Address:  func(any) any { return true },
		Number:   func(int64) any { return true },
	}
)

// Allocate gives a Service, which must have its defaults, the addresses and ports that it leaves to the server.
// live is nil for a new one.
func Allocate(o object.Object, live *unstructured.Unstructured, choices Choices) {
	spec := object.Field[map[string]any](o.Object, "spec")
	kind := corev1.ServiceType(object.Field[string](spec, "type"))
	if o.Kind() != object.Service || spec == nil || kind == corev1.ServiceTypeExternalName {
		return
	}
	var held map[string]any
	if live != nil {
		held = object.Field[map[string]any](live.Object, "spec")
	}
	fill := func(name string, chosen any) {
		if isBlank(spec[name]) {
			spec[name] = chosen
			if !isBlank(held[name]) {
				spec[name] = held[name]
			}
		}
	}
	allocateAddresses(spec, fill, choices)
	const likelyPort = 32700
	isBalanced := kind == corev1.ServiceTypeLoadBalancer
	if isBalanced && spec["externalTrafficPolicy"] == string(corev1.ServiceExternalTrafficPolicyLocal) {
		fill("healthCheckNodePort", choices.Number(likelyPort))
	}
	hasNodePorts := kind == corev1.ServiceTypeNodePort || isBalanced && spec["allocateLoadBalancerNodePorts"] != false
	for i, port := range object.Items(spec, "ports") {
		if hasNodePorts && isBlank(port["nodePort"]) {
			port["nodePort"] = choices.Number(likelyPort - 1 - int64(i))
		}
	}
}

func allocateAddresses(spec map[string]any, fill func(name string, chosen any), choices Choices) {
	isHeadless := spec["clusterIP"] == corev1.ClusterIPNone
	policy := corev1.IPFamilyPolicySingleStack
	if isHeadless && len(object.Field[map[string]any](spec, "selector")) == 0 {
		policy = corev1.IPFamilyPolicyRequireDualStack
	}
	fill("ipFamilyPolicy", string(policy))
	families := choices.Families[:1]
	if spec["ipFamilyPolicy"] == string(corev1.IPFamilyPolicyRequireDualStack) {
		families = choices.Families
	}
	fill("ipFamilies", runtime.DeepCopyJSONValue(families))
	var addresses []any
	for _, family := range object.Field[[]any](spec, "ipFamilies") {
		addresses = append(addresses, choices.Address(family))
	}
	fill("clusterIP", cmp.Or(addresses...))
	if isHeadless || len(addresses) == 0 {
		addresses = []any{nil}
	}
	addresses[0] = spec["clusterIP"]
	fill("clusterIPs", addresses)
}

func isBlank(value any) bool {
	items, isList := value.([]any)
	if isList {
		return len(items) == 0
	}
	return value == nil || value == "" || value == int64(0)
}
