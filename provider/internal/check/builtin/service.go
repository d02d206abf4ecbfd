package builtin

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/api/service"
	"k8s.io/kubernetes/pkg/apis/core"
)

// The node ports that a server hands out unless it is told otherwise.
const (
	firstNodePort = 30000
	lastNodePort  = 32767
)

// allocate does to a Service what the server's storage does before the rules see it. old is nil for a new one.
// Which addresses and ports are free can't be known, so any are taken to be.
func allocate(next, old *core.Service) (v Verdict) {
	spec := &next.Spec
	if old != nil {
		keepAllocations(spec, &old.Spec)
	}
	if spec.ClusterIP != "" && len(spec.ClusterIPs) == 0 {
		spec.ClusterIPs = []string{spec.ClusterIP}
	}
	if service.NeedsHealthCheck(next) && spec.HealthCheckNodePort == 0 {
		spec.HealthCheckNodePort = firstNodePort
		if old != nil && old.Spec.HealthCheckNodePort != 0 {
			spec.HealthCheckNodePort = old.Spec.HealthCheckNodePort
		}
	}
	headlessWithoutPods := spec.ClusterIP == core.ClusterIPNone && len(spec.Selector) == 0
	single := isSingleStack(spec) || spec.IPFamilyPolicy == nil && !headlessWithoutPods
	if single && spec.Type != core.ServiceTypeExternalName && max(len(spec.ClusterIPs), len(spec.IPFamilies)) == 2 {
		v.Errors = append(v.Errors, field.Required(field.NewPath("spec", "ipFamilyPolicy"), "two IP families need PreferDualStack or RequireDualStack"))
	}
	for i, port := range spec.Ports {
		held := old != nil && slices.ContainsFunc(old.Spec.Ports, func(was core.ServicePort) bool { return was.NodePort == port.NodePort })
		if port.NodePort != 0 && !held && (port.NodePort < firstNodePort || port.NodePort > lastNodePort) {
			v.Warnings = append(v.Warnings, fmt.Sprintf("spec.ports[%d].nodePort: is refused unless the cluster has another range than %d to %d",
				i, firstNodePort, lastNodePort))
		}
	}
	return v
}

func isSingleStack(spec *core.ServiceSpec) bool {
	return spec.IPFamilyPolicy != nil && *spec.IPFamilyPolicy == core.IPFamilyPolicySingleStack
}

// keepAllocations gives an updated Service the addresses and families that it doesn't ask to change.
func keepAllocations(next, old *core.ServiceSpec) {
	if old.ClusterIP != "" && len(old.ClusterIPs) == 0 {
		old.ClusterIPs = []string{old.ClusterIP}
	}
	untouched := len(next.ClusterIPs) == 0 || slices.Equal(next.ClusterIPs, old.ClusterIPs)
	if next.Type == core.ServiceTypeExternalName || old.Type == core.ServiceTypeExternalName {
		if untouched && next.ClusterIP != old.ClusterIP {
			next.ClusterIPs = nil
		}
		return
	}
	if next.ClusterIP == "" {
		next.ClusterIP = old.ClusterIP
	}
	if untouched {
		next.ClusterIPs = nil
		if next.ClusterIP == old.ClusterIP {
			next.ClusterIPs = old.ClusterIPs
		}
	}
	if next.IPFamilyPolicy == nil {
		next.IPFamilyPolicy = old.IPFamilyPolicy
	}
	if len(next.IPFamilies) == 0 {
		next.IPFamilies = old.IPFamilies
	}
	if !isSingleStack(next) {
		return
	}
	if untouched {
		next.ClusterIPs = next.ClusterIPs[:min(1, len(next.ClusterIPs))]
	}
	if slices.Equal(next.IPFamilies, old.IPFamilies) {
		next.IPFamilies = next.IPFamilies[:min(1, len(next.IPFamilies))]
	}
}
