package merge

import (
	"github.com/helmchain/pulumi-helmchain/internal/tree"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/drift"
	"github.com/helmchain/pulumi-helmchain/provider/internal/plan/managed"
)

const controllers = managed.Controller | managed.Autoscaler

// isControlled reports a value that the chart has not changed, and that a controller or a webhook has.
func (m *merger) isControlled(n node) bool {
	switch {
	case tree.Equal(n.live, n.wanted):
		return false
	case n.path == "spec.replicas" && m.Autoscaled && n.isUnchanged():
		// After a recreation, the autoscaler's count stands in our name.
		return !n.by.Include(managed.Person)
	case n.by.Include(controllers):
		return m.defersToController(n)
	case n.by.Include(managed.Person), n.by.AreOnly(m.Inherits):
		return false
	}
	// If all that differs is missing, an older CRD had no place for it.
	return m.custom && n.isUnchanged() && !drift.Covers(n.live, n.wanted)
}

// isControllersChoice reports a place where a controller has taken away what the chart has, and managedFields shows it:
// it chose another alternative, such as a volume's source, or left a key out of a map that has one owner, such as a selector.
func (m *merger) isControllersChoice(n node) bool {
	_, isMap := n.live.(map[string]any)
	choseAnother := isMap && n.shape.exclusive && n.by.Include(controllers) && !n.by.Include(managed.Person)
	leftOut := n.live == nil && n.by.AreOnly(controllers)
	return (choseAnother || leftOut) && m.defersToController(n)
}

func (m *merger) defersToController(n node) bool {
	return n.isAsWritten() && !m.reclaims(n)
}

func (in Input) reclaims(n node) bool { return in.Reclaims != nil && in.Reclaims(n.path) }
